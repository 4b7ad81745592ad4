"""Row order, labels and the spacing and direction of a scale do only what they should.

mrmc and vgr are tested likewise beside their other tests.
"""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from observers import SimulatedObserver, simulate_constant_stimuli
from support import assert_same_tables, simulated

import readerlab
from readerlab.planning.models.grading import simulate_grading

seeds, few = given(st.integers(0, 10_000)), settings(max_examples=5)
NUMBERS = ["estimate", "se"]


def relabelled(table):
    """In the same order, and such that no page, sheet or shell may take them for its own."""
    return table.assign(
        reader=table["reader"].map('<b>"{}" & =1+1'.format),
        case=table["case"].map("病例'{}; --".format),
    )


def assert_same(first, second, table, columns=NUMBERS):
    np.testing.assert_allclose(
        first.tables[table][columns], second.tables[table][columns], rtol=1e-6, atol=1e-9
    )


@few
@seeds
@pytest.mark.parametrize("fit", ["empirical", "binormal"])
def test_roc(fit, seed):
    table = simulated(seed, readers=2, cases=25, aucs=(0.7, 0.75))
    table["score"] = (2 * table["score"]).round()
    plain = readerlab.roc(table, fit=fit)
    assert_same_tables(plain, readerlab.roc(table.sample(frac=1, random_state=seed), fit=fit))
    assert_same(
        plain,
        readerlab.roc(relabelled(table).assign(score=table["score"] ** 3), fit=fit),
        "readers",
    )
    assert_same(
        plain,
        readerlab.roc(table.assign(score=-table["score"]), fit=fit, direction="lower"),
        "readers",
    )


@few
@seeds
def test_vgc(seed):
    table = simulate_grading(np.random.default_rng(seed), {"modality": {"A": 0, "B": 1}}, 4, 15)
    plain = readerlab.vgc(table)
    assert_same_tables(plain, readerlab.vgc(table.sample(frac=1, random_state=seed)))
    assert_same(
        plain, readerlab.vgc(relabelled(table).assign(score=table["score"] ** 2)), "comparisons"
    )
    mirrored = readerlab.vgc(table.assign(score=6 - table["score"]))
    assert_same(plain, mirrored, "comparisons", ["se", "p"])
    assert mirrored.tables["comparisons"]["estimate"].item() == pytest.approx(
        1 - plain.tables["comparisons"]["estimate"].item()
    )


@few
@seeds
def test_agreement(seed):
    table = simulate_grading(np.random.default_rng(seed), {"modality": {"A": 0, "B": 1}}, 3, 15)
    plain = readerlab.agreement(table)
    assert_same_tables(plain, readerlab.agreement(table.sample(frac=1, random_state=seed)))
    assert_same(
        plain,
        readerlab.agreement(relabelled(table).assign(score=table["score"] ** 2)),
        "prediction",
    )
    mirrored = readerlab.agreement(table.assign(score=6 - table["score"]))
    for name in ("prediction", "kappa"):
        assert_same(plain, mirrored, name)


@few
@seeds
def test_psychometric(seed):
    observer = SimulatedObserver.with_threshold(3)
    table = simulate_constant_stimuli(np.random.default_rng(seed), observer, [1, 2, 3, 4, 6], 80)
    plain = readerlab.psychometric(table, axis="log")
    assert_same_tables(plain, readerlab.psychometric(table[::-1], axis="log"), 1e-9)
    squared = readerlab.psychometric(table.assign(level=table["level"] ** 2), axis="log")
    limits = ["estimate", "low", "high"]
    np.testing.assert_allclose(
        squared.tables["thresholds"][limits], plain.tables["thresholds"][limits] ** 2, rtol=1e-4
    )


@seeds
@few
def test_the_reference_level_changes_no_f_test(seed):
    conditions = {"modality": {"A": -0.3, "B": 0, "C": 0.3}, "kernel": {"X": 0, "Y": 0.3, "Z": 0.5}}
    table = simulate_grading(np.random.default_rng(seed), conditions, 3, 6)
    first, second = (
        readerlab.vgr(table, formula="modality * kernel", reference=each) for each in ("A", "C,Y")
    )
    assert_same_tables(first, second, 1e-4, ["overall", "these_readers_overall"])
