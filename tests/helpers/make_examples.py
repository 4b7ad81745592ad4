"""Write the bundled examples. No reader or patient in them is real."""

from pathlib import Path

import numpy as np
import pandas as pd
from observers import ProportionalObserver, simulate_staircase

from readerlab.numerics.psychometric.staircase import Staircase
from readerlab.planning.models.grading import Effects, Spread, simulate_grading
from readerlab.planning.models.roe_metz import RoeMetz, simulate_roc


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


def staircase_example() -> pd.DataFrame:
    """2AFC, with true efficiencies of about 0.5 in white noise and 0.25 in correlated noise."""
    rng, parts = np.random.default_rng(0), []
    rule = Staircase(start=12, step=0.15, trials=80)
    for modality, efficiency in {"White noise": 0.5, "Correlated noise": 0.25}.items():
        for reader in ("R1", "R2", "R3", "R4"):
            observer = ProportionalObserver(0.5 * np.sqrt(efficiency) * rng.lognormal(0, 0.08))
            for name in "AB":
                trials = simulate_staircase(rng, observer, rule)
                parts.append(trials.assign(reader=reader, modality=modality, staircase=name))
        level = np.repeat([1, 2, 3, 4.5], 150)
        correct = rng.random(len(level)) < ProportionalObserver(0.5).proportion(level)
        trials = pd.DataFrame(
            {"order": np.arange(len(level)) + 1, "level": level, "correct": 1 * correct}
        )
        parts.append(trials.assign(reader="Ideal", modality=modality))
    table = pd.concat(parts).round({"level": 3})
    return table[["reader", "modality", "staircase", "order", "level", "correct"]]


def display_example() -> pd.DataFrame:
    """An uncalibrated display with a gamma of 2.2."""
    level = np.arange(0, 256, 15)
    return pd.DataFrame(
        {"level": level, "luminance": (0.6 + 349.4 * (level / 255) ** 2.2).round(3)}
    )


if __name__ == "__main__":
    folder = Path(__file__).parents[2] / "src" / "readerlab" / "examples"
    roc_example().to_csv(folder / "simulated_roc.csv", index=False, lineterminator="\n")
    grading_example().to_csv(folder / "simulated_grading.csv", index=False, lineterminator="\n")
    staircase_example().to_csv(folder / "simulated_staircase.csv", index=False, lineterminator="\n")
    display_example().to_csv(folder / "simulated_display.csv", index=False, lineterminator="\n")
