"""The ratings table of an image study, in the form that the analyses read."""

import math
from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import pandas as pd

from readerlab.conduct import headings
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol.questions import NOT_ASSESSABLE
from readerlab.conduct.records.transcript import Reading, Record
from readerlab.ratings.hits import NO_LESION
from readerlab.ratings.sheets.roles import name_key

Row = dict[str, Any]


def labels(plan: ImagePlan, shown: Record) -> Row:
    """Who saw what: the modality and its factors, for each side of a pair."""
    row = {"reader": shown["reader"], "case": shown["case"]}
    for suffix, condition in zip(headings.sides(plan), shown["conditions"], strict=True):
        own = {"modality": plan.modality(condition, shown["is_aided"])}
        for image in plan.views(shown["case"], condition)[:1]:
            own |= image.factors
        row |= {name + suffix: value for name, value in own.items()}
    return row


def ratings_table(plan: ImagePlan, readings: list[Reading]) -> pd.DataFrame:
    if not plan.analysed_questions:
        return marks_table(plan, readings)
    rows = [
        labels(plan, each.shown) | row | _bookkeeping(plan, each)
        for each in readings
        for row in (_detections if plan.protocol.has_truth else _grades)(plan, each)
    ]
    return _table(rows, headings.of_ratings(plan, headings.sides(plan)))


def _table(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, dtype=object)
    return table[[name for name in columns if name in table]]


def _bookkeeping(plan: ImagePlan, reading: Reading) -> Row:
    shown = reading.shown
    repeat = {"repeat": shown["repeat"]} if plan.protocol.design.repeats else {}
    timing = {"order": shown["position"], "seconds": reading.content["seconds"]}
    return plan.cases[shown["case"]].columns | repeat | timing


def _responses(reading: Reading) -> dict[tuple[str, str], Any]:
    return {(r["region"], r["question"]): r["value"] for r in reading.content["responses"]}


def _grades(plan: ImagePlan, reading: Reading) -> Iterator[Row]:
    given = _responses(reading)
    for question in plan.analysed_questions:
        yield {"criterion": question.name, "score": given.get(("", question.name), NOT_ASSESSABLE)}


def _detections(plan: ImagePlan, reading: Reading) -> Iterator[Row]:
    """Questions that are not analysed stand beside the score."""
    protocol, given, case = plan.protocol, _responses(reading), reading.shown["case"]
    for region in protocol.regions or ("",):
        row: Row = {"truth": int(bool(plan.cases[case].truth))}
        if region:
            diseased = any(lesion.region == region for lesion in plan.lesions_of(case))
            row = {"region": region, "truth": int(diseased)}
        for question in protocol.questions:
            is_analysed = question in plan.analysed_questions
            column = "score" if is_analysed else headings.beside_score(question)
            row[column] = given.get((region, question.name), NOT_ASSESSABLE)
        if protocol.marks and (protocol.marks.most == 1 or _asks_for_lroc(plan)):
            # BI-RADS categories sort as text: 3, 4A, 4B, 5.
            top = max(reading.content["marks"], key=itemgetter("score"), default=None)
            row["localized"] = int(top is not None and hit(plan, reading.shown, top) != NO_LESION)
        yield row


def _asks_for_lroc(plan: ImagePlan) -> bool:
    return plan.protocol.analysis.options.get("metric") in {"lroc", "pcl"}


def marks_table(plan: ImagePlan, readings: list[Reading]) -> pd.DataFrame:
    """A reading with no mark has a row with a blank score. Hidden repeats are not here."""
    rows = []
    for reading in (each for each in readings if each.shown["repeat"] == 1):
        about = labels(plan, reading.shown)
        marks = [
            mark | {"lesion": hit(plan, reading.shown, mark)} for mark in reading.content["marks"]
        ]
        none = {"score": NOT_ASSESSABLE if reading.content["unreadable"] else None}
        rows += [about | mark for mark in marks or [none]]
    return pd.DataFrame(rows, dtype=object).reindex(columns=list(headings.MARKS))


def hit(plan: ImagePlan, shown: Record, mark: Record) -> str:
    """The nearest lesion within its radius of the mark, measured in pixel widths."""
    (condition,) = shown["conditions"]
    image = next(i for i in plan.views(shown["case"], condition) if i.view == mark["view"])
    depth = image.slice_mm / image.pixel_mm if image.slice_mm and image.pixel_mm else 1.0
    near = []
    for lesion in plan.lesions_of(shown["case"]):
        if lesion.lies_in(condition, image.view) and lesion.x is not None:
            distance = math.hypot(
                mark["x"] - lesion.x,
                (mark["y"] - (lesion.y or 0)) * image.aspect,
                (mark["slice"] - (lesion.slice or 1)) * depth,
            )
            if distance <= (lesion.radius or 0):
                near.append((distance, lesion.label))
    return min(near)[1] if near else NO_LESION


def lesions_table(plan: ImagePlan) -> pd.DataFrame:
    rows: list[Row] = []
    for case in plan.cases_in("test"):
        own = {lesion.label: lesion for lesion in reversed(plan.lesions_of(case))}
        found: list[Row] = [
            {"lesion": n, "weight": each.weight} | each.columns for n, each in own.items()
        ]
        about = {"case": case} | plan.cases[case].columns
        rows += [about | row for row in found[::-1] or [{"lesion": NO_LESION}]]
    return _table(rows, headings.of_lesions(plan))


def reading_options(plan: ImagePlan) -> dict[str, Any]:
    """What an analysis must be told about the table, since the table cannot say it."""
    protocol = plan.protocol
    options: dict[str, Any] = {}
    if protocol.aid:
        options["reference"] = plan.modality(plan.conditions[0], is_aided=False)
    if plan.analysed_scales[0].scale == "bi-rads":
        options["scale"] = "birads"
    if len(plan.conditions) > 1:
        options["formula"] = _formula(plan)
    if protocol.is_pair:
        options["positive"] = "right"
    if not plan.analysed_questions:
        options["listed_reads"] = True
    return options


def _formula(plan: ImagePlan) -> str:
    """A condition usually includes its dose, so beside a dose its other factors stand in for it."""
    dose = plan.protocol.analysis.options.get("dose")
    if dose is None:
        return "score ~ modality"
    levels = defaultdict(set)
    for image in plan.used_images:
        for name, value in image.factors.items():
            levels[name, image.condition].add(value)
    terms = []
    for name in dict.fromkeys(name for name, _ in levels if name_key(name) != name_key(str(dose))):
        own = [levels[name, condition] for condition in plan.conditions]
        if all(len(each) == 1 for each in own) and len(set().union(*own)) > 1:
            terms.append(f"C(`{name}`)")
    return f"score ~ {' + '.join(terms or ['modality'])} + log(`{dose}`)"
