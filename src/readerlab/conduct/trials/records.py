"""Trials as a ratings table, with the model observers as further readers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from readerlab.conduct.protocol.trial_study import OBSERVER_LABELS, TrialProtocol
from readerlab.conduct.records.snapshot import Reading, Record
from readerlab.conduct.trials.apparatus import Apparatus, degrees
from readerlab.conduct.trials.presenter import fingerprint
from readerlab.errors import StudyError

Row = dict[str, Any]


def labels(shown: Record) -> Row:
    names = {"reader": shown["reader"], "case": shown["case"], "modality": shown["conditions"][0]}
    return names | {"level": shown["trial"]["level"]}


def _is_rated(protocol: TrialProtocol) -> bool:
    """Otherwise the answers are right or wrong."""
    return protocol.task != "afc" and not protocol.staircases


def in_degrees(protocol: TrialProtocol, reading: Reading, pixels: float) -> float | None:
    display = reading.content["display"]
    return degrees(pixels, protocol.screen.zoom, display["pitch_mm"], display["distance_cm"])


def ratings_table(
    protocol: TrialProtocol, readings: list[Reading], models: Apparatus | None
) -> pd.DataFrame:
    rows = [_human(protocol, each) for each in readings]
    if models and protocol.observers:
        rows += sorted(_modelled(models, readings), key=lambda row: (row["reader"], row["level"]))
    return pd.DataFrame(rows, dtype=object)


def _human(protocol: TrialProtocol, reading: Reading) -> Row:
    shown, trial, value = (
        reading.shown,
        reading.shown["trial"],
        reading.content["responses"][0]["value"],
    )
    outcome = {"truth": trial["target"], "score": value}
    if not _is_rated(protocol):
        right = trial["target"] + (protocol.task == "afc")
        outcome = {
            "correct": int(reading.content["correct"]),
            "right_answer": right,
            "answer": value,
        }
    condition = protocol.conditions[shown["conditions"][0]]
    return (
        labels(shown)
        | outcome
        | ({"staircase": trial["staircase"]} if protocol.staircases else {})
        | {"order": shown["position"], "seconds": reading.content["seconds"]}
        | {"seed": " ".join(map(str, trial["seed"]))}
        | {"image_degrees": in_degrees(protocol, reading, condition.size)}
    )


def _modelled(apparatus: Apparatus, readings: list[Reading]) -> Iterator[Row]:
    """Each observer reads, once, every trial that a human answered."""
    protocol = apparatus.protocol
    observers = {name: apparatus.observers(name) for name in protocol.conditions}
    for shown in {each.shown["case"]: each.shown for each in readings}.values():
        trial, condition = shown["trial"], shown["conditions"][0]
        images = apparatus.images(condition, trial)
        if fingerprint(images) != trial["fingerprint"]:
            raise StudyError(
                f"Trial {shown['case']} no longer gives the images that were shown, so model "
                "observers cannot read it. Use the readerlab that ran the study, or remove the "
                "observers by an amendment."
            )
        for observer in observers[condition]:
            scores = observer.score(images)
            row = labels(shown) | {"reader": OBSERVER_LABELS[observer.name]}
            if _is_rated(protocol):
                yield row | {"truth": trial["target"], "score": round(float(scores[0]), 4)}
                continue
            choice = np.argmax(scores)
            if protocol.task != "afc":  # halfway between the two means
                plain = apparatus.stimuli(condition).reference
                choice = scores[0] > np.mean(
                    [observer.score(plain(a)) for a in (0, trial["level"])]
                )
            yield row | {"correct": int(choice == trial["target"])}


def reading_options(protocol: TrialProtocol) -> dict[str, Any]:
    options: dict[str, Any] = {"alternatives": protocol.design.alternatives}
    if protocol.observers:
        options["observers"] = [OBSERVER_LABELS[name] for name in protocol.observers]
    if "ideal" in protocol.observers:
        options["ideal"] = OBSERVER_LABELS["ideal"]
    if protocol.staircases:
        options["at"] = sorted({round(each.target, 3) for each in protocol.staircases})
    return options
