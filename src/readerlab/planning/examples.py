"""Write the bundled examples. No reader or patient in them is real."""

from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.planning.grading import Effects, Spread, simulate_grading
from readerlab.planning.roe_metz import RoeMetz, simulate_roc


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        reader=table["reader"].map("R{}".format), case=table["case"].map("C{:03}".format)
    )


def roc_example() -> pd.DataFrame:
    """True AUCs of 0.80 and 0.88, scored from 0 to 100."""
    variances = RoeMetz(reader=0.02, modality_reader=0.005, case=0.45, modality_case=0.15)
    table = simulate_roc(np.random.default_rng(0), [0.80, 0.88], 6, 80, 60, variances=variances)
    return _labelled(table).assign(
        modality=table["modality"].map({1: "Mammography", 2: "Tomosynthesis"}),
        score=(100 / (1 + np.exp(1 - 1.2 * table["score"]))).round().astype(int),
    )


def grading_example() -> pd.DataFrame:
    """True dose reductions of 33% and 55%."""
    effects: Effects = {
        "recon": {"FBP": -0.8, "Hybrid IR": 0.0, "Model-based IR": 0.8},
        "mAs": {dose: 2 * np.log(dose / 80) for dose in (40, 80, 160)},
    }
    spread = Spread(reader_condition=0.15, case_condition=0.3)
    return _labelled(simulate_grading(np.random.default_rng(0), effects, 5, 24, spread=spread))


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "examples"
    roc_example().to_csv(folder / "simulated_roc.csv", index=False, lineterminator="\n")
    grading_example().to_csv(folder / "simulated_grading.csv", index=False, lineterminator="\n")
