"""How far each reader has come. It holds no score, so it can be seen while the study runs."""

from typing import Any

from sqlalchemy import select

from readerlab.conduct.plans.plan import StudyPlan
from readerlab.conduct.schedule import queue
from readerlab.conduct.schedule.showings import ANSWERED, PENDING, Phase
from readerlab.conduct.store import trail
from readerlab.conduct.store.database import Store
from readerlab.conduct.store.tables import readers


def progress(store: Store, plan: StudyPlan) -> list[dict[str, Any]]:
    rows, excluded = [], plan.excluded_cases
    with store.transaction(writes=False) as db:
        is_locked = trail.is_locked(db)
        links = {row.name: row.link for row in db.execute(select(readers))}
        for name in plan.protocol.readers:
            counts, waiting = queue.counts(db, name, but=excluded), queue.pending(db, name)
            last = queue.last_answered(db, name)
            until = waiting and queue.waits_until(db, waiting[0], plan.washout_days, store.clock())
            states = {
                "withdrawn": links[name] is None,
                "finished": not waiting,
                "closed": is_locked,
                "washout": until,
                "not started": last is None,
                "training": waiting and waiting[0].phase == Phase.TRAINING,
                "reading": True,
            }
            row: dict[str, Any] = {
                "reader": name,
                "state": next(state for state, holds in states.items() if holds),
            }
            for phase in (Phase.TRAINING, Phase.TEST):
                done, left = (counts[phase, status] for status in (ANSWERED, PENDING))
                row |= {f"{phase}_done": done, f"{phase}_total": done + left}
            times = {
                "last_answer": last and last.at,
                "waits_until": until.isoformat() if until else None,
            }
            rows.append(row | times | {"link": links[name]})
    return rows
