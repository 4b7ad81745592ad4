"""What lies behind the signal. Generated backgrounds wrap round at the image's edges."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.random import RandomState

from readerlab.core.errors import ImageError
from readerlab.imaging.generated.signals import FWHM_PER_SD
from readerlab.imaging.generated.stimulus_settings import Stimulus
from readerlab.numerics.arrays import FloatArray

GAUSSIAN_KINDS = ("white", "correlated", "power-law")


def frequencies(size: int) -> FloatArray:
    """Radial frequency in cycles per pixel, laid out as by `fft2`."""
    along = np.fft.fftfreq(size)
    return np.hypot(along[:, None], along)


def filtered(image: FloatArray, gain: FloatArray) -> FloatArray:
    return np.fft.ifft2(np.fft.fft2(image) * gain).real


def _wrapped_bells(size: int, centres: FloatArray, sd: float) -> FloatArray:
    """One row for each centre: a Gaussian that comes in again at the opposite edge."""
    distance = np.arange(size) - centres[:, None]
    return np.sum([np.exp(-(((distance + turn * size) / sd) ** 2) / 2) for turn in range(-2, 3)], 0)


class Backgrounds:
    def __init__(self, stimulus: Stimulus, patches: Sequence[FloatArray] | None) -> None:
        if (stimulus.noise == "patches") != (patches is not None):
            raise ImageError('Give background patches together with noise = "patches", or neither.')
        self.stimulus = stimulus
        checked = [] if patches is None else _checked(patches, stimulus)
        n_shown = len(checked) - stimulus.training_patches
        self._shown, self._training = checked[:n_shown], checked[n_shown:]

    @property
    def n_patches(self) -> int:
        return len(self._shown)

    @cached_property
    def mean(self) -> float:
        means = [patch.mean() for patch in self._shown]
        return float(np.mean(means)) if means else self.stimulus.background

    @cached_property
    def power(self) -> FloatArray:
        """The Gaussian kinds' spectrum before white noise is added; its mean is the variance."""
        stimulus, size = self.stimulus, self.stimulus.size
        shape = np.ones((size, size))
        if stimulus.noise == "correlated":
            correlation = _wrapped_bells(size, np.zeros(1), stimulus.correlation_length)[0]
            along = np.fft.fft(correlation).real.clip(0)
            shape = np.outer(along, along)
        elif stimulus.noise == "power-law":
            # With no power at frequency zero, an image's mean would give the signal away.
            shape = frequencies(size).clip(1 / size) ** -stimulus.exponent
        return stimulus.noise_level**2 * shape / shape.mean()

    def draw(self, rng: RandomState, count: int, for_training: bool = False) -> list[FloatArray]:
        """Independent backgrounds; no two of them come from one patch."""
        stimulus, shape = self.stimulus, (self.stimulus.size,) * 2
        if stimulus.noise == "patches":
            drawn = self._patches(rng, count, self._training if for_training else self._shown)
        else:
            drawn = [stimulus.background + self._noise(rng) for _ in range(count)]
        if stimulus.white_noise:
            drawn = [each + stimulus.white_noise * rng.standard_normal(shape) for each in drawn]
        return drawn

    def _noise(self, rng: RandomState) -> FloatArray:
        if self.stimulus.noise == "lumpy":
            return self._lumps(rng)
        white = rng.standard_normal((self.stimulus.size,) * 2)
        if self.stimulus.noise == "white":
            return self.stimulus.noise_level * white
        return filtered(white, np.sqrt(self.power))

    def _lumps(self, rng: RandomState) -> FloatArray:
        """A Poisson number of Gaussian lumps, centred and scaled by Campbell's theorem."""
        stimulus, size = self.stimulus, self.stimulus.size
        sd, density = stimulus.lump_size / FWHM_PER_SD, stimulus.lumps / size**2
        places = rng.uniform(0, size, (2, rng.poisson(stimulus.lumps)))
        rows, columns = (_wrapped_bells(size, centres, sd) for centres in places)
        bell = _wrapped_bells(size, np.zeros(1), sd)
        mean, spread = density * bell.sum() ** 2, np.sqrt(density) * np.sum(bell**2)
        return stimulus.noise_level * (rows.T @ columns - mean) / spread

    def _patches(self, rng: RandomState, count: int, pool: list[FloatArray]) -> list[FloatArray]:
        if count > len(pool):
            raise ImageError(
                f"A trial needs {count} different patches, and there are {len(pool)}. Add patches."
            )
        size, drawn = self.stimulus.size, []
        for index in rng.permutation(len(pool))[:count]:
            top, left = (int(rng.uniform(0, side - size + 1)) for side in pool[index].shape)
            drawn.append(pool[index][top : top + size, left : left + size].astype(float))
        return drawn


def _checked(patches: Sequence[FloatArray], stimulus: Stimulus) -> list[FloatArray]:
    arrays, size = [np.asarray(patch) for patch in patches], stimulus.size
    if len(arrays) <= stimulus.training_patches:
        raise ImageError(
            f"There are {len(arrays)} patches and training_patches is "
            f"{stimulus.training_patches}, so none is left to show. Add patches, or keep fewer "
            "for training."
        )
    for number, patch in enumerate(arrays, 1):
        if patch.ndim != 2 or min(patch.shape) < size:
            raise ImageError(
                f"Patch {number} must be one grey image of at least {size} x {size} pixels, and "
                f"its shape is {patch.shape}. Replace it, or reduce size."
            )
        if not np.isfinite(patch).all():
            raise ImageError(f"Patch {number} has pixels that are not numbers. Replace it.")
    return arrays
