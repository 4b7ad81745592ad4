"""The bundled examples against answers that record.R took from iMRMC and ordinal."""

import json
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest
from support import assert_matches_ordinal, near

import readerlab

ANSWERS = json.loads(Path(__file__).with_name("answers.json").read_text())
FORMULA = "score ~ recon + log(mAs)"


def test_imrmc_with_missing_reads():
    table = pd.read_csv(files("readerlab") / "examples" / "simulated_roc.csv")
    tables = readerlab.mrmc(
        table[(table.index + 1) % 11 != 0], weights="cases", df_rule="imrmc"
    ).tables
    theirs = ANSWERS["imrmc"]
    assert tables["modalities"]["estimate"].tolist() == near(theirs["auc"], 1e-12)
    assert tables["modalities"]["variance"].tolist() == near(theirs["var"], 1e-12)
    assert tables["comparisons"][["variance", "p"]].iloc[0].tolist() == near(
        [theirs["var_difference"], theirs["p"]], 1e-12
    )


def test_clm():
    result = readerlab.vgr("example:grading", formula=FORMULA, model="fixed")
    assert result.tables["fit"]["loglik"].item() == near(ANSWERS["clm"]["logLik"], 1e-5)
    assert_matches_ordinal(result, ANSWERS["clm"], 1e-5)


def test_clmm():
    result = readerlab.vgr(
        "example:grading", formula=FORMULA, model="mixed", random="case,reader,case:recon"
    )
    assert result.tables["fit"]["loglik"].item() == near(ANSWERS["clmm"]["logLik"], 1e-3)
    assert_matches_ordinal(result, ANSWERS["clmm"], 1e-3, {"rel": 5e-3})


@pytest.mark.parametrize(
    "backup", sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda path: path.stem
)
def test_a_stored_study_opens_whole(backup, tmp_path):
    """Each backup, of simulated images and readers, holds the export that its own release made."""
    readerlab.study.restore(backup, folder := tmp_path / "study")
    readerlab.study.check(folder)
    readerlab.study.export(folder, to=tmp_path / "again")
    for name in ("ratings.csv", "answers.csv", "schedule.csv"):
        then, now = (pd.read_csv(place / name) for place in (folder / "export", tmp_path / "again"))
        pd.testing.assert_frame_equal(now[then.columns], then)
    assert "interim" in [note.code for note in readerlab.analyze(folder).notes]
