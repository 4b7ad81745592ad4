"""The grayscale standard display function of DICOM PS3.14. Luminances are in cd/m²."""

import numpy as np
from numpy.polynomial.polynomial import polyval

from readerlab.numerics.arrays import FloatArray, IntArray

LEAST_LUMINANCE, MOST_LUMINANCE = 0.05, 4000.0

# The standard's coefficients, from the constant term up. Its two formulas are not exact inverses.
_NUMERATOR = (-1.3011877, 8.0242636e-2, 1.3646699e-1, -2.5468404e-2, 1.3635334e-3)
_DENOMINATOR = (1, -2.5840191e-2, -1.0320229e-1, 2.8745620e-2, -3.1978977e-3, 1.2992634e-4)
_INDEX = (71.498068, 94.593053, 41.912053, 9.8247004, 0.28175407, -1.1878455, -0.18014349,
          0.14710899, -0.017046845)  # fmt: skip


def luminance_of(jnd: FloatArray) -> FloatArray:
    return 10 ** (polyval(np.log(jnd), _NUMERATOR) / polyval(np.log(jnd), _DENOMINATOR))


def jnd_of(luminance: FloatArray) -> FloatArray:
    return polyval(np.log10(luminance), _INDEX)


def target_jnds(levels: FloatArray, darkest: float, brightest: float) -> FloatArray:
    """The indices that equal steps between the display's ends give to these rising levels."""
    return np.interp(levels, levels[[0, -1]], jnd_of(np.array([darkest, brightest])))


def contrast_per_jnd(luminance: FloatArray, jnds: FloatArray) -> FloatArray:
    return 2 * np.diff(luminance) / (luminance[1:] + luminance[:-1]) / np.diff(jnds)


def interpolated(levels: FloatArray, luminance: FloatArray, wanted: FloatArray) -> FloatArray:
    """Monotone cubic interpolation of the luminance between measured levels."""
    from scipy.interpolate import PchipInterpolator

    return PchipInterpolator(levels, luminance)(wanted)


def nearest(native: FloatArray, targets: FloatArray) -> IntArray:
    """For each target, the place of the nearest of the luminances, which never fall."""
    above = np.searchsorted(native, targets).clip(1, len(native) - 1)
    return above - (targets - native[above - 1] <= native[above] - targets)
