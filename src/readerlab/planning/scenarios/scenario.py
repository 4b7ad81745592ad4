"""What is taken to be true of the readers and cases, for any size of effect.

An effect is in the user's terms: a difference, an odds ratio or a share of the dose.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from readerlab.core.errors import OptionError
from readerlab.core.result import Note
from readerlab.planning.models.calibration import fitted_to, with_reader_spread
from readerlab.planning.models.components import Components, Drift
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.models.latent_moments import drift, true_components
from readerlab.planning.scenarios.detection_pilot import DetectionPilot
from readerlab.planning.scenarios.pilot_levels import EVEN_LUCK, Luck

TITLES = {
    "auc": "AUC",
    "pc": "proportion correct",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "froc": "wAFROC area",
    "grading": "odds ratio",
    "pairs": "odds ratio",
    "dose": "dose reduction",
}


@dataclass(frozen=True, kw_only=True)
class Scenario(ABC):
    outcome: str
    title: str
    assumed: dict[str, object]  # by option, as applied
    prevalence: float = 0.5
    observed: float | None = None  # the pilot's effect
    origin: str = ""  # the pilot, in words
    stated: frozenset[str] = frozenset()  # what is assumed although there is a pilot
    notes: tuple[Note, ...] = ()
    variants: dict[str, "Scenario"] = field(default_factory=dict)  # if the assumptions are off
    with_luck: Callable[[Luck], "Scenario"] | None = None  # what a pilot leaves possible

    @cached_property
    def possibilities(self) -> list["Scenario"]:
        """Equally likely ones, over which the power is averaged."""
        return [self.with_luck(luck) for luck in EVEN_LUCK] if self.with_luck else [self]

    @abstractmethod
    def model(self, effect: float) -> DetectionModel | GradingModel: ...

    @abstractmethod
    def components(self, effect: float) -> Components: ...

    def drift(self, effect: float) -> Drift | None:
        return None

    @property
    @abstractmethod
    def effect_range(self) -> tuple[float, float]: ...

    @property
    def is_ratio(self) -> bool:
        return self.outcome in {"grading", "pairs"}

    @property
    def no_effect(self) -> float:
        return 1.0 if self.is_ratio else 0.0

    @property
    def readings_per_case(self) -> int:
        return 2

    @property
    def effect_name(self) -> str:
        return self.title

    def allows(self, same_cases: bool) -> bool:
        """Whether a study with this pairing can be planned."""
        return same_cases or self.outcome != "pairs"

    def null(self, margin: float | None) -> float:
        """The effect that the study is to rule out."""
        return self.no_effect if margin is None else margin if self.is_ratio else -margin

    def linear(self, effect: float) -> float:
        """On the scale of the variance components."""
        return effect


@dataclass(frozen=True, kw_only=True)
class DetectionScenario(Scenario):
    baseline: float
    latent: DetectionModel | None  # None if only the pilot's components are needed
    pilot: DetectionPilot | None = None
    measured: Components | None = None
    same_cases: bool = True
    spreads: tuple[float, float] | None = None  # the stated SDs of readers and of their effects

    @property
    def effect_name(self) -> str:
        return f"difference in {self.title}"

    def allows(self, same_cases: bool) -> bool:
        return self.pilot is None or not self.pilot.problem(same_cases)

    def check_effect(self, effect: float) -> None:
        least, most = self.effect_range
        if not least <= effect <= most + 1e-9:
            raise OptionError(
                f"--effect {effect:g} would take the {self.title} from {self.baseline:.3f} to "
                f"{self.baseline + effect:.3f}. Give a difference from {least:.3f} to {most:.3f}."
            )

    def _with_effect(self, effect: float) -> DetectionModel:
        assert self.latent is not None
        model = replace(self.latent, figures=(self.baseline, self.baseline + effect))
        return with_reader_spread(model, *self.spreads) if self.spreads else model

    def model(self, effect: float) -> DetectionModel:
        self.check_effect(effect)
        model = self._with_effect(effect)
        if self.pilot is None:
            return model
        # As in the formulas, the pilot's variances are taken to hold at the planned effect.
        if effect not in self._fitted:
            self._fitted[effect] = fitted_to(
                model, self.components(effect), self.pilot.counts, self.same_cases
            )
        return self._fitted[effect]

    @cached_property
    def _fitted(self) -> dict[float, DetectionModel]:
        return {}

    def components(self, effect: float) -> Components:
        return self.measured or true_components(self.model(effect))

    def drift(self, effect: float) -> Drift | None:
        if self.latent is None:
            return None
        return drift(self._with_effect(float(np.clip(effect, *self.effect_range))))

    @property
    def effect_range(self) -> tuple[float, float]:
        if self.latent is None:
            assert self.pilot is not None
            return -self.baseline, self.pilot.metric.largest - self.baseline
        at_baseline = replace(self.latent, figures=(self.baseline,) * 2)
        lowest = 0.5 if self.outcome == "auc" else 0.25 if self.outcome == "froc" else 0.01
        return min(lowest - self.baseline, 0), at_baseline.highest_figure - self.baseline


@dataclass(frozen=True, kw_only=True)
class GradingScenario(Scenario):
    latent: GradingModel

    def model(self, effect: float) -> GradingModel:
        return replace(self.latent, log_odds=self.linear(effect))

    def components(self, effect: float) -> Components:
        return self.latent.rough_components()

    @property
    def effect_range(self) -> tuple[float, float]:
        return (0.001, 1000.0) if self.is_ratio else (-1.0, 0.95)

    @property
    def readings_per_case(self) -> int:
        return self.latent.readings_per_case

    def linear(self, effect: float) -> float:
        least, most = self.effect_range
        if not least <= effect <= most + 1e-9:
            example = "an odds ratio, such as 2" if self.is_ratio else "a share, such as 0.3"
            raise OptionError(f"--effect cannot be {effect:g}. Give {example}, up to {most:g}.")
        return float(
            np.log(effect) if self.is_ratio else -self.latent.dose_slope * np.log1p(-effect)
        )

    def responding(self, effect_sd: float, case_effect_sd: float) -> "GradingScenario":
        """With these SDs of the readers' and the cases' own log odds ratios."""
        spread = replace(
            self.latent.spread,
            reader_condition=float(effect_sd / np.sqrt(2)),
            case_condition=float(case_effect_sd / np.sqrt(2)),
        )
        return replace(self, latent=replace(self.latent, spread=spread))
