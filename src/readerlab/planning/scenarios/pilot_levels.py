"""What pilots of every kind share: choosing the two levels, and a warning."""

from collections.abc import Sequence

from readerlab.errors import AnalysisError, OptionError
from readerlab.phrases import listed, quoted
from readerlab.ratings.cells import cell_text
from readerlab.result import Note

ALIKE = Note(
    "readers_alike",
    "The pilot's readers differed in their effect by no more than chance, so the plan takes them "
    "to be alike. A few readers often seem so by luck, and the power is then too high. Try a "
    "typical --effect-sd as well.",
    caution=True,
)


def compared_level(levels: Sequence[str], base: int, wanted: str | None) -> tuple[int, list[Note]]:
    """The level to set against the reference."""
    others = [index for index in range(len(levels)) if index != base]
    if not others:
        raise AnalysisError(
            "A pilot needs two modalities. Without one, leave out the file and state the "
            "assumptions, such as --baseline and --effect."
        )
    if wanted is not None:
        found = [i for i in others if levels[i].casefold() == cell_text(wanted).casefold()]
        if not found:
            names = listed((quoted(levels[i]) for i in others), "or")
            raise OptionError(f"--compare cannot be {quoted(wanted)}. Use {names}.")
        return found[0], []
    message = (
        f"The plan is for {levels[others[0]]} against {levels[base]}. Choose others with "
        "--reference and --compare."
    )
    return others[0], [Note("compared", message)] * (len(others) > 1)
