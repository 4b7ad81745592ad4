"""Options and commands as a message names them. Each front end words them in its own terms.

>>> advice = f"Add {mention('axis', 'log')}."
>>> worded(advice, in_terminal), worded(advice, in_python)
('Add --axis log.', 'Add `axis="log"`.')
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from readerlab.core.phrases import typed

# Unicode keeps these two noncharacters for a program's own use. Between them is JSON, in hex.
_MENTION = re.compile("\ufdd0((?:[0-9a-f]{2})+)\ufdd1")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")
_IN_PYTHON = {"study import": "study.import_images", "json": ".tables"}


@dataclass(frozen=True)
class Mention:
    """A value is None where only the option is named, and True for a switch."""

    options: Mapping[str, str | int | None]
    is_users_text: bool = True  # which a shell may need quoted
    command: str = ""
    arguments: Sequence[str] = ()
    example: str = ""  # a last argument, in place of which the user puts their own

    def __str__(self) -> str:
        return f"\ufdd0{json.dumps(vars(self)).encode().hex()}\ufdd1"


Wording = Callable[[Mention], str]


def mention(option: str, example: object = None) -> str:
    """An option, alone or with a value of ours: a choice, a number, an example, or True."""
    return str(Mention({option: None if example is None else _value(example)}, False))


def mention_values(**values: object) -> str:
    """Options whose values are the user's own labels or paths."""
    return str(Mention({option: _value(value) for option, value in values.items()}))


def mention_command(
    command: str, /, *arguments: object, example: str = "", **values: object
) -> str:
    """As in `mention_command("study lock", folder, reason="...")`."""
    options = {name: _value(each) for name, each in values.items()}
    return str(Mention(options, True, command, list(map(str, arguments)), example))


def _value(value: object) -> str | int:
    return value if isinstance(value, int) else str(value)


def _read(found: re.Match[str]) -> Mention:
    return Mention(**json.loads(bytes.fromhex(found[1])))


def mentions_in(text: str) -> Iterator[Mention]:
    return map(_read, _MENTION.finditer(text))


def worded(text: str, wording: Wording) -> str:
    return _MENTION.sub(lambda found: wording(_read(found)), text)


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def in_terminal(said: Mention) -> str:
    words = ["readerlab", said.command] if said.command else []
    words += [*map(typed, said.arguments), *filter(None, [said.example])]
    for option, value in said.options.items():
        if value is None or value is True:
            words.append(flag(option))
        elif said.is_users_text and isinstance(value, str):
            words.append(f"{flag(option)}{'=' if value[:1] == '-' else ' '}{typed(value)}")
        else:
            words.append(f"{flag(option)} {value}")
    return " ".join(words)


def in_python(said: Mention) -> str:
    def literal(value: str | int) -> str:
        is_bare = isinstance(value, int) or (_NUMBER.fullmatch(value) and not said.is_users_text)
        return str(value) if is_bare else json.dumps(value, ensure_ascii=False)

    words = [literal(each) for each in said.arguments]
    if said.example:
        words.append("..." if said.example == "..." else literal(said.example))
    for option, value in said.options.items():
        words.append(
            _IN_PYTHON.get(option, option) if value is None else f"{option}={literal(value)}"
        )
    if not said.command:
        return f"`{', '.join(words)}`"
    return f"`readerlab.{function_name(said.command)}({', '.join(words) or '...'})`"


def function_name(command: str) -> str:
    return _IN_PYTHON.get(command, command.replace(" ", ".").replace("-", "_"))
