"""Trials: the browser gets the images, and neither the level nor the right answer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, select

from readerlab.conduct.reading.presenter import Presenter
from readerlab.conduct.reading.submission import NoAccessError, RefusedError, Submission
from readerlab.conduct.schedule.queue import Presentation
from readerlab.conduct.schedule.showings import CANCELLED, PENDING, Phase, Showing
from readerlab.conduct.store.tables import answers, presentations
from readerlab.conduct.tasks.trials import schedule
from readerlab.conduct.tasks.trials.apparatus import Apparatus, fingerprint
from readerlab.conduct.tasks.trials.plan import TrialPlan
from readerlab.conduct.values import Json
from readerlab.numerics.psychometric.staircase import state_after


class TrialPresenter(Presenter):
    prefetches = False  # a staircase's next level hangs on this answer

    def __init__(self, folder: Path, plan: TrialPlan) -> None:
        self.plan, self.protocol, self.apparatus = plan, plan.protocol, Apparatus(folder, plan)

    def setup(self) -> Json:
        screen = self.protocol.screen
        return {
            "page": "trials",
            "task": self.protocol.task,
            "values": self.plan.values,
            "is_adaptive": bool(self.protocol.staircases),
            "viewing": screen.model_dump(include={"distance_cm", "pitch_mm"}),
            **screen.model_dump(
                include={"zoom", "surround", "fiducials", "adaptation_seconds", "pause_ms"}
            ),
        }

    def layout(self, shown: Presentation) -> Json:
        """The trial's images, and then the reference if there is one."""
        size = self.protocol.conditions[shown.conditions[0]].size
        counts = [self.plan.n_images] + [1] * self.protocol.screen.reference
        return {
            "panels": [
                {"slices": n, "rows": size, "columns": size, "type": "uint8"} for n in counts
            ]
        }

    def opening(self, db: Connection, shown: Presentation) -> Json | None:
        """A staircase has no state but its stored answers."""
        trial, condition = dict(shown.trial), shown.conditions[0]
        if trial["staircase"]:
            track = presentations.c.case.startswith(shown.case.rpartition("-")[0] + "-")
            own = (presentations.c.reader == shown.reader) & track
            history = (
                select(answers.c.content["correct"].as_boolean()).join(presentations).where(own)
            )
            staircase = self.protocol.staircases_of(condition)[trial["staircase"] - 1]
            state = state_after(staircase, db.scalars(history.order_by(answers.c.id)).all())
            if state.finished:
                unused = presentations.update().where(own, presentations.c.status == PENDING)
                db.execute(unused.values(status=CANCELLED))
                return None
            trial["level"] = state.level
        return trial | {"fingerprint": fingerprint(self.apparatus.images(condition, trial))}

    def pixels(self, shown: Presentation, panel: int) -> tuple[int, Iterator[bytes]]:
        condition = shown.conditions[0]
        if panel == 0:
            images = self.apparatus.images(condition, shown.trial)
        elif panel == 1 and self.protocol.screen.reference:
            images = self.apparatus.stimuli(condition).reference(self.plan.easiest_level(condition))
        else:
            raise NoAccessError("There is no such image.")
        return images.size, iter([images.tobytes()])

    def accepted(self, shown: Presentation | Showing, answer: Submission) -> Json:
        value = answer.responses[0] if len(answer.responses) == 1 else None
        if answer.unreadable or type(value) is not int or value not in self.plan.values:
            raise RefusedError("Give one of the answers that are shown.")
        correct = self.plan.is_correct(value, shown.trial["target"])
        return {"responses": [{"value": value}], "marks": [], "correct": correct}

    def feedback(self, shown: Presentation, content: Json) -> Json | None:
        if not (self.protocol.screen.feedback or shown.phase == Phase.TRAINING):
            return None
        return {
            "correct": content["correct"],
            "answer": self.plan.right_answer(shown.trial["target"]),
        }

    def warm_up(self, before: Presentation, rng: np.random.Generator) -> list[Showing]:
        numbers = self.protocol.readers.index(before.reader) + 1, int(rng.integers(2**31))
        return schedule.practice(self.plan, Phase.WARM_UP, before.conditions[0], numbers, rng)
