"""Linear recursions, run by LAPACK as banded triangular solves."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas

from forewave.arrays import Floats
from forewave.progress import report

_BLOCK = 512


def recurse(ar: Floats, drive: Floats, history: Floats | None = None) -> Floats:
    """y[t] = drive[t] + sum of ar[k - 1] y[t - k], where `history` (default zeros) ends just before t = 0."""
    order, n = len(ar), len(drive)
    y = np.zeros(order + n)
    y[order:] = drive
    if not order or not n:
        return y[order:]
    # Each block starts on the `order` values before it. The band's first columns pass those through.
    band = np.empty((order + min(n, max(_BLOCK, 4 * order)), order + 1))
    band[:order] = 0.0
    band[order:, :order] = -ar[::-1]
    if history is not None:
        y[:order] = history[-order:]
    for start in range(0, n, len(band) - order):
        if start:
            report(start / n)
        blas.dtbsv(order, band[: order + n - start].T, y, offx=start, trans=1, diag=1, overwrite_x=True)
    return y[order:]


def impulse(n: int) -> Floats:
    return np.eye(1, n).ravel()


def integrate(values: Floats, lags: Sequence[int]) -> Floats:
    """Undo differences at `lags` along the last axis, starting from zeros."""
    *shape, n = values.shape
    for lag in lags:
        padded = np.concatenate([values, np.zeros((*shape, -n % lag))], axis=-1)
        values = padded.reshape(*shape, -1, lag).cumsum(axis=-2).reshape(*shape, -1)[..., :n]
    return values
