"""The study steps as commands. Their help comes from their docstrings."""

import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

from cyclopts import App, Parameter

from readerlab import study
from readerlab.cli.commands import AS_JSON, option_type, show

_STEPS: dict[str, Callable[..., Any]] = {
    "new": study.new,
    "import": study.import_images,
    "check": study.check,
    "preview": study.preview,
    "rehearse": study.rehearse,
    "serve": study.serve,
    "display": study.display,
    "status": study.status,
    "add-reader": study.add_reader,
    "new-link": study.new_link,
    "withdraw": study.withdraw,
    "waive-washout": study.waive_washout,
    "amend": study.amend,
    "discard-answers": study.discard_answers,
    "lock": study.lock,
    "export": study.export,
    "backup": study.backup,
    "restore": study.restore,
}


def study_commands() -> App:
    app = App(
        name="study", help="Make a study, show its images to readers, and keep their answers."
    )
    for place, (name, step) in enumerate(_STEPS.items()):
        app.command(as_step(step), name=name, sort_key=place)
    return app


def as_step(step: Callable[..., Any]) -> Callable[..., None]:
    def command(*paths: str, json: bool = False, **typed: Any) -> None:
        if (result := step(*paths, **typed)) is not None:
            show(result, typed, json, hints="report" in signature.parameters)

    signature = inspect.signature(step)
    parameters = [
        p.replace(
            annotation=Annotated[option_type(p), Parameter(negative=())],
            kind=p.kind if p.kind is p.KEYWORD_ONLY else p.POSITIONAL_ONLY,
        )
        for p in signature.parameters.values()
    ]
    if signature.return_annotation != "None":
        parameters.append(inspect.signature(command).parameters["json"].replace(annotation=AS_JSON))
    # The help wraps its own lines.
    command.__doc__ = re.sub(
        r"(?m)^( {4}\S.*)(?:\n {4}(\S.*))", r"\1 \2", inspect.getdoc(step) or ""
    )
    command.__name__ = step.__name__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command
