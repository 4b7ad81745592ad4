"""What every result carries besides its own numbers: provenance, settings and notes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Protocol, TypeVar

import numpy as np

from readerlab.analysis.common.references import number_citations
from readerlab.core.options import Options
from readerlab.core.phrases import when
from readerlab.core.result import Note, Result, Section, Tables, cautions_first
from readerlab.core.version import __version__
from readerlab.ratings.table import Ratings


def _lesion_settings(ratings: Ratings) -> dict[str, str | None]:
    lesions = ratings.sheet.lesions
    return {"lesions": lesions.name, "lesions_sha256": lesions.checksum} if lesions else {}


class Findings(Protocol):
    """What an analysis computes: typed numbers, and no words. Whatever it refuses is behind it."""

    @property
    def ratings(self) -> Ratings: ...
    @property
    def options(self) -> Options: ...
    @property
    def inferred(self) -> Mapping[str, Any]:
        """The settings that the analysis took from the data."""


Found = TypeVar("Found", bound=Findings)


def result_of(
    analysis: str,
    title: str,
    found: Found,
    tables: Callable[[Found], Tables],
    conclusion: Callable[[Found], str],
    notes: Callable[[Found, Tables], Iterable[Note]],
    sections: Callable[[Found, Tables], Iterable[Section]],
    methods: Callable[[Found], str],
) -> Result:
    """Each function is called when its part of the result is first read."""
    ratings = found.ratings
    source, checksum = ratings.source_name, ratings.checksum
    own_tables = cache(lambda: dict(tables(found)))
    cited = cache(lambda: number_citations(methods(found)))
    return Result(
        analysis=analysis,
        title=title,
        conclusion=lambda: conclusion(found),
        tables=own_tables,
        notes=lambda: cautions_first(
            [*ratings.sheet.notes, *notes(found, own_tables()), *_normal_reference(own_tables())]
        ),
        settings={
            **vars(ratings.options),
            **_lesion_settings(ratings),
            **ratings.roles,
            **vars(found.options),
            **found.inferred,
            "source": source,
            "sha256": checksum,
            "version": __version__,
        },
        sections=lambda: tuple(sections(found, own_tables())),
        methods=lambda: (
            f"{cited()[0]} {when(ratings.exclusions, ratings.exclusions + ' ')}Analyses were made "
            f"with readerlab {__version__} on {source} (SHA-256 {checksum})."
        ),
        references=lambda: cited()[1],
        mapping=ratings.plain_mapping,
    )


def _normal_reference(tables: Tables) -> Iterator[Note]:
    if any(np.isinf(table["df"]).any() for table in tables.values() if "df" in table):
        yield Note(
            "normal_reference",
            "Infinite degrees of freedom (null in JSON) mean that the normal distribution was "
            "used.",
        )
