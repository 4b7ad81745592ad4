"""What the study steps share. Each loads the libraries only when it is called."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from readerlab.core.options import About, Place

if TYPE_CHECKING:
    from readerlab.conduct.store.database import Store
    from readerlab.core.result import Result


Folder = Annotated[Place, About("The study.")]
Reader = Annotated[str, About("The reader.")]
Reason = Annotated[str, About("Why, for the audit trail.")]
Port = Annotated[int, About("Else any that is free.")]


@contextmanager
def opened(folder: Place) -> Iterator["Store"]:
    """Once frozen, a study opens whatever its files say, so that answers are never out of reach."""
    from readerlab.conduct.plans import versions
    from readerlab.conduct.store.database import Store
    from readerlab.conduct.store.folders import study_folder

    with Store(study_folder(folder)) as store:
        if not versions.has_begun(store):
            versions.prepare(store)
        yield store


def done(step: str, store: "Store", conclusion: str) -> "Result":
    from readerlab.conduct.records.summaries import summary

    return summary(step, store.folder, conclusion)


def progress_bar(items: Sequence[Any], title: str) -> Iterable[Any]:
    from readerlab.report.progress import with_progress_bar

    return with_progress_bar(items, len(items), title)
