"""A copy of a study with no answers, for rehearsals and previews."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from readerlab.conduct import versions
from readerlab.conduct.loading import load
from readerlab.conduct.store.database import Store


@contextmanager
def scratch_copy(folder: Path) -> Iterator[Store]:
    """Only the store is new: the study's files are read where they are, and none is written."""
    load(folder).sound()
    place = Path(tempfile.mkdtemp(prefix="readerlab-"))
    try:
        with Store(folder, place=place) as store:
            versions.prepare(store)
            yield store
    finally:
        shutil.rmtree(place)
