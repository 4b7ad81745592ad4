"""BI-RADS categories, stored as their names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from pydantic import model_validator

from readerlab.conduct.questions.ordinal import Ordinal
from readerlab.conduct.questions.scale import Scale

_BI_RADS = {
    "0": "Incomplete",
    "1": "Negative",
    "2": "Benign",
    "3": "Probably benign",
    "4": "Suspicious",
    "4A": "Low suspicion",
    "4B": "Moderate suspicion",
    "4C": "High suspicion",
    "5": "Highly suggestive of malignancy",
    "6": "Known malignancy",
}
_FORCED_BI_RADS = ("1", "2", "3", "4A", "4B", "4C", "5")


class BiRads(Ordinal):
    called, place = "bi-rads", 5
    reading_options = {"scale": "birads"}

    @model_validator(mode="after")
    def _steps_are_categories(self) -> Self:
        if not set(self.steps) <= set(_BI_RADS):
            raise ValueError(f"BI-RADS steps are among {', '.join(_BI_RADS)}")
        return self

    def choices(self) -> dict[str, str]:
        return {step: f"{step}: {_BI_RADS[step]}" for step in self.steps or _FORCED_BI_RADS}

    def analysis_misfits(
        self, options: Mapping[str, Any], analysed: Sequence[Scale]
    ) -> Iterator[str]:
        if {"0", "6"} & set(self.steps) and "recode" not in options:
            yield 'say what BI-RADS 0 and 6 count as, as in recode = "0=4A,6=missing".'
        if not all(isinstance(each, BiRads) for each in analysed):
            yield "BI-RADS cannot be analysed together with other scales. Name one question."
