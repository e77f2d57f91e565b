"""How wrong a linear model's forecast may be, beyond the future shocks."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import hankel, toeplitz

from forewave.arrays import Floats, Ints
from forewave.linalg.recursion import impulse, integrate, recurse
from forewave.linalg.routines import squared

_EXACT_HORIZONS = 2048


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
    recent = np.triu(toeplitz(history[::-1][:order], history[::-1][:order])) if order else np.zeros((0, 0))
    by_ar = lagged_at(filtered, at, order + 1)[:, 1:] + lagged_at(response, at, order) @ recent
    return np.column_stack([np.cumsum(response)[at], by_ar])


def delta_method(gradient: Floats, covariance_root: Floats, n: int) -> Floats:
    paths = gradient @ covariance_root
    return np.asarray(np.interp(np.arange(n), horizons(n), np.sqrt(squared(paths).sum(axis=1))))


def free_response(ar: Floats, response: Floats, at: Ints) -> Floats:
    """Row h holds the weights of the last values, newest first, in the forecast `at[h]` steps on."""
    return np.asarray(lagged_at(response, at, len(ar)) @ hankel(ar)) if len(ar) else np.zeros((len(at), 0))
