"""The sums of `same_pairs` where there are many distinct scores, from each series' order alone."""

from typing import NamedTuple

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.roc.dominance import BIT, WORD, count_dominated
from readerlab.numerics.roc.readings import Readings, columns_of

_MOST_BITS = 2500, 2**28  # in one set, and in all
# What is handled at once, so that the work stays in cache.
_BATCH_WORDS, _BATCH_READINGS = 2**16, 2**14


class _Lines(NamedTuple):
    """Each series lines its non-diseased cases up, and a diseased case beats the first so many.

    A tie's half is the mean of losing all ties and winning all.
    """

    absent: IntArray  # the items, series after series
    starts: IntArray  # of each series among those, and the end
    place: IntArray  # of each of those in its line
    beaten: list[IntArray]  # per item: with ties lost and, if there are any, with ties won
    has_ties: BoolArray  # per series


def by_orders(readings: Readings, shares_pairs: BoolArray) -> FloatArray:
    """Sets are quicker for a study of usual size, but their work grows with its square."""
    lines = _lined_up(readings)
    in_set = readings.n_cases / 2 * len(lines.beaten) ** 2
    in_all = in_set * readings.n_cases / 2 * readings.n_series
    if readings.is_dense and in_set <= _MOST_BITS[0] and in_all <= _MOST_BITS[1]:
        return _by_sets(readings, lines)
    return _by_dominance(readings, lines, shares_pairs)


def _lined_up(readings: Readings) -> _Lines:
    absent = np.flatnonzero(~readings.is_diseased)
    absent = absent[readings.bin[absent].argsort()]
    starts = np.searchsorted(readings.series[absent], np.arange(readings.n_series + 1))
    in_bin = np.bincount(readings.bin[absent], minlength=len(readings.bin_series))
    at_most = in_bin.cumsum() - starts[readings.bin_series]
    beaten = [(at_most - in_bin)[readings.bin], at_most[readings.bin]]
    has_ties = readings.total((beaten[0] < beaten[1]) & readings.is_diseased) > 0
    place = np.arange(len(absent)) - starts[readings.series[absent]]
    return _Lines(absent, starts, place, beaten[: 1 + has_ties.any()], has_ties)


def _by_sets(readings: Readings, lines: _Lines) -> FloatArray:
    """The cases that a diseased case beats are a set of bits; two series' sets are intersected."""
    present, n_series = np.flatnonzero(readings.is_diseased), readings.n_series
    member, owner = (
        combined_codes([readings.case[items]], len(items)) for items in (lines.absent, present)
    )
    first = np.zeros((n_series, lines.place.max() + 2, member.max() // WORD + 1), dtype=np.uint64)
    first[readings.series[lines.absent], lines.place + 1, member // WORD] = BIT[member % WORD]
    first.cumsum(axis=1, out=first)
    n_beaten = np.zeros((n_series, len(lines.beaten), owner.max() + 1), dtype=np.intp)
    n_beaten[readings.series[present], :, owner] = np.transpose(lines.beaten)[present]
    n_beaten += np.arange(n_series)[:, None, None] * first.shape[1]
    sets = first.reshape(-1, first.shape[2]).take(n_beaten.ravel(), axis=0)
    sets = sets.reshape(n_series * len(lines.beaten), -1)

    counts = np.zeros((len(sets), len(sets)))
    both = np.empty_like(sets[: max(1, _BATCH_WORDS // sets.shape[1])])
    for g, own in enumerate(sets):
        for h in range(g, len(sets), len(both)):
            others = sets[h : h + len(both)]
            bits = np.bitwise_count(np.bitwise_and(own, others, out=both[: len(others)]))
            counts[g, h : h + len(both)] = bits.sum(axis=1, dtype=np.uint32)
    counts += np.triu(counts, 1).T
    return counts.reshape(n_series, -1, n_series, len(lines.beaten)).mean(axis=(1, 3))


def _by_dominance(readings: Readings, lines: _Lines, shares_pairs: BoolArray) -> FloatArray:
    """A pair succeeds under both series if it is in order along both of their lines."""
    place = np.zeros(len(readings.case))  # from 1, as 0 is a case that was not read
    place[lines.absent] = lines.place + 1
    places, *beaten = (readings.matrix(each).astype(np.int32) for each in (place, *lines.beaten))
    sums = np.zeros((readings.n_series, readings.n_series))
    for g, span in enumerate(readings.spans):
        in_line = readings.case[lines.absent[lines.starts[g] : lines.starts[g + 1]]]
        present = span.start + np.flatnonzero(readings.is_diseased[span])
        own = [each[present] for each in lines.beaten[: 1 + lines.has_ties[g]]]
        partners = g + np.flatnonzero(shares_pairs[g, g:])
        step = max(1, _BATCH_READINGS // (span.stop - span.start))
        for batch in (partners[i : i + step] for i in range(0, len(partners), step)):
            theirs = [
                columns_of(each[batch], readings.case[present])
                for each in beaten[: 1 + lines.has_ties[batch].any()]
            ]
            counts = count_dominated(
                columns_of(places[batch], in_line) - 1,
                np.concatenate([each for each in own for _ in theirs]),
                np.hstack(theirs * len(own)),
            )
            sums[g, batch] = sums[batch, g] = counts / (len(own) * len(theirs))
    return sums
