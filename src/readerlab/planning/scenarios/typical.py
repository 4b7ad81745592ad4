"""The values that a plan assumes where the user states none."""

from typing import Any

_DETECTION = {
    "baseline": 0.8,
    "reader_sd": 0.05,
    "effect_sd": 0.03,
    "reader_correlation": 0.6,
    "modality_correlation": 0.5,
}
_AT_THRESHOLD = _DETECTION | {"reader_sd": 0.08, "effect_sd": 0.05, "prevalence": 0.5}
_GRADED = {"reader_sd": 0.7, "effect_sd": 0.4, "case_effect_sd": 1.0, "grades": 5}
# Each outcome takes just these options.
TYPICAL: dict[str, dict[str, Any]] = {
    "auc": _DETECTION | {"prevalence": 0.5, "sd_ratio": 1.0, "grades": None},
    "pc": _DETECTION,
    "sensitivity": _AT_THRESHOLD,
    "specificity": _AT_THRESHOLD,
    "froc": _DETECTION
    | {"prevalence": 0.5, "sd_ratio": 1.0, "lesions_per_case": 1.5, "false_marks": 1.0},
    "grading": _GRADED | {"case_sd": 1.0},
    "pairs": _GRADED | {"side_bias": 0.3},
    "dose": _GRADED | {"case_sd": 1.0, "doses": "50,100", "dose_odds": 4.0},
}
ASSUMPTIONS = frozenset().union(*TYPICAL.values())


def room(baseline: float) -> float:
    """Near 1, readers have less room to differ: this share of the typical SDs."""
    return min((1 - baseline) / 0.2, 1)
