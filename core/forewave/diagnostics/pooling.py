"""Long curves made short by pooling runs of neighbours, whose lengths differ by one at most."""

import numpy as np

from forewave.arrays import Floats, Ints


def pooled_mean(values: Floats, most: int) -> Floats:
    """Along the last axis."""
    if values.shape[-1] <= most:
        return values
    edges = _edges(values.shape[-1], most)
    return np.asarray(np.add.reduceat(values, edges[:-1], axis=-1) / np.diff(edges))


def pooled_rms(errors: Floats, counts: Floats, most: int) -> Floats:
    """Each of `errors` is the RMS of so many values. A run that has none is NaN."""
    if len(errors) <= most:
        return errors
    starts = _edges(len(errors), most)[:-1]
    with np.errstate(invalid="ignore"):
        sums = np.hypot.reduceat(np.where(counts > 0, errors * np.sqrt(counts), 0.0), starts)
        return np.asarray(sums / np.sqrt(np.add.reduceat(counts, starts)))


def _edges(count: int, runs: int) -> Ints:
    return np.arange(runs + 1) * count // runs
