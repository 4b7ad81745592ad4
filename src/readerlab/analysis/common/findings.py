"""What the findings of all analyses have."""

from dataclasses import dataclass
from typing import Any

from readerlab.analysis.common.design import StudyDesign
from readerlab.core.options import Options
from readerlab.ratings.table import Ratings


@dataclass(frozen=True)
class Findings:
    """What an analysis computes: typed numbers, and no words. Whatever it refuses is behind it."""

    ratings: Ratings
    options: Options

    @property
    def inferred(self) -> dict[str, Any]:
        """The settings that the analysis took from the data."""
        return {}


@dataclass(frozen=True)
class StudyFindings(Findings):
    """Of a study in which readers read cases."""

    design: StudyDesign

    @property
    def inferred(self) -> dict[str, Any]:
        return {"design": self.design.settings()}
