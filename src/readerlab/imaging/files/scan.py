"""A decoded image, stack or cine loop, with what is needed to show it and nothing else."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from readerlab.core.errors import ImageError

MAX_PIXELS = 500_000_000  # in one scan; a browser holds two at a time
_MOST_STRETCH = 100
_SIGMOID_REACH = 2  # widths from the centre, beyond which it is within 0.1 grey level of its ends


@dataclass(frozen=True)
class Window:
    """Values from `low` to `high` run from black to white: straight, or along `curve`."""

    low: float
    high: float
    curve: tuple[float, ...] = ()  # from 0 to 1, at equal steps

    @classmethod
    def centred(cls, centre: float, width: float, function: str = "LINEAR") -> "Window":
        """The three functions of DICOM PS3.3, C.11.2.1.2 and C.11.2.1.3."""
        if function == "SIGMOID":
            steps = np.linspace(-_SIGMOID_REACH, _SIGMOID_REACH, 1025)
            curve = np.round(1 / (1 + np.exp(-4 * steps)), 5)
            reach = _SIGMOID_REACH * width
            return cls(centre - reach, centre + reach, tuple(curve.tolist()))
        if function == "LINEAR" and width >= 1:
            centre, width = centre - 0.5, width - 1
        return cls(centre - width / 2, centre + width / 2)


@dataclass(frozen=True)
class Geometry:
    aspect: float = 1.0  # a pixel's height over its width
    pixel_mm: float | None = None  # its width
    at_detector: bool = False  # rather than in the patient
    positions: tuple[float, ...] = ()  # of the frames, in mm along their normal
    frame_ms: float | None = None

    @classmethod
    def spaced(cls, vertical: float, horizontal: float, at_detector: bool = False) -> "Geometry":
        """Zero means unknown."""
        if not (0 < vertical < math.inf and 0 < horizontal < math.inf):
            return cls()
        return cls(vertical / horizontal, horizontal, at_detector)


@dataclass(frozen=True)
class Scan:
    """`frames` is frames x rows x columns in the modality's units, or that x 3 in 8-bit RGB."""

    frames: np.ndarray
    value_range: tuple[float, float]  # without padding
    geometry: Geometry = Geometry()
    windows: tuple[Window, ...] = ()
    is_inverted: bool = False  # after the window
    warnings: tuple[str, ...] = ()


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders raise every kind of error on a damaged file, and warn of each irregular tag."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImageError:
        raise
    except Exception as error:
        raise ImageError(f"it is damaged or incomplete ({error})") from error


def check_size(*shape: int) -> None:
    if not 0 < math.prod(shape) <= MAX_PIXELS:
        raise ImageError(
            f"it has {math.prod(shape):,} pixels, and the limits are 1 and {MAX_PIXELS:,}"
        )


def check_numbers(scan: Scan) -> None:
    geometry = scan.geometry
    ends = [end for window in scan.windows for end in (window.low, window.high)]
    numbers = [*scan.value_range, *ends, *geometry.positions, geometry.frame_ms or 0]
    if not np.isfinite([*numbers, scan.frames.min(), scan.frames.max()]).all():
        raise ImageError("its pixels, window or positions hold something that is no number")
    if not 1 / _MOST_STRETCH <= geometry.aspect <= _MOST_STRETCH:
        raise ImageError(
            f"its pixels would be {geometry.aspect:.3g} times as tall as they are wide"
        )


def compact(values: np.ndarray) -> np.ndarray:
    """As 16-bit integers where that loses nothing, and else in single precision."""
    is_whole = values.dtype.kind in "biu" or bool((values == np.rint(values)).all())
    return values.astype(narrowest_type(values.min(), values.max(), is_whole), copy=False)


def narrowest_type(low: float, high: float, is_whole: bool) -> str:
    if is_whole and low >= -(2**15) and high < 2**15:
        return "int16"
    return "uint16" if is_whole and low >= 0 and high < 2**16 else "float32"
