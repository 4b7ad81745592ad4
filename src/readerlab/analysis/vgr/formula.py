"""A model formula as plain values. It is only parsed: no part of it is ever run."""

import re
from dataclasses import dataclass
from typing import Literal

from readerlab.core.errors import OptionError
from readerlab.core.phrases import quoted

MAX_LENGTH = 500
MAX_CROSSINGS = 6

_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_SQUARE = r"\s*(?:\^|\*\*)\s*2(?![\d.])"
_BARE_SQUARE = re.compile(rf"I\((?:[^()]|\([^()]*\))*\)|(log\((?:{_NAME})\)|{_NAME})({_SQUARE})?")
_PART = re.compile(
    rf"(?:(?P<function>log|C|factor)\((?P<inner>{_NAME})\)|(?P<plain>{_NAME}))(?P<square>{_SQUARE})?"
)
_ALLOWED = (
    "A formula may hold column names (in `backticks` if they have spaces), joined by + or *, and "
    "log(x), x^2 and C(x) for a number that is a label."
)


@dataclass(frozen=True)
class Part:
    column: str
    use: Literal["as it is", "log", "label"] = "as it is"
    power: int = 1


@dataclass(frozen=True)
class Formula:
    response: str | None
    terms: tuple[tuple[Part, ...], ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(part.column for term in self.terms for part in term))


def parse_formula(text: str) -> Formula:
    import formulaic

    text = str(text)
    # Each crossing can double the number of terms.
    n_crossings = len(re.findall(r"(?<!\*)\*(?!\*)|[:/]\s*\(|\)\s*(?:\^|\*\*)", text))
    if len(text) > MAX_LENGTH or n_crossings > MAX_CROSSINGS:
        raise OptionError(
            f"--formula is too large: the limits are {MAX_LENGTH} characters and {MAX_CROSSINGS} "
            "crossings."
        )
    if re.search(r"(\^|\*\*)\W*(?!2\b)\d", text):
        raise OptionError(f"--formula takes no power but 2. {_ALLOWED}")
    if "|" in text:
        raise OptionError(
            "--formula takes no (1|reader) terms. Readers and cases are allowed for by default; "
            "to choose random effects, use --model mixed with --random."
        )
    response, _, right = text.rpartition("~")
    # In a formula x^2 means x crossed with itself, which is x. Whoever types it means the square.
    right = _BARE_SQUARE.sub(lambda m: f"I({m[1]}**2)" if m[2] else m[0], right)
    try:
        parsed = formulaic.Formula(right)
    except (formulaic.errors.FormulaicError, SyntaxError, ValueError, RecursionError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise OptionError(
            f"--formula {quoted(text)} cannot be read: {reason}. {_ALLOWED}"
        ) from error
    terms = [
        tuple(
            Part(f.expr) if f.eval_method.value == "lookup" else parse_part(f.expr)
            for f in term.factors
        )
        for term in parsed
        if str(term) != "1"
    ]
    if not terms:
        raise OptionError(f"--formula {quoted(text)} names no condition. {_ALLOWED}")
    return Formula(response.strip().strip("`") or None, tuple(terms))


def parse_part(text: str) -> Part:
    found = _PART.fullmatch(text[2:-1] if text.startswith("I(") and text.endswith(")") else text)
    if not found:
        raise OptionError(f"--formula cannot hold {quoted(text)}. {_ALLOWED}")
    column = (found["inner"] or found["plain"]).strip("`")
    power = 2 if found["square"] else 1
    if found["function"]:
        return Part(column, "log" if found["function"] == "log" else "label", power)
    return Part(column, "as it is", power)
