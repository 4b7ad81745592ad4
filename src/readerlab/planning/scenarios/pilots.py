"""A scenario from a pilot's ratings, or else from what the user stated."""

from dataclasses import replace
from functools import partial

import numpy as np

from readerlab.analysis.choose import pick, read_with
from readerlab.analysis.common.clusters import by_patient, few_cluster_notes
from readerlab.analysis.comparing.comparisons import choose_references, spoken
from readerlab.analysis.detection.inputs import open_study
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.kinds import Purpose
from readerlab.core.mentions import mention
from readerlab.core.phrases import counted, listed, when
from readerlab.planning.models.calibration import fitted_to
from readerlab.planning.models.components import Components
from readerlab.planning.models.detection_model import BINARY_CLASS, HIGHEST_FIGURE, DetectionModel
from readerlab.planning.options import SimulateOptions
from readerlab.planning.scenarios.assumptions import (
    refuse_given,
    stated_scenario,
)
from readerlab.planning.scenarios.detection_pilot import DetectionPilot
from readerlab.planning.scenarios.grading_pilot import grading_scenario
from readerlab.planning.scenarios.pilot_levels import Luck, compared_level
from readerlab.planning.scenarios.scenario import DetectionScenario, Scenario
from readerlab.planning.scenarios.typical import ASSUMPTIONS
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings

_OF_DETECTION = (
    "metric",
    "specificity",
    "sensitivity",
    "threshold",
    "diseased",
    "radius",
    "listed_reads",
)
_OF_GRADING = ("formula", "dose", "positive", "criterion")
_METRICS = {"froc": "wafroc"} | {name: name for name in ("auc", *BINARY_CLASS)}
_FROM_PILOT = "with a pilot, which sets that itself"


def open_scenario(
    source: Source | None,
    options: SimulateOptions,
    reading: ReadOptions,
    method: str,
) -> tuple[Scenario, Ratings | None]:
    """`method` is that of `power`, which decides what is estimated from a pilot."""
    if source is None:
        about_file = [mention(name) for name, value in vars(reading).items() if value is not None]
        if about_file:
            raise OptionError(f"{listed(about_file)} cannot be used without a pilot's ratings.")
        names = [*_OF_DETECTION, *_OF_GRADING, "reference", "compare", "direction", "cluster"]
        refuse_given(options, names, "without a pilot's ratings; --outcome says what is measured")
        return stated_scenario(options), None
    purpose: Purpose = "detection" if options.metric else "any"
    if options.outcome or options.formula or options.dose:
        purpose = "detection" if options.outcome in _METRICS else "grading"
    ratings = read_with(source, reading, vars(options), purpose, is_pilot=True)
    if purpose == "any" and not isinstance(source, Sheet):
        pick(ratings, reading, vars(options), True)  # asks, if these may or may not be grades
    stated = {name for name in ASSUMPTIONS if getattr(options, name) is not None}
    if _is_detection(ratings, options):
        refuse_given(options, _OF_GRADING, "with a pilot of detection")
        refuse_given(options, ASSUMPTIONS - {"effect_sd", "prevalence"}, _FROM_PILOT)
        return replace(
            _detection_scenario(ratings, options, method), stated=frozenset(stated)
        ), ratings
    refuse_given(options, _OF_DETECTION, "with a pilot of visual grading")
    refuse_given(options, ASSUMPTIONS - {"effect_sd", "case_effect_sd", "doses"}, _FROM_PILOT)
    scenario = grading_scenario(ratings, options)
    return replace(scenario, stated=scenario.stated | stated), ratings


def _is_detection(ratings: Ratings, options: SimulateOptions) -> bool:
    if options.outcome or options.formula or options.dose:
        return options.outcome in _METRICS
    is_choice = name_key(ratings.roles["score"]) == "correct"
    return bool("truth" in ratings.roles or ratings.sheet.lesions or is_choice or options.metric)


def _detection_scenario(ratings: Ratings, options: SimulateOptions, method: str) -> Scenario:
    ratings, options = by_patient(ratings, options)
    asked = MrmcOptions.of(
        {name: getattr(options, name) for name in (*_OF_DETECTION, "direction", "cluster")}
    )
    if options.outcome:
        if options.metric not in {None, _METRICS[options.outcome]}:
            raise OptionError("Give either --outcome or --metric.")
        asked = replace(asked, metric=_METRICS[options.outcome])  # type: ignore[arg-type]
    study = open_study(ratings, asked)
    base = choose_references(options.reference, {"modality": study.modalities})["modality"]
    other, notes = compared_level(study.modalities, base, options.compare)
    pilot = DetectionPilot.of(study, (base, other), method)
    if problem := pilot.problem(not options.unpaired):
        raise AnalysisError(f"No plan follows from {ratings.sheet.name}: {problem}.")
    measured, metric = _measured(pilot, options.effect_sd), study.metric
    if options.effect_sd is None and getattr(options, "fixed", None) != "readers":
        notes += pilot.scatter.notes
    if options.cluster:
        notes += few_cluster_notes(pilot.readings.n_cases, method != "or")
    clusters = when(
        options.cluster,
        f" in {pilot.readings.n_cases:,} clusters by {options.cluster}, whose size the plan keeps",
    )
    if options.prevalence and "C" in measured.classes:
        raise OptionError(
            "--prevalence cannot be changed here, as this method keeps the pilot's mix of cases."
        )
    # Read off a curve, sensitivity is not the yes-or-no outcome of the same name.
    is_modelled = not (metric.name in {"sensitivity", "specificity"} and metric.needs == "both")
    is_modelled &= not pilot.readings.has_clusters or (
        metric.name == "wafroc" and not options.cluster
    )
    outcome = {name: key for key, name in _METRICS.items() if is_modelled}.get(metric.name, "other")
    figures = pilot.figures.mean(axis=1)
    names = [spoken("modality", study.modalities[m]) for m in (base, other)]
    scenario = DetectionScenario(
        outcome=outcome,
        title=metric.title,
        assumed={
            "baseline": float(figures[0]),
            "effect_sd": float(np.sqrt(measured.paired["R"])),
            "metric": metric.name,
            "cluster": options.cluster,
            "reference": study.modalities[base],
            "compare": study.modalities[other],
        },
        prevalence=0.5 if metric.name == "pc" else options.prevalence or pilot.prevalence,
        observed=float(figures[1] - figures[0]),
        origin=f"a pilot study of {names[1]} against {names[0]} with "
        f"{counted(pilot.n_readers, 'reader')} and {counted(pilot.n_cases, 'case')}{clusters}",
        notes=(*study.ratings.sheet.notes, *notes),
        baseline=float(figures[0]),
        latent=None,
        pilot=pilot,
        measured=measured,
        same_cases=not options.unpaired,
    )
    if outcome == "other" and method == "simulation":
        raise OptionError(
            f"This pilot's {metric.title} cannot be simulated, and is planned by formula only. "
            f"Simulated are {listed(_METRICS.values())}, of independent cases."
            + when(options.cluster, " To take the pilot's as such, add --cluster case.")
        )
    if outcome != "other" and method != "or":
        scenario = _with_model(scenario, pilot)
    return replace(scenario, with_luck=partial(_with_luck, scenario, pilot, options.effect_sd))


def _measured(
    pilot: DetectionPilot, effect_sd: float | None, luck: Luck | None = None
) -> Components:
    found = pilot.components(luck)
    return found if effect_sd is None else found.with_effect_variance(effect_sd**2)


def _with_luck(
    scenario: DetectionScenario, pilot: DetectionPilot, effect_sd: float | None, luck: Luck
) -> Scenario:
    return replace(scenario, measured=_measured(pilot, effect_sd, luck))


def _with_model(scenario: DetectionScenario, pilot: DetectionPilot) -> DetectionScenario:
    readings, is_area = pilot.readings, scenario.outcome not in BINARY_CLASS
    figures = np.clip(pilot.figures.mean(axis=1), 0.5 if is_area else 0.01, HIGHEST_FIGURE - 0.004)
    model = DetectionModel(scenario.outcome, tuple(figures.tolist()))
    if scenario.outcome == "froc":
        unmarked = np.isinf(readings.score[~readings.is_diseased]).mean()
        n_lesions = readings.is_diseased.sum() / readings.weight[readings.is_diseased].sum()
        false_marks = float(-np.log(np.clip(unmarked, 0.01, 0.95)))
        model = replace(model, lesions_per_case=float(n_lesions), false_marks=false_marks)
    latent = fitted_to(model, scenario.components(0), pilot.counts, scenario.same_cases)
    return replace(scenario, latent=latent, baseline=float(figures[0]))
