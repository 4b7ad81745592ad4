"""What simulated readers of images share."""

from typing import Any

import pandas as pd

SECOND_THOUGHTS = 0.35  # the standard deviation, in steps or on the latent scale, added to a repeat


def numbered(labels: Any) -> dict[Any, int]:
    return {label: number for number, label in enumerate(labels, 1)}


def scores_by(table: pd.DataFrame, *keys: str) -> dict[Any, float]:
    return table.set_index(list(keys))["score"].to_dict()
