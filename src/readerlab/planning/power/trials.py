"""One simulated study put through the default analysis, and the tally of many.

The analyses are those of `mrmc` and `vgr`. What is skipped is reading the same labels again for
every study, and the tables and words that do not bear on the comparison.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import RocStudy, open_study
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.safeguards import is_cancelled
from readerlab.analysis.mrmc.selection import chosen_method
from readerlab.analysis.vgr import effects, ratios
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import FittedModel, ReaderCaseModel, fit_model
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.run import prepare
from readerlab.analysis.vgr.selection import select
from readerlab.core.errors import ReaderlabError
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import ZERO_VARIANCE, Estimate
from readerlab.numerics.inference.pooling import FEW_READERS
from readerlab.numerics.inference.score_limits import AREA, BoundedDifference, Share, case_step
from readerlab.numerics.roc import one_shot
from readerlab.numerics.roc.readings import Readings
from readerlab.numerics.workers import Workers
from readerlab.planning.models.detection_model import DetectionModel, Targets
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.models.plan import Plan
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

_FAILURES = ReaderlabError, ArithmeticError, np.linalg.LinAlgError
_MOST_REASONS = 10
_READINGS_TOGETHER = 12_000  # more would not stay in the cache
_MOST_TOGETHER = 25
_LARGEST_TABLE = 300_000  # readers x non-diseased x diseased cases; past it, ranks are quicker


class Finding(NamedTuple):
    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    failure: str = ""


@dataclass(frozen=True)
class Trial:
    model: DetectionModel | GradingModel
    plan: Plan
    level: float = 0.95
    symmetric: bool = False
    others: tuple[DetectionModel | GradingModel, ...] = ()  # with other variances; they take turns

    def run(self, workers: Workers, n: int, seed: int, title: str = "") -> Iterable[Finding]:
        together = 1
        if isinstance(self.model, GradingModel) and self.model.outcome != "pairs":
            n_readings = self.plan.loads().sum() * self.model.readings_per_case
            together = int(np.clip(_READINGS_TOGETHER // n_readings, 1, _MOST_TOGETHER))
        return workers.run_together(self.findings, together, n, seed, title)

    def findings(self, seeds: Sequence[np.random.SeedSequence]) -> list[Finding]:
        model, plan, level = self.model, self.plan, self.level
        rngs = [np.random.default_rng(seed) for seed in seeds]
        models: list[Any] = [model, *self.others]
        turns = [models[sum(seed.spawn_key) % len(models)] for seed in seeds]
        if isinstance(model, DetectionModel):
            targets = _targets(model, plan)
            scores = (each.scores(rng, targets) for each, rng in zip(turns, rngs, strict=True))
            return [_finding(partial(_detected, each, model, self)) for each in scores]
        tables = [each.table(rng, plan) for each, rng in zip(turns, rngs, strict=True)]
        fitted = _fitted_together(tables, model, plan, level)
        return [
            _finding(partial(_graded, table, fitted.get(index), model, level))
            for index, table in enumerate(tables)
        ]


def _finding(analyse: Callable[[], Mapping[str, Any]]) -> Finding:
    try:
        row = analyse()
    except _FAILURES as error:
        return Finding(
            failure=str(error).removeprefix("The DataFrame: ").rstrip(".") or repr(error)
        )
    estimate, low, high, p = (float(row[name]) for name in ("estimate", "low", "high", "p"))
    failure = "the analysis gave no confidence interval" if np.isnan(p + low) else ""
    return Finding(estimate, low, high, p, failure)


def _detected(scores: FloatArray, model: DetectionModel, trial: Trial) -> Mapping[str, Any]:
    plan, level = trial.plan, trial.level
    is_small = plan.readers * plan.n_absent * plan.n_present <= _LARGEST_TABLE
    is_plain = plan.design == "crossed" and plan.same_cases and plan.readers > FEW_READERS
    if model.outcome == "auc" and is_plain and is_small and not trial.symmetric:
        found = _crossed_difference(scores.reshape(2, plan.readers, -1), plan)
        if found is not None:
            return found.summary(level)
    targets = _targets(model, plan)
    rows, study = targets.rows, _roc_study(model, plan, trial.symmetric)
    readings = Readings(
        rows.modality * plan.readers + rows.reader,
        rows.case,
        scores,
        rows.truth == 1,
        targets.weight,
        2 * plan.readers,
        plan.per_modality * plan.n_sets,
    )
    method = chosen_method(Averages(replace(study, readings=readings)))
    return method.estimate({1: 1, 0: -1}).summary(level)


def _crossed_difference(scores: FloatArray, plan: Plan) -> Estimate | None:
    """The second modality less the first, unless a safeguard steps in. `scores` is 2 x readers x
    cases, non-diseased first."""
    absent, present = scores[..., : plan.n_absent, None], scores[..., None, plan.n_absent :]
    doubled = (present > absent).view(np.int8) + (present >= absent).view(np.int8)
    # Halves, whose sums over one index are exact in single precision.
    successes = doubled * np.float32(0.5)
    own = [one_shot.crossed_moments(each) for each in successes]
    gains = successes[1] - successes[0]
    moments, by_reader = one_shot.crossed_moments(gains), gains.mean(axis=(1, 2), dtype=float)
    variance, scatter = moments.covariance, by_reader.var(ddof=1) / plan.readers
    if min(each.covariance for each in (*own, moments)) <= ZERO_VARIANCE or is_cancelled(
        variance, scatter
    ):
        return None
    weight = 1 / min(plan.n_absent, plan.n_present)
    second, first = (
        Share(np.sqrt(each.biased[-1]), each.covariance, weight, AREA, plan.readers) for each in own
    )
    df = one_shot.degrees_of_freedom(variance, [moments])
    return BoundedDifference(
        float(by_reader.mean()),
        variance,
        df,
        first=first,
        second=second,
        step=case_step(weight, AREA, plan.readers),
    )


@lru_cache(maxsize=2)
def _targets(model: DetectionModel, plan: Plan) -> Targets:
    return model.targets(plan)


@lru_cache(maxsize=2)
def _roc_study(model: DetectionModel, plan: Plan, symmetric: bool) -> RocStudy:
    """Its labels and its metric serve every study of the plan."""
    table, lesions = model.tables(np.random.default_rng(0), plan)
    options = MrmcOptions(listed_reads=lesions is not None)
    if model.outcome in {"sensitivity", "specificity"}:
        options = MrmcOptions(metric=model.outcome, threshold=1)  # type: ignore[arg-type]
    return open_study(
        read_ratings(table, ReadOptions(lesions=lesions)), replace(options, symmetric=symmetric)
    )


def _graded(
    table: pd.DataFrame, fitted: FittedModel | None, model: GradingModel, level: float
) -> Mapping[str, Any]:
    fitted = fitted or fit_model(_prepared(table, model, level))
    if model.outcome == "dose":  # the others have no interaction to choose
        fitted = select(fitted).model
    families = effects.main_families(fitted.study)
    if model.outcome == "dose":
        return dict(ratios.dose_reductions(fitted, families)[0].iloc[0])
    return effects.effect_row(fitted, families[0][0].contrast)


def _fitted_together(
    tables: Sequence[pd.DataFrame], model: GradingModel, plan: Plan, level: float
) -> Mapping[int, FittedModel]:
    """Those that share one design. Pairs do not, as they stand on other sides each time, and an
    unused grade changes the cut-points."""
    codes = {index: table["score"].to_numpy() - 1 for index, table in enumerate(tables)}
    codes = {i: code for i, code in codes.items() if len(np.unique(code)) == model.n_grades}
    if model.outcome == "pairs" or not codes:
        return {}
    try:
        fitted = _grading_template(model, plan, level).with_other_grades(list(codes.values()))
    except _FAILURES:  # fitted one by one, only the study at fault fails
        return {}
    return dict(zip(codes, fitted, strict=True))


@lru_cache(maxsize=2)
def _grading_template(model: GradingModel, plan: Plan, level: float) -> ReaderCaseModel:
    rng = np.random.default_rng(0)
    table = model.table(rng, plan)
    every_grade = rng.permutation(len(table)) % model.n_grades + 1
    return ReaderCaseModel(_prepared(table.assign(score=every_grade), model, level))


def _prepared(table: pd.DataFrame, model: GradingModel, level: float) -> GradingStudy:
    ratings = read_ratings(table, ReadOptions(scale=model.scale))
    options = GradingOptions(level=level, dose="dose" if model.outcome == "dose" else None)
    return prepare(recognise_layout(ratings), options)


@dataclass(frozen=True)
class Tally:
    """A study that failed stays in `n`, as one that found nothing."""

    n: int
    n_found: int
    failures: Mapping[str, int]

    @classmethod
    def of(cls, findings: Iterable[Finding], level: float, margin: float | None) -> "Tally":
        """`margin` is the value, on the estimate's scale, that the lower limit must exceed."""
        n, n_found, failures = 0, 0, Counter[str]()
        for found in findings:
            n += 1
            if found.failure:
                is_listed = found.failure in failures or len(failures) < _MOST_REASONS
                failures[found.failure if is_listed else "other reasons"] += 1
            else:
                n_found += found.p < 1 - level if margin is None else found.low > margin
        return cls(n, n_found, dict(failures))

    @property
    def power(self) -> float:
        return self.n_found / self.n

    @property
    def se(self) -> float:
        """With half a study added on each side, so that all or none is no certainty."""
        share = (self.n_found + 0.5) / (self.n + 1)
        return float(np.sqrt(share * (1 - share) / self.n))

    @property
    def n_failed(self) -> int:
        return sum(self.failures.values())
