"""Power by formula and by simulation, what is solved for, and how it is reported."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from support import near, note, refuses, row

import readerlab
from readerlab.cli import main
from readerlab.numerics.workers import Workers
from readerlab.planning.analysed.pilots import open_scenario
from readerlab.planning.methods import METHODS
from readerlab.planning.models.latent_moments import true_components
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.options import PowerOptions
from readerlab.planning.power.calculators import ByFormula, Point, least
from readerlab.planning.power.findings import uncertainty
from readerlab.planning.power.trials import Trial, TrialCounts
from readerlab.planning.scenarios.assumptions import stated_scenario
from readerlab.planning.scenarios.luck import Luck, ReaderScatter
from readerlab.ratings.options import ReadOptions

PC = {"outcome": "pc", "jobs": 1}


def power_of(**options):
    return readerlab.power(**options).tables["power"]["power"].item()


@pytest.mark.parametrize(
    ("options", "plan"),
    [
        ({"baseline": 0.9, "effect": 0.05}, SamplingPlan(6, 170)),
        ({"margin": 0.07}, SamplingPlan(5, 150)),
        ({"margin": 0.05, "baseline": 0.97}, SamplingPlan(6, 80)),
        ({"margin": 0.05, "baseline": 0.97, **PC}, SamplingPlan(4, 90)),
        ({"effect": 0.1, **PC}, SamplingPlan(5, 120, "split-plot")),
        ({"effect": 0.1, **PC}, SamplingPlan(5, 300, "doctor-patient")),
        ({"effect": -0.12, **PC}, SamplingPlan(5, 300, "hybrid", same_cases=False)),
    ],
)
def test_the_formula_is_within_chance_of_simulation(options, plan):
    """benchmarks/power_agreement.py has enough studies to see three points."""
    asked = PowerOptions(**options)
    model = stated_scenario(asked).model(asked.effect or 0)
    results = Trial(model, plan).run(Workers(1), 800, 0)
    tally = TrialCounts.of(results, 0.95, asked.margin and -asked.margin)
    sizes = {"n_readers": plan.readers, "n_cases": plan.cases, "unpaired": not plan.same_cases}
    assert power_of(**options, **sizes, design=plan.design) == near(tally.power, 3.5 * tally.se)


def test_the_ceiling_is_the_power_of_a_t_test_on_the_readers():
    result = readerlab.power(margin=0.05, effect_sd=0.04, n_readers=[4, 12])
    critical, shift = stats.t.ppf(0.975, 3), 0.05 / (0.04 / 2)
    few = row(result.tables["power"], readers=4)
    assert few["ceiling"] == near(stats.nct.sf(critical, 3, shift), 1e-3)
    assert np.isnan(few[["cases", "power"]].astype(float)).all()
    assert "With 4 readers or fewer, no number of cases is enough" in result.conclusion
    assert result.settings["chosen"]["readers"] == 12


def test_with_no_effect_the_power_is_the_error_rate():
    assert power_of(effect=0, n_readers=8, n_cases=200, level=0.9, **PC) == near(0.1, 0.01)


def test_each_solution_is_the_least_that_is_enough():
    given = {"effect": 0.08, "n_readers": 7, "n_cases": 200, "target": 0.85, **PC}
    for option, column, step in (
        ("n_cases", "cases", 1),
        ("n_readers", "readers", 1),
        ("effect", "effect", 1e-4),
    ):
        found = readerlab.power(**given | {option: None}).tables["power"][column].item()
        assert (
            power_of(**given | {option: found - step}) < 0.85 <= power_of(**given | {option: found})
        )


@pytest.mark.parametrize("first", [0, 3, 4, 11, 12, 499, 500, 501])
def test_the_search_finds_the_first_number(first):
    expected = max(first, 3) if first <= 500 else None
    for shape in (np.sign, np.tanh, lambda x: x**3, lambda x: min(x, 0)):
        assert least(lambda x, shape=shape: shape(x - first), 3, 500) == expected


def test_the_cheapest_design_beats_every_other_plan_that_is_enough():
    prices = {"cost_reader": 900, "cost_case": 40, "cost_reading": 3}
    result = readerlab.power(effect=0.08, design="all", n_readers=[5, 7, 10], **prices, **PC)
    chosen, table = result.settings["chosen"], result.tables["power"]
    best = row(table, design=chosen["design"], readers=chosen["readers"])
    assert best["cost"] == 900 * best["readers"] + 40 * best["cases"] + 3 * best["readings"]
    assert best["cost"] == result.tables["cheapest"]["cost"].min()
    assert list(chosen) == [
        "design",
        "readers",
        "cases",
        "groups",
        "readers_per_case",
        "same_cases",
    ]
    sizes = {"n_readers": [5, 7, 10], "n_cases": list(range(60, 500, 40))}
    grid = readerlab.power(effect=0.08, design="all", **sizes, **prices, **PC).tables["power"]
    assert best["cost"] <= grid.loc[grid["power"] >= 0.8, "cost"].min()


def test_designs_are_compared_at_equal_effort():
    designs = readerlab.power(effect=0.08, n_readers=6, n_cases=60, **PC).tables["designs"]
    assert len(designs) == 8
    assert (designs["readings"] == 720).all()
    paired, unpaired = (designs[designs["same_cases"] == same] for same in (True, False))
    assert paired["cases"].tolist() == [60, 120, 360, 180]
    assert (paired["power"].to_numpy() > unpaired["power"].to_numpy()).all()
    assert paired.sort_values("cases")["power"].is_monotonic_increasing


def test_a_simulated_search_ends_near_the_formula_and_can_be_repeated():
    given = {"effect": 0.08, "n_readers": 6, "jobs": 1}
    result = readerlab.power(**given, method="simulation", simulations=300)
    found = result.tables["power"].iloc[0]
    assert found["power"] >= 0.8
    assert found["mc_se"] == pytest.approx(
        np.sqrt(found["power"] * (1 - found["power"]) / 300), rel=0.02
    )
    assert power_of(**given, n_cases=found["cases"]) == near(0.8, 3.5 * found["mc_se"])
    assert (
        power_of(**given, n_cases=found["cases"], method="simulation", simulations=300)
        == found["power"]
    )
    assert "300 studies simulated" in result.methods


@pytest.mark.parametrize(
    ("outcome", "sure", "hopeless"),
    [
        ("grading", {"effect": 60}, {"effect": 0.1, "margin": 0.5}),
        ("pairs", {"effect": 4, "margin": 0.1}, {"effect": 1}),
        ("dose", {"effect": 0.7, "dose_odds": 30}, {"effect": -0.9, "margin": 0.1}),
    ],
)
def test_grading_effects_and_margins_point_the_right_way(outcome, sure, hopeless):
    given = {"outcome": outcome, "n_readers": 5, "n_cases": 8, "simulations": 20, "jobs": 1}
    given |= {"effect_sd": 0, "case_effect_sd": 0}
    assert power_of(**given, **sure) >= 0.9
    assert power_of(**given, **hopeless) <= 0.15


def test_failed_studies_are_shown_and_stay_in_the_count():
    result = readerlab.power(
        baseline=0.99,
        effect=0.005,
        n_readers=4,
        n_cases=6,
        method="simulation",
        simulations=50,
        symmetric=True,
        **PC,
    )
    found = result.tables["power"].iloc[0]
    assert found["simulations"] == 50
    assert found["failed"] > 25
    assert found["power"] <= 1 - found["failed"] / 50
    assert "no confidence interval" in note(result, "failed_simulations")
    assert "counted as finding nothing" in result.methods


def pilots(stated, plan, n):
    """The true calculator, and scenarios from pilots that were drawn from its model."""
    truth = ByFormula(stated_scenario(stated), stated)
    model, rng = truth.scenario.model(stated.effect), np.random.default_rng(0)
    # The textbook method fits no latent model, which is most of the time.
    tables = (model.tables(rng, plan)[0] for _ in range(n))
    return truth, [
        open_scenario(table, PowerOptions(), ReadOptions(), METHODS["or"])[0] for table in tables
    ]


def test_the_range_from_a_pilot_holds_the_true_power_four_times_in_five():
    stated, plan = PowerOptions(outcome="pc", effect=0.07, effect_sd=0.04), SamplingPlan(8, 200)
    truth, scenarios = pilots(stated, SamplingPlan(5, 80), 40)
    power, covered = truth.predicted(plan, 0.07), []
    for scenario in scenarios:
        calculator = ByFormula(scenario, PowerOptions(method="one-shot", resamples=40))
        low, _, high = uncertainty(calculator, Point(plan, 0.07, np.nan)).powers
        covered.append(low <= power <= high)
    assert np.mean(covered) >= 0.8 - 3 * np.sqrt(0.16 / 40)


def test_plans_from_a_small_pilot_seldom_fall_far_short():
    """benchmarks/pilot_plans.py has more pilots, and other truths."""
    truth, scenarios = pilots(PowerOptions(effect=0.05, effect_sd=0.02), SamplingPlan(4, 60), 120)
    found = {}
    for plug_in in (False, True):
        calculators = (
            ByFormula(s, PowerOptions(method="one-shot", plug_in=plug_in)) for s in scenarios
        )
        points = (
            each.solve(lambda n: (SamplingPlan(10, n), 0.05), 20, 5000) for each in calculators
        )
        found[plug_in] = np.array([truth.predicted(p.plan, 0.05) for p in points if p])
    assert len(found[False]) >= 110
    assert np.mean(found[False] < 0.7) <= 0.1 < np.mean(found[True] < 0.7)
    assert 0.78 <= found[False].mean() <= 0.9


def test_the_plug_in_answer_stands_beside_the_averaged_one():
    given = {
        "source": "example:roc",
        "effect": 0.06,
        "n_readers": 12,
        "n_cases": 200,
        "resamples": 20,
    }
    for option, sought in (
        ("n_cases", "cases"),
        ("n_readers", "readers"),
        ("effect", "effect"),
        (None, "power"),
    ):
        asked = given | ({option: None} if option else {})
        result, exact = readerlab.power(**asked), readerlab.power(**asked, plug_in=True)
        assert (
            result.tables["power"][f"plug_in_{sought}"].item()
            == exact.tables["power"][sought].item()
        )
        assert "(plug-in)" in result.conclusion
        assert "plug-in" not in exact.conclusion


def test_the_readers_spread_is_a_posterior_quantile():
    """Of SDs drawn from the prior, those whose simulated scatter is like the one that was seen."""
    rng, seen = np.random.default_rng(0), ReaderScatter(0.003, 0.001, 4, 0.03)
    sds = 0.9 * 0.03 * np.exp(0.5 * rng.standard_t(10, 1_000_000))
    scatter = (sds**2 + seen.noise) * rng.chisquare(4, len(sds)) / 4
    kept = sds[abs(scatter / seen.variance - 1) < 0.03]
    ours = [np.sqrt(seen.true_variance(Luck(share, 0.5))) for share in (0.1, 0.5, 0.9)]
    assert ours == pytest.approx(np.quantile(kept, (0.1, 0.5, 0.9)), rel=0.03)


def test_simulated_studies_take_the_pilots_possibilities_in_turn():
    scenario = stated_scenario(PowerOptions(outcome="pc"))
    small, large = scenario.model(0), scenario.model(0.19)
    results = list(Trial(small, SamplingPlan(5, 300), others=(large,)).run(Workers(1), 20, 0))
    assert [found.estimate > 0.1 for found in results] == [False, True] * 10


@pytest.mark.parametrize("method", ["one-shot", "or"])
def test_a_large_split_plot_pilot_gives_back_its_components(method):
    model = stated_scenario(PowerOptions(outcome="pc", effect_sd=0.06, reader_sd=0.08)).model(0.05)
    table, _ = model.tables(
        np.random.default_rng(0), SamplingPlan(120, 1200, "split-plot", groups=4)
    )
    pilot = open_scenario(table, PowerOptions(), ReadOptions(), METHODS[method])[0].pilot
    assert pilot.components().paired == pytest.approx(true_components(model).paired, rel=0.35)
    assert pilot.components().apart["CR"] == pytest.approx(
        true_components(model).apart["CR"], rel=0.1
    )


def test_the_report_has_the_figure_the_table_and_the_paragraph(tmp_path, capsys):
    command = ["power", "example:roc", "--effect", "0.06", "--n-readers", "6", "--resamples", "30"]
    assert main([*command, "--json", "--report", str(tmp_path / "plan.html")]) == 0
    found = json.loads(capsys.readouterr().out)
    cases, page = found["settings"]["chosen"]["cases"], (tmp_path / "plan.html").read_text("utf-8")
    assert found["tables"]["power"][0]["cases"] == cases
    assert f"The study will have 6 readers and {cases} cases" in found["methods"]
    for part in ("image/svg+xml", "The study will have", "could be off", "simulated"):
        assert part in page


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({}, "Give --effect"),
        ({"effect": 5}, "as a share"),
        ({"effect": 0.3}, "from 0.800 to 1.100"),
        ({"effect": 0}, "--margin"),
        ({"effect": float("nan")}, "--effect cannot be"),
        ({"effect": -0.1, "margin": 0.05}, "not within the margin"),
        ({"effect": 0.05, "target": 80}, "from 0.5 to 0.99"),
        ({"effect": 0.05, "n_readers": "five"}, "--n-readers cannot be 'five'"),
        ({"effect": 0.05, "n_cases": 10**9}, "100,000"),
        (
            {"effect": 0.05, "n_readers": 9, "n_cases": 20, "design": "doctor-patient"},
            "--n-cases 36",
        ),
        ({"effect": 0.05, "n_readers": 2, "design": "hybrid"}, "at least 3 readers"),
        ({"effect": 0.05, "groups": 3}, "needs --design split-plot"),
        ({"effect": 0.05, "effect_sd": 0.2, "reader_sd": 0.05}, "--reader-sd of at least"),
        ({"effect": 0.05, "doses": "1,2"}, "--doses cannot be used with --outcome auc"),
        ({"effect": 0.05, "metric": "pauc"}, "without a pilot"),
        ({"effect": 0.05, "source": "example:roc", "baseline": 0.7}, "with a pilot"),
        ({"effect": 0.05, "source": "example:roc", "compare": "MRI"}, "Use 'Tomosynthesis'"),
        ({"effect": 2, "outcome": "grading", "method": "or"}, "no formula"),
        ({"effect": -1, "outcome": "grading"}, "an odds ratio"),
        ({"effect": 2, "outcome": "pairs", "unpaired": True}, "of one case"),
        ({"effect": 2, "outcome": "grading", "n_readers": 50, "n_cases": 5000}, "too large"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_advice(options, advice):
    with refuses(readerlab.ReaderlabError, match=advice):
        readerlab.power(**options)


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from readerlab.cli import main; main(['power', '--help']); "
        "main(['simulate', '--help']); sys.exit('numpy' in sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"--target" in shown
    assert b"NEW_FILE" in shown
