"""A mapping is plain data, whose form outlasts the code."""

import pickle
import tomllib

import pytest

import readerlab
from readerlab.ratings.mapping.entries import as_plain, entries
from readerlab.ratings.mapping.file import load_mapping, mapping_text
from readerlab.ratings.mapping.layout import sheet_layouts

EVERYTHING = {
    "tables": [{"file": "a.csv", "header": [1]}],
    "roles": {"score": ["score"]},
    "conditions": ["dose"],
    "unused": ["age"],
    "ignored": ["sex"],
    "fill_down": ["case"],
    "scores": {"R1": {"heading": "R1"}},
    "keys": [{"tables": [{"header": [2]}], "on": {"id": "case"}, "take": {"x": "y"}}],
    "split": {"image": {"1_FBP": {"case in image": "1"}}},
    "truth_rows": ["truth"],
    "pick": {"by": "series", "into": "modality", "columns": {"A": "Series A"}},
    "leave_out": {"reader": ["R2"]},
    "grades": {"3 - good": "3"},
    "categories": True,
    "format": 1,
}


def test_entries_keep_their_form_and_order():
    plain = as_plain(load_mapping(tomllib.loads(mapping_text(EVERYTHING))))
    assert list(plain.items()) == list(EVERYTHING.items())


def test_entries_are_applied_in_the_documented_order():
    applied = [name for layout in load_mapping(EVERYTHING).layouts for name in vars(layout)]
    assert " ".join(applied) == "fill_down scores keys truth_rows pick split leave_out grades"


def test_no_two_layouts_share_an_entry_or_a_rank():
    assert len({each.name for each in entries()}) == len(entries())
    assert len({kind.rank for kind in sheet_layouts()}) == len(sheet_layouts())


def test_doubts_are_worded_for_python_and_a_draft_is_plain_text(roc, tmp_path):
    table = roc.drop(columns="truth").rename(columns={"reader": "Zork"})
    table["Zork"] = table["Zork"].str[1]
    with pytest.raises(readerlab.UnclearError) as refusal:
        readerlab.analyze(table, save_mapping=tmp_path / "draft.toml")
    error = pickle.loads(pickle.dumps(refusal.value))
    meanings = " ".join(choice.meaning for doubt in error.doubts for choice in doubt.choices)
    assert "`truth` or `right_answer`" in meanings
    assert error.mapping["doubts"] == [doubt.question for doubt in error.doubts]
    saved = (tmp_path / "draft.toml").read_text()
    assert saved.isascii()
    assert "Give this file back with --mapping, and nothing is inferred." in saved
