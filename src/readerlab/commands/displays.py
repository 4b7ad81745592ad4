"""The commands that check a display."""

from dataclasses import field
from typing import TYPE_CHECKING, Annotated

from readerlab.analysis.display.options import DisplayOptions
from readerlab.commands.declaring import FigureFolder, ReportFile, command, step
from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.core.options import INPUT, OUTPUT, About, Given, Place
from readerlab.core.writing import new_file, write_file
from readerlab.ratings.options import DecimalMark, Encoding, ReadOptions, SheetName

if TYPE_CHECKING:
    from readerlab.core.result import Note, Result
    from readerlab.ratings.sources import Source

_SOURCE = About(
    "Photometer readings with the columns level and luminance, or the simulated example:display.",
    INPUT,
)


class _Display(DisplayOptions):
    source: Annotated["Source", _SOURCE] = field(kw_only=False)
    sheet: SheetName = None
    decimal: DecimalMark = None
    encoding: Encoding = None
    report: ReportFile = None
    figures: FigureFolder = None
    calibration: Place | None = OUTPUT.option(
        None, "Write the calibration table to this new .csv file."
    )


@command(_Display)
def display(given: Given) -> "Result":
    """Check photometer readings against the DICOM grayscale standard display function.

    Examples
    --------
    >>> display("example:display").tables["summary"]["within_tolerance"].item()
    False
    """
    from readerlab.analysis.display.run import run

    path = None if given.get("calibration") is None else new_file(given["calibration"], ".csv")
    result = run(given["source"], ReadOptions.of(given), DisplayOptions.of(given))
    if path:
        if (table := result.tables["calibration"]).empty:
            raise OptionError(
                f"These readings give no calibration table. Run without {mention('calibration')} "
                "to see why."
            )
        write_file(path, table.to_csv(index=False, lineterminator="\n").encode())
    return result


@step("patterns")
def patterns(
    target: Annotated[Place, About("The .html file to write.", INPUT)],
) -> "tuple[Note, ...]":
    """Write a page with a grey gradient and the 18 patches to measure with a photometer."""
    from readerlab.report.patterns import patterns_page

    write_file(new_file(target, ".html"), patterns_page().encode())
    return ()
