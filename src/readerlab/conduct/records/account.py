"""How the study was run, for the methods paragraph and the notes of its report."""

from collections.abc import Iterator
from statistics import median

from readerlab.conduct.loading import Plan, at_most, cautions_on
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.records import as_read, flow, image_account, trial_account
from readerlab.conduct.records.deviations import deviations, tally
from readerlab.conduct.records.logs import display_check
from readerlab.conduct.records.snapshot import Snapshot
from readerlab.conduct.store.trail import LOOKS, Event
from readerlab.phrases import counted, listed, significant, when
from readerlab.ratings.cells import cell_text
from readerlab.result import Note

_UNSIZED = "nothing of the study's size"
_OF_THE_SHOWING = {"tells_condition", "tells_truth", "short_washout"}


def methods(snapshot: Snapshot) -> str:
    plan = snapshot.plan
    own = (
        image_account.methods(plan, snapshot)
        if isinstance(plan, ImagePlan)
        else trial_account.methods(plan.protocol, snapshot)
    )
    sized = as_read.counts(snapshot, _sample_size)
    seconds = median(each.content["seconds"] for each in snapshot.readings)
    frozen = snapshot.events[Event.FROZEN][0].at[:10]
    later = tally(each for each in deviations(snapshot) if not each.came_before)
    sentences = [
        when(set(sized) != {_UNSIZED}, f"The protocol said: {as_read.phrase(sized)}"),
        *own,
        as_read.change(snapshot, "instructions", lambda each: each.protocol.instructions),
        f"The median reading time was {significant(seconds, 2)} s.",
        _displays(snapshot),
        f"The protocol was frozen at the first reading, on {frozen}; "
        f"{later or 'no deviation'} followed.",
        *flow.sentences(snapshot),
    ]
    return " ".join(filter(None, sentences))


def _sample_size(plan: Plan) -> str:
    text = cell_text(plan.protocol.sample_size)
    return f"“{text}”" if text else _UNSIZED


def _cautions(snapshot: Snapshot) -> Iterator[Note]:
    """An amendment cannot mend how the cases were shown before it."""
    read_under = {each.answer["version"] for each in snapshot.readings}
    for number, version in snapshot.history.items():
        is_read, is_latest = number in read_under, version is snapshot.version
        for note in cautions_on(snapshot.folder, version.plan) if is_read or is_latest else ():
            if is_read if note.code in _OF_THE_SHOWING else is_latest:
                yield note


def _later_changes(snapshot: Snapshot) -> Iterator[Note]:
    events = snapshot.events
    looks = [each.number for event in LOOKS for each in events[event]]
    later = [
        change
        for each in (*events[Event.AMENDED], *events[Event.WITHDRAWN])
        if looks and each.number > min(looks)
        for change in each.detail.get("changes", [f"the withdrawal of {each.detail.get('reader')}"])
    ]
    if later:
        message = (
            "These changes came after the scores had been seen: "
            f"{cell_text(listed(later, most=12))}."
        )
        yield Note("changed_after_unblinding", message, caution=True)


def _displays(snapshot: Snapshot) -> str:
    checks = [display_check(snapshot, each) for each in snapshot.readings]
    if not (found := [check.detail["max_deviation_percent"] for check in checks if check]):
        return ""
    share = "All" if len(found) == len(checks) else f"{len(found):,} of {len(checks):,}"
    return (
        f"{share} readings were made on displays whose contrast response had been measured, and "
        f"lay within {max(found):.1f}% of the DICOM grayscale standard display function."
    )


def _unfinished(snapshot: Snapshot) -> Iterator[Note]:
    most = at_most(snapshot.plan)
    if snapshot.is_open:
        record = (
            "The study is read-only, so its audit trail does not record this look."
            if snapshot.is_read_only
            else "The audit trail records this look. If reading is over, run: readerlab study lock"
        )
        left = f"{most}{counted(snapshot.n_unread, 'reading')}"
        yield Note("interim", f"This is an interim result: {left} still to come. {record}", True)
    for _, detail, _ in snapshot.events[Event.LOCKED]:
        if n := detail["unread"]:
            message = f"The study was locked with {most}{counted(n, 'reading')} not made."
            yield Note("unfinished", message, caution=True)


def notes(snapshot: Snapshot) -> Iterator[Note]:
    yield from (Note("tampering", problem, caution=True) for problem in snapshot.tampering)
    yield from _unfinished(snapshot)
    yield from _later_changes(snapshot)
    if isinstance(snapshot.plan, ImagePlan):
        yield from image_account.notes(snapshot.plan, snapshot.readings)
    else:
        yield from trial_account.notes(snapshot.plan.protocol, snapshot.readings)
    yield from flow.notes(snapshot)
    if found := tally(deviations(snapshot)):
        yield Note("deviations", f"The record has {found}; readerlab study export lists them.")
    for note in dict.fromkeys(_cautions(snapshot)):
        if note.code == "generated":
            yield Note("simulated", "The images were simulated phantoms.", caution=True)
        elif note.code not in {"few_readers", "little_training"}:
            yield note
    yield Note("trail", f"The audit trail ended in the hash {snapshot.last_hash}.")
