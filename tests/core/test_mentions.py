"""Each front end names options and commands in its own terms."""

import pickle
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import readerlab
from readerlab.cli import main
from readerlab.core.mentions import (
    in_python,
    in_terminal,
    mention,
    mention_command,
    mention_values,
    worded,
)


@pytest.mark.parametrize(
    ("said", "terminal", "python"),
    [
        (mention("df_rule"), "--df-rule", "`df_rule`"),
        (mention("margin", 0.05), "--margin 0.05", "`margin=0.05`"),
        (mention("plug_in", True), "--plug-in", "`plug_in=True`"),
        (
            mention_values(reference="1", scale="-2..2"),
            '--reference 1 --scale="-2..2"',
            '`reference="1", scale="-2..2"`',
        ),
        (
            mention_command("study new-link", "my study", example="..."),
            'readerlab study new-link "my study" ...',
            '`readerlab.study.new_link("my study", ...)`',
        ),
        (
            mention_command("study import"),
            "readerlab study import",
            "`readerlab.study.import_images(...)`",
        ),
    ],
)
def test_wordings(said, terminal, python):
    assert (worded(said, in_terminal), worded(said, in_python)) == (terminal, python)


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1))
def test_a_label_can_be_typed_back_as_it_is_shown(label):
    said = mention_values(reference=label)
    assert eval(f"dict({worded(said, in_python)[1:-1]})") == {"reference": label}
    assert "=".join(shlex.split(worded(said, in_terminal))) == f"--reference={label}"


def test_one_problem_in_both_front_ends(capsys):
    with pytest.raises(readerlab.OptionError) as refusal:
        readerlab.vgr("example:grading", random="case")
    for error in (refusal.value, pickle.loads(pickle.dumps(refusal.value))):
        assert str(error) == '`random` needs `model="mixed"`.'
        assert error.problem.options == ("random", "model")
    assert main(["vgr", "example:grading", "--random", "case"]) == 2
    assert capsys.readouterr().err == "Error: --random needs --model mixed.\n"


def test_a_note_and_its_report_are_worded_for_the_caller(roc, save, tmp_path, capsys):
    source = save(roc.assign(patient=roc["case"].factorize()[0] // 2))
    readerlab.mrmc(source, report=tmp_path / "python.json")
    assert main(["mrmc", str(source), "--report", str(tmp_path / "terminal.json")]) == 0
    assert r"add `cluster=\"case\"`." in (tmp_path / "python.json").read_text()
    assert "add --cluster case." in (tmp_path / "terminal.json").read_text()


def test_a_label_that_looks_like_a_mention_stays_text(roc):
    labels = {"FBP": "--level", "IR": "A\ufdd041\ufdd1"}
    result = readerlab.mrmc(roc.assign(modality=roc["modality"].map(labels)))
    assert all(label in result.conclusion for label in ("--level", "A41"))
