"""Coverage of the agreement intervals: python benchmarks/agreement_coverage.py

It takes under a minute.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from agreeing import MEASURES, Readers

SEED, N_STUDIES = 1960, 2000
SCALES = {
    "Four grades, correlation 0.5": Readers(0.5, (-0.9, 0, 0.9)),
    "Seven grades, 0.85": Readers(0.85, (-1.6, -1, -0.3, 0.3, 1, 1.6)),
    "Yes or no, 0.7": Readers(0.7, (0.5,)),
    "Three grades, 70% at the top, 0.6": Readers(0.6, (-1.4, -0.5)),
    "Yes or no, 3% yes, 0.7": Readers(0.7, (1.88,)),
}
SIZES = [(6, 3), (6, 8), (15, 2), (12, 1), (30, 1), (100, 1)]

if __name__ == "__main__":
    print("| Scores | Patients x cases |", " | ".join(MEASURES), "| `--symmetric`, all six |")
    print("|---" * (len(MEASURES) + 3) + "|")
    for index, (name, readers) in enumerate(SCALES.items()):
        for size in SIZES:
            rng = np.random.default_rng([SEED, index, *size])
            default, symmetric = 100 * readers.coverage(rng, *size, N_STUDIES)
            cells = [name, "{} x {}".format(*size), *(f"{each:.1f}" for each in default)]
            print("|", " | ".join(cells), f"| {symmetric.min():.0f} to {symmetric.max():.0f} |")
