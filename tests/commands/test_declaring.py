"""One declaration gives an option's keyword, flag, help and check."""

import inspect
import json
from unittest import mock

import numpy as np
import pytest

import readerlab
from readerlab.cli import main
from readerlab.commands.declaring import COMMANDS, command
from readerlab.core.options import ANALYSIS, Options


@pytest.fixture
def trimmed():
    seen = []

    class Trimming(Options):
        outer_share: float = ANALYSIS.option(0.1, "The share to leave out.", within=(0, 0.5))

    with mock.patch.dict(COMMANDS):

        @command(Trimming)
        def trim(given) -> None:
            """Leave out the extremes."""
            seen.append(Trimming.of(given).outer_share)

        yield trim, seen


def test_a_new_option_reaches_both_front_ends(trimmed, capsys):
    trim, seen = trimmed
    assert str(inspect.signature(trim)) == "(*, outer_share: float = 0.1) -> None"
    assert "outer_share\n    The share to leave out." in trim.__doc__
    trim(), trim(outer_share=np.float64(0.2)), main(["trim", "--outer-share", "0.3"])
    assert seen == [0.1, 0.2, 0.3]
    main(["trim", "--help"])
    assert "The share to leave out." in capsys.readouterr().out
    assert main(["trim", "--outer-share", "0.6"]) == 2
    assert "--outer-share cannot be 0.6. Give a number from 0 to 0.5." in capsys.readouterr().err


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -0.1, "some", None, [0.1]])
def test_what_is_no_number_in_range_is_refused(trimmed, value):
    with pytest.raises(readerlab.OptionError, match="`outer_share` cannot be"):
        trimmed[0](outer_share=value)


def test_a_call_that_does_not_fit_names_its_function():
    with pytest.raises(TypeError, match=r"mrmc\(\).*'margn'"):
        readerlab.mrmc("example:roc", margn=0.05)


def test_analyze_passes_over_an_option_that_is_none():
    assert readerlab.analyze("example:roc", formula=None).analysis == "mrmc"


def test_analyze_takes_every_choice_of_what_it_picks(capsys):
    assert main(["analyze", "example:roc", "--fixed", "cases", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["fixed"] == "cases"
