"""The display function and its calibration against DCMTK."""

import numpy as np
import pandas as pd
import pytest
from support import near

import readerlab
from readerlab.numerics import gsdf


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
