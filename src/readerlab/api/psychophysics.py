"""Psychometric curves and the display, as users call them."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from readerlab.api.option_help import documented
from readerlab.api.running import reported, run, takes_studies
from readerlab.errors import OptionError
from readerlab.options import (
    Axis,
    Decimal,
    Direction,
    DisplayOptions,
    Estimator,
    Fractions,
    Names,
    Place,
    ReadOptions,
    SavedMapping,
    Sigmoid,
)
from readerlab.writing import new_file, write_file

if TYPE_CHECKING:
    from readerlab.ratings.sources import Source
    from readerlab.report.saving import Report
    from readerlab.result import Note, Result


@documented
@takes_studies
def psychometric(
    source: Source,
    *,
    sigmoid: Sigmoid = "logistic",
    axis: Axis | None = None,
    alternatives: int | None = None,
    guess: Fractions | None = None,
    lapse: Fractions | None = None,
    at: Names | None = None,
    estimator: Estimator = "likelihood",
    adaptive: bool = False,
    skip_reversals: int = 2,
    ideal: str | None = None,
    observers: Names | None = None,
    reference: str | None = None,
    direction: Direction | None = None,
    level: float = 0.95,
    seed: int = 0,
    level_column: str | None = None,
    reader: str | None = None,
    case: str | None = None,
    modality: str | None = None,
    truth: str | None = None,
    score: str | None = None,
    diseased: Names | None = None,
    scale: Names | None = None,
    missing: Names | None = None,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    right_answer: str | None = None,
    ignore: Names | None = None,
    header: Names | None = None,
    encoding: str | None = None,
    mapping: SavedMapping | None = None,
    save_mapping: Place | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
) -> Report:
    """Fit psychometric curves, and give thresholds, d_A and efficiency.

    {parameters}

    References
    ----------
    Levitt H. Transformed up-down methods in psychoacoustics. J Acoust Soc Am 1971;49:467-477.

    Examples
    --------
    >>> result = psychometric("example:staircase", sigmoid="weibull", at=0.794, ideal="Ideal")
    >>> result.tables["comparisons"].loc[0, ["level", "reference"]].tolist()
    ['White noise', 'Correlated noise']
    """
    return run("psychometric", locals())


@documented
def display(
    source: Source,
    *,
    ambient: float = 0.0,
    tolerance: float = 10.0,
    bits: int = 8,
    sheet: str | None = None,
    decimal: Decimal | None = None,
    encoding: str | None = None,
    report: str | PathLike[str] | None = None,
    figures: str | PathLike[str] | None = None,
    calibration: str | PathLike[str] | None = None,
) -> Report:
    """Check photometer readings against the DICOM grayscale standard display function.

    {parameters}

    Examples
    --------
    >>> display("example:display").tables["summary"]["within_tolerance"].item()
    False
    """
    from readerlab.analysis.display.run import run_display

    options = DisplayOptions(ambient, tolerance, bits)
    table_path = None if calibration is None else new_file(calibration, ".csv")

    def work() -> Result:
        result = run_display(
            source, ReadOptions(sheet=sheet, decimal=decimal, encoding=encoding), options
        )
        if table_path is not None:
            if (table := result.tables["calibration"]).empty:
                raise OptionError(
                    "These readings give no calibration table. Run without --calibration to see "
                    "why."
                )
            write_file(table_path, table.to_csv(index=False, lineterminator="\n").encode())
        return result

    return reported(work, report, figures)


@documented
def patterns(target: str | PathLike[str]) -> tuple[Note, ...]:
    """Write a page with a grey gradient and the 18 patches to measure with a photometer.

    {parameters}
    """
    from readerlab.report.patterns import patterns_page

    write_file(new_file(target, ".html"), patterns_page().encode())
    return ()
