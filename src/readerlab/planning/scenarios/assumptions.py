"""A scenario from what the user stated, with typical values for the rest."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed
from readerlab.core.result import Note
from readerlab.planning.models.calibration import case_variances, with_reader_spread
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.grading import Spread
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.options import SimulateOptions
from readerlab.planning.scenarios.scenario import (
    TITLES,
    DetectionScenario,
    GradingScenario,
    Scenario,
)
from readerlab.planning.scenarios.typical import ASSUMPTIONS, TYPICAL, room

MAX_DOSES = 12
_VARIANTS = {"half as much": 0.5, "50% more": 1.5}


def refuse_given(options: SimulateOptions, names: Collection[str], reason: str) -> None:
    given = [
        mention(n) for n in sorted(names) if getattr(options, n) != getattr(SimulateOptions, n)
    ]
    if given:
        raise OptionError(f"{listed(given)} cannot be used {reason}.")


def stated_scenario(options: SimulateOptions) -> Scenario:
    outcome = options.outcome or "auc"
    typical = dict(TYPICAL[outcome])
    refuse_given(options, ASSUMPTIONS - typical.keys(), f"with --outcome {outcome}")
    if "baseline" in typical:
        share = room(options.baseline or typical["baseline"])
        typical |= {name: round(typical[name] * share, 4) for name in ("reader_sd", "effect_sd")}
        if options.reader_sd is not None:
            typical["effect_sd"] = min(typical["effect_sd"], options.reader_sd)
        typical["reader_sd"] = max(typical["reader_sd"], options.effect_sd or 0)
    stated = {name: value for name in typical if (value := getattr(options, name)) is not None}
    options = replace(options, **(typical | stated))
    left = [f"{mention(n)} {v}" for n, v in typical.items() if n not in stated and v is not None]
    message = (
        f"Typical values were assumed for {listed(left, most=12)}. Your readers and cases may "
        "differ: state your own, or give a pilot's ratings."
    )
    about: dict[str, Any] = {
        "outcome": outcome,
        "title": TITLES[outcome],
        "assumed": typical | stated,
        "notes": (Note("typical_values", message, "effect_sd" not in stated),) * bool(left),
    }
    return (_detection if "baseline" in typical else _grading)(options, about)


def _detection(options: SimulateOptions, about: dict[str, Any]) -> Scenario:
    values = about["assumed"]
    ratios = options.numbers("sd_ratio", 0.25, 4) or [1.0]
    if len(ratios) > 2:
        raise OptionError("--sd-ratio takes one number, or one for each of the two modalities.")
    if values["baseline"] < 0.5 and about["outcome"] in {"auc", "froc"}:
        raise OptionError("--baseline must be at least 0.5 for an area under a curve.")
    between = values["modality_correlation"]
    model = DetectionModel(
        about["outcome"],
        (values["baseline"],) * 2,
        case_variances(values["reader_correlation"], between, between),
        (ratios[0], ratios[-1]),
        options.grades,
        options.lesions_per_case or 1.0,
        options.false_marks or 1.0,
    )

    def scenario(effect_sd: float, reader_sd: float) -> DetectionScenario:
        return DetectionScenario(
            **about,
            prevalence=options.prevalence or 0.5,
            baseline=values["baseline"],
            latent=with_reader_spread(model, reader_sd, effect_sd),
            spreads=(reader_sd, effect_sd),
        )

    effect_sd, reader_sd = values["effect_sd"], values["reader_sd"]
    variants: dict[str, Scenario] = {}
    for words, times in _VARIANTS.items():
        with suppress(OptionError):  # so near 1, readers cannot differ that much
            variants[f"Readers' effects vary {words} (SD {times * effect_sd:.3g})"] = scenario(
                times * effect_sd, max(reader_sd, times * effect_sd / 1.4)
            )
    return replace(scenario(effect_sd, reader_sd), variants=variants if effect_sd else {})


def dose_levels(options: SimulateOptions) -> tuple[float, ...]:
    doses = tuple(sorted(set(options.numbers("doses", 0.001, 1e6))))
    if not 2 <= len(doses) <= MAX_DOSES:
        raise OptionError(f"--doses needs from 2 to {MAX_DOSES} different doses, such as 50,100.")
    return doses


def _grading(options: SimulateOptions, about: dict[str, Any]) -> Scenario:
    values, outcome = about["assumed"], about["outcome"]
    if outcome == "pairs" and values["grades"] % 2 == 0:
        raise OptionError("Pairs need an odd number of --grades; the middle one is no preference.")
    model = GradingModel(
        outcome,
        spread=Spread(values["reader_sd"], values.get("case_sd", 0.0)),
        cuts=tuple(np.linspace(-5, 5, values["grades"] + 1)[1:-1].tolist()),
        side_bias=values.get("side_bias", 0.0),
        doses=dose_levels(options) if outcome == "dose" else (),
        dose_slope=float(np.log2(values.get("dose_odds", 1))),
    )
    plain = GradingScenario(**about, latent=model)
    sds = np.array([values["effect_sd"], values["case_effect_sd"]])
    variants: dict[str, Scenario] = {
        f"Readers' and cases' effects vary {words}": plain.responding(*times * sds)
        for words, times in _VARIANTS.items()
    }
    return replace(plain.responding(*sds), variants=variants if sds.any() else {})
