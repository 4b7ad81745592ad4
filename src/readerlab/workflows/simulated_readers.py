"""Simulated readers of a study, who answer from the same models as simulated ratings."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from readerlab.conduct.loading import Plan
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol.questions import Rating, Response
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.planning.models.grading import simulate_grading, simulate_pairs
from readerlab.planning.models.roe_metz import simulate_roc

Shown = Mapping[Any, Any]
Answerer = Callable[[Shown], dict[str, Any]]

# From the first modality in order to the last.
AUCS, LOG_ODDS = (0.75, 0.85), (-0.75, 0.75)
_EASIEST_D_PRIME = 3.5
_MARKED_FROM = 0.3  # on the latent scale, where non-diseased cases have a mean of 0
_SECOND_THOUGHTS = 0.35  # the standard deviation, in steps or on that scale, added to a repeat


def simulated_readers(plan: Plan, rng: np.random.Generator) -> Answerer:
    if isinstance(plan, TrialPlan):
        return _observers(plan, rng)
    return (_Detectors if plan.protocol.has_truth else _Graders)(plan, rng)


def _observers(plan: TrialPlan, rng: np.random.Generator) -> Answerer:
    """Their d' is proportional to the level, and alike at the easiest one."""
    protocol = plan.protocol
    skill = {name: rng.lognormal(np.log(_EASIEST_D_PRIME), 0.1) for name in protocol.readers}

    def answer(shown: Shown) -> dict[str, Any]:
        trial, evidence = shown["trial"], rng.standard_normal(protocol.n_images)
        d_prime = (
            skill[shown["reader"]] * trial["level"] / plan.easiest_level(shown["conditions"][0])
        )
        if protocol.task == "afc":
            evidence[trial["target"]] += d_prime
            return {"responses": [int(evidence.argmax()) + 1]}
        confidence = special.ndtr(evidence[0] + d_prime * (trial["target"] - 0.5))
        rating = min(int(confidence * protocol.design.steps) + 1, protocol.design.steps)
        return {"responses": [rating if protocol.task == "rating" else int(confidence > 0.5)]}

    return answer


def _numbers(labels: Any) -> dict[Any, int]:
    return {label: number for number, label in enumerate(labels, 1)}


def _lookup(table: pd.DataFrame, *keys: str) -> dict[Any, float]:
    return table.set_index(list(keys))["score"].to_dict()


class _Graders:
    def __init__(self, plan: ImagePlan, rng: np.random.Generator) -> None:
        self.protocol, self.rng = plan.protocol, rng
        self.reader, self.case = _numbers(plan.protocol.readers), _numbers(plan.cases)
        odds = np.linspace(*LOG_ODDS, len(plan.conditions))
        effects: Any = {"modality": dict(zip(plan.conditions, odds, strict=True))}
        self.steps = []
        for question in plan.protocol.questions:
            n_steps = len(question.values(self.protocol.is_pair))
            cuts = (1.6 * special.logit(np.arange(1, n_steps) / n_steps)).tolist()
            simulate = simulate_pairs if self.protocol.is_pair else simulate_grading
            table = simulate(rng, effects, len(self.reader), len(self.case), cuts=cuts)
            table["score"] += len(cuts) // 2 if self.protocol.is_pair else -1
            self.steps.append(_lookup(table, *table.columns.drop("score")))

    def __call__(self, shown: Shown) -> dict[str, Any]:
        who, conditions = (
            (self.reader[shown["reader"]], self.case[shown["case"]]),
            shown["conditions"],
        )
        responses = []
        for question, steps in zip(self.protocol.questions, self.steps, strict=True):
            values, step = question.values(self.protocol.is_pair), steps.get((*who, *conditions))
            if step is None:  # it was drawn with the sides the other way round
                step = len(values) - 1 - steps[*who, *conditions[::-1]]
            step += self.rng.normal(0, _SECOND_THOUGHTS) * (shown["repeat"] > 1)
            responses.append(values[int(np.clip(round(step), 0, len(values) - 1))])
        return {"responses": responses}


class _Detectors:
    """Each lesion, and each case or region without one, is a case of the Roe-Metz model."""

    def __init__(self, plan: ImagePlan, rng: np.random.Generator) -> None:
        self.plan, self.rng, self.reader = plan, rng, _numbers(plan.protocol.readers)
        aids = (False, True) if plan.protocol.aid else (False,)
        self.modality = _numbers((name, aided) for name in plan.conditions for aided in aids)
        regions = plan.protocol.regions or ("",)
        absent = [(case, region) for case in plan.cases for region in regions]
        present = [(case, label) for case in plan.cases for label in self._diseased(case)]
        self.item = _numbers([*((*each, 0) for each in absent), *((*each, 1) for each in present)])
        aucs = np.linspace(*AUCS, len(self.modality)).tolist()
        table = simulate_roc(rng, aucs, len(self.reader), len(absent), len(present))
        self.latent = _lookup(table, "reader", "modality", "case")

    def _diseased(self, case: str) -> dict[str, str]:
        """Each lesion's region. A diseased case without listed lesions has one."""
        regions = self.plan.protocol.regions
        lesions = {
            each.label: each.region if regions else "" for each in self.plan.lesions_of(case)
        }
        return lesions or ({"": ""} if self.plan.cases[case].truth else {})

    def __call__(self, shown: Shown) -> dict[str, Any]:
        protocol, case, (condition,) = self.plan.protocol, shown["case"], shown["conditions"]
        who = self.reader[shown["reader"]], self.modality[condition, shown["is_aided"]]

        def suspicion(label: str, is_lesion: int) -> float:
            doubt = self.rng.normal(0, _SECOND_THOUGHTS) * (shown["repeat"] > 1)
            return self.latent[*who, self.item[case, label, is_lesion]] + doubt

        responses = []
        for region, question in protocol.asked:
            own = [suspicion(n, 1) for n, where in self._diseased(case).items() if where == region]
            responses.append(_response(question, max(own or [suspicion(region, 0)])))
        if not protocol.marks:
            return {"responses": responses}
        views = self.plan.views(case, condition)
        spots: list[tuple[float, dict[str, Any]]] = [
            (suspicion("", 0), {"panel": 0, "x": 0, "y": 0, "slice": 1})
        ]
        spots += [
            (suspicion(e.label, 1), {"panel": n, "x": e.x, "y": e.y, "slice": round(e.slice or 1)})
            for e in self.plan.lesions_of(case)
            for n, image in enumerate(views)
            if e.lies_in(condition, image.view)
        ]
        marks = [
            place | {"score": _response(protocol.marks, latent)}
            for latent, place in sorted(spots, key=lambda spot: -spot[0])[: protocol.marks.most]
            if latent > _MARKED_FROM
        ]
        return {"responses": responses, "marks": marks, "no_finding": not marks}


def _response(rating: Rating, latent: float) -> Response:
    values = rating.values()
    return values[int(len(values) * special.expit(1.4 * (latent - 0.6)))]
