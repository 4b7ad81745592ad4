"""Whether an amendment changes what a reader sees, so that an answer in hand is about another."""

from collections.abc import Callable

from readerlab.conduct.images.library import Image
from readerlab.conduct.loading import Plan
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol.image_study import boxes_on
from readerlab.conduct.schedule import Showing


def looks_different(old: Plan, new: Plan) -> Callable[[Showing], bool]:
    is_all_new, known = _of_page(old) != _of_page(new), dict[object, bool]()

    def differs(shown: Showing) -> bool:
        if is_all_new or not (isinstance(old, ImagePlan) and isinstance(new, ImagePlan)):
            return is_all_new
        if (key := (shown.case, *shown.conditions, shown.is_aided)) not in known:
            known[key] = _of_showing(old, shown) != _of_showing(new, shown)
        return known[key]

    return differs


def wording(plan: ImagePlan) -> list[object]:
    scales = filter(None, [*plan.protocol.questions, plan.protocol.marks])
    return [each.model_dump_json() for each in scales]


def _of_page(plan: Plan) -> list[object]:
    if isinstance(plan, ImagePlan):
        viewer = plan.protocol.viewer.model_dump(exclude={"views"})
        return [plan.protocol.instructions, wording(plan), viewer]
    # The page asks the reader for these two.
    screen = plan.protocol.screen.model_dump(exclude={"distance_cm", "pitch_mm"})
    return [plan.protocol.instructions, screen]


def _of_showing(plan: ImagePlan, shown: Showing) -> list[object]:
    images = [_of_image(plan, each) for each in plan.images_of(shown.case, shown.conditions)]
    return [images, shown.is_aided and plan.findings_of(shown.case)]


def _of_image(plan: ImagePlan, image: Image) -> list[object]:
    has_window = image.is_colour or image.window or isinstance(plan.protocol.viewer.window, tuple)
    return [
        image.key,
        image.sha256,
        image.view in plan.named_views,
        boxes_on(plan.protocol.masks, image.key),
        None if has_window else plan.value_range,
    ]
