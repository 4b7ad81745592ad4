"""Smedby and Fredrikson's printed figures. With no raw data published, Table 5 is the input."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support import near

import readerlab
from readerlab.analysis.vgr.estimates.contrasts import main_families
from readerlab.analysis.vgr.estimates.effects import compare
from readerlab.analysis.vgr.inputs import prepare
from readerlab.analysis.vgr.models.fitted import PaperModel
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.paper import likelihood_tests, parameters, predictions
from readerlab.analysis.vgr.paper.fit import fit_paper_model
from readerlab.numerics.inference.intervals import chi_squared_p
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

INTERCEPTS = [-4.52, -1.40, 0.50, 2.86]
JMP_EFFECTS = {
    "Im": [0.12],
    "PP": [3.23, -3.15],
    "O": [0.39, 0.06, -0.52],
    "P": [0.98, 0.07, 0.61, -1.57, 0.85],
}
TABLE_6_OBSERVED = [13, 38, 27, 35, 31]


@pytest.fixture(scope="module")
def design():
    levels = {
        name: [f"{name}{i + 1}" for i in range(len(effects) + 1)]
        for name, effects in JMP_EFFECTS.items()
    }
    table = pd.DataFrame(product(*levels.values()), columns=list(levels))
    return table.assign(
        Score=np.random.default_rng(0).permutation(np.repeat(range(5), TABLE_6_OBSERVED))
    )


@pytest.fixture(scope="module")
def table_5(design):
    """Our model of the paper's design, holding the paper's estimates and log-likelihood."""
    ratings = read_ratings(design, ReadOptions())
    paper = fit_paper_model(
        prepare(recognise_layout(ratings), GradingOptions(model="fixed", coding="sum"))
    )
    ours = [
        -np.r_[effects, -sum(effects)] for effects in JMP_EFFECTS.values()
    ]  # JMP's sign is opposite
    values = np.r_[
        np.array(INTERCEPTS) - sum(each[0] for each in ours), *(each[1:] - each[0] for each in ours)
    ]
    return replace(paper, fit=replace(paper.fit, parameters=values, loglik=-146.207))


def test_sum_coding_gives_back_table_5(table_5):
    assert parameters.paper_cutpoints(table_5)["estimate"].tolist() == near(INTERCEPTS, 1e-9)
    coefficients = parameters.paper_coefficients(table_5, profile=False)
    for name, effects in JMP_EFFECTS.items():
        assert (-coefficients[coefficients["term"] == name]["estimate"]).tolist() == near(
            effects, 1e-9
        )


def test_the_worked_example(design, table_5):
    reading = design.query("Im == 'Im1' and PP == 'PP2' and P == 'P1' and O == 'O3'").index.item()
    assert 100 * predictions.paper_probabilities(table_5)[reading] == near(
        [0.08, 1.77, 9.35, 45.99, 42.80], 0.005
    )


def test_pp1_is_predicted_by_averaging_probabilities(table_5):
    table = predictions.frequencies(table_5.study, predictions.paper_probabilities(table_5))
    assert (100 * table.query("level == 'PP1'")["predicted"]).tolist() == near(
        [25.89, 56.12, 14.22, 3.38, 0.38], 0.005
    )


def test_table_6_margins(table_5):
    table = predictions.classification(table_5.study, predictions.paper_probabilities(table_5))
    assert table.groupby("most_likely")["n"].sum().tolist() == [3, 47, 28, 38, 28]
    assert table.groupby("observed")["n"].sum().tolist() == TABLE_6_OBSERVED


def test_the_whole_model_test_and_pseudo_r_squared(table_5):
    fit = likelihood_tests.paper_fit(table_5).iloc[0]
    assert (fit["n"], fit["n_parameters"], fit["df"]) == (144, 15, 11)
    assert fit["statistic"] == near(155.99, 0.005)
    measures = fit[["null_loglik", "mcfadden", "cox_snell", "nagelkerke"]].tolist()
    assert measures == near([-224.2021, 0.3479, 0.6615, 0.6923], 5e-5)


def test_the_effect_tests_have_the_papers_degrees_of_freedom(design):
    tests = readerlab.vgr(design, model="fixed").tables["tests"]
    assert dict(zip(tests["term"], tests["df"], strict=True)) == {"Im": 1, "PP": 2, "P": 5, "O": 3}
    # The paper rounds its statistics to two decimals.
    assert [chi_squared_p(0.57, 1), chi_squared_p(3.82, 3)] == near([0.4489, 0.2812], 0.002)


def test_odds_ratios_compare_two_named_levels(table_5):
    """The paper's 25.3 is PP1 against the mean of the three, not against PP3."""
    found = compare(PaperModel(table_5), main_families(table_5.study))
    ratios = {(each.level, each.reference): each.odds_ratio for each in found}
    assert ratios["PP3", "PP1"] == near(27.4, 0.05)
    assert ratios["Im2", "Im1"] == near(1.27, 0.005)
