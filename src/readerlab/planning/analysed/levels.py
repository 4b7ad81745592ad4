"""The two levels of a pilot that a plan compares."""

from collections.abc import Sequence

from readerlab.analysis.comparing.levels import spoken
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import counted, listed, quoted
from readerlab.core.result import Note
from readerlab.ratings.sheets.cells import cell_text


def compared_level(levels: Sequence[str], base: int, wanted: str | None) -> tuple[int, list[Note]]:
    """The level to set against the reference."""
    others = [index for index in range(len(levels)) if index != base]
    if not others:
        raise AnalysisError(
            "A pilot needs two modalities. Without one, leave out the file and state the "
            f"assumptions, such as {mention('baseline')} and {mention('effect')}."
        )
    if wanted is not None:
        found = [i for i in others if levels[i].casefold() == cell_text(wanted).casefold()]
        if not found:
            names = listed((quoted(levels[i]) for i in others), "or")
            raise OptionError(f"{mention('compare')} cannot be {quoted(wanted)}. Use {names}.")
        return found[0], []
    message = (
        f"The plan is for {levels[others[0]]} against {levels[base]}. Choose others with "
        f"{mention('reference')} and {mention('compare')}."
    )
    return others[0], [Note("compared", message)] * (len(others) > 1)


def origin(column: str, reference: str, compare: str, n_readers: int, n_cases: int) -> str:
    return (
        f"a pilot study of {spoken(column, compare)} against {spoken(column, reference)} with "
        f"{counted(n_readers, 'reader')} and {counted(n_cases, 'case')}"
    )
