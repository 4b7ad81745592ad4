"""Visual grading regression: what it infers, what it refuses, and what must not matter."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_same_tables, near, note, refuses, row

import readerlab
from readerlab.planning.models.grading import Spread, simulate_grading, simulate_pairs

TWO = {"modality": {"A": -0.5, "B": 0.5}}
FACTORIAL = {
    "recon": {"FBP": -0.5, "IR": 0.5},
    "mAs": {m: 2 * np.log(m / 80) for m in (40, 80, 160)},
}
MODELS = ["mrmc", "fixed", "mixed"]
QUIET = Spread(reader_condition=0.1, case_condition=0.1)


def simulated(seed, effects=TWO, readers=4, cases=14, **options):
    return simulate_grading(np.random.default_rng(seed), effects, readers, cases, **options)


def figures(result):
    return result.tables["comparisons"][["estimate", "se", "p"]].to_numpy()


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from(MODELS))
def test_order_labels_and_scale_do_only_what_they_should(seed, model):
    table = simulated(seed)
    expected = figures(readerlab.vgr(table, model=model))
    relabelled = table.sample(frac=1, random_state=seed).assign(
        reader=lambda t: 9 - t["reader"], case=lambda t: t["case"] * 5 % 17
    )
    assert figures(
        readerlab.vgr(relabelled.assign(score=relabelled["score"] ** 2), model=model)
    ) == near(expected, 2e-3)
    assert figures(readerlab.vgr(table.assign(score=6 - table["score"]), model=model)) == near(
        expected * [-1, 1, 1], 2e-3
    )
    assert figures(readerlab.vgr(table, model=model, reference="B", coding="sum")) == near(
        expected * [-1, 1, 1], 2e-3
    )


@pytest.mark.parametrize("model", MODELS)
def test_a_large_study_gives_back_the_truth(model):
    table = simulated(1, FACTORIAL, 10, 60, spread=QUIET)
    tables = readerlab.vgr(table, dose="mAs", model=model).tables
    for name, truth in (
        ("comparisons", 1),
        ("slopes", 2 * np.log(2)),
        ("dose_reduction", 1 - np.exp(-0.5)),
    ):
        assert abs(tables[name]["estimate"].item() - truth) < 3 * tables[name]["se"].item()
    predicted = tables["probabilities"]
    assert predicted["averaged"].tolist() == near(predicted["observed"].tolist(), 0.08)
    assert predicted.groupby("condition")[["conditional", "averaged"]].sum().to_numpy() == near(
        1, 1e-9
    )


def test_the_default_holds_its_error_rate_where_the_papers_model_does_not():
    rng, spread, n = np.random.default_rng(7), Spread(reader_condition=0.6), 100
    rejected = np.zeros(2)
    for _ in range(n):
        tables = readerlab.vgr(
            simulate_grading(rng, {"modality": {"A": 0, "B": 0}}, 5, 30, spread=spread)
        ).tables
        rejected += [
            tables["comparisons"]["p"].item() < 0.05,
            row(tables["tests"], term="modality")["p"] < 0.05,
        ]
    assert rejected[0] / n < 0.05 + 3 * np.sqrt(0.05 * 0.95 / n) < rejected[1] / n


def test_the_conclusion_gives_the_direction_in_words():
    table = simulated(2, {"recon": {"FBP": 1, "IR": -1}}, 6, 30)
    assert readerlab.vgr(table).conclusion.startswith(
        "IR was graded significantly lower than FBP (odds ratio 0."
    )
    assert readerlab.vgr(table, direction="lower").conclusion.startswith(
        "IR was graded significantly better than FBP"
    )
    assert readerlab.vgr(table, model="fixed").conclusion.endswith(
        "these readers and these cases only."
    )


def test_the_optimum_of_a_quadratic():
    table = simulated(
        3,
        {"kVp": {v: -(((v - 105) / 20) ** 2) for v in (70, 85, 100, 120, 140)}},
        6,
        30,
        spread=QUIET,
    )
    result = readerlab.vgr(table, formula="score ~ kVp^2", model="fixed")
    optimum, b = (
        result.tables["optimum"].iloc[0],
        result.tables["coefficients"].set_index("term")["estimate"],
    )
    assert optimum["estimate"] == pytest.approx(-b["kVp"] / (2 * b["kVp^2"]))
    assert optimum["low"] < optimum["estimate"] < optimum["high"]
    assert abs(optimum["estimate"] - 105) < optimum["high"] - optimum["low"] < 10
    assert_same_tables(
        readerlab.vgr(table, formula="score ~ kVp + I(kVp**2)", model="fixed"), result
    )
    upside_down = readerlab.vgr(table.assign(score=-table["score"]), formula="score ~ kVp^2")
    assert np.isnan(upside_down.tables["optimum"]["estimate"].item())
    assert "no optimum" in note(upside_down, "no_optimum")


def test_a_covariates_unit_does_not_matter():
    table = simulated(4, FACTORIAL)
    results = [
        readerlab.vgr(table.assign(mAs=table["mAs"] * unit), formula="recon + mAs")
        for unit in (1e-6, 1e6)
    ]
    small, large = (result.tables["slopes"].iloc[0] for result in results)
    assert [small["estimate"] * 1e-12, small["p"]] == pytest.approx(
        [large["estimate"], large["p"]], rel=1e-3
    )
    assert all(result.tables["coefficients"]["se"].notna().all() for result in results)


def test_a_dose_with_no_clear_effect_gives_no_limits():
    table = simulated(5, {"recon": FACTORIAL["recon"], "mAs": {40: 0, 80: 0}})
    doubled = pd.concat(
        [table, table.assign(case=table["case"] + 99, mAs=120 - table["mAs"])]
    ).reset_index(drop=True)
    doubled.loc[doubled.query("mAs == 80 and score < 5").index[:3], "score"] += 1
    result = readerlab.vgr(doubled, dose="mAs", model="fixed")
    assert result.tables["dose_reduction"][["low", "high"]].isna().all(axis=None)
    assert "no confidence limits" in note(result, "unbounded_dose_reduction")
    assert "extrapolation" in note(result, "dose_extrapolated")


@pytest.mark.parametrize(
    ("seed", "column", "words"),
    [
        (6, "low", "(95% CI up to 50%, with a lower limit out of any sensible range)"),
        (10, "estimate", "was out of any sensible range, that is, over 100 times the dose"),
    ],
)
def test_a_nearly_flat_slope_gives_no_absurd_percentage(seed, column, words):
    table = simulated(seed, {"recon": {"FBP": 0.5, "IR": -0.5}, "mAs": {40: 0, 80: 0.35}}, 4, 20)
    result = readerlab.vgr(table, dose="mAs")
    assert result.tables["dose_reduction"][column].item() < -1e4
    assert words in result.conclusion
    assert not re.search(r"\d{5}[.\d]*%", repr(result))
    assert "over 100 times the dose is left blank" in " ".join(repr(result).split())


def dose_traces(result):
    return [t for c in result.charts if c.name == "dose" for p in c.panels.values() for t in p]


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_the_dose_figure_shows_the_tables_numbers(direction, sign):
    table = simulated(1, FACTORIAL, 6, 30, spread=QUIET)
    result = readerlab.vgr(
        table.assign(score=sign * table["score"]), dose="mAs", direction=direction
    )
    reference, level, point, bar = dose_traces(result)
    effect, per_doubling = (
        sign * result.tables[name]["estimate"].item() for name in ("comparisons", "slopes")
    )
    assert (reference.label, level.label) == ("FBP", "IR")
    assert reference.x == near([40, 160], 1e-9)
    assert reference.y == near([-2 * per_doubling, 0], 1e-9)
    assert level.y - reference.y == near([effect, effect], 1e-9)
    reduction = result.tables["dose_reduction"][["estimate", "high", "low"]].to_numpy()[0]
    assert np.r_[point.x, bar.x] == near(160 * (1 - reduction), 1e-9)


def test_there_is_no_dose_figure_without_a_dose_reduction():
    table = simulated(1, FACTORIAL, spread=QUIET)
    assert not dose_traces(readerlab.vgr(table))
    assert not dose_traces(readerlab.vgr(table, dose="mAs", direction="lower"))


def test_conditions_are_the_columns_that_tell_readings_apart():
    table = simulated(6, FACTORIAL)
    table = table.assign(
        site=np.where(table["case"] < 7, "north", "south"),
        artefact=np.where(table["score"] < 2, "yes", "no"),
    )
    result = readerlab.analyze(table)
    assert result.settings["formula"] == "score ~ recon + mAs"
    assert "'site' and 'artefact'" in note(result, "unused_columns")
    assert "mAs" in note(readerlab.vgr(table, formula="score ~ recon"), "ignored_conditions")
    with refuses(readerlab.RatingsError, match="duplicate reading"):
        readerlab.vgr(pd.concat([table, table[:1].assign(artefact="maybe")]))


def test_dummy_columns_equal_labels():
    table = simulated(7, {"Im": {"Im1": 0, "Im2": 0.4}, "PP": {"PP1": -1, "PP2": 1, "PP3": 0}})
    dummies = pd.get_dummies(table, columns=["Im", "PP"], prefix="", prefix_sep="", dtype=int)
    assert_same_tables(readerlab.vgr(dummies), readerlab.vgr(table))


@pytest.mark.parametrize("model", MODELS)
def test_a_case_with_only_top_scores_is_ordinary(grading_table, model):
    extreme = grading_table.query("case == 1").assign(case=0, score=5)
    result = readerlab.vgr(pd.concat([extreme, grading_table]), model=model)
    assert np.isfinite(figures(result)).all()
    assert "separation" not in result.tables
    if model == "fixed":
        without = readerlab.vgr(grading_table, model=model)
        assert_same_tables(result, without, 1e-5, ["comparisons", "cutpoints"])
        assert np.isnan(row(result.tables["coefficients"], term="case", level="0")["estimate"])


def test_a_reader_with_an_infinite_estimate_is_ordinary(grading_table):
    decided = np.where(grading_table["modality"] == "B", 5, 1)
    result = readerlab.vgr(
        grading_table.assign(
            score=grading_table["score"].mask(grading_table["reader"] == 1, decided)
        )
    )
    assert np.isfinite(figures(result)).all()
    assert result.tables["readers"]["estimate"].idxmax() == 0


@pytest.mark.parametrize("model", MODELS)
def test_complete_separation_still_gets_an_answer(grading_table, model):
    result = readerlab.vgr(
        grading_table.assign(score=np.where(grading_table["modality"] == "B", 4, 2)), model=model
    )
    found = result.tables["comparisons"].iloc[0]
    assert 0 < found["low"] < found["high"] == np.inf
    assert 0 < result.tables["separation"]["bias_reduced"].item() < 10
    assert not found["estimate"] < found["low"]
    assert found["p"] < 0.05


@pytest.mark.parametrize("unit", ["case", "reader"])
def test_a_condition_that_changes_only_between_units(unit):
    table = simulated(8, TWO, 8, 40)
    table = table[(table[unit] % 2 == 0) == (table["modality"] == "A")]
    result = readerlab.vgr(table)
    assert f"no term for {unit}" in note(result, "block_left_out")
    # Means per unit are independent of each other, so their t-test is a fair yardstick.
    means = table.groupby(["modality", unit])["score"].mean().groupby("modality")
    t = means.mean().diff().iloc[1] / np.sqrt((means.var() / means.size()).sum())
    found = result.tables["comparisons"].iloc[0]
    assert found["estimate"] / found["se"] == pytest.approx(t, rel=0.35)


def test_readers_with_their_own_cases(grading_table):
    result = readerlab.vgr(
        grading_table.assign(case=grading_table["case"] + 100 * grading_table["reader"])
    )
    assert result.settings["design"]["kind"] == "doctor-patient"
    assert result.tables["tests"].set_index("term")["df"].to_dict() == {"modality": 1, "case": 52}


def test_one_reader_is_not_generalised(grading_table):
    result = readerlab.vgr(grading_table.query("reader == 1"))
    assert "the one reader only" in result.conclusion
    assert np.isfinite(figures(result)).all()


def test_a_combination_that_was_never_shown():
    table = simulated(9, FACTORIAL).query("not (recon == 'IR' and mAs == 160)")
    result = readerlab.vgr(table, formula="score ~ recon * C(mAs)")
    assert np.isnan(row(result.tables["comparisons"], factor="recon")["estimate"])
    assert result.tables["comparisons_within"].query("factor == 'recon'")[
        "estimate"
    ].notna().tolist() == [True, True, False]
    assert "never shown" in note(result, "not_estimable")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "score ~ modality + vendor"}, "vendor cannot be told apart from modality"),
        ({"formula": "score ~ __import__('os').getcwd()"}, "may hold column names"),
        ({"formula": "score ~ modality + {print(1)}"}, "cannot hold"),
        ({"formula": "score ~ modality + (1|reader)"}, "--random"),
        ({"formula": "score ~ modality * reader"}, "interaction with reader"),
        ({"formula": "score ~ modality +"}, "cannot be read"),
        ({"formula": "score ~ " + "*".join("abcdefghijklmnopqrstuvwxyz")}, "too large"),
        ({"formula": "score ~ kernel"}, "no column named 'kernel'"),
        ({"formula": "score ~ log(vendor)"}, "needs a number"),
        ({"random": "case"}, "--random needs --model mixed"),
        ({"model": "mixed", "quadrature": 5}, "single random effect"),
        ({"positive": "left"}, "for image pairs"),
    ],
)
def test_what_cannot_be_fitted_is_explained(grading_table, options, message):
    with refuses(readerlab.ReaderlabError, match=message):
        readerlab.vgr(grading_table.assign(vendor=grading_table["modality"] + " Ltd"), **options)


def test_criteria_get_an_analysis_each_and_an_adjusted_summary():
    parts = {
        "noise": simulated(10, readers=6, cases=30),
        "sharpness": simulated(11, readers=6, cases=30),
    }
    table = pd.concat(
        [
            *(t.assign(criterion=name) for name, t in parts.items()),
            parts["noise"].assign(criterion="flat", score=3),
        ]
    )
    result = readerlab.analyze(table)
    alone = np.array(
        [readerlab.vgr(part).tables["comparisons"]["p"].item() for part in parts.values()]
    )
    assert result.tables["summary"]["p"].tolist() == pytest.approx(alone)
    assert sorted(result.tables["summary"]["p_adjusted"]) == pytest.approx(
        [2 * alone.min(), max(2 * alone.min(), alone.max())]
    )
    assert "flat was not analysed" in note(result, "criterion_skipped")
    wide = table.pivot(index=["reader", "case", "modality"], columns="criterion", values="score")
    assert_same_tables(readerlab.vgr(wide, wide="criterion"), result, 1e-6, ["summary"])


@pytest.fixture
def pair_table():
    return simulate_pairs(
        np.random.default_rng(12), {"recon": {"FBP": 0, "IR": 1, "MBIR": 2}}, 5, 16
    )


@pytest.mark.parametrize("model", MODELS)
def test_swapping_sides_changes_only_the_side_bias(pair_table, model):
    swapped = pair_table.rename(columns={"recon_left": "recon_right", "recon_right": "recon_left"})
    result = readerlab.vgr(pair_table, model=model)
    for other in (
        readerlab.vgr(swapped.assign(score=-swapped["score"]), model=model),
        readerlab.vgr(swapped, model=model, positive="left"),
    ):
        assert figures(other) == near(figures(result), 2e-3)
        bias = [
            row(each.tables["coefficients"], term="side bias")["estimate"]
            for each in (result, other)
        ]
        assert bias[0] == near(-bias[1], 2e-3)
    assert "the right image is better" in result.conclusion
    assert (result.tables["comparisons"]["estimate"] > 0).all()


def test_a_pair_scale_without_negative_scores_must_be_stated(pair_table):
    shifted = pair_table.assign(score=pair_table["score"] + 3)
    with refuses(readerlab.AnalysisError, match="--scale"):
        readerlab.vgr(shifted)
    assert_same_tables(
        readerlab.vgr(shifted, scale="1-5"),
        readerlab.vgr(pair_table),
        names=["comparisons", "frequencies"],
    )


def test_unconnected_conditions_are_named(pair_table):
    first = pair_table.query("'MBIR' not in recon_left and 'MBIR' not in recon_right")
    result = readerlab.vgr(pd.concat([first, first.replace({"FBP": "Sharp", "IR": "Soft"})]))
    assert result.tables["comparisons"]["estimate"].notna().sum() == 2
    assert "Sharp vs FBP" in note(result, "not_estimable")
    assert "no chain of pairs" in note(result, "not_estimable")


def test_sides_that_never_change_cannot_show_a_side_bias(pair_table):
    result = readerlab.vgr(
        pair_table.query("recon_left == 'FBP' and recon_right == 'IR'"), scale="-2..2"
    )
    assert "cannot be told" in note(result, "no_side_bias")


def test_cross_validation_shows_the_optimism_of_case_effects(grading_table):
    with_cases, without, held_out = readerlab.vgr(grading_table, cross_validate=7).tables[
        "cross_validation"
    ]["log_loss"]
    assert with_cases < without < held_out


def test_a_reconstruction_with_doses_of_its_own_stays_in_the_model():
    table = simulated(13, FACTORIAL, 6, 40, spread=QUIET).query("(recon == 'FBP') == (mAs == 160)")
    result = readerlab.vgr(table, dose="mAs")
    assert result.settings["formula"] == "score ~ recon + log(mAs)"
    assert result.tables["slopes"]["low"].item() > 0
    with refuses(readerlab.AnalysisError, match=r"recon cannot be told apart from mAs.*--dose"):
        readerlab.vgr(table, formula="C(mAs) + recon")
    assert "recon" in note(readerlab.vgr(table, formula="log(mAs)"), "ignored_conditions")


def test_small_sample_tests_are_blank_where_they_cannot_be_made(grading_table):
    apart = grading_table[(grading_table["reader"] <= 2) == (grading_table["modality"] == "A")]
    assert np.isnan(readerlab.vgr(apart, permutations=999).tables["permutation"]["p"].item())
    unpaired = grading_table[(grading_table["case"] <= 7) == (grading_table["modality"] == "A")]
    result = readerlab.vgr(unpaired, binary=True)
    assert result.tables["exact"]["p"].isna().all()
    assert "blank" in note(result, "no_exact_test")


def test_a_measured_dose_does_not_dissolve_the_permutation_test():
    table = simulated(14, {"recon": {"FBP": -1.5, "IR": 1.5}})
    table["mAs"] = 80 + table["case"] + 0.5 * (table["recon"] == "IR") * (table["case"] % 3)
    assert (
        readerlab.vgr(table, dose="mAs", permutations=999).tables["permutation"]["p"].item() < 0.01
    )


@pytest.mark.parametrize("options", [{}, {"model": "fixed"}, {"pair_model": "no-side-bias"}])
def test_forced_choice_pairs(pair_table, options):
    forced = pair_table[pair_table["score"] != 0].assign(score=lambda t: np.sign(t["score"]))
    assert (readerlab.vgr(forced, **options).tables["comparisons"]["estimate"] > 0).all()


def test_levels_that_are_both_at_the_top_have_no_limits():
    table = simulated(15, {"modality": {"A": 0, "B": 99, "C": 99}}, spread=QUIET)
    result = readerlab.vgr(table)
    assert result.tables["comparisons"].loc[2, ["low", "high", "p"]].tolist() == [
        -np.inf,
        np.inf,
        1,
    ]
    assert "C vs B" in note(result, "undetermined")
    with refuses(readerlab.AnalysisError, match="--scale-effects cannot be fitted"):
        readerlab.vgr(table, model="fixed", scale_effects="modality")


def test_a_cell_at_the_top_is_named_and_its_interaction_reported():
    table = simulated(16, {"recon": {"FBP": 0, "IR": 0}, "kernel": {"Sharp": 0, "Soft": 0}})
    table.loc[(table["recon"] == "IR") & (table["kernel"] == "Soft"), "score"] = 5
    result = readerlab.vgr(table, formula="recon * kernel")
    assert result.conclusion.startswith("The effect of recon depended on kernel")
    assert "IR, Soft always got the score 5" in note(result, "separation")


def test_a_summary_of_criteria_keeps_direction_and_dose_reductions():
    table = pd.concat(
        simulated(seed, FACTORIAL, 6, spread=QUIET).assign(criterion=f"Q{seed}") for seed in (1, 2)
    )
    conclusion = readerlab.vgr(
        table.assign(score=-table["score"]), dose="mAs", direction="lower"
    ).conclusion
    assert "IR was graded better than FBP" in conclusion
    assert conclusion.count("estimated dose reduction with IR") == 2
