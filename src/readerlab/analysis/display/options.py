"""The options of `display`."""

from typing import Annotated

from readerlab.core.options import DISPLAY, About, Options

Ambient = Annotated[
    float,
    About(
        "Room light that the screen reflects, in cd/m², to add to every reading. Leave it at 0 if "
        "the readings include it.",
        DISPLAY,
        within=(0, 1000),
        advice="Give the luminance that the dark screen reflects, from 0 to 1,000 cd/m².",
    ),
]


class DisplayOptions(Options):
    ambient: Ambient = 0.0
    tolerance: float = DISPLAY.option(
        10.0,
        "The largest deviation of the contrast to accept, in percent.",
        within=(1, 100),
        advice="Give a percentage from 1 to 100, such as 10.",
    )
    bits: int = DISPLAY.option(
        8, "The depth of the driving levels; 8 means that they run from 0 to 255.", within=(8, 16)
    )
