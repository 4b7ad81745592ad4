"""Agreement between readers, against scipy and the jackknife."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import near, row, simulated

import readerlab


def test_agreement_against_scipy_and_the_jackknife():
    table = simulated(10, readers=2, cases=150, aucs=[0.8]).round()
    x, y = (table["score"][table["reader"] == reader].to_numpy() for reader in (1, 2))
    tables = readerlab.agreement(table).tables

    def measures(x, y):
        return [
            stats.kendalltau(x, y).statistic,
            1 - np.mean((x - y) ** 2) / np.mean((x[:, None] - y) ** 2),
        ]

    ours = pd.DataFrame([tables["tau"].iloc[0], row(tables["kappa"], weights="quadratic")])
    assert ours["estimate"].tolist() == near(measures(x, y), 1e-12)
    without = [measures(np.delete(x, i), np.delete(y, i)) for i in range(300)]
    assert ours["se"].tolist() == pytest.approx(np.std(without, axis=0) * np.sqrt(299), rel=0.03)
    assert row(tables["prediction"], predictor="1")["estimate"] == near(
        (1 + stats.somersd(y, x).statistic) / 2, 1e-12
    )
    repeats = readerlab.agreement(table.assign(repeat=table["reader"], reader=1)).tables["repeats"]
    assert repeats["estimate"].tolist() == near([np.mean(x == y), *measures(x, y)[::-1]], 1e-12)


def test_a_predictor_with_a_modality_of_its_own_meets_the_readers_of_each():
    table = simulated(11, readers=2).round()
    model = table.query("reader == 1 and modality == 1").assign(reader="AI", modality="model")
    found = readerlab.agreement(pd.concat([table, model]), predictor="AI").tables["prediction"]
    assert len(found) == 4
    assert row(found, modality="1", reference="1")["estimate"] == 1
