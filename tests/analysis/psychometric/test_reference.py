"""Psychometric fits against R's glm and psignifit."""

import pandas as pd
import pytest
from support import near

import readerlab

CURVES = [(sigmoid, axis) for sigmoid in ("logistic", "gaussian") for axis in ("linear", "log")]


def assert_matches_glm(result, expected):
    fit = result.tables["fits"].iloc[0]
    ours = {
        "intercept": "intercept",
        "slope": "slope",
        "midpoint": "location",
        "width_5_95": "width",
    }
    for theirs, name in ours.items():
        assert fit[name] == pytest.approx(expected[theirs], rel=1e-5)
    assert fit[["intercept_se", "slope_se", "location_se"]].tolist() == pytest.approx(
        [*expected["se_expected"], expected["midpoint_se_expected"]], rel=1e-4
    )
    assert fit[["loglik", "deviance", "df"]].tolist() == near(
        [expected[name] for name in ("logLik_trials", "deviance", "df_residual")], 1e-6
    )
    assert result.tables["thresholds"]["estimate"].tolist() == pytest.approx(
        list(expected["level_at"].values()), rel=1e-5
    )


@pytest.mark.parametrize(("sigmoid", "axis"), CURVES)
def test_two_alternatives(reference, sigmoid, axis):
    path, expected = reference("psychophysics/psignifit_demo")
    result = readerlab.psychometric(path, sigmoid=sigmoid, axis=axis, at="0.75,0.8,0.92")
    assert_matches_glm(result, expected[sigmoid + "_log" * (axis == "log")])


@pytest.mark.parametrize("size", ["12.4", "20.6", "41.3", "83"])
@pytest.mark.parametrize("sigmoid", ["logistic", "gaussian"])
def test_four_alternatives(reference, size, sigmoid):
    path, expected = reference("psychophysics/ecc2")
    table = pd.read_csv(path).query(f"task == 'DET' and size == {size}")
    result = readerlab.psychometric(
        table, sigmoid=sigmoid, axis="log", alternatives=4, at=[0.75, 0.8, 0.92]
    )
    assert_matches_glm(result, expected[f"DET_{size}_{sigmoid}_log"])


@pytest.mark.parametrize("sigmoid", ["logistic", "gaussian"])
def test_a_fitted_lapse_rate_agrees_with_psignifit(reference, sigmoid):
    path, expected = reference("psychophysics/psignifit_demo")
    fit = readerlab.psychometric(path, sigmoid=sigmoid, lapse="fit").tables["fits"].iloc[0]
    theirs = expected[f"psignifit_{sigmoid}"]["map"]
    assert fit["location"] == pytest.approx(theirs["threshold"], rel=0.005)
    assert fit["width"] == pytest.approx(theirs["width"], rel=0.01)


def test_pooled_tasks_and_sizes_are_pointed_out(reference):
    result = readerlab.psychometric(reference("psychophysics/ecc2")[0], alternatives=4)
    assert [note.code for note in result.notes].count("pooled_conditions") == 2
