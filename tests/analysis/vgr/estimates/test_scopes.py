"""Grading results for these readers, against a margin, and with nearly all scores at the top."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from graded import Graded, doses, two
from scipy import stats
from support import near, note, refuses

import readerlab
from readerlab.analysis.vgr.estimates import effects
from readerlab.analysis.vgr.estimates.contrasts import main_families
from readerlab.analysis.vgr.estimates.selection import fit_model
from readerlab.analysis.vgr.inputs import prepare
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

ANALYSES = [readerlab.vgr, readerlab.vgc]


def table_of(truth, seed=0):
    return truth.table(np.random.default_rng(seed))


def at_the_top(lower):
    """Three readers and ten cases, with a 4 wherever `lower` says so."""
    table = pd.DataFrame(
        product("ABC", range(10), ["FBP", "IR"]), columns=["reader", "case", "modality"]
    )
    return table.assign(score=5 - table.eval(lower))


def first_row(model):
    return vars(effects.effect_of(model, main_families(model.study)[0][0]))


def is_near_rate(found, rate):
    return abs(np.mean(found) - rate) < 3 * np.sqrt(rate * (1 - rate) / len(found))


@pytest.mark.parametrize("layout", ["crossed", "pairs", "missing", "patients"])
def test_these_readers_hold_their_error_rate_however_they_differ(layout):
    truth = Graded(two(), n_readers=2, n_cases=24, reader_response=1, layout=layout)
    truth, rng = replace(truth, these_readers=True), np.random.default_rng(0)
    p = [first_row(model.for_these_readers())["p"] for model in truth.models(rng, 200)]
    assert is_near_rate(np.array(p) < 0.05, 0.05)
    assert stats.kstest(p, "uniform").pvalue > 0.001
    if layout != "pairs":
        assert is_near_rate([own["p"] < 0.05 for _, own in truth.vgc_rows(rng, 200)], 0.05)


@pytest.mark.parametrize("model", ["mrmc", "fixed", "mixed"])
def test_these_readers_test_is_near_a_paired_t_test_of_the_cases(model):
    table = table_of(Graded(two(0.6), n_readers=3, n_cases=80, these_readers=True))
    tables = readerlab.vgr(table, model=model).tables
    means = table.pivot_table("score", "case", "modality")
    own = tables["these_readers"].iloc[0]
    expected = stats.ttest_rel(means["IR"], means["FBP"]).statistic
    assert own["estimate"] / own["se"] == pytest.approx(expected, rel=0.1)
    assert own["estimate"] == near(tables["comparisons"]["estimate"].item(), 1e-9)


@pytest.mark.parametrize("analyse", ANALYSES)
@pytest.mark.parametrize("n_criteria", [1, 2])
def test_two_readers_who_differ_get_a_clear_result_of_their_own(analyse, n_criteria):
    parts = [
        table_of(Graded(two(effect), n_readers=1, n_cases=25), seed).assign(
            reader=reader, criterion=f"Q{seed}"
        )
        for seed in range(n_criteria)
        for reader, effect in (("Ann", 1.2), ("Bo", 4))
    ]
    table = pd.concat(parts).drop(columns=["criterion"] * (n_criteria == 1))
    result, fixed = analyse(table), analyse(table, fixed="readers")
    general, own = (result.tables[name] for name in ("comparisons", "these_readers"))
    assert list(general) == list(own) and (own["p_adjusted"] < 0.05).all()
    assert (general["p"] > 0.05).all()
    assert result.conclusion.startswith("The result is clear for these 2 readers")
    assert "too few to say" in result.conclusion
    assert any(
        v.in_summary and "these readers" in v.caption for s in result.sections for v in s.views
    )
    for name in ("comparisons", "these_readers"):
        pd.testing.assert_frame_equal(fixed.tables[name], own)
    assert fixed.conclusion.endswith("holds for these readers only.")
    assert "readers as fixed" in fixed.methods


@pytest.mark.parametrize("analyse", ANALYSES)
def test_only_a_wide_interval_is_inconclusive(analyse):
    seen, (least, most) = (
        set(),
        (0.43, 0.57) if analyse is readerlab.vgc else np.log([1 / 1.5, 1.5]),
    )
    for n_cases, seed in product((8, 200), range(2)):
        result = analyse(table_of(Graded(two(), n_cases=n_cases, reader_response=0), seed))
        row = result.tables["comparisons"].iloc[0]
        is_inconclusive = row["p"] >= 0.05 and not least <= row["low"] < row["high"] <= most
        assert result.conclusion.startswith("The result is inconclusive") == is_inconclusive
        seen.add((row["p"] < 0.05, is_inconclusive))
    assert seen >= {(False, True), (False, False)}


def test_different_readers_habits_are_not_called_a_clear_result():
    table = table_of(Graded(two(), n_readers=4)).query("(reader < 3) == (modality == 'IR')")
    result = readerlab.vgr(table.assign(score=table["score"] + 2 * (table["reader"] == 1)))
    assert result.tables["these_readers"]["p"].item() < 0.05
    assert "was graded" not in result.conclusion and "habits" in note(result, "different_readers")


def test_two_readers_get_limits_for_a_dose_reduction():
    result = readerlab.vgr(table_of(Graded(doses(), ("recon", "mAs"), 2, 20)), dose="mAs")
    own = result.tables["these_readers_dose_reduction"].iloc[0]
    assert own["low"] < own["estimate"] < own["high"]
    assert f"for these 2 readers, 95% CI {own['low']:.0%}".replace("-", "−") in result.conclusion


def test_these_readers_is_blank_without_cases(grading_table):
    tables = readerlab.vgr(grading_table.drop(columns="case"), model="fixed").tables
    assert list(tables["these_readers"]) == list(tables["comparisons"])
    assert tables["these_readers"]["p"].isna().all()


@pytest.mark.parametrize(
    ("options", "table"),
    [
        ({}, table_of(Graded(two(-0.3)))),
        ({"fixed": "readers"}, table_of(Graded(two(-0.3), n_readers=2))),
        ({"model": "fixed"}, table_of(Graded(two(-0.3)))),
        ({"direction": "lower"}, table_of(Graded(two(0.3)))),
        ({}, table_of(Graded(two(-0.3), layout="pairs"))),
        ({"model": "fixed"}, at_the_top("modality == 'FBP' and case == 0 and reader == 'A'")),
    ],
)
def test_the_verdict_turns_where_the_margin_meets_the_limit(options, table):
    row = readerlab.vgr(table, **options).tables["comparisons"].iloc[0]
    limit = 1 / row["odds_ratio_high"] if "direction" in options else row["odds_ratio_low"]
    for factor in (0.98, 1.02):
        found = readerlab.vgr(table, margin=limit * factor, **options).tables["comparisons"].iloc[0]
        assert found["non_inferior"] == (found["p_non_inferiority"] < 0.025) == (factor < 1)
        assert found["p_non_inferiority"] == near(0.025, 0.01)
        is_inside = max(-found["low"], found["high"]) < -np.log(limit * factor)
        assert found["equivalent"] == is_inside


def test_a_loss_at_the_margin_is_seldom_called_non_inferior():
    models = Graded(two(np.log(0.5))).models(np.random.default_rng(0), 250, margin=0.5)
    assert is_near_rate([first_row(model)["p_non_inferiority"] < 0.025 for model in models], 0.025)


def test_verdicts_are_adjusted_over_criteria():
    table = table_of(Graded(two(-0.3)))
    margin = 0.98 * readerlab.vgr(table).tables["comparisons"]["odds_ratio_low"].item()
    result = readerlab.vgr(pd.concat([table.assign(criterion=c) for c in "AB"]), margin=margin)
    assert (result.tables["summary"]["p_non_inferiority"] < 0.025).all()
    assert not result.tables["summary"]["non_inferior"].any()
    assert "though it would be without the adjustment" in result.conclusion
    assert 'direction="lower"' in note(result, "margin_direction")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": 2}, "lowest odds ratio"),
        ({"margin": 0.5, "link": "probit"}, "--link logit"),
        ({"margin": 0.5, "nominal": "modality"}, "compares levels"),
        ({"fixed": "cases"}, "Use readers"),
        ({"fixed": "readers", "model": "mixed"}, "--model mrmc"),
    ],
)
def test_what_a_margin_or_fixed_readers_cannot_be(grading_table, options, message):
    with refuses(readerlab.OptionError, match=message):
        readerlab.vgr(grading_table.assign(score=grading_table["score"].clip(2, 4)), **options)


@pytest.mark.parametrize("layout", ["crossed", "different patients"])
def test_scores_at_the_top_always_get_a_p_value_that_agrees_with_the_interval(layout):
    truth = Graded(two(), n_readers=3, n_cases=12, cuts=(-6, -4), layout=layout)
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(first_row(model) for model in truth.models(rng, 25) if model)
    assert rows["separated"].any() and rows["p"].notna().all()
    assert ((rows["p"] < 0.05) == ((rows["low"] > 0) | (rows["high"] < 0))).all()
    assert not any(np.isnan(row["p"]) for both in truth.vgc_rows(rng, 25) for row in both)


def test_a_better_arm_does_not_lower_its_limit_much():
    """As the other arm gets more poor grades, and as it gets fewer itself."""
    table = table_of(Graded(two(), n_readers=4, n_cases=60)).assign(score=5)
    rng = np.random.default_rng(0)
    worse, better = (rng.permutation(table.index[table["modality"] == m]) for m in ("FBP", "IR"))

    def lower_limits(n_worse, n_better):
        is_poor = table.index.isin([*worse[:n_worse], *better[:n_better]])
        tables = readerlab.vgr(table.assign(score=5 - is_poor), margin=0.5).tables
        rows = pd.concat([tables["comparisons"], tables["these_readers"]])
        assert (rows["non_inferior"] == (rows["odds_ratio_low"] > 0.5)).all()
        return rows["low"].to_numpy()

    for steps in ([(k, 0) for k in (2, 4, 6, 8, 12, 24)], [(24, k) for k in (3, 2, 1, 0)]):
        limits = np.array([lower_limits(*step) for step in steps])
        assert np.isfinite(limits).all() and (np.diff(limits, axis=0) > -np.log(2)).all()


@pytest.mark.parametrize("lower", ["case == 0 and reader == 'A'", "case < 6", "reader == 'A'"])
def test_p_falls_steadily_beyond_zero(lower):
    table = at_the_top(f"modality == 'FBP' and {lower}")
    model = fit_model(
        prepare(recognise_layout(read_ratings(table, ReadOptions())), GradingOptions())
    )
    contrast = main_families(model.study)[0][0].contrast
    p = [model.test_at(contrast, -value).p for value in (0, 0.5, 1, 2, 4, 8, 16)]
    assert (np.diff(p) < 0).all() and p[-1] < 0.05


@pytest.mark.parametrize(("exact", "is_permuted"), [(1.0, True), (0.01, False)])
def test_only_a_permutation_p_value_is_called_one(monkeypatch, exact, is_permuted):
    monkeypatch.setattr(effects, "fallback_p", lambda *_: exact)
    cells = {("FBP",): 99, ("IR",): 99, ("Old",): 0}
    result = readerlab.vgr(table_of(Graded(cells, n_readers=3, n_cases=8)))
    row = result.tables["comparisons"].iloc[0]
    assert row["p"] > 0.99 and row["permuted"] == is_permuted
    assert ("permutation test" in result.methods) == is_permuted


def test_the_fallback_is_the_exact_sign_test():
    apart = readerlab.vgc(at_the_top("modality == 'IR'"))
    assert apart.tables["comparisons"]["p"].item() == stats.binomtest(0, 10).pvalue
    assert "IR was graded lower than FBP (VGC area 0.000, p = 0.002 by perm" in apart.conclusion


def test_a_few_equal_grades_do_not_show_equivalence():
    table = at_the_top("case == 0 and reader != 'C'")
    assert not readerlab.vgr(table, raw_errors=True).tables["comparisons"]["se"].item() > 1e-3
    result = readerlab.vgr(table, margin=0.5)
    for name in ("comparisons", "these_readers"):
        row = result.tables[name].iloc[0]
        assert row["p"] > 0.99 and not row["non_inferior"]
