"""Names for the array types that the kernels pass around.

They tell the reader what an array holds. To the type checker they are all alike, because NumPy's
stubs give the wrong element type for weighted counts and for most linear algebra.
"""

from typing import Any

from numpy.typing import NDArray

FloatArray = NDArray[Any]
IntArray = NDArray[Any]
BoolArray = NDArray[Any]
