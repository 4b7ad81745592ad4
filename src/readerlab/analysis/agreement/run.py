"""The agreement analysis from ratings to result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.analysis.agreement import presentation, tables
from readerlab.analysis.assemble import assemble
from readerlab.analysis.comparisons import choose_references, level_pairs, spoken
from readerlab.analysis.design import describe_design
from readerlab.analysis.references import cite
from readerlab.errors import AnalysisError, OptionError
from readerlab.options import AgreementOptions
from readerlab.phrases import listed, quoted
from readerlab.ratings.cautions import noting_unused_columns
from readerlab.ratings.cells import cell_text
from readerlab.ratings.duplicates import repeat_numbers
from readerlab.ratings.roles import matching
from readerlab.ratings.table import Ratings
from readerlab.result import Result

MAX_CELLS = 20_000_000
MAX_PAIRS = 20_000
MAX_DISTINCT_SCORES = 3_000
_OTHER_SCALE = 5  # times one reader's range of scores
_ROLES = ("modality", "reader", "case")


def run_agreement(ratings: Ratings, options: AgreementOptions) -> Result:
    ratings.require("case")
    keys = {
        ratings.roles[role]: ratings.role(role).codes for role in _ROLES if role in ratings.roles
    }
    repeat = repeat_numbers(ratings, keys, "--modality {}")
    if (n_later := int((repeat > 1).sum())) > 0:
        ratings = ratings.noting("repeats", f"Left out: {n_later:,} readings after a first repeat.")
    scores = _scores(ratings, repeat, options.level)
    base = choose_references(options.reference, {"modality": scores.modalities})["modality"]
    predictor = _predictor(scores.readers, options)
    ranges = pd.Series(ratings.scores).groupby(ratings.role("reader").codes).agg(np.ptp)
    if ranges.max() > _OTHER_SCALE * ranges[ranges > 0].min():
        message = (
            "The readers seem not to share one scale. If so, kappa and the limits of agreement "
            "mean nothing, while the prediction probability and tau still hold."
        )
        ratings = ratings.noting("different_scales", message, caution=True)
    found = {
        **tables.between_readers(_with_predictor_in_every_modality(scores, predictor), predictor),
        "repeats": tables.within_readers(scores),
        **tables.limits(scores, level_pairs(len(scores.modalities), base)),
    }
    if predictor is not None and found["prediction"].empty:
        raise AnalysisError(
            f"--predictor {quoted(options.predictor)} shares no two cases with another reader "
            "under one modality. Check its case and modality labels."
        )
    if not any(map(len, found.values())):
        raise AnalysisError(
            f"{ratings.sheet.name}: agreement needs cases scored by two readers, under two "
            "modalities, or twice with a 'repeat' column."
        )
    modality = ratings.role("modality").rename_categories(lambda name: spoken("modality", name))
    design = describe_design(
        ratings.role("reader"), ratings.role("case"), modality, ("modality", "modalities")
    )
    return assemble(
        "agreement",
        "Agreement",
        noting_unused_columns(
            ratings,
            [name for role, name in ratings.roles.items() if role not in {"truth", "criterion"}],
        ),
        options,
        conclusion=presentation.conclusion(found, options),
        tables=found,
        sections=[design.section(), presentation.section(found, options)],
        methods=f"{design.description} Agreement between each two readers was measured, on the "
        f"cases that both read, by the prediction probability {cite('smith')}, Kendall's tau-b "
        f"and weighted kappa {cite('cohen')}, with large-sample standard errors. Limits of "
        "agreement were the mean difference plus and minus a normal multiple of the standard "
        "deviation of one difference, estimated without bias over readers and cases.",
        notes=presentation.notes(found, options),
        inferred={"design": design.settings()},
    )


def _scores(ratings: Ratings, repeat: np.ndarray, level: float) -> tables.Scores:
    labels = [ratings.role(role) for role in _ROLES]
    shape = tuple(len(each.categories) for each in labels)
    n_distinct = (
        pd.Series(ratings.scores).groupby([each.codes for each in labels[:2]]).nunique().max()
    )
    if (
        np.prod(shape, dtype=float) > MAX_CELLS
        or shape[0] * max(shape[:2]) ** 2 > 2 * MAX_PAIRS
        or n_distinct > MAX_DISTINCT_SCORES
    ):
        raise AnalysisError(
            f"{ratings.sheet.name} is too large for agreement. The limits are {MAX_PAIRS:,} pairs "
            f"of readers, {MAX_CELLS:,} combinations of modality, reader and case, and "
            f"{MAX_DISTINCT_SCORES:,} different scores from one reader. Round the scores, or "
            "analyse a part."
        )
    both = np.full((2, *shape), np.nan)
    rows = repeat < 2
    both[(repeat[rows], *(each.codes[rows] for each in labels))] = ratings.scores[rows]
    return tables.Scores(
        both[0], both[1], list(labels[0].categories), list(labels[1].categories), level
    )


def _with_predictor_in_every_modality(
    scores: tables.Scores, predictor: int | None
) -> tables.Scores:
    """A model observer that has one modality to itself is set against the readers of each."""
    has_read = np.isfinite(scores.first).sum(axis=2) > 0
    if predictor is None or has_read[has_read[:, predictor]].sum() > 1:
        return scores
    first = scores.first.copy()
    first[:, predictor] = scores.first[has_read[:, predictor].argmax(), predictor]
    return replace(scores, first=first)


def _predictor(readers: list[str], options: AgreementOptions) -> int | None:
    if options.predictor is None:
        return None
    if len(found := matching(cell_text(options.predictor), readers)) != 1:
        raise OptionError(
            f"--predictor {quoted(options.predictor)} is not one of the readers: "
            f"{listed(readers, most=20)}."
        )
    return readers.index(found[0])
