"""How wrong a linear model's forecast may be, beyond the future shocks."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import toeplitz

from forewave.arrays import Floats, Ints, rms
from forewave.linear.recursion import impulse, integrate, recurse
from forewave.progress import tracked

_EXACT_HORIZONS = 2048
_ORIGINS = 40
_STEPS = 1_000_000  # forecast points that a back-test may spend on each model


def horizons(n: int) -> Ints:
    """Where to evaluate a gradient: every step at first, and then a sample to interpolate."""
    later = np.linspace(_EXACT_HORIZONS, n - 1, _EXACT_HORIZONS if n > _EXACT_HORIZONS else 0)
    return np.append(np.arange(min(n, _EXACT_HORIZONS)), np.unique(later.astype(np.int64)))


def lagged_at(values: Floats, at: Ints, count: int) -> Floats:
    """Row h holds values[h], values[h - 1], ..., with zeros before the start."""
    return sliding_window_view(np.append(np.zeros(count), values), count)[at + 1, ::-1]


def ar_gradient(ar: Floats, history: Floats, forecast: Floats, differences: Sequence[int]) -> Floats:
    """The forecast's derivatives by (constant, *ar), a row for each of its `horizons`.

    Coefficient k acts as a drive of y[t - k]. One filtered copy of the forecast serves every k; the samples
    that come from the history are added apart.
    """
    n, order = len(forecast), len(ar)
    at = horizons(n)
    response = integrate(recurse(ar, impulse(n)), differences)
    filtered = integrate(recurse(ar, forecast), differences)
    recent = np.triu(toeplitz(history[::-1][:order])) if order else np.zeros((0, 0))
    by_ar = lagged_at(filtered, at, order + 1)[:, 1:] + lagged_at(response, at, order) @ recent
    return np.column_stack([np.cumsum(response)[at], by_ar])


def delta_method(gradient: Floats, covariance_root: Floats, n: int) -> Floats:
    paths = gradient @ covariance_root
    return np.interp(np.arange(n), horizons(n), np.sqrt(np.einsum("ij,ij->i", paths, paths)))


def own_errors(
    extend: Callable[[int, int], Floats], values: Floats, first: int, n: int, differences: Sequence[int]
) -> Floats:
    """The RMS error of `extend(n, origin)` by horizon, from origins inside the data, `first` or later.

    It reaches half of those values ahead at most, so that the origins stay spread out.
    """
    reach = max(1, min(n, (len(values) - first) // 2))
    origins = np.linspace(first, len(values) - reach, int(np.clip(_STEPS // reach, 4, _ORIGINS)))
    errors = [values[at : at + reach] - extend(reach, at) for at in tracked(sorted(set(map(int, origins))))]
    paths = integrate(np.array(errors), differences)
    scale = rms(paths.ravel()) or 1.0
    sums = np.append(0.0, np.cumsum(np.mean((paths / scale) ** 2, axis=0)))
    # A few origins give a ragged curve: pool neighbouring horizons, and never let it narrow.
    horizon = np.arange(reach)
    low, high = horizon - horizon // 4, np.minimum(horizon + horizon // 4 + 1, reach)
    return np.asarray(scale * np.sqrt(np.maximum.accumulate((sums[high] - sums[low]) / (high - low))))
