"""What the study commands report, as results that the usual renderers show."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from readerlab.conduct.cautions import image_notes
from readerlab.conduct.images import contact_sheet, library
from readerlab.conduct.images.importing import IMPORTED, SERIES_LIST, SKIPPED_LIST, Import
from readerlab.conduct.loading import Plan, at_most, cautions_on
from readerlab.conduct.protocol.cases import CASES
from readerlab.conduct.records.progress import progress
from readerlab.conduct.store import trail
from readerlab.conduct.store.database import Store
from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Field, Note, Result, Section, TableView, cautions_first


def summary(
    step: str,
    folder: Path,
    conclusion: str,
    text: str = "",
    *,
    tables: Mapping[str, pd.DataFrame] | None = None,
    views: Iterable[TableView] = (),
    notes: Iterable[Note] = (),
    **settings: Any,
) -> Result:
    return Result(
        analysis=f"study {step}",
        title=f"Study {folder}",
        conclusion=conclusion,
        tables=tables or {},
        notes=cautions_first(notes),
        settings={"source": str(folder), **settings},
        sections=(Section(step.capitalize(), text, views=tuple(views)),),
        methods="",
        references=(),
    )


def of_plan(folder: Path, plan: Plan, doubts: list[Note]) -> Result:
    return summary(
        "check",
        folder,
        "No problems were found.",
        plan.outline(),
        notes=[*doubts, *cautions_on(folder, plan)],
    )


def of_import(folder: Path, done: Import, sheet: Path) -> Result:
    images = library.read_index(folder)
    grid = contact_sheet.grid(images)
    is_imported = done.series["outcome"] == IMPORTED
    left = pd.concat(
        [done.series[~is_imported].rename(columns={"outcome": "reason"}), done.skipped]
    )
    reasons = left.groupby("reason")["path"].agg(["size", "first"]).reset_index()
    n_holes = int((grid == 0).sum().sum())
    holes_first = grid.loc[(grid > 0).all(axis=1).sort_values(kind="stable").index]
    columns = {f"column {n}": name for n, name in enumerate(grid.columns)}
    shown = holes_first.where(holes_first > 0).set_axis(list(columns), axis=1).reset_index()
    grid_fields = (Field("index", "Case", "text"), *(Field(*c, "count") for c in columns.items()))
    reason_fields = (
        Field("size", "Number", "count"),
        Field("first", "Such as", "text"),
        Field("reason", "Why", "text"),
    )
    views = [TableView("Series and files that were skipped.", reasons, reason_fields, True)]
    steps = (
        f"{folder / SERIES_LIST} lists every series, and {folder / SKIPPED_LIST} every other file. "
        "To correct a case or condition, or to add factors as columns, edit the first and import "
        "again with --map and its path."
    )
    notes = [*image_notes(images), Note("lists", steps)]
    conclusion = "Nothing was imported."
    if is_imported.any():
        caption = "Slices by case and condition; a dash is a hole."
        views.insert(0, TableView(caption, shown, grid_fields, True))
        notes.append(Note("contact_sheet", f"Open {sheet} and look for burned-in text.", True))
        conclusion = (
            f"The study has {counted(len(grid), 'case')} under "
            f"{counted(grid.shape[1], 'condition')}, with {counted(n_holes, 'hole')}."
        )
    if done.new_cases:
        message = f"{folder / CASES} has new rows for {listed(done.new_cases)}. Fill them in."
        notes.append(Note("new_cases", message))
    if done.n_removed:
        message = (
            "Removed from the study: "
            f"{counted(done.n_removed, 'earlier series', 'earlier series')}."
        )
        notes.append(Note("removed", message, caution=True))
    if done.averaged:
        notes.append(
            Note(
                "averaged",
                f"Where it varied, {listed(done.averaged)} is the mean over a series' slices.",
            )
        )
    return summary(
        "import",
        folder,
        conclusion,
        f"{is_imported.sum():,} of {counted(len(done.series), 'series', 'series')} imported"
        + when(len(done.skipped), f"; {counted(len(done.skipped), 'other file')} skipped")
        + ".",
        tables={
            "grid": grid.reset_index(names="case", allow_duplicates=True),
            "series": done.series,
            "skipped": done.skipped,
        },
        views=[view for view in views if len(view.rows)],
        notes=notes,
    )


def of_progress(store: Store, plan: Plan, problems: list[str]) -> Result:
    table = pd.DataFrame(progress(store, plan)).drop(columns="link")
    active = table[table["state"] != "withdrawn"]
    with store.transaction(writes=False) as db:
        last_hash = trail.last_hash(db)
    shown = table.copy()
    for name, most in (("training", ""), ("test", at_most(plan))):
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
        f"{done:,} of {when(done < total, at_most(plan))}{counted(total, 'reading')} done; "
        f"{(active['state'] == 'finished').sum()} of {counted(len(active), 'reader')} finished.",
        plan.outline(),
        tables={"readers": table},
        views=[TableView("Progress. Times are in UTC.", shown, fields, True)],
        notes=[*(Note("problem", each, caution=True) for each in problems), hash_note(last_hash)],
        trail_hash=last_hash,
    )


def hash_note(last_hash: str) -> Note:
    return Note(
        "trail",
        f"The audit trail ends in {last_hash}. Keep that elsewhere: with it, study check "
        "--trail-hash shows that nothing up to now has been altered.",
    )
