"""Linear recursions, run by LAPACK as banded triangular solves."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import toeplitz

from forewave.arrays import Floats
from forewave.linalg.routines import Numbers, routine
from forewave.progress import report

_BLOCK = 512
_LONG = 256  # orders above this have a band too large for the cache
_STRIDE = 128


def recurse(ar: Numbers, drive: Numbers, history: Numbers | None = None) -> Numbers:
    """y[t] = drive[t] + sum of ar[k - 1] y[t - k], where `history` (default zeros) ends just before t = 0."""
    order, n = len(ar), len(drive)
    is_complex = "c" in (ar.dtype.kind, drive.dtype.kind, history is not None and history.dtype.kind)
    y = np.zeros(order + n, complex if is_complex else float)
    y[order:] = drive
    if not order or not n:
        return y[order:]
    if history is not None:
        y[:order] = history[-order:]
    if order > _LONG:
        return _by_products(ar, y)
    # Each block starts on the `order` values before it. The band's first columns pass those through.
    band = np.empty((order + min(n, max(_BLOCK, 4 * order)), order + 1), y.dtype)
    band[:order] = 0.0
    band[order:, :order] = -ar[::-1]
    solve = routine("tbsv", y)
    for start in range(0, n, len(band) - order):
        if start:
            report(start / n)
        solve(order, band[: order + n - start].T, y, offx=start, trans=1, diag=1, overwrite_x=True)
    return y[order:]


def _by_products(ar: Numbers, y: Numbers) -> Numbers:
    """Run a long filter in place on y, the history and then the drive, a short stride at a time.

    All that precedes a stride enters by one correlation, which leaves a small triangular solve.
    """
    order = len(ar)
    weights = np.asarray(ar[::-1].conj(), y.dtype)  # `correlate` conjugates them back
    within = np.asfortranarray(toeplitz(np.append(1.0, -ar[: _STRIDE - 1]), np.zeros(_STRIDE)), y.dtype)
    known = np.zeros(order + _STRIDE - 1, y.dtype)
    for start in range(order, len(y), _STRIDE):
        report(start / len(y))
        known[:order], stride = y[start - order : start], y[start : start + _STRIDE]
        count = len(stride)
        stride += np.correlate(known[: order + count - 1], weights)
        stride[:] = routine("trsv", y)(within[:count, :count], stride, lower=1, diag=1)
    return y[order:]


def impulse(n: int) -> Floats:
    return np.eye(1, n).ravel()


def integrate(values: Numbers, lags: Sequence[int]) -> Numbers:
    """Undo differences at `lags` along the last axis, starting from zeros."""
    *shape, n = values.shape
    for lag in lags:
        padded = np.concatenate([values, np.zeros((*shape, -n % lag))], axis=-1) if n % lag else values
        values = padded.reshape(*shape, -1, lag).cumsum(axis=-2).reshape(*shape, -1)[..., :n]
    return values
