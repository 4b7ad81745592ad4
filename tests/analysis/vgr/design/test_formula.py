"""What a formula's text is taken to mean."""

import pytest
from support import refuses

import readerlab
from readerlab.analysis.vgr.design.formula import ColumnUse, parse_formula


@pytest.mark.parametrize(
    ("text", "part"),
    [
        *(
            (text, ColumnUse("x", power=2))
            for text in ("x^2", "x ** 2", "I(x^2)", "x^(2)", "(x)^2")
        ),
        ("log(`tube current`)^2", ColumnUse("tube current", "log", 2)),
        ("factor(kV.peak)", ColumnUse("kV.peak", "label")),
        *((f"`{name}`", ColumnUse(name)) for name in ("left|right", "mm^3", "a*b*c*d*e*f*g*h")),
    ],
)
def test_one_term(text, part):
    assert parse_formula(f"score ~ {text}").terms == ((part,),)


def test_a_group_to_the_power_of_two_is_crossed():
    assert parse_formula("(a + b)^2").terms == parse_formula("a:b + a + b").terms


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I(x**3)", "no power but 2"),
        ("(a + b)^3", "no power but 2"),
        ("log(x^2)", "cannot hold"),
        ("log(x, 2)", "cannot hold"),
        ("log(``)", "cannot be read"),
        (":".join(f"(a{i} + b{i})" for i in range(8)), "too large"),
    ],
)
def test_what_is_refused(text, message):
    with refuses(readerlab.OptionError, match=message):
        parse_formula(text)
