"""An information matrix in which most parameters, those of the cases, form small diagonal blocks.

Eliminating them by a Schur complement makes a Newton step linear in the number of cases. `shared`
parameters come first in every vector, then the `local` ones, block after block.
"""

from functools import cached_property

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray


class Information:
    def __init__(self, shared: FloatArray, cross: FloatArray, local: FloatArray) -> None:
        """Shapes: shared (P, P), cross (blocks * q, P), local (blocks, q, q).

        Raises `LinAlgError` unless the whole is positive definite.
        """
        n_blocks, self.block, _ = local.shape
        self.n_shared = len(shared)
        if self.block == 1:
            if not (local > 0).all():
                raise np.linalg.LinAlgError
            self._local_inverse, local_log_det = 1 / local, np.log(local).sum()
        else:
            local_log_det = _log_determinant(np.linalg.cholesky(local))
            self._local_inverse = np.linalg.inv(local)
        by_block = cross.reshape(n_blocks, self.block, self.n_shared)
        self._regression = self._solve_blocks(by_block).reshape(cross.shape)
        root = np.linalg.cholesky(shared - cross.T @ self._regression)
        inverse_root = np.linalg.inv(root)
        self.shared_covariance: FloatArray = inverse_root.T @ inverse_root
        self.log_determinant = float(local_log_det + _log_determinant(root))

    def solve(self, vector: FloatArray) -> FloatArray:
        shared, local = vector[: self.n_shared], vector[self.n_shared :]
        shared_part = self.shared_covariance @ (shared - local @ self._regression)
        local_part = self._solve_blocks(local.reshape(-1, self.block, 1)).ravel()
        return np.concatenate([shared_part, local_part - self._regression @ shared_part])

    def variances(self) -> FloatArray:
        local = np.diagonal(self._local_covariance, axis1=1, axis2=2).ravel()
        return np.concatenate([np.diag(self.shared_covariance), local])

    def covariance_along(self, index: IntArray, value: FloatArray) -> FloatArray:
        """For each row x of a design in slots, the entries of (covariance @ x) at x's own slots.

        A slot is shared in every row or local in every row, and a row's local slots share a block.
        """
        along = np.zeros(value.shape)
        for first in range(len(index)):
            for second in range(first + 1):
                entries = self._covariance(index[first], index[second])
                along[first] += entries * value[second]
                if second != first:
                    along[second] += entries * value[first]
        return along

    def _covariance(self, first: IntArray, second: IntArray) -> FloatArray:
        if first[0] < second[0]:
            first, second = second, first
        if first[0] < self.n_shared:
            return self.shared_covariance.take(first * self.n_shared + second)
        first = first - self.n_shared
        if second[0] < self.n_shared:
            return self._cross_covariance.take(first * self.n_shared + second)
        return self._local_covariance.take(
            first * self.block + (second - self.n_shared) % self.block
        )

    def _solve_blocks(self, by_block: FloatArray) -> FloatArray:
        return self._local_inverse * by_block if self.block == 1 else self._local_inverse @ by_block

    @cached_property
    def _cross_covariance(self) -> FloatArray:
        return -self._regression @ self.shared_covariance

    @cached_property
    def _local_covariance(self) -> FloatArray:
        shape = (len(self._local_inverse), self.block, self.n_shared)
        cross, regression = self._cross_covariance.reshape(shape), self._regression.reshape(shape)
        return self._local_inverse - np.einsum("bip,bjp->bij", cross, regression)


def _log_determinant(root: FloatArray) -> float:
    return float(2 * np.log(np.diagonal(root, axis1=-2, axis2=-1)).sum())
