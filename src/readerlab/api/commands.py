"""The analyses as users call them. Numerical libraries load on the first call."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from readerlab.api.option_help import documented
from readerlab.options import (
    Coding,
    Cutpoints,
    Decimal,
    DfRule,
    Direction,
    FixedReaders,
    GradingModel,
    LinkName,
    MrmcMethod,
    Names,
    PairModel,
    Side,
    VgcMethod,
    Weights,
    Wide,
)

if TYPE_CHECKING:
    from readerlab.ratings.sheet import Source
    from readerlab.report.saving import Report


@documented
def mrmc(
    source: Source,
    *,
    method: MrmcMethod = "auto",
    weights: Weights = "equal",
    df_rule: DfRule = "exact",
    reference: str | None = None,
    direction: Direction | None = None,
    level: float = 0.95,
    seed: int = 0,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    diseased: Names | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    wide: Wide | None = None,
    wide_columns: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Compare modalities by the area under the ROC curve, for new readers and new cases.

    {parameters}

    References
    ----------
    Gallas BD. One-shot estimate of MRMC variance: AUC. Acad Radiol 2006;13:353-362.

    Examples
    --------
    >>> result = mrmc("example:roc")
    >>> result.tables["comparisons"].loc[0, ["level", "reference"]].tolist()
    ['Tomosynthesis', 'Mammography']
    """
    return _run("mrmc", locals())


@documented
def vgr(
    source: Source,
    *,
    formula: str | None = None,
    model: GradingModel = "mrmc",
    link: LinkName = "logit",
    coding: Coding = "treatment",
    dose: str | None = None,
    positive: Side | None = None,
    pair_model: PairModel = "symmetric",
    cutpoints: Cutpoints | None = None,
    nominal: Names | None = None,
    scale_effects: Names | None = None,
    random: Names | None = None,
    quadrature: int = 1,
    bias_reduced: bool = False,
    binary: bool = False,
    permutations: int | None = None,
    cross_validate: int | None = None,
    reference: str | None = None,
    direction: Direction | None = None,
    level: float = 0.95,
    seed: int = 0,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    wide: Wide | None = None,
    wide_columns: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Compare imaging conditions by visual grading regression.

    {parameters}

    References
    ----------
    Smedby Ö, Fredrikson M. Visual grading regression. Br J Radiol 2010;83:767-775.

    Examples
    --------
    >>> result = vgr("example:grading", formula="score ~ recon + log(mAs)")
    >>> result.tables["comparisons"]["level"].tolist()
    ['Hybrid IR', 'Model-based IR', 'Model-based IR']
    """
    return _run("vgr", locals())


@documented
def vgc(
    source: Source,
    *,
    method: VgcMethod = "or",
    fixed: FixedReaders | None = None,
    resamples: int = 2000,
    reference: str | None = None,
    direction: Direction | None = None,
    level: float = 0.95,
    seed: int = 0,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    wide: Wide | None = None,
    wide_columns: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Compare imaging conditions by the area under the visual grading characteristic curve.

    {parameters}

    References
    ----------
    Båth M, Månsson LG. Visual grading characteristics (VGC) analysis. Br J Radiol 2007;80:169-176.

    Examples
    --------
    >>> result = vgc("example:grading")
    >>> result.tables["comparisons"]["estimate"].between(0, 1).all().item()
    True
    """
    return _run("vgc", locals())


def analyze(source: Source, **options: Any) -> Report:
    """Pick the analysis from the columns and run it: mrmc if there is a truth column, else vgr.

    The options are those of the analysis that it picks.

    Examples
    --------
    >>> analyze("example:roc").analysis
    'mrmc'
    """
    return _run(None, {"source": source, **options})


def _run(analysis: str | None, arguments: dict[str, Any]) -> Report:
    from readerlab.analysis.choose import run_analysis
    from readerlab.report.saving import Report, report_path

    options = dict(arguments)
    source, report, figures = (options.pop(name, None) for name in ("source", "report", "figures"))
    if report is not None:
        report_path(report)  # a wrong name is refused before the work, not after
    result = Report(**vars(run_analysis(analysis, source, options)))
    if report is not None:
        result.save(report)
    if figures is not None:
        result.save_figures(figures)
    return result
