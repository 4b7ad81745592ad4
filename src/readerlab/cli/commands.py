"""A library function as a command, so that the two cannot drift apart."""

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from readerlab import options, planning_options
from readerlab.api.option_help import HELP, help_for
from readerlab.api.planning_help import PLANNING_HELP
from readerlab.errors import OptionError
from readerlab.phrases import when

if TYPE_CHECKING:
    from readerlab.report.saving import Report
    from readerlab.result import Note

Analysis = Callable[..., "Report | tuple[Note, ...]"]

_GROUPS = {title: Group(title, sort_key=place) for place, title in enumerate(HELP)}
AS_JSON = Annotated[bool, Parameter(negative=(), help="Print JSON and nothing else.")]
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
        if "ignore" in typed:
            typed["ignore"] = ",".join(typed["ignore"])
        result = function(*_with_sources_gathered(paths, function), **typed)
        if isinstance(result, tuple):
            _show_notes(result, paths[-1])
        else:
            show(result, typed, json)

    declared = {p.name: p for f in options_of for p in inspect.signature(f).parameters.values()}
    parameters = [
        declared[name].replace(annotation=_annotation(declared[name], _GROUPS[title], text))
        for title, group in help_for(function.__name__).items()
        for name, text in group.items()
        if name in declared
    ]
    own = inspect.signature(command).parameters["json"]
    if "report" in declared:
        parameters.append(
            own.replace(annotation=Annotated[AS_JSON, Parameter(group=_GROUPS["Output"])])
        )
    parameters = [
        p if p.kind is p.KEYWORD_ONLY else p.replace(kind=p.POSITIONAL_ONLY) for p in parameters
    ]
    if "source" in declared:  # any number of files; a new file's name is the last
        parameters = [
            p.replace(kind=p.VAR_POSITIONAL, default=p.empty) if p.name == "source" else p
            for p in parameters
            if p.kind is p.KEYWORD_ONLY or p.name == "source"
        ]
    command.__name__ = function.__name__
    command.__doc__ = (function.__doc__ or "").partition("\n")[0]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command


def _with_sources_gathered(paths: Sequence[str], function: Analysis) -> list[Any]:
    """Several files are one source. A new file's name comes last."""
    own = inspect.signature(function).parameters
    if "source" not in own:
        return list(paths)
    is_written = "target" in own and own["target"].kind is not inspect.Parameter.KEYWORD_ONLY
    sources, targets = (paths[:-1], paths[-1:]) if is_written else (paths, ())
    if not sources and own["source"].default is not None:
        then = when(is_written, ", and then the new file's name")
        raise OptionError(f"Give the ratings as a file, several files or a folder{then}.")
    return [*([list(sources)] if len(sources) > 1 else sources), *targets]


def _show_notes(notes: "tuple[Note, ...]", written: str) -> None:
    from readerlab.result import other_notes, reading_lines

    said = (f"{'Caution' if n.caution else 'Note'}: {n.message}" for n in other_notes(notes))
    print(*reading_lines(notes), *said, f"Written: {written}", sep="\n")


def option_type(parameter: inspect.Parameter) -> Any:
    """Lists and paths are typed as text; choices and numbers keep their type."""
    name = parameter.annotation.removesuffix(" | None")
    if parameter.name == "ignore":  # each doubt may offer one
        return list[str] | None
    if parameter.name == "source":
        return str
    kind = (
        str
        if name in {"Names", "Fractions", "Place", "SavedMapping"}
        else _CHOICES_AND_NUMBERS.get(name, str)
    )
    return kind | None if parameter.default is None else kind


def _annotation(parameter: inspect.Parameter, group: Group, text: str) -> Any:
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
    return Annotated[option_type(parameter), settings]


def show(result: "Report", typed: dict[str, Any], as_json: bool, hints: bool = True) -> None:
    if as_json:
        print(result.to_json())
        return
    from rich.console import Console
    from rich.text import Text

    from readerlab.report import terminal

    console = Console()
    terminal.show(result, console)
    written = [
        f"{name.removeprefix('save_').capitalize()}: {typed[name]}"
        for name in ("report", "figures", "calibration", "save_mapping")
        if name in typed
    ]
    hint = "For figures, all tables and a methods paragraph, add --report report.html (or .docx)."
    if hints:
        console.print(Text("\n" + ("\n".join(written) or hint)), soft_wrap=True)
