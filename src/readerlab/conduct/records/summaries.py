"""What the study commands report, as results that the usual renderers show."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from readerlab.conduct.plans.plan import StudyPlan
from readerlab.conduct.records.progress import progress
from readerlab.conduct.store import trail
from readerlab.conduct.store.database import Store
from readerlab.core.mentions import mention
from readerlab.core.phrases import counted, when
from readerlab.core.result import Field, Note, Result, Section, TableView, cautions_first


def summary(
    step: str,
    folder: Path,
    conclusion: str,
    text: str = "",
    *,
    tables: Mapping[str, pd.DataFrame] | None = None,
    views: Iterable[TableView] = (),
    problems: Iterable[str] = (),
    notes: Iterable[Note] = (),
    **settings: Any,
) -> Result:
    return Result(
        analysis=f"study {step}",
        title=f"Study {folder}",
        conclusion=conclusion,
        tables=tables or {},
        notes=cautions_first([*(Note("problem", each, True) for each in problems), *notes]),
        settings={"source": str(folder), **settings},
        sections=(Section(step.capitalize(), text, views=tuple(views)),),
        methods="",
        references=(),
    )


def of_progress(store: Store, plan: StudyPlan, problems: list[str]) -> Result:
    table = pd.DataFrame(progress(store, plan)).drop(columns="link")
    active = table[table["state"] != "withdrawn"]
    with store.transaction(writes=False) as db:
        last_hash = trail.last_hash(db)
    shown = table.copy()
    for name, most in (("training", ""), ("test", plan.at_most)):
        counts = zip(table[f"{name}_done"], table[f"{name}_total"], strict=True)
        shown[name] = [f"{done} of {when(done < total, most)}{total}" for done, total in counts]
    done, total = active["test_done"].sum(), active["test_total"].sum()
    for name in ("last_answer", "waits_until"):
        shown[name] = table[name].astype("string").str[:16].str.replace("T", " ")
    headings = {
        "reader": "Reader",
        "state": "State",
        "training": "Training",
        "test": "Study",
        "last_answer": "Last answer",
    } | ({"waits_until": "Waits until"} if shown["waits_until"].notna().any() else {})
    fields = tuple(Field(column, heading, "text") for column, heading in headings.items())
    return summary(
        "status",
        store.folder,
        f"{done:,} of {when(done < total, plan.at_most)}{counted(total, 'reading')} done; "
        f"{(active['state'] == 'finished').sum()} of {counted(len(active), 'reader')} finished.",
        plan.outline(),
        tables={"readers": table},
        views=[TableView("Progress. Times are in UTC.", shown, fields, True)],
        problems=problems,
        notes=[hash_note(last_hash)],
        trail_hash=last_hash,
    )


def hash_note(last_hash: str) -> Note:
    return Note(
        "trail",
        f"The audit trail ends in {last_hash}. Keep that elsewhere: with it, study check "
        f"{mention('trail_hash')} shows that nothing up to now has been altered.",
    )
