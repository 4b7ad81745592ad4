"""The psychometric analysis, against general-purpose optimisers, theory and known observers."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from observers import (
    ProportionalObserver,
    SimulatedObserver,
    simulate_constant_stimuli,
    simulate_ratings,
    simulate_staircase,
)
from scipy import integrate, optimize, stats
from support import assert_same_tables, near, note, refuses, row

import readerlab
from readerlab import ReaderlabError, psychometric
from readerlab.cli import main
from readerlab.imaging.generated.observers import model_observer
from readerlab.imaging.generated.stimuli import Stimuli, Stimulus
from readerlab.numerics.psychometric.curve import forced_choice_d_prime
from readerlab.numerics.psychometric.staircase import Staircase, state_after

LEVEL, RIGHT = np.array([2.0, 4, 6, 8, 12, 20, 40]), np.array([27, 28, 36, 39, 46, 48, 49])
COUNTS = pd.DataFrame({"level": LEVEL, "n_correct": RIGHT, "n_trials": 50})
TRIALS = pd.DataFrame(
    {"level": LEVEL.repeat(50), "correct": (np.arange(50) < RIGHT[:, None]).ravel() * 1}
)


def weibull(scale, shape, lapse=0.0, guess=0.5):
    return guess + (1 - guess - lapse) * stats.weibull_min.cdf(LEVEL, shape, scale=scale)


def loglik(p):
    return stats.binom.logpmf(RIGHT, 50, p).sum()


def best(loss, start):
    return optimize.minimize(
        loss, start, method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-12, "maxfev": 5000}
    )


def codes(result):
    return {each.code for each in result.notes}


def test_weibull_with_a_fitted_lapse_rate_and_its_profile_limits():
    found = best(lambda v: -loglik(weibull(*v)), [8, 2, 0.02])
    result = psychometric(COUNTS, sigmoid="weibull", lapse="fit", at=0.8)
    fit, threshold = result.tables["fits"].iloc[0], result.tables["thresholds"].iloc[0]
    assert [np.exp(fit["location"]), fit["slope"], fit["lapse"]] == pytest.approx(found.x, rel=1e-4)

    def through(level, shape, lapse):
        return weibull(level / stats.weibull_min.ppf(0.3 / (0.5 - lapse), shape), shape, lapse)

    for limit in threshold[["low", "high"]]:
        held = best(lambda v, limit=limit: -loglik(through(limit, *v)), [2, 0.02])
        assert 2 * (held.fun - found.fun) == near(stats.chi2.ppf(0.95, 1), 1e-3)


def test_least_squares():
    expected, _ = optimize.curve_fit(
        lambda _, a, b: weibull(a, b), LEVEL, RIGHT / 50, [8, 2], xtol=1e-14, ftol=1e-14
    )
    fit = psychometric(COUNTS, sigmoid="weibull", estimator="least-squares").tables["fits"].iloc[0]
    assert [np.exp(fit["location"]), fit["slope"]] == pytest.approx(expected, rel=1e-5)


def test_a_guess_rate_comes_back():
    observer = SimulatedObserver.with_threshold(8, 0.5, slope=3, alternatives=8)
    table = simulate_constant_stimuli(np.random.default_rng(0), observer, LEVEL, 20_000)
    result = psychometric(table, sigmoid="weibull", guess="fit")
    assert result.tables["fits"]["guess"].item() == near(1 / 8, 0.01)
    assert result.tables["thresholds"]["estimate"].item() == pytest.approx(8, rel=0.01)
    assert result.tables["levels"]["d_a"].isna().all()


def test_percent_correct_and_d_a():
    found = row(psychometric(COUNTS).tables["levels"], level=8)
    wilson = stats.binomtest(39, 50).proportion_ci(method="wilson")
    assert found["variance"] == near(stats.sem(np.arange(50) < 39) ** 2, 1e-12)
    assert found[["low", "high", "d_a"]].tolist() == near(
        [*wilson, np.sqrt(2) * stats.norm.ppf(0.78)], 1e-9
    )


@pytest.mark.parametrize(("d_prime", "m"), [(1.0, 4), (-0.5, 3), (3.0, 9), (4.0, 1000)])
def test_d_prime_for_many_alternatives(d_prime, m):
    pc, _ = integrate.quad(
        lambda x: stats.norm.pdf(x - d_prime) * stats.norm.cdf(x) ** (m - 1), -10, 14
    )
    assert forced_choice_d_prime(pc, m) == near(d_prime, 1e-6)


def test_trials_counts_and_a_messy_file_give_one_result(save):
    clean = psychometric(COUNTS)
    assert_same_tables(psychometric(TRIALS.sample(frac=1, random_state=0)), clean)
    words = TRIALS.assign(correct=TRIALS["correct"].map({1: "TRUE", 0: "False "}))
    text = words.to_csv(index=False, sep=";", decimal=",", header=[" Level", "Correct"])
    path = save(f"Pilot på måndag\n\n{text}", encoding="cp1252")
    for result in (
        psychometric(path),
        readerlab.analyze(path),
        readerlab.analyze(save(COUNTS, "counts.csv")),
    ):
        assert_same_tables(result, clean)


def test_the_unit_of_the_level_changes_nothing():
    table = pd.concat([COUNTS.assign(modality="A"), COUNTS.assign(modality="B", level=LEVEL + 3)])
    plain, tiny = (
        psychometric(table.assign(level=table["level"] * unit)).tables["comparisons"]
        for unit in (1, 1e-9)
    )
    assert plain["estimate"].item() == near(3, 1e-5)
    assert [1e9 * tiny["low"].item(), tiny["p"].item()] == pytest.approx(
        [plain["low"].item(), plain["p"].item()], rel=1e-5
    )


def panel(n_readers=4):
    rng = np.random.default_rng(3)
    return pd.concat(
        simulate_constant_stimuli(
            rng, SimulatedObserver.with_threshold(threshold * rng.lognormal(0, 0.1)), LEVEL, 60
        ).assign(subject=f"R{reader}", modality=modality)
        for reader in range(n_readers)
        for modality, threshold in {"A": 6, "B": 9}.items()
    )


def test_readers_are_compared_by_a_paired_t_test_without_model_observers():
    result = psychometric(panel(5), sigmoid="weibull", observers="R4")
    logs = np.log(
        result.tables["thresholds"].pivot_table("estimate", "reader", "modality").drop("R4")
    )
    expected, found = stats.ttest_rel(logs["B"], logs["A"]), result.tables["comparisons"].iloc[0]
    assert found[["low", "high", "p", "df"]].tolist() == near(
        [*expected.confidence_interval(), expected.pvalue, 3], 1e-9
    )
    assert row(result.tables["modalities"], modality="A")["estimate"] == near(
        np.exp(logs["A"].mean()), 1e-9
    )


def test_images_that_readers_share_count_once():
    """Four readers with the same answers to the same images know no more than one."""
    first = TRIALS.assign(case=np.arange(350), modality="A")
    one = pd.concat(
        [first, first.assign(case=first["case"] + 350, modality="B", level=first["level"] * 1.3)]
    )
    four = pd.concat(one.assign(reader=name) for name in "PQRS")
    alone, together = (
        psychometric(each, axis="log").tables["comparisons"]["se"].item() for each in (one, four)
    )
    assert together == pytest.approx(alone, rel=1e-6)


@pytest.mark.parametrize("n_readers", [1, 3])
@pytest.mark.parametrize("n_cases", [1, 2])
def test_too_few_cases_show_no_correlation_between_thresholds(n_readers, n_cases):
    table = panel(n_readers)
    result = psychometric(table.assign(case=np.arange(len(table)) % n_cases))
    assert_same_tables(result, psychometric(table))
    assert "hold for these cases only" in note(result, "few_cases")


def test_errors_that_cancel_within_each_case_show_no_correlation():
    rng = np.random.default_rng(0)
    table = pd.concat(
        simulate_ratings(rng, 0.2, np.arange(1, 13), 20).assign(modality=name) for name in "AB"
    )
    assert_same_tables(psychometric(table.assign(case=table["level"])), psychometric(table))


def test_staircases_are_recognised_and_their_reversals_averaged():
    rule = Staircase(start=20, step=0.2, trials=120)
    table = simulate_staircase(np.random.default_rng(0), SimulatedObserver.with_threshold(8), rule)
    later = state_after(rule, table["correct"][:-1] == 1).reversals[2:]
    result = psychometric(table.sample(frac=1, random_state=0), sigmoid="weibull")
    assert result.tables["staircases"]["mean"].item() == near(
        np.mean(later[len(later) % 2 :]), 1e-9
    )
    counts = table.groupby("level")["correct"].agg(n_correct="sum", n_trials="size").reset_index()
    assert_same_tables(
        psychometric(counts, sigmoid="weibull", adaptive=True), result, names=["thresholds"]
    )
    plain = psychometric(counts, sigmoid="weibull").tables["thresholds"]
    assert plain["high"].item() < result.tables["thresholds"]["high"].item()
    assert "no_track" in codes(
        psychometric(
            table.assign(staircase="A").drop(columns="order").sample(frac=1, random_state=0)
        )
    )


def test_a_known_efficiency_comes_back_from_images():
    """Internal noise of 1.5 times the ideal response's variance leaves an efficiency of 0.4."""
    stimuli, rng, parts = Stimuli(Stimulus(size=16, signal_size=6)), np.random.default_rng(0), []
    ideal = model_observer("ideal", stimuli)
    for index, amplitude in enumerate((3, 5, 8, 12, 16)):
        scores = ideal.score(stimuli.alternatives([index], [0, amplitude] * 2000)).reshape(-1, 2)
        for reader, noise in {"Ideal": 0, "Noisy": 20 * np.sqrt(1.5)}.items():
            absent, present = (scores + rng.normal(0, noise, scores.shape)).T
            parts.append(
                pd.DataFrame({"reader": reader, "level": amplitude, "correct": present > absent})
            )
    tables = psychometric(pd.concat(parts), sigmoid="weibull", ideal="ideal").tables
    assert row(tables["sensitivity"], reader="Ideal")["estimate"] == pytest.approx(
        ideal.d_a(1), rel=0.04
    )
    assert tables["efficiency"]["estimate"].tolist() == near([0.4, 0.4], 0.04)
    middle = row(tables["efficiency_levels"], level=12)
    assert middle["low"] < 0.4 < middle["high"]


def test_ratings_give_the_auc_and_variance_of_the_roc_analysis():
    table = simulate_ratings(np.random.default_rng(0), 0.2, [3, 6], 30).round(1)
    found = row(psychometric(table).tables["levels"], level=6)
    part = table[table["level"] == 6].drop(columns="level")
    expected = readerlab.roc(part.assign(case=part.index)).tables["readers"].iloc[0]
    assert found[["pc", "variance"]].tolist() == near(
        expected[["estimate", "variance_delong"]].tolist(), 1e-12
    )
    assert_same_tables(
        readerlab.analyze(table.assign(score=-table["score"]), direction="lower"),
        psychometric(table),
    )


def test_yes_no_efficiency_does_not_depend_on_the_criterion():
    rng = np.random.default_rng(0)
    ideal, human = (simulate_ratings(rng, slope, [3, 6, 9], 8000) for slope in (0.3, 0.15))
    says = {"Lax": 0.2, "Strict": 1.4}
    table = pd.concat(
        [
            ideal.assign(reader="Ideal"),
            *(
                human.assign(reader=name, score=1 * (human["score"] > criterion))
                for name, criterion in says.items()
            ),
        ]
    )
    result = psychometric(
        table.assign(level=table["level"].where(table["truth"] == 1)), ideal="Ideal"
    )
    assert result.tables["efficiency"]["estimate"].tolist() == near([0.25] * 4, 0.025)
    assert "one operating point" in note(result, "yes_no")


@pytest.mark.parametrize(
    ("right", "code"),
    [
        ([50] * 7, "no_threshold"),
        ([25] * 7, "no_threshold"),
        (RIGHT[::-1], "no_threshold"),
        ([25, 25, 25, 50, 50, 50, 50], "step"),
        ([25, 25, 26, 26, 27, 29, 33], "extrapolated"),
        ([25, 48, 26, 49, 30, 50, 50], "poor_fit"),
    ],
)
def test_trials_that_fix_no_curve_say_so(right, code):
    result = psychometric(COUNTS.assign(n_correct=right))
    assert code in codes(result)
    assert result.tables["thresholds"]["estimate"].isna().item() == (code == "no_threshold")


@given(
    st.lists(
        st.tuples(st.sampled_from("PQ"), st.integers(0, 5), st.integers(0, 6)),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from(["logistic", "gaussian", "weibull"]),
)
def test_any_counts_give_strict_json_with_estimates_inside_their_limits(rows, sigmoid):
    table = pd.DataFrame(
        [*rows, ("P", 1, 3), ("Q", 1, 4)], columns=["reader", "level", "n_correct"]
    )
    result = psychometric(table.assign(n_trials=6), sigmoid=sigmoid, ideal="Q")
    assert json.loads(result.to_json())["analysis"] == "psychometric"
    for name in ("thresholds", "efficiency", "sensitivity"):
        found = result.tables[name]
        assert not ((found["low"] > found["estimate"]) | (found["high"] < found["estimate"])).any()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (COUNTS.assign(n_trials=40), {}, "46 right answers in 40 trials"),
        (COUNTS.drop(columns="n_trials"), {}, "no column 'n_trials'"),
        (COUNTS.rename(columns={"level": "contrast"}), {}, "--level-column"),
        (COUNTS.assign(level=["low", *LEVEL[1:]]), {}, "row 0: column 'level' needs a number"),
        (COUNTS.assign(level=LEVEL - 5), {"axis": "log"}, "no logarithm"),
        (TRIALS.assign(correct=TRIALS["correct"] + 1), {}, "Use 1 for a right answer"),
        (TRIALS.assign(staircase="A", order=1), {}, "same number"),
        (TRIALS[["level"]], {}, "needs a column 'correct'"),
        (COUNTS, {"at": 75}, "--at cannot be"),
        (COUNTS, {"at": 0.96, "lapse": 0.05}, "between 0.5 and 0.95"),
        (COUNTS, {"lapse": 2}, "--lapse cannot be"),
        (COUNTS, {"ideal": "nobody"}, "not one of the readers"),
    ],
)
def test_bad_input_is_refused(table, options, message):
    with refuses(ReaderlabError, match=message):
        psychometric(table, **options)


def test_command_line(save, capsys):
    assert main(["analyze", str(save(COUNTS)), "--at", "0.7,0.8", "--lapse", "0.02", "--json"]) == 0
    assert [each["pc"] for each in json.loads(capsys.readouterr().out)["tables"]["thresholds"]] == [
        0.7,
        0.8,
    ]


def test_one_level_gives_percent_correct_and_efficiency():
    table = pd.DataFrame(
        {"reader": ["R1", "Ideal"], "level": 5, "n_correct": [75, 90], "n_trials": 100}
    )
    assert "75.0% of the answers were right" in psychometric(table[:1]).conclusion
    found = row(psychometric(table, ideal="Ideal").tables["efficiency"], formula="d_a")
    assert found["estimate"] == near((stats.norm.ppf(0.75) / stats.norm.ppf(0.9)) ** 2, 1e-6)


def test_intervals_from_short_staircases_cover_the_threshold():
    """Plain profile limits cover 86% here. The band is three standard errors wide each way."""
    observer, rule = (
        SimulatedObserver.with_threshold(10, 0.794),
        Staircase(start=25, step=0.15, trials=80),
    )
    table = pd.concat(
        simulate_staircase(rng, observer, rule).assign(reader=reader, staircase="A")
        for reader, rng in enumerate(np.random.default_rng(0).spawn(150))
    )
    found = psychometric(table, sigmoid="weibull", at=0.794).tables["thresholds"]
    assert ((found["low"] > 10) | (found["high"] < 10)).mean() == near(0.05, 0.053)


def test_a_staircase_of_amplitudes_gets_no_negative_limit():
    rule, who = Staircase(start=25, step=0.15, trials=80), ProportionalObserver(0.12)
    runs = [simulate_staircase(np.random.default_rng(seed), who, rule) for seed in range(6)]
    trials = pd.concat(run.assign(reader=name) for name, run in enumerate(runs))
    assert (psychometric(trials).tables["thresholds"]["low"] > 0).all()
    assert (psychometric(trials, axis="linear").tables["thresholds"]["low"] < 0).any()
    assert (
        psychometric(runs[0].assign(level=np.log(runs[0]["level"] / 25))).settings["axis"]
        == "linear"
    )
