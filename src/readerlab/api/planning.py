"""Planning as users call it. Numerical libraries load on the first call."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from readerlab.api.option_help import documented
from readerlab.api.running import pilot_and_options, reported
from readerlab.options import (
    Decimal,
    DesignKind,
    Direction,
    Fixed,
    Fractions,
    MetricName,
    Names,
    Place,
    SavedMapping,
    Side,
    Wide,
)
from readerlab.planning_options import DesignChoice, Outcome, PowerMethod

if TYPE_CHECKING:
    from readerlab.ratings.sources import Source
    from readerlab.report.saving import Report
    from readerlab.result import Note, Result


@documented
def power(
    source: Source | None = None,
    *,
    outcome: Outcome | None = None,
    effect: float | None = None,
    n_readers: Names | None = None,
    n_cases: Names | None = None,
    target: float = 0.8,
    margin: float | None = None,
    method: PowerMethod = "auto",
    fixed: Fixed | None = None,
    symmetric: bool = False,
    plug_in: bool = False,
    design: DesignChoice = "crossed",
    groups: int = 2,
    readers_per_case: int = 2,
    unpaired: bool = False,
    cost_reader: float | None = None,
    cost_case: float | None = None,
    cost_reading: float | None = None,
    simulations: int = 1000,
    resamples: int = 400,
    jobs: int | None = None,
    scheduler: str | None = None,
    level: float = 0.95,
    seed: int = 0,
    baseline: float | None = None,
    prevalence: float | None = None,
    reader_sd: float | None = None,
    effect_sd: float | None = None,
    reader_correlation: float | None = None,
    modality_correlation: float | None = None,
    sd_ratio: Names | None = None,
    grades: int | None = None,
    lesions_per_case: float | None = None,
    false_marks: float | None = None,
    case_sd: float | None = None,
    case_effect_sd: float | None = None,
    side_bias: float | None = None,
    doses: Names | None = None,
    dose_odds: float | None = None,
    reference: str | None = None,
    compare: str | None = None,
    criterion: str | None = None,
    cluster: str | None = None,
    metric: MetricName | None = None,
    specificity: Fractions | None = None,
    sensitivity: Fractions | None = None,
    threshold: float | str | None = None,
    lesions: Source | None = None,
    radius: float | None = None,
    listed_reads: bool = False,
    formula: str | None = None,
    dose: str | None = None,
    positive: Side | None = None,
    direction: Direction | None = None,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    diseased: Names | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    recode: Names | None = None,
    wide: Wide | None = None,
    wide_columns: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    criterion_column: str | None = None,
    repeat_column: str | None = None,
    right_answer: str | None = None,
    ignore: Names | None = None,
    header: Names | None = None,
    encoding: str | None = None,
    mapping: SavedMapping | None = None,
    study: Place | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Find the readers, cases and design that a study needs, from a pilot or from assumptions.

    Of `effect`, `n_readers` and `n_cases`, what is left out is solved for.

    {parameters}

    References
    ----------
    Hillis SL, Obuchowski NA, Berbaum KS. Power estimation for multireader ROC methods: an updated
    and unified approach. Acad Radiol 2011;18:129-142.

    Examples
    --------
    >>> result = power(baseline=0.8, effect=0.06, n_readers=8)
    >>> bool(result.tables["power"].loc[0, "power"] >= 0.8)
    True
    """
    given = dict(locals())
    from readerlab.planning.power.run import run_power
    from readerlab.report.progress import with_progress_bar

    def work() -> Result:
        if study is None:
            return run_power(*pilot_and_options(source, given), with_progress_bar)
        from readerlab.conduct.sizing import adopt, require_open

        folder = require_open(study)
        return adopt(folder, run_power(*pilot_and_options(source, given), with_progress_bar))

    return reported(work, report, figures)


@documented
def simulate(
    target: str | PathLike[str],
    *,
    pilot: Source | None = None,
    outcome: Outcome | None = None,
    effect: float | None = None,
    n_readers: int | None = None,
    n_cases: int | None = None,
    design: DesignKind = "crossed",
    groups: int = 2,
    readers_per_case: int = 2,
    unpaired: bool = False,
    seed: int = 0,
    baseline: float | None = None,
    prevalence: float | None = None,
    reader_sd: float | None = None,
    effect_sd: float | None = None,
    reader_correlation: float | None = None,
    modality_correlation: float | None = None,
    sd_ratio: Names | None = None,
    grades: int | None = None,
    lesions_per_case: float | None = None,
    false_marks: float | None = None,
    case_sd: float | None = None,
    case_effect_sd: float | None = None,
    side_bias: float | None = None,
    doses: Names | None = None,
    dose_odds: float | None = None,
    reference: str | None = None,
    compare: str | None = None,
    criterion: str | None = None,
    cluster: str | None = None,
    metric: MetricName | None = None,
    specificity: Fractions | None = None,
    sensitivity: Fractions | None = None,
    threshold: float | str | None = None,
    lesions: Source | None = None,
    radius: float | None = None,
    listed_reads: bool = False,
    formula: str | None = None,
    dose: str | None = None,
    positive: Side | None = None,
    direction: Direction | None = None,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    diseased: Names | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    recode: Names | None = None,
    wide: Wide | None = None,
    wide_columns: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    criterion_column: str | None = None,
    repeat_column: str | None = None,
    right_answer: str | None = None,
    ignore: Names | None = None,
    header: Names | None = None,
    encoding: str | None = None,
    mapping: SavedMapping | None = None,
) -> tuple[Note, ...]:
    """Write the ratings of a simulated study with a known truth, and return notes that state it.

    {parameters}
    """
    given = dict(locals())
    from readerlab.planning.simulate import write_simulated

    return write_simulated(Path(target).expanduser(), *pilot_and_options(pilot, given))
