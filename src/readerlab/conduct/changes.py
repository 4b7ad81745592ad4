"""How two plans differ, and which differences would change what stored answers mean."""

import re
from collections.abc import Iterator
from typing import Any

from readerlab.conduct.loading import Plan
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.phrases import listed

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


def differences(old: Plan, new: Plan) -> list[str]:
    before, after = _settings(old), _settings(new)
    found = []
    for name in _differing(before, after):
        change = f"{name} from {before.get(name, 'none')} to {after.get(name, 'none')}"
        found.append(change if len(change) < 120 and name != "readers" else name)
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
    return {case: [plan.views(case, name) for name in plan.conditions] for case in plan.cases}


def _spots(plan: ImagePlan) -> dict[str, Any]:
    return {case: [*plan.lesions_of(case), *plan.findings_of(case)] or None for case in plan.cases}


def forbidden(old: Plan, new: Plan) -> Iterator[str]:
    for name in filter(_FIXED.fullmatch, _differing(_settings(old), _settings(new))):
        yield f"{name} cannot change once reading has begun."
    if list(new.protocol.seats.items())[: len(old.protocol.readers)] != list(
        old.protocol.seats.items()
    ):
        yield (
            f"Keep {listed(old.protocol.readers)} as the first readers, in that order. To end a "
            "reader's part, use: readerlab study withdraw"
        )
    if isinstance(old, TrialPlan) and isinstance(new, TrialPlan) and old.files != new.files:
        yield "The patches and the signal cannot change once reading has begun."
    if isinstance(old, ImagePlan) and isinstance(new, ImagePlan):
        yield from _forbidden_with_images(old, new)


def _forbidden_with_images(old: ImagePlan, new: ImagePlan) -> Iterator[str]:
    if _scales(old) != _scales(new) or _has_moved_step(old, new):
        yield "Questions and their scales cannot change once reading has begun, only their wording."
    if old.conditions != new.conditions:
        yield f"The conditions must stay {listed(old.conditions)} once reading has begun."
    if gone := [case for case in old.cases if case not in new.cases]:
        yield f"Keep {listed(gone)} in the case list, with excluded as the set."
    moved = [
        case
        for case in old.cases_in("test", "training")
        if case in new.cases
        and (
            new.cases[case].set not in {old.cases[case].set, "excluded"}
            or (new.cases[case].set != "excluded" and _slots(old, case) != _slots(new, case))
        )
    ]
    if moved:
        yield f"The set, conditions and views of {listed(moved)} cannot change; it can be excluded."
    if added := sorted(set(new.cases_in("training")) - set(old.cases_in("training"))):
        yield f"{listed(added)} cannot become a training case once reading has begun."
    if swapped := _with_misplaced_images(old, new):
        yield (
            f"Images of {listed(swapped)} would move to another case, condition or view, or change "
            "their pixel grid, so stored answers would be about other images. Exclude these cases."
        )


def _has_moved_step(old: ImagePlan, new: ImagePlan) -> bool:
    """Rewording a step is an amendment; giving its words to another step changes the scale."""
    scales = ([*plan.protocol.questions, plan.protocol.marks] for plan in (old, new))
    for before, after in zip(*scales, strict=True):
        was, now = (
            {label.casefold(): value for value, label in each.choices(old.protocol.is_pair).items()}
            if each
            else {}
            for each in (before, after)
        )
        if any(was[label] != now[label] for label in was.keys() & now.keys()):
            return True
    return False


def _with_misplaced_images(old: ImagePlan, new: ImagePlan) -> list[str]:
    before, known = {image.key: image for image in old.images}, {i.sha256 for i in old.images}
    cases = []
    for image in new.used_images:
        if (was := before.get(image.key)) and was.sha256 != image.sha256:
            grids = {(each.shape, each.pixel_mm, each.slice_mm) for each in (was, image)}
            if image.sha256 in known or (new.protocol.marks and len(grids) > 1):
                cases.append(image.case)
    return list(dict.fromkeys(cases))


def _scales(plan: ImagePlan) -> list[object]:
    protocol = plan.protocol
    questions = [(each.name, each.values(protocol.is_pair)) for each in protocol.questions]
    return [*questions, protocol.marks and protocol.marks.values()]


def _slots(plan: ImagePlan, case: str) -> set[tuple[str, str, str]]:
    return {image.key for name in plan.conditions for image in plan.views(case, name)}
