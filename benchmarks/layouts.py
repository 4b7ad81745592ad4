"""How often scattered studies come back as their tidy table, and how reading scales."""

import sys
import tempfile
import timeit
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import readerlab
from readerlab.planning.models.roe_metz import simulate_roc

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from scatter import outcome

SEEDS = range(300_000, 302_000)
OUTCOMES = {
    "right": "Right with no option",
    "settled": "Asked, and settled",
    "doubt": "Asked, and not settled",
    "refused": "Refused",
    "wrong": "Another table",
}


def _outcome(seed: int, strangeness: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return outcome(seed, Path(folder), strangeness, settles=True)


def scattered() -> None:
    print("| Invented names | Studies |", " | ".join(OUTCOMES.values()), "|")
    print("|---" * (len(OUTCOMES) + 2) + "|")
    with ProcessPoolExecutor() as pool:
        for strangeness in (0, 0.3, 1):
            counts = Counter(pool.map(_outcome, SEEDS, [strangeness] * len(SEEDS), chunksize=20))
            shown = " | ".join(f"{counts[name]:,}" for name in OUTCOMES)
            print(f"| {strangeness:.0%} | {len(SEEDS):,} | {shown} |")


def _files(folder: Path, n_files: int) -> Path:
    table = simulate_roc(np.random.default_rng(0), [0.8, 0.85], n_files // 2, 50, 50).round(2)
    for (reader, modality), own in table.groupby(["reader", "modality"]):
        name = f"R{reader}_{['FBP', 'IR'][modality - 1]}.csv"
        own[["case", "score"]].to_csv(folder / name, index=False)
    table[["case", "truth"]].drop_duplicates().to_csv(folder / "truth.csv", index=False)
    return folder


def _workbook(folder: Path, n_rows: int) -> Path:
    table = simulate_roc(np.random.default_rng(0), [0.8, 0.85], 10, n_rows // 40, n_rows // 40)
    table.round(2).to_excel(folder / "ratings.xlsx", index=False)
    return folder


def _seconds(write, size: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = write(Path(folder), size)
        return min(timeit.repeat(lambda: readerlab.analyze(source), number=1, repeat=3))


def scaling() -> None:
    print("\n| `analyze` of | Takes | Ten times as many take | Ratio |\n|---|---|---|---|")
    for title, write, size in (("files", _files, 100), ("rows in a workbook", _workbook, 20_000)):
        small, large = (_seconds(write, each) for each in (size, 10 * size))
        print(f"| {size:,} {title} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |")


if __name__ == "__main__":
    scattered()
    scaling()
