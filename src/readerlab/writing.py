"""Write a file whole or not at all."""

import os
from pathlib import Path

from readerlab.errors import OptionError


def write_file(path: Path, content: bytes) -> Path:
    """Through a neighbouring file, so that a full disk leaves the earlier one whole."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OptionError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open in another program, "
            "or choose another place."
        ) from error
    return path
