"""What a reading shows: a single image, or a pair. Each has its own words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LayoutWords:
    favoured: str  # what the odds are of
    is_favoured: str
    graded_thing: str  # what rises or falls with a covariate
    sign_option: str  # says which way the scores run
    setting_heading: str
    positive_estimate: str
    on_bars: str  # how to read the figure of shares
    marked: str  # what the figure of cumulative probabilities marks
    predictor: str
    never_compared: str  # why a design may not compare two levels
    each_reading: str = ""


SINGLE_IMAGES = LayoutWords(
    favoured="a higher score",
    is_favoured="graded higher",
    graded_thing="scores",
    sign_option="direction",
    setting_heading="Condition",
    positive_estimate="means higher scores (the opposite sign to JMP's)",
    on_bars="Bars are comparable only if each has the same mix of the other conditions.",
    marked="each level, averaged over the other conditions",
    predictor="sum of effects",
    never_compared="a combination of conditions that it needs was never shown",
)
IMAGE_PAIRS = LayoutWords(
    favoured="being preferred",
    is_favoured="preferred",
    graded_thing="perceived quality",
    sign_option="positive",
    setting_heading="Left | right",
    positive_estimate="is preferred",
    on_bars="A positive score favours the image named first, on whichever side it stood.",
    marked="each pair with the first named on the right",
    predictor="right minus left",
    never_compared="no chain of pairs connects them",
    each_reading=" Each reading compared two images.",
)
