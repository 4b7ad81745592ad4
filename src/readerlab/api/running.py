"""What every analysis does around its own work: find the ratings, and save the report."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from readerlab.doubts import UnclearError
from readerlab.options import Place
from readerlab.writing import new_file, write_file

if TYPE_CHECKING:
    from readerlab.report.saving import Report
    from readerlab.result import Result

Command = TypeVar("Command", bound=Callable[..., "Report"])
_STUDY_FILES = ("protocol.toml", "study.sqlite")


def _is_study(source: object) -> bool:
    """Any other folder holds ratings."""
    if not isinstance(source, str | PathLike):
        return False
    folder = os.path.expanduser(source)  # noqa: PTH111 (Path refuses a NUL before we can say so)
    return any(os.path.isfile(Path(folder, name)) for name in _STUDY_FILES)  # noqa: PTH113


def takes_studies(command: Command) -> Command:
    """A study is passed only the options that were given, so that no default overrides its plan."""

    @functools.wraps(command)
    def call(source: Any, **given: Any) -> Report:
        if _is_study(source):
            return run(command.__name__, {"source": source, **given})
        return command(source, **given)

    return cast(Command, call)


def run(analysis: str | None, arguments: dict[str, Any]) -> Report:
    from readerlab.analysis.choose import run_analysis

    options = dict(arguments)
    source, report, figures = (options.pop(name, None) for name in ("source", "report", "figures"))
    analyse = _of_study if _is_study(source) else run_analysis
    with saving_mapping(options.pop("save_mapping", None)) as save:
        result = reported(lambda: analyse(analysis, source, options), report, figures)
        save(result.mapping)
    return result


@contextmanager
def saving_mapping(target: Place | None) -> Iterator[Callable[[dict[str, Any] | None], None]]:
    """Where the files are unclear, the draft is saved, for the user to finish."""
    path = None if target is None else new_file(target, ".toml")

    def save(mapping: dict[str, Any] | None) -> None:
        if path and mapping:
            from readerlab.ratings.mapping_file import mapping_text

            write_file(path, mapping_text(mapping).encode())

    try:
        yield save
    except UnclearError as error:
        save(error.mapping)
        raise


def reported(work: Callable[[], Result], report: Place | None, figures: Place | None) -> Report:
    from readerlab.report.saving import Report, report_path

    if report is not None:
        report_path(report)  # a wrong name is refused before the work, not after
    result = Report.of(work())
    if report is not None:
        result.save(report)
    if figures is not None:
        result.save_figures(figures)
    return result


def _of_study(analysis: str | None, source: Any, given: dict[str, Any]) -> Result:
    from readerlab.analysis.planned import analyse_study
    from readerlab.api.study_support import opened
    from readerlab.conduct import versions

    with opened(source) as store:
        versions.prepare(store)
        return analyse_study(store, analysis, given)


def pilot_and_options(source: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if not _is_study(source):
        return source, given
    from readerlab.analysis.planned import as_pilot
    from readerlab.api.study_support import opened

    with opened(source) as store:
        return as_pilot(store, given)
