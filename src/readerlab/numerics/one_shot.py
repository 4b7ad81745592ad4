"""Gallas's one-shot covariance of reader-averaged AUCs, for any design.

Each of the eight moments is the mean of s(i, j, r) s(i', j', r') over one pattern of equal and
unequal indices. M1 to M4 have r' = r and M5 to M8 have r' != r; within each four, the unequal
case indices are none, i, j and both (Gallas 2006; Gallas et al. 2009).
"""

from dataclasses import dataclass

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.auc import Placements
from readerlab.numerics.same_pairs import same_pair_sums

COMPONENTS = ("N", "D", "ND", "R", "NR", "DR", "RND")

# Turns sums over "any index" into sums over "a different index".
_ONE_INDEX = np.array([[1.0, 0.0], [-1.0, 1.0]])
_UNEQUAL_CASES = np.kron(_ONE_INDEX, _ONE_INDEX)
_UNEQUAL_INDICES = np.kron(_ONE_INDEX, _UNEQUAL_CASES)
_ANY_INDEX = np.abs(_UNEQUAL_INDICES)  # its inverse
# Rows: the components above, as contrasts of M1 to M8.
_COMPONENT_CONTRASTS = _UNEQUAL_INDICES.T[-2::-1]


@dataclass(frozen=True)
class CaseSums:
    """Sums of success products, and their counts, as 4 case patterns x series x series."""

    products: FloatArray
    counts: FloatArray
    auc: FloatArray

    def unbiased_covariance(self) -> FloatArray:
        """Covariance of the series' AUCs over cases; NaN where a class has but one case."""
        return np.outer(self.auc, self.auc) - _ratio(self.products[3], self.counts[3])


def case_sums(placed: Placements) -> CaseSums:
    readings, present = placed.readings, placed.readings.is_diseased
    shared_absent, shared_present = readings.products(~present), readings.products(present)
    absent_pairs = np.outer(placed.n_absent, placed.n_absent)
    present_pairs = np.outer(placed.n_present, placed.n_present)
    totals = readings.total(placed.successes) / 2
    any_index = [
        same_pair_sums(readings, shared_absent * shared_present > 0),
        readings.products(placed.successes * present),
        readings.products(placed.successes * ~present),
        np.outer(totals, totals),
    ]
    counts = [
        across_absent * across_present
        for across_present in (shared_present, present_pairs - shared_present)
        for across_absent in (shared_absent, absent_pairs - shared_absent)
    ]
    return CaseSums(np.tensordot(_UNEQUAL_CASES, any_index, 1), np.array(counts), placed.auc)


@dataclass(frozen=True)
class Moments:
    """The moments of two modalities, or of one with itself. A pattern that never occurs is NaN."""

    unbiased: FloatArray
    biased: FloatArray
    shares: FloatArray  # of all weighted products, in each pattern

    @property
    def coefficients(self) -> FloatArray:
        return self.shares - np.eye(8)[7]

    @property
    def covariance(self) -> float:
        return float(self.biased[7] - self.unbiased[7])

    @property
    def biased_covariance(self) -> float:
        return float(np.nansum(self.coefficients * self.biased))

    def components(self, biased: bool = False) -> FloatArray:
        """Barrett, Clarkson and Kupinski's components, in the order of COMPONENTS."""
        moments = self.biased if biased else self.unbiased
        return np.where(_COMPONENT_CONTRASTS != 0, _COMPONENT_CONTRASTS * moments, 0).sum(axis=1)

    @property
    def component_coefficients(self) -> FloatArray:
        """Each component's multiplier: in a crossed study, 1 over the sizes in its name."""
        return (_ANY_INDEX @ self.shares)[-2::-1]


def moments(sums: CaseSums, reader: IntArray, first: FloatArray, second: FloatArray) -> Moments:
    """`first` and `second` weigh the series into two reader averages; each sums to 1."""
    rows, columns = np.flatnonzero(first), np.flatnonzero(second)
    products, counts = (part[:, rows[:, None], columns] for part in (sums.products, sums.counts))
    weight = np.outer(first[rows], second[columns]) / counts.sum(axis=0)
    same = reader[rows, None] == reader[columns]
    by_reader = np.array([weight * same, weight * ~same])
    totals, shares = (np.einsum("rgh,kgh->rk", by_reader, p).ravel() for p in (products, counts))
    return Moments(_ratio(totals, shares), _ratio(_ANY_INDEX @ totals, _ANY_INDEX @ shares), shares)


def degrees_of_freedom(
    variance: float, own: list[Moments], cross: Moments | None = None, imrmc: bool = False
) -> float:
    """Satterthwaite df from the biased N, D and R components, as iMRMC defines them.

    `own` holds the moments of one modality, or of the two that `cross` joins in a difference.
    Where the two share no cases or no readers, their components are independent and their
    squares add. iMRMC's R package squares their sum even then, which `imrmc` reproduces.
    """
    spread, floor = 0.0, np.inf
    for index in map(COMPONENTS.index, ("N", "D", "R")):
        parts = [
            (part.components(biased=True)[index], n)
            for part in own
            if (n := round(1 / part.component_coefficients[index] - 1)) > 0
        ]
        if not parts:  # one reader, who is then not a sample
            continue
        fewest = min(n for _, n in parts)
        floor = min(floor, fewest)
        if cross is not None and len(parts) == 2:
            shared = cross.components(biased=True)[index]
            if imrmc or not np.isnan(shared):
                parts = [(parts[0][0] + parts[1][0] - 2 * np.nan_to_num(shared), fewest)]
        spread += sum(size**2 / n**3 for size, n in parts)
    df = max(variance**2 / spread if spread > 0 else 0.0, floor)
    if imrmc:
        return np.inf if df > 50 else float(np.floor(df))
    return float(df)


def _ratio(sums: FloatArray, counts: FloatArray) -> FloatArray:
    return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
