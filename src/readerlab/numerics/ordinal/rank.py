"""Which columns of a design add anything to the ones before them."""

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray


def independent_columns(gram: FloatArray, sizes: FloatArray | None = None) -> BoolArray:
    """A Cholesky factorisation of X'X that skips each column with nothing left over.

    If something was projected out of the columns, `sizes` is the diagonal from before that.
    """
    sizes = gram.diagonal() if sizes is None else sizes
    root = np.zeros(gram.shape)
    for column in range(len(gram)):
        rest = gram[column, column:] - root[:column, column] @ root[:column, column:]
        if rest[0] > max(1e-9 * sizes[column], 1e-18):
            root[column, column:] = rest / np.sqrt(rest[0])
    return root.diagonal() > 0
