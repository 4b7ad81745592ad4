"""Properties of every reader's order, on plans with no files behind them."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readerlab.conduct.images.library import Image
from readerlab.conduct.plans.plan import tasks
from readerlab.conduct.tasks.images import schedule
from readerlab.conduct.tasks.roc import Roc


def planned(n_readers, n_cases, n_conditions, task="roc", seed=0, has=lambda c, m: True, **design):
    images = [
        Image.model_construct(case=f"c{c}", condition=f"m{m}", view="", series="s")
        for c in range(n_cases)
        for m in range(n_conditions)
        if has(c, m)
    ]
    readers = [f"R{n}" for n in range(n_readers)]
    return tasks()[task](
        protocol={"task": task, "seed": seed, "readers": readers, "design": design},
        cases={f"c{c}": {"truth": c % 3 == 0} for c in range(n_cases)},
        images=images,
    )


def orders(*sizes, **settings):
    plan = planned(*sizes, **settings)
    return orders_of(plan, schedule.deal(plan))


def orders_of(plan, dealing):
    return [
        schedule.readings(
            plan,
            dealing.cases_for(seat),
            seat // dealing.n_groups,
            np.random.default_rng([plan.protocol.seed, seat]),
        )
        for seat in range(plan.protocol.n_seats)
    ]


@given(st.integers(1, 6), st.integers(2, 30), st.integers(1, 5), st.integers(0, 99), st.booleans())
def test_everything_is_read_once_with_versions_far_apart(
    n_readers, n_cases, n_conditions, seed, washout
):
    for order in orders(
        n_readers, n_cases, n_conditions, seed=seed, repeats=0.2, washout_days=washout
    ):
        first = [each for each in order if each.repeat == 1]
        assert (
            len({(each.case, each.conditions) for each in first})
            == len(first)
            == n_cases * n_conditions
        )
        assert len(order) - len(first) == round(0.2 * len(first))
        visits = defaultdict(list)
        for place, each in enumerate(order):
            visits[each.case].append((place, each))
        for (before, earlier), (after, later) in (
            p for own in visits.values() for p in pairwise(own)
        ):
            assert after - before > n_cases // 2
            assert later.round > earlier.round or later.repeat == 2
            assert later.repeat == 1 or not washout or later.conditions == earlier.conditions
        for number in range(n_conditions):
            counts = Counter(each.conditions for each in first if each.round == number)
            assert max(counts.values()) - min(counts.values()) <= 1 + n_conditions % 2


@pytest.mark.parametrize("n_conditions", [2, 3, 4])
def test_each_condition_follows_each_other_equally_often(n_conditions):
    sequences = defaultdict(list)
    for reader, order in enumerate(orders(12, 12, n_conditions)):
        for each in order:
            sequences[reader, each.case].append(each.conditions)
    for key in (0, 1):  # within each reader, and within each case
        steps = Counter(
            (who[key], *step) for who, own in sequences.items() for step in pairwise(own)
        )
        assert (
            len(steps) == 12 * n_conditions * (n_conditions - 1) and len(set(steps.values())) == 1
        )


@pytest.mark.parametrize(
    ("design", "readers_per_case"),
    [
        ({"kind": "crossed"}, 6),
        ({"kind": "split-plot", "groups": 3}, 2),
        ({"kind": "doctor-patient"}, 1),
        ({"kind": "hybrid", "readers_per_case": 3}, 3),
    ],
)
def test_designs_share_out_cases_and_truth_evenly(design, readers_per_case):
    read = [{each.case for each in order} for order in orders(6, 36, 2, **design)]
    assert Counter(case for own in read for case in own) == {
        f"c{c}": readers_per_case for c in range(36)
    }
    for own in read:
        assert sum(int(case[1:]) % 3 == 0 for case in own) * 3 == len(own) == 6 * readers_per_case


def test_sides_are_balanced_at_random():
    for order in orders(3, 20, 3, task="pairs"):
        assert set(Counter(each.conditions for each in order).values()) == {10}
        swapped = [e.conditions[0] == "m1" for e in order if set(e.conditions) == {"m0", "m1"}]
        assert any(a == b for a, b in pairwise(swapped))


def test_orders_are_seeded_personal_and_mix_conditions_with_own_patients():
    first, again, other = (
        orders(2, 40, 2, seed=s, has=lambda c, m: c // 20 == m) for s in (1, 1, 2)
    )
    assert first == again and first[0] != first[1] and first != other
    assert {each.round for each in first[0]} == {0}
    assert 10 < sum(a.conditions != b.conditions for a, b in pairwise(first[0])) < 30


@pytest.mark.parametrize("kind", ["crossed", "split-plot", "doctor-patient", "hybrid"])
@pytest.mark.parametrize(("column", "cluster"), [("Patient ID", None), ("woman", "Woman")])
def test_a_patient_is_dealt_and_counterbalanced_whole(kind, column, cluster):
    """Also when some of their cases come later, which changes nobody's share."""
    patients = np.random.default_rng(0).permutation(np.repeat(range(24), [1, 2, 3] * 8))
    whole = planned(4, len(patients), 2, kind=kind).model_dump(exclude={"images"})
    whole["protocol"]["analysis"] |= {"cluster": cluster} if cluster else {}
    for case, patient in zip(whole["cases"].values(), patients, strict=True):
        case["columns"] = {column: str(patient)}
    images = planned(4, len(patients), 2).images
    early = Roc(**whole | {"cases": dict(list(whole["cases"].items())[:40])}, images=images)
    plan = Roc(**whole, images=images)
    dealing = schedule.deal(plan, first := schedule.deal(early))
    assert all({*first.cases_for(seat)} <= {*dealing.cases_for(seat)} for seat in range(4))
    for each in (dealing, schedule.deal(plan)):
        shares = []
        for order in orders_of(plan, each):
            shown = defaultdict(list)
            for showing in order:
                shown[patients[int(showing.case[1:])], showing.round].append(showing.conditions)
            for (patient, _), conditions in shown.items():
                assert conditions == conditions[:1] * (patient % 3 + 1)
            shares.append(len(order))
    assert len(set(shares)) == 1
