"""Trials: the browser gets the images, and neither the level nor the right answer."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, select

from readerlab.conduct.enrolment import CANCELLED, PENDING
from readerlab.conduct.reading.presenter import Json, Presenter
from readerlab.conduct.reading.queue import Presentation
from readerlab.conduct.reading.submission import NoAccessError, RefusedError, Submission
from readerlab.conduct.schedule import Phase, Showing
from readerlab.conduct.store.tables import answers, presentations
from readerlab.conduct.trials import schedule
from readerlab.conduct.trials.apparatus import Apparatus
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.imaging.generated.stimuli import Pixels
from readerlab.numerics.psychometric.staircase import state_after


def fingerprint(images: Pixels) -> str:
    return hashlib.sha256(images.tobytes()).hexdigest()[:16]


class TrialPresenter(Presenter):
    prefetches = False  # a staircase's next level hangs on this answer

    def __init__(self, folder: Path, plan: TrialPlan) -> None:
        self.plan, self.protocol, self.apparatus = plan, plan.protocol, Apparatus(folder, plan)
        design = self.protocol.design
        n_steps = design.steps if self.protocol.task == "rating" else design.alternatives
        self.values = [0, 1] if self.protocol.task == "yes/no" else list(range(1, n_steps + 1))

    def setup(self) -> Json:
        screen = self.protocol.screen
        return {
            "page": "trials",
            "task": self.protocol.task,
            "values": self.values,
            "is_adaptive": bool(self.protocol.staircases),
            "viewing": screen.model_dump(include={"distance_cm", "pitch_mm"}),
            **screen.model_dump(
                include={"zoom", "surround", "fiducials", "adaptation_seconds", "pause_ms"}
            ),
        }

    def layout(self, shown: Presentation) -> Json:
        """The trial's images, and then the reference if there is one."""
        size = self.protocol.conditions[shown.conditions[0]].size
        counts = [self.protocol.n_images] + [1] * self.protocol.screen.reference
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

    def _right_answer(self, shown: Presentation) -> int:
        return self.protocol.right_answer(shown.trial["target"])

    def accepted(self, shown: Presentation, answer: Submission) -> Json:
        if (
            answer.unreadable
            or len(answer.responses) != 1
            or answer.responses[0] not in self.values
        ):
            raise RefusedError("Give one of the answers that are shown.")
        value = answer.responses[0]
        correct = None if self.protocol.task == "rating" else value == self._right_answer(shown)
        return {"responses": [{"value": value}], "marks": [], "correct": correct}

    def feedback(self, shown: Presentation, content: Json) -> Json | None:
        if not (self.protocol.screen.feedback or shown.phase == Phase.TRAINING):
            return None
        return {"correct": content["correct"], "answer": self._right_answer(shown)}

    def warm_up(self, before: Presentation, rng: np.random.Generator) -> list[Showing]:
        numbers = self.protocol.readers.index(before.reader) + 1, int(rng.integers(2**31))
        return schedule.practice(self.plan, Phase.WARM_UP, before.conditions[0], numbers, rng)
