"""Staircases, against tracks worked out from their rules and against simulated observers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from observers import SimulatedObserver, simulate_staircase
from support import near

from readerlab.numerics.psychometric.staircase import (
    MOST_TRIALS,
    Staircase,
    constant_levels,
    state_after,
)


def track(staircase, answers):
    right = [answer == "+" for answer in answers]
    return [state_after(staircase, right[:n]).level for n in range(len(right) + 1)]


def fixed(**rules):
    return Staircase(
        **{"start": 20, "steps": "fixed", "step": 4, "lowest": 1, "trials": 99} | rules
    )


def test_rules():
    assert track(fixed(down=2, quick_start=False), "+++-++") == [20, 20, 16, 16, 20, 20, 16]
    assert track(fixed(down=2), "++-++") == [20, 16, 12, 16, 16, 12]
    assert track(fixed(down=1, up_weight=3, highest=30), "+--") == [20, 16, 28, 30]
    assert track(fixed(down=1, shrink_at=(1, 3)), "+--+-") == [20, 16, 18, 20, 18, 19]
    assert track(Staircase(start=121, down=1, trials=9), "++--") == [121, 110, 100, 110, 121]
    assert state_after(fixed(down=1), [True, False, False, True]).reversals == (16, 24)


def test_stopping():
    answers = [True, False] * 10
    assert state_after(fixed(down=1, trials=8, reversals=3), answers).trials == 4
    assert state_after(fixed(down=1, trials=8, reversals=3, stop="both"), answers).trials == 8
    assert not state_after(fixed(), answers).finished
    assert state_after(fixed(trials=None, reversals=3), [True] * MOST_TRIALS).finished


@given(st.lists(st.booleans(), max_size=80), st.integers(1, 5), st.floats(0.01, 1))
def test_levels_stay_in_bounds_and_reversals_alternate(answers, down, step):
    state = state_after(
        Staircase(start=5, down=down, step=step, lowest=2, highest=9, trials=60), answers
    )
    turns = np.sign(np.diff(state.reversals))
    assert 2 <= state.level <= 9
    assert (turns[1:] * turns[:-1] <= 0).all()
    assert state.finished == (len(answers) >= 60)


@pytest.mark.parametrize(
    ("down", "weight", "target"),
    [(2, 1, 0.707), (3, 1, 0.794), (4, 1, 0.841), (5, 1, 0.871), (1, 3, 0.75)],
)
def test_simulated_observers_converge_on_the_target(down, weight, target):
    staircase = Staircase(start=12, down=down, up_weight=weight, step=0.03, trials=4000)
    observer, rng = SimulatedObserver.with_threshold(10), np.random.default_rng(0)
    levels = [simulate_staircase(rng, observer, staircase)["level"][200:] for _ in range(3)]
    assert staircase.target == near(target, 5e-4)
    assert observer.proportion(np.exp(np.log(levels).mean())) == near(target, 0.015)


def test_a_target_at_chance_is_refused():
    with pytest.raises(ValueError, match="find no threshold"):
        fixed(down=1).check_above_chance(2)
    assert fixed(down=1).check_above_chance(4) is None


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"trials": None}, "when the staircase stops"),
        ({"lowest": None}, "give lowest"),
        ({"steps": "proportional"}, "write 0.1 for 10%"),
        ({"highest": 10}, "must lie from"),
        ({"start": float("nan")}, "positive"),
        ({"shrink_at": (3, 1)}, "rising order"),
        ({"stop": "both"}, "needs both"),
    ],
)
def test_unsound_rules_are_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        fixed(**rules)


def test_a_pilot_sets_levels_that_span_the_curve():
    observer = SimulatedObserver.with_threshold(7, 0.794, slope=3, alternatives=4)
    levels = np.array(constant_levels(7, 0.794, 4, slope=3, count=5))
    assert observer.proportion(levels[[0, -1]]) == near([0.4, 0.9625], 1e-3)
    assert np.ptp(np.diff(np.log(levels))) < 1e-3
