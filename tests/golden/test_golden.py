"""Every command gives what it gave when it was recorded. README.md says how to record anew."""

import functools

import pytest
from golden.cases import CASES, HERE, recorded_in, run
from golden.surface import COMMANDS, surface
from golden.transcript import difference, read_recorded

recorded = functools.cache(read_recorded)


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    if changes := difference(recorded(recorded_in(name))[name], run(name)):
        pytest.fail(changes, pytrace=False)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.replace(" ", "-"))
def test_surface(command):
    """Options, choices and parameters may be added, but none may go or change."""
    before = recorded(HERE / "recorded" / "surface.txt")[command]
    if lost := sorted(set(before) - set(surface(command))):
        pytest.fail("\n".join([f"readerlab {command} has lost:", *lost]), pytrace=False)
