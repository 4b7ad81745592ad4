"""A factor's levels: which pairs are compared, and what they are called."""

from collections.abc import Mapping, Sequence

from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.core.options import split_names
from readerlab.core.phrases import listed, quoted, when
from readerlab.ratings.sheets.cells import cell_text


def level_pairs(n_levels: int, reference: int = 0) -> list[tuple[int, int]]:
    """Every (level, reference) pair; those against the chosen reference come first."""
    order = [reference, *(index for index in range(n_levels) if index != reference)]
    return [(level, base) for place, base in enumerate(order) for level in order[place + 1 :]]


def choose_references(wanted: str | None, factors: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each factor's reference: its first level, unless `wanted` has 'level' or 'factor=level'."""
    return dict.fromkeys(factors, 0) | named_references(wanted, factors)


def named_references(wanted: str | None, factors: Mapping[str, Sequence[str]]) -> dict[str, int]:
    chosen: dict[str, int] = {}
    if wanted is None:
        return chosen
    text = cell_text(wanted)
    spellings = {
        (factor, index): {level.casefold(), f"{factor}={level}".casefold()}
        for factor, levels in factors.items()
        for index, level in enumerate(levels)
    }
    is_one_label = any(text.casefold() in names for names in spellings.values())
    for item in [text] if is_one_label else split_names(text):
        found = [place for place, names in spellings.items() if item.casefold() in names]
        if len(found) > 1:
            raise OptionError(
                f"{mention('reference')} {quoted(item)} is a level of "
                f"{listed(f for f, _ in found)}. Say which, as in "
                f"{mention('reference', f'{found[0][0]}={item}')}."
            )
        if not found:
            have = "; ".join(f"{f}: {_listed_levels(levels)}" for f, levels in factors.items())
            raise OptionError(
                f"{mention('reference')} {quoted(item)} is not a level in these ratings"
                + (f" ({have})." if have else ".")
            )
        chosen.update(found)
    return chosen


def _listed_levels(levels: Sequence[str]) -> str:
    return listed((quoted(level) if "," in level else level for level in levels), most=20)


def stands_alone(factor: str, level: str) -> bool:
    """'FBP' names a level by itself, but '2' and 'on' need their factor."""
    is_name = len(level) > 1 and level[0].isalpha() and (len(level) > 5 or not level.islower())
    return is_name or level == "aided" or factor.casefold() in level.casefold()


def spoken(factor: str, level: str) -> str:
    return level if stands_alone(factor, level) else f"{factor} {level}"


def versus(factor: str, level: str, reference: str, within: str = "") -> str:
    is_plain = stands_alone(factor, level) and stands_alone(factor, reference)
    return (
        f"{when(not is_plain, f'{factor}: ')}{level} vs {reference}{when(within, f' ({within})')}"
    )
