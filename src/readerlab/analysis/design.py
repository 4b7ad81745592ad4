"""Recognise who read what, say it in words, and draw it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.charts import DesignChart
from readerlab.numerics.arrays import BoolArray, IntArray
from readerlab.phrases import counted
from readerlab.ratings.duplicates import combined_codes
from readerlab.result import Section

_MOST_COLUMNS = 400
_MOST_PANELS = 12


@dataclass(frozen=True)
class StudyDesign:
    kind: str  # crossed, split-plot, doctor-patient or hybrid
    paired_cases: str  # paired, unpaired or partly paired
    paired_readers: str
    n_readers: int
    n_cases: int
    n_readings: int
    n_missing: int
    description: str
    chart: DesignChart

    def settings(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "chart"}

    def section(self) -> Section:
        return Section("Study design", self.description, (self.chart,))


def describe_design(
    reader: pd.Categorical,
    case: pd.Categorical,
    condition: pd.Categorical,
    noun: tuple[str, str],
    diseased: BoolArray | None = None,
) -> StudyDesign:
    """`noun` is what a condition is called, in the singular and the plural."""
    r, c, m = (np.asarray(labels.codes, dtype=np.intp) for labels in (reader, case, condition))
    n_readers, n_cases, n_conditions = (len(x.categories) for x in (reader, case, condition))
    kind, reader_block, case_block = _recognise(r, c, m)
    n_missing = _count_missing(r, c, m, reader_block, case_block) if kind != "hybrid" else 0
    paired_cases, paired_readers = _pairing(c, m), _pairing(r, m)

    cases = counted(n_cases, "case")
    groups = {"Cases": n_cases}
    if diseased is not None:
        groups = {"Non-diseased": int((~diseased).sum()), "Diseased": int(diseased.sum())}
        cases += f" ({groups['Non-diseased']:,} non-diseased, {groups['Diseased']:,} diseased)"
    sentences = [
        f"{counted(n_readers, 'reader')} made {counted(len(r), 'reading')} of {cases}"
        + (f" under {counted(n_conditions, *noun)}." if n_conditions > 1 else ".")
    ]
    if n_readers > 1:
        complete = len(r) == n_readers * n_cases * n_conditions
        sentences.append(_kind_in_words(kind, reader_block.max() + 1, complete, n_conditions, noun))
    for units, pairing in (("Cases", paired_cases), ("Readers", paired_readers)):
        if pairing == "unpaired":
            sentences.append(f"{units} were unpaired: each {noun[0]} had its own.")
        elif pairing == "partly paired":
            sentences.append(f"{units} were partly paired: not all appear under every {noun[0]}.")
    if n_missing:
        sentences.append(f"{counted(n_missing, 'reading')} that this design calls for "
                         f"{'is' if n_missing == 1 else 'are'} missing.")  # fmt: skip
    chart = _draw(reader, case, condition, reader_block, case_block, diseased, groups)
    return StudyDesign(kind, paired_cases, paired_readers, n_readers, n_cases, len(r), n_missing,
                       " ".join(sentences), chart)  # fmt: skip


def _distinct(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray]:
    """The combinations that occur, as two arrays."""
    combined = combined_codes([first, second], len(first))
    one_row = np.zeros(combined.max() + 1, dtype=np.intp)
    one_row[combined] = np.arange(len(first))
    return first[one_row], second[one_row]


def _pairing(unit: IntArray, condition: IntArray) -> str:
    conditions_per_unit = np.bincount(_distinct(unit, condition)[0])
    if conditions_per_unit.min() == condition.max() + 1:
        return "paired"
    return "unpaired" if conditions_per_unit.max() == 1 else "partly paired"


def _recognise(r: IntArray, c: IntArray, m: IntArray) -> tuple[str, IntArray, IntArray]:
    """The kind of design, and the block of each reader and each case."""
    readers, cases = _distinct(r, c)
    # Blocks are the groups of readers that shared cases connect.
    reader_block = np.arange(r.max() + 1)
    while True:
        case_block = np.full(c.max() + 1, len(reader_block))
        np.minimum.at(case_block, cases, reader_block[readers])
        joined = reader_block.copy()
        np.minimum.at(joined, readers, case_block[cases])
        if (joined == reader_block).all():
            break
        reader_block = joined[joined]
    blocks, reader_block = np.unique(reader_block, return_inverse=True)
    case_block = np.searchsorted(blocks, case_block)
    readers_per_block = np.bincount(reader_block)
    filled = len(readers) / (readers_per_block @ np.bincount(case_block))
    if len(blocks) > 1 and readers_per_block.max() == 1:
        kind = "doctor-patient"
    elif filled < 0.75 or (len(blocks) > 1 and readers_per_block.min() == 1):
        kind = "hybrid"
    else:
        kind = "crossed" if len(blocks) == 1 else "split-plot"
    return kind, reader_block, case_block


def _count_missing(
    r: IntArray, c: IntArray, m: IntArray, reader_block: IntArray, case_block: IntArray
) -> int:
    """Within a block and a condition, each of its readers should have read each of its cases."""
    n_conditions = int(m.max()) + 1
    sizes = []
    for unit, block in ((r, reader_block), (c, case_block)):
        units, conditions = _distinct(unit, m)
        sizes.append(np.bincount(block[units] * n_conditions + conditions))
    return int(sizes[0] @ sizes[1]) - len(r)


def _kind_in_words(
    kind: str, n_blocks: int, complete: bool, n_conditions: int, noun: tuple[str, str]
) -> str:
    if complete:
        under = f" under every {noun[0]}" * (n_conditions > 1)
        return f"The design was fully crossed: every reader read every case{under}."
    return {
        "crossed": "The design was crossed: the readers read the same cases.",
        "split-plot": f"The design was split-plot: {n_blocks} groups of readers each read their "
        "own cases.",
        "doctor-patient": "The design was doctor-patient: each reader read their own cases.",
        "hybrid": "The design was hybrid: readers read different, overlapping sets of cases.",
    }[kind]


def _draw(
    reader: pd.Categorical,
    case: pd.Categorical,
    condition: pd.Categorical,
    reader_block: IntArray,
    case_block: IntArray,
    diseased: BoolArray | None,
    groups: dict[str, int],
) -> DesignChart:
    r, c, m = (np.asarray(labels.codes, dtype=np.intp) for labels in (reader, case, condition))
    n_readers, n_cases = len(reader_block), len(case_block)
    # Cases with the same readers and conditions stand together, so that blocks show as blocks.
    per_case = np.bincount(c)
    keys = [np.bincount(c, r) / per_case, np.bincount(c, m) / per_case, case_block]
    case_place = np.argsort(np.lexsort(keys if diseased is None else [*keys, diseased]))
    reader_order = np.argsort(reader_block, kind="stable")
    width = min(n_cases, _MOST_COLUMNS)
    column = case_place * width // n_cases
    titles = list(condition.categories)
    n_merged = len(titles) if len(titles) > _MOST_PANELS else 1
    if n_merged > 1:
        titles, m = [f"All {n_merged} together"], 0 * m
    cell = (m * n_readers + np.argsort(reader_order)[r]) * width + column[c]
    counts = np.bincount(cell, minlength=len(titles) * n_readers * width)
    shares = counts.reshape(len(titles), n_readers, width) / np.bincount(column) / n_merged
    panels = dict(zip(titles, shares, strict=True))
    if len(titles) > 3 and (shares == shares[0]).all():
        panels = {f"Each of the {len(titles)} conditions": shares[0]}
    return DesignChart(
        name="design",
        caption="Who read what. A filled cell is a reading; cases are grouped by who read them.",
        panels=panels,
        readers=tuple(reader.categories[reader_order]),
        case_groups=groups,
    )
