"""A library function as a command, so that the two cannot drift apart."""

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from readerlab import options, planning_options
from readerlab.api.option_help import HELP, help_for
from readerlab.api.planning_help import PLANNING_HELP

if TYPE_CHECKING:
    from readerlab.report.saving import Report
    from readerlab.result import Note

Analysis = Callable[..., "Report | tuple[Note, ...]"]

_GROUPS = {title: Group(title, sort_key=place) for place, title in enumerate(HELP)}
_GROUPS |= {
    title: Group(title, sort_key=place / 10) for place, title in enumerate(PLANNING_HELP, 1)
}
_CHOICES_AND_NUMBERS = {
    **vars(options),
    **vars(planning_options),
    "float": float,
    "int": int,
    "bool": bool,
}


def as_command(function: Analysis, options_of: Sequence[Analysis]) -> Callable[..., None]:
    """The command takes every option of `options_of`, and passes on those that were typed."""

    def command(*paths: str, json: bool = False, **typed: Any) -> None:
        result = function(*paths, **typed)
        if isinstance(result, tuple):
            print(*(f"Note: {note.message}" for note in result), f"Written: {paths[-1]}", sep="\n")
        elif json:
            print(result.to_json())
        else:
            _show(result, typed)

    declared = {p.name: p for f in options_of for p in inspect.signature(f).parameters.values()}
    parameters = [
        declared[name].replace(annotation=_annotation(declared[name], _GROUPS[title], text))
        for title, group in help_for(function.__name__).items()
        for name, text in group.items()
        if name in declared
    ]
    as_json = Parameter(negative=(), group=_GROUPS["Output"], help="Print JSON and nothing else.")
    own = inspect.signature(command).parameters["json"]
    if "report" in declared:
        parameters.append(own.replace(annotation=Annotated[bool, as_json]))
    parameters = [
        p if p.kind is p.KEYWORD_ONLY else p.replace(kind=p.POSITIONAL_ONLY) for p in parameters
    ]
    command.__name__ = function.__name__
    command.__doc__ = (function.__doc__ or "").partition("\n")[0]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command


def _annotation(parameter: inspect.Parameter, group: Group, text: str) -> Any:
    """Lists and paths are typed as text; choices and numbers keep their type."""
    name = parameter.annotation.removesuffix(" | None")
    kind = str if name in {"Names", "Fractions"} else _CHOICES_AND_NUMBERS.get(name, str)
    paths = (
        {} if parameter.kind is parameter.KEYWORD_ONLY else {"source": "FILE", "target": "NEW_FILE"}
    )
    settings = Parameter(
        name=paths.get(parameter.name),
        help=text,
        group=group,
        negative=(),
        allow_leading_hyphen=parameter.name
        in {"scale", "missing", "reference", "threshold", "bins", "recode"},
    )
    return Annotated[kind | None if parameter.default is None else kind, settings]


def _show(result: "Report", typed: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.text import Text

    from readerlab.report.terminal import show

    console = Console()
    show(result, console)
    written = [
        f"{name.capitalize()}: {typed[name]}" for name in ("report", "figures") if name in typed
    ]
    hint = "For figures, all tables and a methods paragraph, add --report report.html (or .docx)."
    console.print(Text("\n" + ("\n".join(written) or hint)), soft_wrap=True)
