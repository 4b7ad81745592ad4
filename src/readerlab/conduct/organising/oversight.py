"""What the organiser may do while a study runs. Each step leaves an entry in the audit trail."""

from typing import Any, get_args

from sqlalchemy import Connection, Row, select

from readerlab.conduct.plans import toml_file, versions
from readerlab.conduct.schedule import queue
from readerlab.conduct.schedule.enrolment import renew_links
from readerlab.conduct.schedule.showings import Phase
from readerlab.conduct.store import trail
from readerlab.conduct.store.database import Store
from readerlab.conduct.store.folders import PROTOCOL
from readerlab.conduct.store.tables import readers
from readerlab.conduct.store.trail import Event
from readerlab.core.errors import StudyError
from readerlab.core.kinds import Withdrawn
from readerlab.core.mentions import mention, mention_values
from readerlab.core.phrases import listed, quoted
from readerlab.core.result import Result
from readerlab.core.writing import write_file
from readerlab.ratings.sheets.cells import cell_text


def _reader(db: Connection, name: str, may_be_withdrawn: bool = False) -> Row[Any]:
    rows = db.execute(select(readers)).all()
    found = [row for row in rows if row.name.casefold() == cell_text(name).casefold()]
    if not found:
        raise StudyError(f"There is no reader {quoted(name)}, only {listed(r.name for r in rows)}.")
    if found[0].link is None and not may_be_withdrawn:
        raise StudyError(f"Reader {found[0].name} has been withdrawn.")
    return found[0]


def given_reason(reason: str) -> str:
    if not cell_text(reason):
        raise StudyError("This goes into the study's record, so it needs a reason.")
    return cell_text(reason)


def add_reader(
    store: Store, name: str, qualifications: str, reason: str, replaces: str | None
) -> None:
    """With `replaces`, the newcomer is dealt that reader's cases."""
    store.require_writable()
    versions.prepare(store)  # so that no other change slips in with this one
    name = cell_text(name)
    with store.transaction(writes=False) as db:
        if trail.is_locked(db):
            raise StudyError("The study is locked, so a new reader could not answer.")
        is_frozen = versions.is_frozen(db)
        replaced = _reader(db, replaces, may_be_withdrawn=True).name if replaces else ""
    reason = f"Reader {name} was added. {given_reason(reason)}" if is_frozen else ""

    def add(document: Any) -> None:
        document["readers"].append(name)
        for section, value in (("qualifications", qualifications), ("replaces", replaced)):
            if value:
                document.setdefault(section, {})[name] = value

    before = (store.folder / PROTOCOL).read_bytes()
    toml_file.edit(store.folder, add)
    try:
        if is_frozen:
            versions.amend(store, reason)
        else:
            versions.prepare(store)
    except StudyError:
        write_file(store.folder / PROTOCOL, before)
        raise


def renew_link(store: Store, name: str) -> None:
    with store.transaction() as db:
        name = _reader(db, name).name
        renew_links(db, [name])
        store.record(db, Event.NEW_LINK, reader=name)


def withdraw(store: Store, name: str, reason: str, answers: Withdrawn | None) -> None:
    with store.transaction() as db:
        name = _reader(db, name, may_be_withdrawn=True).name
        plan = versions.current(db).plan
        done, left = queue.done_and_left(db, name, Phase.TEST, but=plan.excluded_cases)
        if answers not in get_args(Withdrawn) and (answers or (done and left)):
            raise StudyError(
                f"Reader {name} has made {done:,} of {plan.at_most}{done + left:,} readings, "
                "which would weigh as much as another reader's whole work. Say "
                f"{mention('answers', 'keep')} or {mention('answers', 'leave-out')}."
            )
        db.execute(readers.update().where(readers.c.name == name).values(link=None))
        detail = {
            "reader": name,
            "reason": given_reason(reason),
            "leave_out": answers == "leave-out",
            "done": done,
            "total": done + left,
        }
        store.record(db, Event.WITHDRAWN, **detail)


def waive_washout(store: Store, name: str, reason: str) -> None:
    with store.transaction() as db:
        name, days = _reader(db, name).name, versions.current(db).plan.washout_days
        waiting = queue.pending(db, name)
        if not (waiting and (until := queue.waits_until(db, waiting[0], days, store.clock()))):
            raise StudyError(f"Reader {name} is not waiting for a washout to end.")
        days_early = round((until - store.clock()).total_seconds() / 86_400, 1)
        detail = {"reader": name, "round": waiting[0].round, "days_early": days_early}
        detail["plan"] = versions.latest_number(db)  # it is not for cases that are added later
        store.record(db, Event.WASHOUT_WAIVED, reason=given_reason(reason), **detail)


def record_display(store: Store, name: str, check: Result) -> None:
    if not cell_text(name):
        raise StudyError(f"The display needs a {mention('name')}, by which readers can choose it.")
    detail = {
        "display": cell_text(name),
        "ambient": check.settings["ambient"],
        "max_deviation_percent": check.tables["summary"]["max_deviation_percent"].item(),
        "readings": check.tables["steps"][["level", "luminance"]].to_numpy().tolist(),
    }
    with store.transaction() as db:
        store.record(db, Event.DISPLAY_CHECKED, **detail)


def lock(store: Store, reason: str) -> None:
    with store.transaction() as db:
        if not versions.is_frozen(db):
            raise StudyError("Nothing has been read yet, so there is nothing to lock.")
        if trail.is_locked(db):
            return
        left = queue.unread(db)
        if left and not reason.strip():
            most = versions.current(db).plan.at_most
            remaining = listed(f"{most}{n:,} of {name}" for name, n in left.items())
            raise StudyError(
                f"Readings remain: {remaining}. A lock cannot be undone. To end the study early "
                f"all the same, give {mention_values(reason='...')}"
            )
        store.record(db, Event.LOCKED, reason=reason, unread=sum(left.values()))
