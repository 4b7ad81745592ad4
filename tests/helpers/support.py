"""Comparisons that several test modules make."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import readerlab
from readerlab.core.mentions import in_terminal
from readerlab.planning.models.roe_metz import simulate_roc

REFERENCE = Path(__file__).parents[3] / "shared" / "reference"


def near(expected, tolerance):
    return pytest.approx(expected, abs=tolerance, rel=0)


@contextmanager
def refuses(kind, match=""):
    """As `pytest.raises`, but it matches the message as the terminal words it."""
    with pytest.raises(kind) as refusal:
        yield refusal
    said = refusal.value.problem.worded(in_terminal)
    assert re.search(match, said), said


def row(table, **labels):
    """The one row with these labels."""
    for column, value in labels.items():
        table = table[table[column] == value]
    assert len(table) == 1, labels
    return table.iloc[0]


def note(result, code):
    found = [each.message for each in result.notes if each.code == code]
    assert found, [each.code for each in result.notes]
    return " ".join(found)


def assert_same_tables(first, second, tolerance=1e-12, names=None):
    assert names or first.tables.keys() == second.tables.keys()
    for name in names or first.tables:
        pd.testing.assert_frame_equal(
            first.tables[name], second.tables[name], atol=tolerance, rtol=tolerance
        )


def assert_same_comparisons(source, tidy, **options):
    result, expected = readerlab.analyze(source, **options), readerlab.analyze(tidy)
    assert result.analysis == expected.analysis
    for column in ("estimate", "se", "p"):
        ours, theirs = (each.tables["comparisons"][column].abs() for each in (result, expected))
        assert len(theirs) > 0
        assert ours.tolist() == near(theirs.tolist(), 1e-7)
    return result


def doubts(source, **options):
    with pytest.raises(readerlab.UnclearError) as refusal:
        readerlab.analyze(source, **options)
    return refusal.value.doubts


def offers(source, **options):
    return [dict(choice.options) for doubt in doubts(source, **options) for choice in doubt.choices]


def assert_matches_ordinal(result, fit, tolerance, se_tolerance=None, names=None):
    """Compare with a fit of R's `ordinal`, which names a coefficient factor + level."""
    assert result.tables["fit"]["n_parameters"].item() == fit["n_parameters"]
    ours = {}
    for each in result.tables["coefficients"].itertuples():
        terms, levels = each.term.split(":"), each.level.split(":") if each.level else []
        padded = [""] * (len(terms) - len(levels)) + levels
        ours[":".join(map("".join, zip(terms, padded, strict=True)))] = each
    ours |= {each.cutpoint: each for each in result.tables["cutpoints"].itertuples()}
    expected = fit["coefficients"] | {k: v for k, v in fit["thresholds"].items() if k in ours}
    for name, theirs in expected.items():
        found = ours[(names or {}).get(name, name)]
        assert found.estimate == near(theirs["estimate"], tolerance), name
        assert found.se == pytest.approx(theirs["se"], **(se_tolerance or {"abs": tolerance})), name
        if "profile_ci" in theirs:
            assert [found.profile_low, found.profile_high] == near(
                theirs["profile_ci"], tolerance
            ), name
        if "wald_ci" in theirs and not se_tolerance:
            assert [found.low, found.high, found.p] == near(
                [*theirs["wald_ci"], theirs["p"]], tolerance
            ), name
    if "cutpoints" not in fit:
        assert all(name in ours for name in fit["thresholds"] if "." not in name)


def simulated(seed, readers=5, cases=40, aucs=(0.75, 0.85), **options):
    return simulate_roc(np.random.default_rng(seed), aucs, readers, cases, cases, **options)


def as_marks(table):
    """ROC scores as marks, where a negative score is no mark."""
    lesions = table.drop_duplicates("case")[["case", "truth"]].rename(columns={"truth": "lesion"})
    return table.rename(columns={"truth": "lesion"}).assign(
        score=table["score"].where(table["score"] > 0)
    ), lesions
