"""What every result carries besides its own numbers: provenance, settings and notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.references import number_citations
from readerlab.options import Options
from readerlab.ratings.table import Ratings
from readerlab.result import Note, Result, Section
from readerlab.version import __version__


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
    source = ratings.sheet.name if ratings.sheet.checksum else "a pandas DataFrame"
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
        notes=tuple(sorted(dict.fromkeys(all_notes), key=lambda note: not note.caution)),
        settings={
            **asdict(ratings.options),
            **ratings.roles,
            **asdict(options),
            **inferred,
            "source": source,
            "sha256": checksum,
            "version": __version__,
        },
        sections=tuple(sections),
        methods=f"{text} Analyses were made with readerlab {__version__} on {source} "
        f"(SHA-256 {checksum}).",
        references=references,
    )
