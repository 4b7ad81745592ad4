"""Free-response marks: how they are scored, and the mistakes in their files."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import as_marks, assert_same_tables, near, note, refuses, simulated

import readerlab
from readerlab.numerics.allocation import Allocation

LESIONS = pd.DataFrame(
    {
        "case": list("aabcd"),
        "lesion": [1, 2, 1, 0, 0],
        "x": [10, 14, 20, None, None],
        "y": [5, 5, 8, None, None],
    }
)
MARKS = pd.DataFrame(
    [
        ("a", 11, 5, 9, 1),
        ("a", 10, 6, 4, 1),
        ("a", 13, 5, 2, 2),
        ("b", 8, 20, 7, 0),
        ("c", 1, 1, 3, 0),
    ],
    columns=["case", "x", "y", "score", "lesion"],
)


def test_marks_by_hand():
    result = readerlab.mrmc(MARKS[["case", "score", "lesion"]], lesions=LESIONS)
    # Against c (3) and the unmarked d: 9 wins twice, 2 once, and b's missed lesion ties with d.
    assert result.tables["readers"]["estimate"].item() == near((0.5 * 2 + 0.5 * 1 + 0.5) / 4, 1e-12)
    assert "1 mark" in note(result, "second_marks")
    no_normals = readerlab.mrmc(MARKS[:4][["case", "score", "lesion"]], lesions=LESIONS[:3])
    assert no_normals.settings["metric"] == "wafroc1"
    assert no_normals.tables["readers"]["estimate"].item() == near(0.5, 1e-12)


def test_coordinates_are_scored_by_radius_or_mask(tmp_path):
    expected = readerlab.mrmc(MARKS[["case", "score", "lesion"]], lesions=LESIONS)
    by_radius = readerlab.mrmc(MARKS.drop(columns="lesion"), lesions=LESIONS, radius=3)
    assert_same_tables(by_radius, expected)
    assert "within 3 units" in by_radius.methods
    y, x = np.indices((25, 30))
    for index, lesion in LESIONS[:3].iterrows():
        Image.fromarray(np.hypot(x - lesion["x"], y - lesion["y"]) <= 3).save(
            tmp_path / f"{index}.png"
        )
    LESIONS.assign(mask=["0.png", "1.png", "2.png", "", ""]).to_csv(
        tmp_path / "lesions.csv", index=False
    )
    assert_same_tables(
        readerlab.mrmc(MARKS.drop(columns="lesion"), lesions=tmp_path / "lesions.csv"), expected
    )


def test_marks_in_a_split_design_must_list_their_readings():
    table = simulated(9, readers=4, allocation=Allocation(2))
    marks, lesions = as_marks(table)
    with refuses(readerlab.RatingsError, match="--listed-reads"):
        readerlab.mrmc(marks.dropna(), lesions=lesions)
    expected = readerlab.mrmc(table.assign(score=table["score"].clip(lower=0)), method="or")
    assert_same_tables(
        readerlab.mrmc(marks, lesions=lesions, listed_reads=True), expected, names=["comparisons"]
    )


def test_a_lesion_column_does_not_silence_coordinates():
    expected = readerlab.mrmc(MARKS.drop(columns="lesion"), lesions=LESIONS, radius=3)
    assert_same_tables(readerlab.mrmc(MARKS.assign(lesion=""), lesions=LESIONS, radius=3), expected)
    with refuses(readerlab.RatingsError, match="Remove that column"):
        readerlab.mrmc(MARKS, lesions=LESIONS, radius=3)


def test_radii_and_masks_that_cannot_be_meant(tmp_path):
    marks = MARKS.drop(columns="lesion")
    assert "units" in note(readerlab.mrmc(marks, lesions=LESIONS, radius=0.1), "no_hits")
    with refuses(readerlab.RatingsError, match="above 0"):
        readerlab.mrmc(marks, lesions=LESIONS.assign(radius=-3))
    Image.new("RGBA", (30, 25), (255, 255, 255, 0)).save(tmp_path / "clear.png")
    with refuses(readerlab.RatingsError, match="all one colour"):
        readerlab.mrmc(marks, lesions=LESIONS.assign(mask=str(tmp_path / "clear.png")))


@pytest.mark.parametrize("metric", ["highest", "wafroc1"])
def test_a_whole_case_cannot_be_in_two_subgroups(metric):
    lesions = LESIONS.assign(size=["large", "small", "small", "", ""])
    with refuses(readerlab.AnalysisError, match="case a are in more than one subgroup"):
        readerlab.mrmc(MARKS, lesions=lesions, subgroup="size", metric=metric)


def test_a_reader_with_no_row_under_a_modality_is_named():
    marks, lesions = as_marks(simulated(9))
    result = readerlab.mrmc(marks.query("reader != 2 or modality != 1"), lesions=lesions)
    assert "reader 2 under modality 1" in note(result, "no_marks")


def test_reversed_marks_get_a_caution():
    marks, lesions = as_marks(simulated(9))
    assert "below_chance" not in {
        each.code for each in readerlab.mrmc(marks, lesions=lesions).notes
    }
    reversed_marks = marks.assign(score=-marks["score"])
    assert "less suspicious" in note(
        readerlab.mrmc(reversed_marks, lesions=lesions), "below_chance"
    )


def test_rebinning_keeps_unmarked_cases_lowest():
    table = simulated(9)
    marks, lesions = as_marks(table)
    middle = (marks["score"].min() + marks["score"].max()) / 2
    for bins, same_steps in (("1,2", "0,1,2"), (2, [0, middle])):
        ours = readerlab.roc(marks, lesions=lesions, bins=bins).tables["rebinned"]
        expected = readerlab.roc(table, bins=same_steps).tables["rebinned"]
        assert ours["estimate"].tolist() == near(expected["estimate"].tolist(), 1e-12)
