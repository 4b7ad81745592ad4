"""What the study steps share. They import it when called, as it loads the libraries."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from readerlab.conduct import summaries, versions
from readerlab.conduct.protocol.toml_file import study_folder
from readerlab.conduct.store.database import Store
from readerlab.core.options import Place
from readerlab.core.result import Result
from readerlab.report.progress import with_progress_bar


@contextmanager
def opened(folder: Place) -> Iterator[Store]:
    """Once frozen, a study opens whatever its files say, so that answers are never out of reach."""
    with Store(study_folder(folder)) as store:
        if not versions.has_begun(store):
            versions.prepare(store)
        yield store


def done(step: str, folder: Path, conclusion: str, text: str = "", **more: Any) -> Result:
    return summaries.summary(step, folder, conclusion, text, **more)


def progress_bar(items: Sequence[Any], title: str) -> Iterable[Any]:
    return with_progress_bar(items, len(items), title)
