"""The psychometric analysis from trials to result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.psychometric import sections as presentation
from readerlab.analysis.psychometric import wording
from readerlab.analysis.psychometric.across_readers import across_readers
from readerlab.analysis.psychometric.efficiency import efficiency_tables
from readerlab.analysis.psychometric.forced_choice import measure_answers
from readerlab.analysis.psychometric.inputs import Study, prepare
from readerlab.analysis.psychometric.notes import all_notes
from readerlab.analysis.psychometric.options import PsychometricOptions
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import Plan, plan_for
from readerlab.analysis.psychometric.rated import measure_ratings
from readerlab.analysis.psychometric.task import with_files_task, with_named_observers
from readerlab.core.errors import AnalysisError
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: PsychometricOptions) -> Result:
    ratings, options = with_files_task(ratings, options)
    options = with_named_observers(ratings, options)
    study = prepare(ratings, options)
    plan = plan_for(options, study)
    _refuse_negative_levels(study, plan)
    found = [
        measure_answers(series, plan, series.reader == study.ideal)
        if series.truth is None
        else measure_ratings(series, series.truth, plan)
        for series in study.series
    ]
    tables = _own_tables(found, plan) | across_readers(study, found, plan)
    if study.ideal:
        tables |= efficiency_tables(found, study.ideal, plan)
    return assemble(
        "psychometric",
        "Psychometric analysis",
        ratings,
        options,
        conclusion=wording.conclusion(study, tables, plan),
        tables=tables,
        sections=presentation.sections(study, found, tables, plan),
        methods=wording.methods(study, tables, plan),
        notes=all_notes(study, found, tables, plan),
        inferred={
            "axis": "log" if plan.is_log else "linear",
            "alternatives": options.choices,
            "lapse": options.lapse or 0,
            "at": list(plan.at),
            "level_column": study.columns["level"],
            "adaptive": any(series.is_adaptive for series in study.series),
            "observers": list(study.models) or None,
        },
    )


def _refuse_negative_levels(study: Study, plan: Plan) -> None:
    rows = np.concatenate([series.rows[series.level < 0] for series in study.series])
    if not len(rows):
        return
    place = study.ratings.sheet.place(*np.sort(rows))
    if study.ideal or study.is_rated:
        raise AnalysisError(
            f"{place}: the level is negative, and here it must be the signal's amplitude. Give "
            "amplitudes without their sign, and not as logarithms."
        )
    if plan.is_log:
        raise AnalysisError(
            f"{place}: a negative level has no logarithm. If the levels are logarithms already, "
            "use --axis linear with a logistic or Gaussian curve."
        )


def _own_tables(found: Sequence[Performance], plan: Plan) -> dict[str, pd.DataFrame]:
    thresholds = [
        each.series.labels
        | {"pc": pc}
        | {
            end: plan.to_level(getattr(each.thresholds[pc], end))
            for end in ("estimate", "low", "high")
        }
        for each in found
        for pc in plan.at
    ]
    levels = pd.concat(
        [each.levels.assign(**each.series.labels) for each in found], ignore_index=True
    )
    labels = ["modality", "reader"]
    tables = {
        "thresholds": pd.DataFrame(thresholds),
        "levels": levels[[*labels, *levels.columns.drop(labels)]],
        "fits": pd.DataFrame([each.series.labels | each.fit for each in found]),
    }
    staircases = [
        each.series.labels | {"staircase": track.name} | track.summary(plan.options.skip_reversals)
        for each in found
        for track in each.series.tracks
    ]
    return tables | ({"staircases": pd.DataFrame(staircases)} if staircases else {})
