"""Yes/no options, read before any code can take the text 'no' for true."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, cast

from readerlab.options import COMMAND_OPTIONS, yes_or_no

Command = TypeVar("Command", bound=Callable[..., Any])

_OF_ANALYSES = {f.name for kind in COMMAND_OPTIONS.values() for f in fields(kind) if f.type is bool}


def with_switches(command: Command) -> Command:
    """A command that takes any option, as `analyze` does, has those of all analyses."""
    parameters = inspect.signature(command).parameters.values()
    switches = {each.name for each in parameters if isinstance(each.default, bool)}
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        switches |= _OF_ANALYSES

    @functools.wraps(command)
    def call(*sources: Any, **given: Any) -> Any:
        read = {name: yes_or_no(name, given[name]) for name in switches & given.keys()}
        return command(*sources, **given | read)

    return cast(Command, call)
