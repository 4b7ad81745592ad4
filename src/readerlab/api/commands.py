"""The analyses as users call them. Numerical libraries load on the first call."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Any

from readerlab.api.option_help import documented
from readerlab.api.running import run, saving_mapping, takes_studies
from readerlab.api.switches import with_switches
from readerlab.options import (
    Coding,
    Covariance,
    Cutpoints,
    Decimal,
    DfRule,
    Direction,
    Fixed,
    FixedReaders,
    Fractions,
    GradingModel,
    LinkName,
    MetricName,
    MrmcMethod,
    Names,
    PairModel,
    Place,
    RocFitName,
    SavedMapping,
    Side,
    VgcFit,
    VgcMethod,
    Weights,
    Wide,
)
from readerlab.writing import new_file, write_file

if TYPE_CHECKING:
    from readerlab.ratings.sources import Source
    from readerlab.report.saving import Report
    from readerlab.result import Note


@documented
@takes_studies
def mrmc(
    source: Source,
    *,
    metric: MetricName | None = None,
    specificity: Fractions | None = None,
    sensitivity: Fractions | None = None,
    threshold: float | str | None = None,
    standardise: bool = False,
    method: MrmcMethod = "auto",
    covariance: Covariance | None = None,
    fixed: Fixed | None = None,
    weights: Weights = "equal",
    df_rule: DfRule = "exact",
    symmetric: bool = False,
    resamples: int = 2000,
    margin: float | None = None,
    standalone: str | None = None,
    subgroup: str | None = None,
    cluster: str | None = None,
    lesions: Source | None = None,
    radius: float | None = None,
    listed_reads: bool = False,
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
    save_mapping: Place | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Compare modalities by AUC or another figure of merit, for new readers and new cases.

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
    return run("mrmc", locals())


@documented
@takes_studies
def roc(
    source: Source,
    *,
    fit: RocFitName = "empirical",
    symmetric: bool = False,
    bins: Names | None = None,
    cluster: str | None = None,
    lesions: Source | None = None,
    radius: float | None = None,
    listed_reads: bool = False,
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
    save_mapping: Place | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Give each reader's operating points, ROC curve and area, empirical or fitted.

    {parameters}

    Examples
    --------
    >>> roc("example:roc", fit="binormal").tables["readers"][["a", "b"]].shape
    (12, 2)
    """
    return run("roc", locals())


@documented
@takes_studies
def agreement(
    source: Source,
    *,
    predictor: str | None = None,
    symmetric: bool = False,
    cluster: str | None = None,
    reference: str | None = None,
    level: float = 0.95,
    seed: int = 0,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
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
    save_mapping: Place | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Measure agreement between readers, within a reader, and between modalities.

    {parameters}

    Examples
    --------
    >>> agreement("example:roc", predictor="R1").tables["prediction"]["predictor"].unique().tolist()
    ['R1']
    """
    return run("agreement", locals())


@documented
def convert(
    source: Source,
    target: str | PathLike[str],
    *,
    direction: Direction | None = None,
    lesions: Source | None = None,
    radius: float | None = None,
    listed_reads: bool = False,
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
    save_mapping: Place | None = None,
) -> tuple[Note, ...]:
    """Write ratings as a tidy table, an iMRMC file or a JAFROC workbook, and return any notes.

    {parameters}
    """
    given = dict(locals())
    from readerlab.analysis.conversion import converted

    path = new_file(target)
    with saving_mapping(save_mapping) as save:
        content, ratings = converted(source, given, path.suffix.lower())
        write_file(path, content)
        save(ratings.plain_mapping)
    return ratings.sheet.notes


@documented
@takes_studies
def vgr(
    source: Source,
    *,
    formula: str | None = None,
    model: GradingModel = "mrmc",
    link: LinkName = "logit",
    coding: Coding = "treatment",
    dose: str | None = None,
    fixed: FixedReaders | None = None,
    margin: float | None = None,
    positive: Side | None = None,
    pair_model: PairModel = "symmetric",
    cutpoints: Cutpoints | None = None,
    nominal: Names | None = None,
    scale_effects: Names | None = None,
    random: Names | None = None,
    quadrature: int = 1,
    raw_errors: bool = False,
    bias_reduced: bool = False,
    binary: bool = False,
    permutations: int | None = None,
    cross_validate: int | None = None,
    cluster: str | None = None,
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
    save_mapping: Place | None = None,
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
    return run("vgr", locals())


@documented
@takes_studies
def vgc(
    source: Source,
    *,
    fit: VgcFit = "empirical",
    method: VgcMethod = "or",
    fixed: FixedReaders | None = None,
    resamples: int = 2000,
    cluster: str | None = None,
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
    save_mapping: Place | None = None,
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
    return run("vgc", locals())


@with_switches
def analyze(source: Source, **options: Any) -> Report:
    """Run a study's planned analysis, or the one that the ratings call for.

    A stimulus level calls for psychometric, a truth or right answers for mrmc, grades under several
    conditions for vgr, and one condition with no truth for agreement. Where the files leave it
    open, it raises `UnclearError`. The options are those of the analysis that it picks.

    Examples
    --------
    >>> analyze("example:roc").analysis
    'mrmc'
    """
    return run(None, {"source": source, **options})
