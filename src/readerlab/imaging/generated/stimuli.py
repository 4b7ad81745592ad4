"""The 8-bit images of a detection experiment, each rebuilt from its seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import PCG64, Philox, RandomState
from numpy.typing import NDArray

from readerlab.core.errors import ImageError
from readerlab.imaging.generated.backgrounds import Backgrounds
from readerlab.imaging.generated.signals import unit_signal
from readerlab.imaging.generated.stimulus_settings import Stimulus
from readerlab.numerics.arrays import FloatArray

__all__ = ["Fidelity", "Pixels", "Stimuli", "Stimulus"]

Pixels = NDArray[np.uint8]
_SAMPLED_PIXELS = 1_000_000


@dataclass(frozen=True)
class Fidelity:
    """What the mapping to 8 bits does to a signal of one amplitude."""

    clipped: float  # the share of pixels beyond the range, in images with the signal
    peak_steps: float  # the signal's peak in pixel values, before rounding
    kept: float  # the share of the signal that is left on average, with the noise as dither
    kept_without_noise: float  # the same in the reference image


class Stimuli:
    """`patches` and `signal` are the user's own, where the settings ask for them.

    NumPy promises that `RandomState` on `PCG64` never changes its stream, so stored seeds last.
    Seeds of one study should have one length: (1, 2) and (1, 2, 0) give the same image.
    """

    def __init__(
        self,
        stimulus: Stimulus,
        patches: Sequence[FloatArray] | None = None,
        signal: FloatArray | None = None,
    ) -> None:
        self.stimulus = stimulus
        self.signal = unit_signal(stimulus, signal)
        self.backgrounds = Backgrounds(stimulus, patches)
        low, high = stimulus.image_range
        if stimulus.mapping == "global" and not low <= self.backgrounds.mean <= high:
            raise ImageError(
                f"The patches' mean, {self.backgrounds.mean:g}, lies outside image_range "
                f"[{low:g}, {high:g}]. Set image_range to the values that are to be black and "
                "white."
            )

    @property
    def gain(self) -> float:
        """Pixel values per unit of the image, under the global mapping."""
        return float(np.ptp(self.stimulus.pixel_range) / np.ptp(self.stimulus.image_range))

    def image(self, seed: Sequence[int], amplitude: float) -> Pixels:
        """The seed fixes the background, whatever the amplitude; 0 leaves the signal out."""
        return self.alternatives(seed, [amplitude])[0]

    def alternatives(self, seed: Sequence[int], amplitudes: Sequence[float]) -> Pixels:
        """One trial's images, stacked. Unlike separate images, they never share a patch."""
        drawn = self._draw(RandomState(PCG64(list(seed))), len(amplitudes))
        pairs = zip(drawn, amplitudes, strict=True)
        return np.array([self._shown(each + amplitude * self.signal) for each, amplitude in pairs])

    def training_images(self, count: int) -> Iterator[Pixels]:
        """Signal-absent images from another generator and other patches, so no seed gives one."""
        rng = RandomState(Philox(0))
        for _ in range(count):
            yield self._shown(self._draw(rng, 1, for_training=True)[0])

    def reference(self, amplitude: float) -> Pixels:
        """The signal on a plain background. Mapped per image, it is at full contrast on grey."""
        if self.stimulus.mapping == "global":
            return self._shown(self.backgrounds.mean + amplitude * self.signal)
        return self._rounded(self._mapped(np.sign(amplitude) * self.signal, -1, 1))

    def fidelity(self, amplitude: float) -> Fidelity:
        """Measured on sample images. Without a signal, only `clipped` exists."""
        count = int(np.clip(_SAMPLED_PIXELS // self.signal.size, 8, 200))
        rng, (darkest, brightest) = RandomState(PCG64(0)), self.stimulus.pixel_range
        clipped, gains, kept = [], [], []
        for _ in range(count):
            background = self._draw(rng, 1)[0]
            values = background + amplitude * self.signal
            low, high = self._range(values)
            exact = self._mapped(values, low, high)
            clipped.append(np.mean((exact < darkest - 0.5) | (exact > brightest + 0.5)))
            gains.append((brightest - darkest) / (high - low))
            without = self._rounded(self._mapped(background, low, high))
            kept.append(self._share(self._rounded(exact), without, amplitude * gains[-1]))
        is_global = self.stimulus.mapping == "global"
        reference_peak = amplitude * self.gain if is_global else (brightest - darkest) / 2
        return Fidelity(
            float(np.mean(clipped)),
            amplitude * float(np.mean(gains)),
            float(np.mean(kept)),
            self._share(self.reference(amplitude), self.reference(0), reference_peak),
        )

    def _draw(self, rng: RandomState, count: int, for_training: bool = False) -> list[FloatArray]:
        """Patches may be whole pixel values, on which the signal would be rounded to whole steps.
        Dither of just under one step prevents that, and rounds away where there is no signal."""
        drawn = self.backgrounds.draw(rng, count, for_training)
        if self.stimulus.noise != "patches" or self.stimulus.mapping != "global":
            return drawn
        return [each + rng.uniform(-0.499, 0.499, each.shape) / self.gain for each in drawn]

    def _share(self, present: Pixels, absent: Pixels, peak: float) -> float:
        left = np.sum((present.astype(float) - absent) * self.signal) / np.sum(self.signal**2)
        return float(left / peak) if peak else np.nan

    def _range(self, values: FloatArray) -> tuple[float, float]:
        if self.stimulus.mapping == "global":
            return self.stimulus.image_range
        low, high = float(values.min()), float(values.max())
        return (low, high) if high > low else (low - 1, high + 1)

    def _mapped(self, values: FloatArray, low: float, high: float) -> FloatArray:
        darkest, brightest = self.stimulus.pixel_range
        return (brightest - darkest) * (values - low) / (high - low) + darkest

    def _rounded(self, exact: FloatArray) -> Pixels:
        return np.floor(exact + 0.5).clip(*self.stimulus.pixel_range).astype(np.uint8)

    def _shown(self, values: FloatArray) -> Pixels:
        return self._rounded(self._mapped(values, *self._range(values)))
