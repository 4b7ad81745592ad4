"""What every result carries besides its own numbers: provenance, settings and notes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.references import number_citations
from readerlab.options import Options
from readerlab.phrases import when
from readerlab.ratings.table import Ratings
from readerlab.result import Note, Result, Section, cautions_first
from readerlab.version import __version__


def _lesion_settings(ratings: Ratings) -> dict[str, str | None]:
    lesions = ratings.sheet.lesions
    return {"lesions": lesions.name, "lesions_sha256": lesions.checksum} if lesions else {}


def assemble(
    analysis: str,
    title: str,
    ratings: Ratings,
    options: Options,
    *,
    conclusion: str,
    tables: Mapping[str, pd.DataFrame],
    sections: Sequence[Section],
    methods: str,
    notes: Iterable[Note],
    inferred: Mapping[str, Any],
) -> Result:
    """`inferred` holds the settings that the analysis took from the data."""
    checksum = ratings.checksum
    source = ratings.source_name
    text, references = number_citations(methods)
    all_notes = [*ratings.sheet.notes, *notes]
    if any(np.isinf(table["df"]).any() for table in tables.values() if "df" in table):
        all_notes.append(
            Note(
                "normal_reference",
                "Infinite degrees of freedom (null in JSON) mean that the "
                "normal distribution was used.",
            )
        )
    return Result(
        analysis=analysis,
        title=title,
        conclusion=conclusion,
        tables=dict(tables),
        notes=cautions_first(all_notes),
        settings={
            **vars(ratings.options),
            **_lesion_settings(ratings),
            **ratings.roles,
            **vars(options),
            **inferred,
            "source": source,
            "sha256": checksum,
            "version": __version__,
        },
        sections=tuple(sections),
        methods=f"{text} {when(ratings.exclusions, ratings.exclusions + ' ')}Analyses were made "
        f"with readerlab {__version__} on {source} (SHA-256 {checksum}).",
        references=references,
        mapping=ratings.plain_mapping,
    )
