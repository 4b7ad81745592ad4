"""Our numbers beside other programs', on public studies: python benchmarks/peer_answers.py

It reads the studies and the recorded answers in ../shared/reference.
"""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import readerlab

REFERENCE = Path(__file__).parents[2] / "shared" / "reference"
IMRMC = {"method": "one-shot", "weights": "cases", "df_rule": "imrmc"}
MOTION = {"formula": "score ~ correction + motion + reacquisition", "model": "fixed"}
VARIANCE, SE, P = (("comparisons", column) for column in ("variance", "se", "p"))

# What it is, the peer, the study, the peer's answer, and our command, options, table and column.
ROWS = [
    (
        "Variance of a difference, one-shot",
        "iMRMC",
        "roc/vandyke",
        "ustat.differences.0.var",
        "mrmc",
        {},
        VARIANCE,
    ),
    ("Its p-value", "iMRMC", "roc/vandyke", "ustat.differences.0.p", "mrmc", IMRMC, P),
    (
        "The variance, split-plot",
        "iMRMC",
        "roc/viper_screening_low",
        "ustat.differences.0.var",
        "mrmc",
        IMRMC,
        VARIANCE,
    ),
    (
        "SE, Obuchowski-Rockette",
        "MRMCaov",
        "roc/vandyke",
        "or.jackknife.rrrc.differences.0.se",
        "mrmc",
        {"method": "or"},
        SE,
    ),
    (
        "SE, partial AUC",
        "MRMCaov",
        "roc/vandyke",
        "or_partial_auc.rrrc.differences.0.se",
        "mrmc",
        {"metric": "pauc", "specificity": 0.8},
        SE,
    ),
    (
        "Binormal area, first reader",
        "MRMCaov",
        "roc/vandyke",
        "binormal.rows.0.az",
        "roc",
        {"fit": "binormal"},
        ("readers", "estimate"),
    ),
    (
        "p, Dorfman-Berbaum-Metz",
        "RJafroc",
        "roc/vandyke",
        "dbm.rrrc.FTests.0.p",
        "mrmc",
        {"method": "dbm"},
        P,
    ),
    (
        "p, wAFROC",
        "RJafroc",
        "roc/thompson_froc",
        "or_rjafroc.wAFROC.rrrc.FTests.0.p",
        "mrmc",
        {},
        P,
    ),
    (
        "Log-likelihood, fixed model",
        "ordinal",
        "grading/mri_motion",
        "clm.logLik",
        "vgr",
        MOTION,
        ("fit", "loglik"),
    ),
    (
        "Log-likelihood, mixed model",
        "ordinal",
        "grading/mri_motion",
        "clmm_intercepts.logLik",
        "vgr",
        MOTION | {"model": "mixed", "random": "case,reader"},
        ("fit", "loglik"),
    ),
    (
        "Threshold for 75% correct",
        "psyphy",
        "psychophysics/psignifit_demo",
        "logistic.midpoint",
        "psychometric",
        {},
        ("thresholds", "estimate"),
    ),
]


def main() -> None:
    print("| Figure | Study | Peer | Theirs | Ours |\n|---|---|---|---|---|")
    for title, peer, study, place, command, options, (table, column) in ROWS:
        recorded = json.loads((REFERENCE / f"{study}.expected.json").read_text("utf-8"))
        theirs = reduce(
            getitem, [int(key) if key.isdigit() else key for key in place.split(".")], recorded
        )
        source = REFERENCE / f"{study}.csv"
        if not source.exists():
            source = REFERENCE / f"{study}.marks.csv"
            options = options | {"lesions": REFERENCE / f"{study}.truth.csv"}
        ours = getattr(readerlab, command)(source, **options).tables[table][column].iloc[0]
        print(
            f"| {title} | `{source.name.partition('.')[0]}` | {peer} | {theirs:.8g} | {ours:.8g} |"
        )


if __name__ == "__main__":
    main()
