"""A scenario from what the user stated, with typical values for the rest."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.planning.models.calibration import case_variances, with_reader_spread
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.grading import Spread
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.options import SimulateOptions
from readerlab.planning.outcomes import (
    ASSUMPTIONS,
    AUC,
    OUTCOMES,
    DetectionOutcome,
    GradingOutcome,
    room,
)
from readerlab.planning.scenarios.scenario import DetectionScenario, GradingScenario, Scenario

_VARIANTS = 0.5, 1.5


def stated_scenario(options: SimulateOptions) -> Scenario:
    outcome = OUTCOMES[options.outcome or AUC.name]
    typical = dict(outcome.typical)
    options.refuse(ASSUMPTIONS - typical.keys(), f"with {mention('outcome', outcome.name)}")
    if "baseline" in typical:
        share = room(options.baseline or typical["baseline"])
        typical |= {name: round(typical[name] * share, 4) for name in ("reader_sd", "effect_sd")}
        if options.reader_sd is not None:
            typical["effect_sd"] = min(typical["effect_sd"], options.reader_sd)
        typical["reader_sd"] = max(typical["reader_sd"], options.effect_sd or 0)
    values = typical | {name: getattr(options, name) for name in typical if options.has(name)}
    if isinstance(outcome, DetectionOutcome):
        return _detection(outcome, values, replace(options, **values))
    return _grading(outcome, values, replace(options, **values))


def _detection(
    outcome: DetectionOutcome, values: dict[str, Any], options: SimulateOptions
) -> Scenario:
    ratios = options.numbers("sd_ratio", 0.25, 4) or [1.0]
    if len(ratios) > 2:
        raise OptionError(
            f"{mention('sd_ratio')} takes one number, or one for each of the two modalities."
        )
    if values["baseline"] < 0.5 and not outcome.is_binary:
        raise OptionError(f"{mention('baseline')} must be at least 0.5 for an area under a curve.")
    between = values["modality_correlation"]
    model = DetectionModel(
        outcome.name,
        (values["baseline"],) * 2,
        case_variances(values["reader_correlation"], between, between),
        (ratios[0], ratios[-1]),
        options.grades,
        options.lesions_per_case or 1.0,
        options.false_marks or 1.0,
    )

    def scenario(effect_sd: float, reader_sd: float) -> DetectionScenario:
        return DetectionScenario(
            outcome=outcome,
            assumed=values,
            prevalence=options.prevalence or 0.5,
            baseline=values["baseline"],
            latent=with_reader_spread(model, reader_sd, effect_sd),
            spreads=(reader_sd, effect_sd),
        )

    effect_sd, reader_sd = values["effect_sd"], values["reader_sd"]
    variants: dict[float, Scenario] = {}
    for times in _VARIANTS:
        with suppress(OptionError):  # so near 1, readers cannot differ that much
            variants[times] = scenario(times * effect_sd, max(reader_sd, times * effect_sd / 1.4))
    return replace(scenario(effect_sd, reader_sd), variants=variants if effect_sd else {})


def _grading(outcome: GradingOutcome, values: dict[str, Any], options: SimulateOptions) -> Scenario:
    if outcome.is_pairs and values["grades"] % 2 == 0:
        raise OptionError(
            f"Pairs need an odd number of {mention('grades')}; the middle one is no preference."
        )
    model = GradingModel(
        spread=Spread(values["reader_sd"], options.case_sd or 0.0),
        cuts=tuple(np.linspace(-5, 5, values["grades"] + 1)[1:-1].tolist()),
        side_bias=options.side_bias,
        doses=options.dose_levels if "doses" in values else (),
        dose_slope=float(np.log2(options.dose_odds or 1)),
    )
    plain = GradingScenario(outcome=outcome, assumed=values, latent=model)
    sds = np.array([values["effect_sd"], values["case_effect_sd"]])
    variants: dict[float, Scenario] = {times: plain.responding(*times * sds) for times in _VARIANTS}
    return replace(plain.responding(*sds), variants=variants if sds.any() else {})
