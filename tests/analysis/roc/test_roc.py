"""Each reader's curve, on a coarser scale or fitted."""

import numpy as np
from scipy import special
from support import near, note, simulated

import readerlab


def test_rebinning_and_d_a(roc_table):
    result = readerlab.roc(roc_table, bins="0,1")
    coarse = readerlab.roc(roc_table.assign(score=np.digitize(roc_table["score"], [0, 1]))).tables[
        "readers"
    ]
    assert result.tables["rebinned"]["estimate"].tolist() == near(
        coarse["estimate"].tolist(), 1e-12
    )
    assert special.ndtr(coarse["d_a"] / np.sqrt(2)).tolist() == near(
        coarse["estimate"].tolist(), 1e-12
    )


def test_a_fit_says_when_it_joined_scores():
    result = readerlab.roc(simulated(0, 1, 400, (0.7,)), fit="binormal")
    assert "neighbouring scores were joined" in note(result, "binned_fit")


def test_a_fit_warns_that_it_ignores_clusters():
    table = simulated(0, 1, aucs=(0.8,))
    result = readerlab.roc(table.assign(patient=table["case"] // 2), fit="binormal")
    assert "standard errors are too small" in note(result, "clustered_fit")
