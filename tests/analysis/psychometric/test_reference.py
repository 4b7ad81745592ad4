"""Psychometric fits against R's glm and psignifit, and the display function against DCMTK."""

import numpy as np
import pandas as pd
import pytest
from support import near

import readerlab
from readerlab.numerics import gsdf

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


@pytest.fixture
def display_values(reference):
    folder = reference("psychophysics/ecc2")[0].parents[1] / "display"
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_standard_display_function(display_values):
    forward, back = map(display_values, ("gsdf_jnd_to_luminance", "gsdf_luminance_to_jnd"))
    assert gsdf.luminance_of(forward["jnd_index"].to_numpy()) == near(
        forward["luminance_cd_m2"].to_numpy(), 1e-6
    )
    assert gsdf.jnd_of(back["luminance_cd_m2"].to_numpy()) == near(
        back["jnd_index"].to_numpy(), 1e-5
    )


@pytest.mark.parametrize(("ambient", "kept"), [(0, 210), (0.5, 212)])
def test_calibration(display_values, ambient, kept):
    expected = display_values("calibration_gamma22").query(f"ambient_cd_m2 == {ambient}")
    level = np.arange(256)
    readings = pd.DataFrame({"level": level, "luminance": 0.8 + 499.2 * (level / 255) ** 2.2})
    tables = readerlab.display(readings, ambient=ambient).tables
    assert tables["calibration"]["lut"].tolist() == expected["lut_ddl"].tolist()
    for name in ("target", "achieved"):
        assert tables["calibration"][name].to_numpy() == near(
            expected[f"{name}_cd_m2"].to_numpy(), 1e-5
        )
    assert tables["summary"]["greys_kept"].item() == kept


def test_contrast_response(display_values):
    displays = display_values("contrast_response_18pt").groupby(["ambient_cd_m2", "display"])
    assert len(displays) == 4
    for (_, kind), expected in displays:
        tables = readerlab.display(expected[["level", "luminance_cd_m2"]]).tables
        deviations = expected["deviation_percent"].to_numpy()[1:]
        assert tables["steps"]["deviation_percent"].to_numpy()[1:] == near(deviations, 0.02)
        assert tables["summary"]["max_deviation_percent"].item() == near(
            np.abs(deviations).max(), 0.02
        )
        assert tables["summary"]["within_tolerance"].item() == (kind != "uncalibrated")
