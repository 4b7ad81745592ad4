"""Simulated grading studies with a true log odds for each combination of conditions.

Unlike the planner's simulator, this one has interactions, and can make the mean response of the
study's own readers exactly zero.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from readerlab.analysis.vgc import estimation
from readerlab.analysis.vgc import inputs as study
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.analysis.vgr.inputs import prepare
from readerlab.analysis.vgr.models.reader_case import ReaderCaseModel
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.core.errors import AnalysisError
from readerlab.numerics.roc.figures_of_merit import Wilcoxon
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings


@dataclass(frozen=True)
class Graded:
    """Standard deviations are in log odds. `cells` maps the levels of `columns` to the truth."""

    cells: dict
    columns: tuple = ("modality",)
    n_readers: int = 5
    n_cases: int = 30
    reader_response: float = 0.3
    case_response: float = 0.7
    layout: str = "crossed"
    cuts: tuple = (-3, -1, 1, 3)
    these_readers: bool = False  # the truth is the mean of these readers, not of all

    def design(self, rng):
        """Rows of reader, case, and the cell of each image."""
        n_cells = len(self.cells)
        shown = np.arange(n_cells)[:, None]
        if self.layout == "pairs":
            keys = np.array(list(self.cells), dtype=object)
            every = combinations(range(n_cells), 2)
            shown = np.array([(a, b) for a, b in every if (keys[a] != keys[b]).sum() == 1])
        reader, case, which = np.indices((self.n_readers, self.n_cases, len(shown))).reshape(3, -1)
        kept = {
            "missing": rng.random(len(case)) > 0.2,
            "unequal loads": case < (reader + 1) * self.n_cases / self.n_readers,
            "different patients": case % n_cells == which,
            "own cases": case % self.n_readers == reader,
        }.get(self.layout, case >= 0)
        return reader[kept], case[kept], rng.permuted(shown[which[kept]], axis=1)

    def scores(self, rng, design):
        reader, case, cell = design
        of_readers = self._responses(rng, self.n_readers, self.reader_response)
        if self.these_readers:
            of_readers -= of_readers.mean(axis=0)
        of_cases = self._responses(rng, self.n_cases, self.case_response)
        of_cases += rng.normal(size=(self.n_cases, 1))
        if self.layout == "patients":
            of_cases /= np.sqrt(2)
            of_patients = self._responses(rng, self.n_cases, self.case_response)
            of_patients += rng.normal(size=(self.n_cases, 1))
            of_cases += of_patients[np.arange(self.n_cases) // 3] / np.sqrt(2)
        truth = np.array(list(self.cells.values()))
        quality = truth[cell] + of_readers[reader[:, None], cell] + of_cases[case[:, None], cell]
        latent = quality[:, -1] + rng.normal(0, 0.7, self.n_readers)[reader]
        if self.layout == "pairs":
            latent += 0.3 - quality[:, 0]
        grade = np.searchsorted(self.cuts, latent + rng.logistic(size=len(latent)))
        return grade - len(self.cuts) // 2 if self.layout == "pairs" else grade + 1

    def table(self, rng, design=None):
        reader, case, cell = design = design or self.design(rng)
        keys = pd.DataFrame(list(self.cells), columns=list(self.columns))
        sides = ("_left", "_right") if self.layout == "pairs" else ("",)
        shown = {
            name + side: keys[name].to_numpy()[cell[:, place]]
            for name in self.columns
            for place, side in enumerate(sides)
        }
        patients = {"patient": case // 3 + 1} if self.layout == "patients" else {}
        labels = {"reader": reader + 1, "case": case + 1, **patients, **shown}
        return pd.DataFrame({**labels, "score": self.scores(rng, design)})

    def models(self, rng, n, **options):
        """The default model of `n` studies of one design, or None where all scores were alike.

        Those that use every grade are fitted together, which is several times quicker.
        """
        design = self.design(rng)
        table, scores = self.table(rng, design), [self.scores(rng, design) for _ in range(n)]
        options = GradingOptions(cluster=self._cluster, **options)

        def fit(score):
            try:
                ratings = self._read(table.assign(score=score))
                return ReaderCaseModel(prepare(recognise_layout(ratings), options))
            except AnalysisError:
                return None

        def key(score):
            return tuple(np.unique(score))

        found = {}
        for grades in dict.fromkeys(map(key, scores)):
            first, *rest = (index for index in range(n) if key(scores[index]) == grades)
            found[first] = model = fit(scores[first])
            if model and rest:
                codes = [np.searchsorted(model.study.grades.scores, scores[i]) for i in rest]
                found |= zip(rest, model.with_other_grades(codes), strict=True)
        return [found.get(index) for index in range(n)]

    def vgc_rows(self, rng, n):
        """Of `n` studies of one design: the first comparison for new readers, and for these."""
        design, options = self.design(rng), VgcOptions(cluster=self._cluster)
        table = self.table(rng, design)
        first = study.arrange(self._read(table.assign(score=table.index % 3)), self._cluster)
        for _ in range(n):
            each = replace(first, grades=replace(first.grades, code=self.scores(rng, design)))
            readings = estimation.readings_of(*each.paired(0, 1)[:2])
            yield tuple(estimation.area_tests(Wilcoxon(readings), options))

    @property
    def _cluster(self):
        return "patient" if self.layout == "patients" else None

    def _read(self, table):
        return read_ratings(table, ReadOptions(scale="-2..2" if self.layout == "pairs" else None))

    def _responses(self, rng, n, sd):
        """Units x cells: a draw for each level, and with several factors half one for each cell."""
        responses = rng.normal(0, sd / 2 * (len(self.columns) > 1), (n, len(self.cells)))
        for levels in zip(*self.cells, strict=True):
            code = np.unique(levels, return_inverse=True)[1]
            responses += rng.normal(0, sd, (n, code.max() + 1))[:, code]
        return responses


def crossed(effect=0.0, other=1.0, interaction=0.0):
    """IR gains `effect` with the sharp kernel, and `interaction` more with the soft one."""
    return {
        (recon, kernel): is_ir * (effect + is_soft * interaction) + (is_soft - 0.5) * other
        for is_ir, recon in enumerate(("FBP", "IR"))
        for is_soft, kernel in enumerate(("Sharp", "Soft"))
    }


def doses(effect=1.0, slopes=(1.5, 1.5)):
    """IR gains `effect` at 80 mAs. The slopes are FBP's and IR's, on log dose."""
    return {
        (recon, dose): (is_ir - 0.5) * effect + slopes[is_ir] * np.log(dose / 80)
        for is_ir, recon in enumerate(("FBP", "IR"))
        for dose in (40, 80, 160)
    }


def two(effect=0.0):
    return {("FBP",): -effect / 2, ("IR",): effect / 2}
