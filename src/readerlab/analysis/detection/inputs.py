"""An ROC study arranged for the kernels: one series per reader and modality."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.analysis.common import clusters
from readerlab.analysis.common.design import StudyDesign, describe_design
from readerlab.analysis.comparing.comparisons import choose_references, level_pairs, spoken
from readerlab.analysis.detection.items import Items, marked_items, rated_items
from readerlab.analysis.detection.metrics import MARKED, Metric, build_metric, metric_name
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.phrases import listed, quoted, when
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.numerics.roc.readings import Readings
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.roles import matching
from readerlab.ratings.table import Ratings

MAX_SERIES = 2_000
MAX_MODALITIES = 50


@dataclass(frozen=True)
class RocStudy:
    """With a standalone algorithm, it and the readers count as modalities of their own."""

    items: Items
    metric: Metric
    options: MrmcOptions
    readings: Readings
    reader: IntArray  # per series, as places in `readers`
    modality: IntArray
    readers: list[str]
    modalities: list[str]
    pairs: list[tuple[int, int]]  # (level, reference)

    @property
    def ratings(self) -> Ratings:
        return self.items.ratings

    @property
    def has_paired_readers(self) -> bool:
        return len(self.reader) == len(self.readers) * len(self.modalities)

    @property
    def is_fully_crossed(self) -> bool:
        readings = self.readings
        n_read = (readings.matrix(np.ones(len(readings.case))) > 0).sum()
        return self.has_paired_readers and n_read == readings.n_series * readings.n_cases

    def series_labels(self, **columns: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "modality": [self.modalities[m] for m in self.modality],
                "reader": [self.readers[r] for r in self.reader],
                **columns,
            }
        )

    def describe(self) -> StudyDesign:
        frame, case = self.items.frame, self.items.codes("case")
        diseased = np.bincount(case, frame["diseased"]) > 0 if self.metric.name != "pc" else None
        if self.readings.has_clusters:
            keys = [self.items.codes(name) for name in ("reader", "modality", "case")]
            frame = frame.iloc[one_row_each(combined_codes(keys, len(frame)))]
        reader, cases, modality = (
            pd.Categorical(frame[name]) for name in ("reader", "case", "modality")
        )
        titled = modality.rename_categories(lambda name: spoken("modality", name))
        design = describe_design(reader, cases, titled, ("modality", "modalities"), diseased)
        more = clusters.in_words(self.options.cluster, self.readings.n_cases)
        if self.options.standalone:
            more += f" One of the readers, {self.options.standalone}, was a standalone algorithm."
        return design.adding(more)


def open_study(ratings: Ratings, options: MrmcOptions) -> RocStudy:
    name = metric_name(ratings, options)
    items = (marked_items if name in MARKED else rated_items)(ratings, options, name)
    study = arrange(items, build_metric(name, items.ratings, options), options)
    if options.margin:
        _check_margin(study, options.margin)
    return study


def _check_margin(study: RocStudy, margin: float) -> None:
    if not study.pairs:
        raise OptionError("--margin needs two modalities, or --standalone.")
    if not (study.options.reference or study.options.standalone):
        raise OptionError(
            "--margin needs --reference, to say which modality is the established one: "
            f"{listed(map(quoted, study.modalities), 'or')}."
        )
    if margin >= study.metric.largest:
        raise OptionError(
            f"--margin {margin:g} is too wide: the {study.metric.title} is at most "
            f"{study.metric.largest:g}."
        )


def arrange(items: Items, metric: Metric, options: MrmcOptions) -> RocStudy:
    items, series = _usable_series(items, metric)
    frame, first_rows = items.frame, one_row_each(series)
    readers, modalities = (list(frame[name].cat.categories) for name in ("reader", "modality"))
    reader, modality = (items.codes(name)[first_rows] for name in ("reader", "modality"))
    if options.standalone:
        modality, modalities, pairs = _split_off_algorithm(
            reader, modality, readers, modalities, options
        )
    else:
        pairs = level_pairs(
            len(modalities),
            choose_references(options.reference, {"modality": modalities})["modality"],
        )
    order = np.argsort(series.astype(np.int16), kind="stable")
    score, diseased, weight = (
        frame[name].to_numpy()[order] for name in ("score", "diseased", "weight")
    )
    unit, n_units = items.codes("unit")[order], len(frame["unit"].cat.categories)
    readings = Readings(series[order], unit, score, diseased, weight, len(reader), n_units)
    return RocStudy(items, metric, options, readings, reader, modality, readers, modalities, pairs)


def _series(frame: pd.DataFrame) -> IntArray:
    series = combined_codes(
        [pd.Categorical(frame[name]).codes for name in ("modality", "reader")], len(frame)
    )
    n_modalities = len(frame["modality"].cat.categories)
    if series.max() >= MAX_SERIES or n_modalities > MAX_MODALITIES:
        raise AnalysisError(
            f"There are {n_modalities:,} modalities and {series.max() + 1:,} combinations of "
            f"reader and modality; the limits are {MAX_MODALITIES} and {MAX_SERIES:,}. Check that "
            "--reader and --modality name the right columns."
        )
    return series


def _usable_series(items: Items, metric: Metric) -> tuple[Items, IntArray]:
    """The items of the series that have the classes needed, and each one's series."""
    frame, series = items.frame, _series(items.frame)
    n_diseased = np.bincount(series, frame["diseased"])
    has = {"diseased": n_diseased > 0, "non-diseased": n_diseased < np.bincount(series)}
    usable = has.get(metric.needs, has["diseased"] & has["non-diseased"])
    if usable.all():
        return items, series
    needed = "both diseased and non-diseased" if metric.needs == "both" else metric.needs
    if not usable.any():
        raise AnalysisError(
            f"{items.ratings.sheet.name}: no reader read {needed} cases under one modality, so "
            f"there is no {metric.title}. Check the truth."
        )
    lost = frame.iloc[one_row_each(series)[~usable]]
    names = listed(
        f"reader {r} under modality {m}"
        for r, m in zip(lost["reader"], lost["modality"], strict=True)
    )
    message = (
        f"The {metric.title} needs {needed} cases, so the {(~usable[series]).sum():,} readings of "
        f"{names} were left out."
    )
    kept = items.keeping(usable[series])
    return replace(kept, ratings=items.ratings.noting("one_class", message, True)), _series(
        kept.frame
    )


def _split_off_algorithm(
    reader: IntArray,
    modality: IntArray,
    readers: list[str],
    modalities: list[str],
    options: MrmcOptions,
) -> tuple[IntArray, list[str], list[tuple[int, int]]]:
    """The algorithm is set against the readers of each modality: its own, or else all."""
    found = matching(cell_text(options.standalone), readers)
    if len(found) != 1 or len(readers) == 1 or options.reference:
        raise OptionError(
            f"--standalone {quoted(options.standalone)} must name one of several readers "
            f"({listed(readers, most=20)}), and takes no --reference."
        )
    is_algorithm = reader == readers.index(found[0])
    group = combined_codes([is_algorithm * 1, modality], len(reader))
    kinds = [(bool(is_algorithm[row]), modality[row]) for row in one_row_each(group)]
    own = [m for algorithm, m in kinds if algorithm]
    n_human = len(kinds) - len(own)
    names = [
        (spoken("algorithm", found[0]) if algorithm else "Readers")
        + when((len(own) if algorithm else n_human) > 1, f" ({spoken('modality', modalities[m])})")
        for algorithm, m in kinds
    ]
    pairs = [
        (level, base)
        for base in range(n_human)
        for level in range(n_human, len(kinds))
        if kinds[level][1] == kinds[base][1] or kinds[base][1] not in own
    ]
    return group, names, pairs
