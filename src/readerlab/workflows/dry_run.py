"""Try a study's planned analysis on simulated answers, without a server or a store."""

from pathlib import Path

import numpy as np

from readerlab.conduct import schedule
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.reading.image_presenter import ImagePresenter
from readerlab.conduct.reading.submission import Submission
from readerlab.conduct.records.transcript import Reading
from readerlab.workflows.planned import analyse_readings
from readerlab.workflows.simulated_readers import simulated_readers


def try_analysis(folder: Path, plan: ImagePlan) -> None:
    """Raises what the analysis will, so that a mistake in it is not frozen with the protocol."""
    rng, dealing = np.random.default_rng(0), schedule.deal(plan)
    answer, presenter = simulated_readers(plan, rng), ImagePresenter(folder, plan)
    readings = []
    for reader, seat in plan.protocol.seats.items():
        for showing in schedule.readings(plan, dealing.cases_for(seat), seat, rng):
            shown = vars(showing) | {"reader": reader, "position": 0}
            given = Submission(submission="simulated", presentation="", seconds=0, **answer(shown))
            content = given.model_dump() | presenter.accepted(showing, given)
            readings.append(Reading(shown, {"content": content}))
    analyse_readings(folder, plan, readings, plan.command, {})
