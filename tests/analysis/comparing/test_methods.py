"""A methods paragraph must claim no sample of readers where there was none."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import readerlab

SIMULATED = Path(__file__).parents[2] / "golden" / "simulated"
OF_NEW_READERS = ["Obuchowski", "random samples", "over readers and cases"]


def claims(result):
    return [each for each in OF_NEW_READERS if each in result.methods]


@pytest.mark.parametrize(
    ("command", "options"), [("vgc", {}), ("vgc", {"method": "bootstrap"}), ("vgr", {})]
)
def test_one_grader_is_described_as_a_fixed_one(command, options):
    analyse, file = getattr(readerlab, command), SIMULATED / "grades_one_reader.csv"
    result, fixed = analyse(file, **options), analyse(file, **options, fixed="readers")
    pd.testing.assert_frame_equal(result.tables["comparisons"], fixed.tables["comparisons"])
    assert result.methods == fixed.methods
    assert not claims(result)


def test_one_grader_for_each_condition(grading_table):
    result = readerlab.vgr(
        grading_table.query(
            "(reader == 1 and modality == 'A') or (reader == 2 and modality == 'B')"
        )
    )
    assert "these readers only" in result.conclusion
    assert "readers as fixed" in result.methods and not claims(result)


def test_one_readers_limits_of_agreement():
    result = readerlab.agreement(SIMULATED / "roc_one_reader.csv")
    assert "one reader only" in result.methods and not claims(result)
    assert not any("new readers" in view.caption for view in result.sections[1].views)


def test_one_readers_thresholds():
    result = readerlab.psychometric(SIMULATED / "counts_one_reader.csv")
    assert np.isinf(result.tables["comparisons"]["df"]).all()
    assert "z test" in result.methods and not claims(result)


def test_one_readers_auc():
    result = readerlab.mrmc(SIMULATED / "roc_one_reader.csv")
    assert "readers as fixed" in result.methods and not claims(result)
