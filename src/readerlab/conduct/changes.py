"""How two plans differ, and which differences would change what stored answers mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

from readerlab.conduct.loading import Plan
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol.questions import Response
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.core.phrases import listed
from readerlab.ratings.sheets.cells import cell_text

_FIXED = re.compile(
    r"task|seed|regions|aid\.mode|staircases|conditions\..*"
    r"|screen\.(zoom|surround|reference|fiducials|feedback)"
    r"|design\.(kind|groups|readers_per_case|same_cases|stratify|pairs|repeats)"
    r"|design\.(alternatives|steps|trials_per_level|mixed|training)"
)


def _settings(plan: Plan) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in plan.protocol.model_dump(mode="json").items():
        parts = value.items() if isinstance(value, dict) else [("", value)]
        flat |= {f"{name}.{key}".rstrip("."): each for key, each in parts}
    return flat


def _differing(old: dict[Any, Any], new: dict[Any, Any]) -> list[Any]:
    return [key for key in old | new if old.get(key) != new.get(key)]


def _spelt(value: object) -> str:
    """Nothing, if it is too involved for a sentence."""
    match value:
        case None | "" | []:
            return "none"
        case bool():
            return "on" if value else "off"
        case int() | float():
            return cell_text(value)
        case str():
            return f"“{cell_text(value)}”"
        case list() if not any(isinstance(each, list | dict) for each in value):
            return listed(map(_spelt, value), most=len(value))
    return ""


def differences(old: Plan, new: Plan) -> list[str]:
    before, after = _settings(old), _settings(new)
    found = []
    for name in _differing(before, after):
        was, now = _spelt(before.get(name)), _spelt(after.get(name))
        change = f"{name} from {was} to {now}"
        found.append(change if was and now and len(change) < 120 and name != "readers" else name)
    if isinstance(old, TrialPlan) and isinstance(new, TrialPlan):
        return found + [f"the file {name}" for name in _differing(old.files, new.files)]
    if isinstance(old, TrialPlan) or isinstance(new, TrialPlan):
        return found
    for noun, parts in (("case list", _cases), ("images", _images), ("lesions or aid", _spots)):
        if cases := _differing(parts(old), parts(new)):
            found.append(f"the {noun} for {listed(cases)}")
    return found


def _cases(plan: ImagePlan) -> dict[str, Any]:
    return plan.cases


def _images(plan: ImagePlan) -> dict[str, Any]:
    return {case: plan.images_of(case) for case in plan.cases}


def _spots(plan: ImagePlan) -> dict[str, Any]:
    return {case: [*plan.lesions_of(case), *plan.findings_of(case)] or None for case in plan.cases}


def forbidden(history: Sequence[Plan], new: Plan) -> Iterator[str]:
    """`history` has each plan since the first answer, so that two steps cannot do what one may not.

    The records rely on this: they read every answer through the latest plan.
    """
    old = history[-1]
    for name in filter(_FIXED.fullmatch, _differing(_settings(old), _settings(new))):
        yield f"{name} cannot change once reading has begun."
    seats = list(old.protocol.seats.items())
    if list(new.protocol.seats.items())[: len(seats)] != seats:
        yield (
            f"Keep {listed(old.protocol.readers)} as the first readers, in that order. To end a "
            "reader's part, use: readerlab study withdraw"
        )
    if old.conditions != new.conditions:
        yield f"The conditions must stay {listed(old.conditions)} once reading has begun."
    if isinstance(old, TrialPlan) and isinstance(new, TrialPlan) and old.files != new.files:
        yield "The patches and the signal cannot change once reading has begun."
    if isinstance(old, ImagePlan) and isinstance(new, ImagePlan):
        yield from _forbidden_with_images(cast(Sequence[ImagePlan], history), new)


def _forbidden_with_images(history: Sequence[ImagePlan], new: ImagePlan) -> Iterator[str]:
    def ever(cases: Callable[[ImagePlan, ImagePlan], Iterable[str]]) -> list[str]:
        return list(dict.fromkeys(case for old in history for case in cases(old, new)))

    last = history[-1]
    if any(_scales(old) != _scales(new) or _has_moved_step(old, new) for old in history):
        yield "Questions and their scales cannot change once reading has begun, only their wording."
    if gone := [case for case in last.cases if case not in new.cases]:
        yield f"Keep {listed(gone)} in the case list, with excluded as the set."
    if added := sorted(set(new.cases_in("training")) - set(last.cases_in("training"))):
        yield f"{listed(added)} cannot become a training case once reading has begun."
    if reused := ever(_tested_after_training):
        yield f"Readers have trained on {listed(reused)}, which cannot be tested."
    if moved := ever(_with_other_slots):
        yield f"The conditions and views of {listed(moved)} cannot change; it can be excluded."
    if swapped := ever(_with_misplaced_images):
        yield (
            f"Images of {listed(swapped)} would move to another case, condition or view, or change "
            "their pixel grid, so stored answers would be about other images. Exclude these cases."
        )


def _scales(plan: ImagePlan) -> list[object]:
    protocol = plan.protocol
    questions = [(each.name, each.values(protocol.is_pair)) for each in protocol.questions]
    return [*questions, protocol.marks and protocol.marks.values()]


def _has_moved_step(old: ImagePlan, new: ImagePlan) -> bool:
    """Rewording a step is an amendment; giving its words to another step changes the scale."""
    was, now = _steps(old), _steps(new)
    return any(was[step] != now[step] for step in was.keys() & now.keys())


def _steps(plan: ImagePlan) -> dict[tuple[int, str], Response]:
    """The stored value of each scale's each label."""
    protocol = plan.protocol
    return {
        (number, label.casefold()): value
        for number, scale in enumerate(filter(None, [*protocol.questions, protocol.marks]))
        for value, label in scale.choices(protocol.is_pair).items()
    }


def _tested_after_training(old: ImagePlan, new: ImagePlan) -> list[str]:
    return sorted(set(old.cases_in("training")) & set(new.cases_in("test")))


def _with_other_slots(old: ImagePlan, new: ImagePlan) -> Iterator[str]:
    used = set(new.cases_in("test", "training"))
    for case in old.cases_in("test", "training"):
        was, now = ({image.key for image in plan.images_of(case)} for plan in (old, new))
        if case in used and was != now:
            yield case


def _with_misplaced_images(old: ImagePlan, new: ImagePlan) -> Iterator[str]:
    before = {image.key: image for image in old.used_images}
    known = {image.sha256 for image in old.images}
    for image in new.used_images:
        if (was := before.get(image.key)) and was.sha256 != image.sha256:
            grids = {(i.shape, i.aspect, i.pixel_mm, i.slice_mm) for i in (was, image)}
            if image.sha256 in known or (new.protocol.marks and len(grids) > 1):
                yield image.case
