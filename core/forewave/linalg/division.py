"""Dividing many rows by one polynomial in the delay: the recursion that fits run at every step."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats
from forewave.linalg.recursion import recurse

_LARGEST_BAND = 4_000_000

Divider = Callable[[Floats], Floats]


def divider(polynomial: Floats, n: int) -> Divider:
    """x, with x[t] + polynomial[1] x[t - 1] + ... = rows[t] along the last axis, of length n, from rest."""
    if len(polynomial) == 1:
        return lambda rows: rows
    if n * len(polynomial) > _LARGEST_BAND:
        return lambda rows: np.apply_along_axis(lambda row: recurse(-polynomial[1:], row), -1, rows)
    band = np.empty((n, len(polynomial)))
    band[:] = polynomial[::-1]
    return lambda rows: lapack.dtbtrs(band.T, rows.T, "U", "T", "U")[0].T
