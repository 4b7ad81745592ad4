"""What the user may say about how the files are to be read."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from readerlab.core.options import COLUMNS, MARKS, About, Names, Options, Place

if TYPE_CHECKING:
    from readerlab.ratings.sources import Source


Wide = Literal["reader", "modality", "criterion", "reader_modality", "modality_reader"]
Decimal = Literal["point", "comma"]
SheetName = Annotated[str | None, About("The sheet or sheets that hold the ratings.", COLUMNS)]
DecimalMark = Annotated[
    Decimal | None,
    About("The decimal mark, where a number such as 1,250 could be read two ways.", COLUMNS),
]
Encoding = Annotated[
    str | None,
    About("The encoding of text files, such as cp1252, if letters come out wrong.", COLUMNS),
]


class ReadOptions(Options):
    reader: str | None = COLUMNS.option(
        None,
        "The column of readers, if it is not found. For labels in names, give file, folder, sheet "
        "or heading; for a part of such a name, file1, file2 and so on.",
    )
    case: str | None = COLUMNS.option(
        None, "The column of cases, likewise; or row, if the rows are in one order."
    )
    modality: str | None = COLUMNS.option(
        None, "The column of imaging conditions; or several, separated by commas."
    )
    truth: str | None = COLUMNS.option(None, "The column that says which cases are diseased.")
    score: str | None = COLUMNS.option(None, "The column of scores.")
    scale: Names | None = COLUMNS.option(
        None,
        "The allowed scores: a range such as 1-5, or grades from lowest to highest, such as "
        '"poor,fair,good".',
        may_be_negative=True,
    )
    missing: Names | None = COLUMNS.option(
        None,
        "Further codes that mean no score, such as 9, separated by commas.",
        may_be_negative=True,
    )
    recode: Names | None = COLUMNS.option(
        None,
        'Scores to read as others, such as "0=4A,6=missing" for BI-RADS.',
        may_be_negative=True,
    )
    wide: Wide | None = COLUMNS.option(
        None,
        "The sheet has one score column per reader, modality or criterion, or per both, as in "
        "R1_CT.",
    )
    wide_columns: Names | None = COLUMNS.option(
        None, "The columns of scores, separated by commas, or as a range such as R1..R9."
    )
    sheet: SheetName = None
    decimal: DecimalMark = None
    lesions: "Source | None" = MARKS.option(
        None, "For free-response marks, the file of each case's lesions."
    )
    criterion_column: str | None = COLUMNS.option(
        None, "The column that says which criterion or finding was scored."
    )
    repeat_column: str | None = COLUMNS.option(None, "The column that numbers repeated readings.")
    right_answer: str | None = COLUMNS.option(
        None, "For forced choices, the column that the reader's choice should equal."
    )
    ignore: Names | None = COLUMNS.option(
        None,
        "Columns, sheets or files to leave out, separated by commas. With unmatched, also the "
        "readings that a truth or key has no row for.",
        may_repeat=True,
    )
    header: Names | None = COLUMNS.option(
        None, "The rows of the header, such as 3 or 3,4, or none."
    )
    encoding: Encoding = None
    mapping: Place | dict[str, Any] | None = COLUMNS.option(
        None, "Read the files as this saved mapping says, and infer nothing."
    )
