"""How a psychophysics study was run, for the methods paragraph."""

from collections.abc import Iterator

from readerlab.conduct.protocol.trial_study import Condition, TrialProtocol
from readerlab.conduct.records.snapshot import Reading
from readerlab.conduct.trials.records import in_degrees
from readerlab.numerics.staircase import Staircase
from readerlab.phrases import counted, listed, significant, when


def methods(protocol: TrialProtocol, readings: list[Reading]) -> Iterator[str]:
    design, screen = protocol.design, protocol.screen
    tasks = {
        "afc": f"chose which of {design.alternatives} images, shown together, held a known signal",
        "yes/no": "said whether an image held a known signal",
        "rating": f"rated in {design.steps} steps whether an image held a known signal",
    }
    aids = {"a reference image": screen.reference, "fiducial marks": screen.fiducials}
    given = [name for name, is_on in (aids | {"feedback": screen.feedback}).items() if is_on]
    yield (
        f"Readers {tasks[protocol.task]}{when(given, f', with {listed(given)}')} (seed "
        f"{protocol.seed})."
    )
    for name, condition in protocol.conditions.items():
        yield f"{name}: {_stimulus(condition)}" + _angles(protocol, name, readings)
    yield (
        f"Each image pixel filled {screen.zoom} × {screen.zoom} screen pixels, on a surround of "
        f"pixel value {screen.surround}."
    )
    for name, noun in (
        ("distance_cm", "viewing distance was {} cm"),
        ("pitch_mm", "pixel pitch was {} mm"),
        ("room_lux", "room light was {} lux"),
    ):
        if span := _span([each.content["display"][name] for each in readings]):
            yield f"The {noun.format(span)}."
    if protocol.staircases:
        rules = listed(dict.fromkeys(map(_rule, protocol.staircases)))
        several = counted(len(protocol.staircases), "interleaved staircase")
        yield (
            f"Each condition had {several if len(protocol.staircases) > 1 else 'a staircase'}: "
            f"{rules}."
        )
    else:
        yield f"Each level was shown {design.trials_per_level} times, in random order."
    yield when(
        len(protocol.conditions) > 1,
        "Conditions were " + ("mixed." if design.mixed else "run in counterbalanced blocks."),
    )
    yield when(
        screen.adaptation_seconds,
        f"Each sitting began with {screen.adaptation_seconds:g} s of adaptation.",
    )
    yield when(
        design.training,
        f"{counted(design.training, 'training trial')} a condition were not analysed.",
    )
    yield when(protocol.observers, "Model observers read the same 8-bit images as the humans.")


def _stimulus(condition: Condition) -> str:
    signal = f"{condition.signal} of {condition.signal_size:g} pixels"
    noise = (
        f"{condition.noise} noise with a standard deviation of {condition.noise_level:g} on a "
        f"background of {condition.background:g}"
    )
    return (
        f"a {condition.polarity} {'signal of our own' if condition.signal == 'own' else signal} in "
        f"{'image patches' if condition.noise == 'patches' else noise}, {condition.size} pixels "
        f"square, with a {condition.mapping} linear mapping to pixel values."
    )


def _angles(protocol: TrialProtocol, name: str, readings: list[Reading]) -> str:
    condition, own = (
        protocol.conditions[name],
        [r for r in readings if r.shown["conditions"] == [name]],
    )
    image, signal = (
        _span([in_degrees(protocol, each, pixels) for each in own])
        for pixels in (condition.size, condition.signal_size)
    )
    return when(
        image,
        " The image subtended "
        f"{image}°{when(condition.signal != 'own', f' and the signal {signal}°')}.",
    )


def _span(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    ends = dict.fromkeys(significant(end(known)) for end in (min, max) if known)
    return " to ".join(ends) + when(known and len(known) < len(values), " (where recorded)")


def _rule(staircase: Staircase) -> str:
    step = f"{staircase.step:.0%}" if staircase.steps == "proportional" else f"{staircase.step:g}"
    limits = {"trial": staircase.trials, "reversal": staircase.reversals}
    ends = [counted(limit, noun) for noun, limit in limits.items() if limit]
    return (
        f"1-up/{staircase.down}-down with steps of {step}"
        + when(staircase.up_weight != 1, f" (upward, {staircase.up_weight:g} times that)")
        + when(staircase.shrink_at, f" that shrank at reversal {listed(staircase.shrink_at)}")
        + f", aiming at {staircase.target:.1%} correct and ending after "
        + listed(ends, "and" if staircase.stop == "both" else "or")
    )
