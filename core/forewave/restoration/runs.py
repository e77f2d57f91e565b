"""Runs of marked samples, as rows of (start, stop)."""

import numpy as np

from forewave.arrays import Bools, Ints


def runs_of(mask: Bools) -> Ints:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def lengths(runs: Ints) -> Ints:
    return runs[:, 1] - runs[:, 0]


def rows_of(runs: Ints) -> Ints:
    """The index of every sample in the runs."""
    counts = lengths(runs)
    return np.arange(counts.sum()) + np.repeat(runs[:, 1] - np.cumsum(counts), counts)


def grouped(runs: Ints, span: int) -> list[Ints]:
    """Neighbouring runs that can share a model: those that start within `span` of the first.

    A run that lies closer to the last than their lengths joins it too, up to four spans, since each needs the other.
    A run longer than that stands alone.
    """
    sizes = lengths(runs)
    apart = np.flatnonzero(runs[1:, 0] - runs[:-1, 1] >= np.minimum(sizes[1:], sizes[:-1])) + 1
    apart, starts = np.append(apart, len(runs)), np.ascontiguousarray(runs[:, 0])
    alone = np.flatnonzero(sizes > 4 * span)
    cuts = np.unique([*alone, *(alone + 1), len(runs)])
    groups, first = [], 0
    while first < len(runs):
        near, far = np.searchsorted(starts, runs[first, 1] + np.array([span, 4 * span]))
        stop = min(apart[np.searchsorted(apart, near)], far, cuts[np.searchsorted(cuts, first + 1)])
        groups.append(runs[first:stop])
        first = stop
    return groups


def around(runs: Ints, context: int, length: int) -> slice:
    """The runs with `context` samples on each side. What one end of the record lacks is taken on the other side."""
    size = int(runs[-1, 1] - runs[0, 0]) + 2 * context
    start = max(0, min(int(runs[0, 0]) - context, length - size))
    return slice(start, min(start + size, length))
