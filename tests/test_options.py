"""A function's signature, its checked options and its help are written apart, and must agree."""

import inspect
from dataclasses import fields

import pytest

import readerlab
from readerlab.options import COMMAND_OPTIONS, DisplayOptions, ReadOptions
from readerlab.planning_options import PowerOptions, SimulateOptions

KINDS = COMMAND_OPTIONS | {
    "display": DisplayOptions,
    "power": PowerOptions,
    "simulate": SimulateOptions,
}
OUTPUTS = {"report", "figures", "calibration", "save_mapping", "study", "pilot"}
NOT_OFFERED = {"agreement": {"direction"}, "simulate": {"level"}}


@pytest.mark.parametrize("command", KINDS)
def test_every_option_is_offered_with_its_default(command):
    parameters = inspect.signature(getattr(readerlab, command)).parameters.values()
    offered = {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}
    own, reading = ({f.name: f.default for f in fields(k)} for k in (KINDS[command], ReadOptions))
    assert own.keys() - offered.keys() == NOT_OFFERED.get(command, set())
    assert {n: v for n, v in offered.items() if n not in OUTPUTS}.items() <= (own | reading).items()
