"""Least-squares interpolation under an autoregression (Janssen, Veldhuis and Vries, 1986).

The missing values are those that make the model's forward and backward errors least. `taps` is the error filter
(1, -a1, ..., -ap), and `gaps` holds the rising indices of the missing values.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy
from scipy import linalg

from forewave.arrays import Floats, Ints
from forewave.linalg.products import weighted_lags
from forewave.progress import tracked

RIDGE = 1e-12  # just above rounding; picks the minimum-norm solution for a clean signal
_DIRECT = 128  # longer filters are run by FFT
_TOEPLITZ = 200  # from this length on, Levinson's recursion solves one gap faster than Cholesky's method
_PROBES = 256
_BLOCK = 1 << 20


def errors(z: Floats, taps: Floats) -> Floats:
    """The forward errors, from sample p on."""
    if len(taps) <= _DIRECT:
        return weighted_lags(np.ascontiguousarray(z), taps)
    size = scipy.fft.next_fast_len(len(z), real=True)
    return np.asarray(
        scipy.fft.irfft(scipy.fft.rfft(z, size) * scipy.fft.rfft(taps, size), size)[len(taps) - 1 : len(z)]
    )


def spread(errors: Floats, quantile: float) -> Floats:
    """The SD of Gaussian values that have the same quantile of size, along the last axis."""
    rank = int(quantile * (errors.shape[-1] - 1))
    return np.asarray(np.partition(np.abs(errors), rank)[..., rank] / scipy.special.ndtri(0.5 + quantile / 2))


def autocorrelation(taps: Floats) -> Floats:
    """At lags 0 to p, and a 0 that stands for all longer lags."""
    return errors(np.append(taps, np.zeros(len(taps))), taps[::-1])


def gradient(z: Floats, taps: Floats, constant: float = 0.0) -> Floats:
    """The derivative by each value of half the sum of the squared forward and backward errors."""
    forward, backward = (
        errors(np.pad(errors(z, one) - constant, len(taps) - 1), one[::-1]) for one in (taps, taps[::-1])
    )
    return forward + backward


def interpolate(z: Floats, gaps: Ints, taps: Floats, constant: float = 0.0, passes: int = 1) -> None:
    """Set z at the gaps, in place. More passes remove the rounding of the normal equations."""
    first = max(0, int(gaps[0]) - len(taps) + 1)
    z, gaps = z[first : gaps[-1] + len(taps)], gaps - first
    solve = _solver(gaps, taps, len(z), passes == 1)
    for _ in range(passes):
        z[gaps] -= solve(gradient(z, taps, constant)[gaps])


def variances(gaps: Ints, taps: Floats, length: int) -> Floats:
    """The variance of each interpolated value, where the model's own errors have variance 1."""
    if _is_toeplitz(gaps, taps, length):
        # The Gohberg-Semencul formula gives the inverse's diagonal from its first column.
        first = linalg.solve_toeplitz(_toeplitz_column(len(gaps), taps), np.eye(1, len(gaps))[0])
        return np.asarray(2 * np.abs(np.cumsum(first**2 - np.append(0.0, first[:0:-1]) ** 2) / first[0]))
    # The squares of a row of the inverse factor add up to the variance. Columns far apart share a probe.
    count = len(gaps)
    probes = np.zeros((count, min(count, _PROBES)), order="F")
    probes[np.arange(count), np.arange(count) % _PROBES] = np.random.default_rng(0).choice([-1.0, 1.0], count)
    solved = linalg.lapack.dtbtrs(_factor(gaps, taps, length), probes, uplo="L", trans="T", overwrite_b=True)[0]
    return np.asarray(2 * np.einsum("ij,ij->i", solved, solved))


def normal_matrix(gaps: Ints, taps: Floats, length: int) -> Floats:
    """In LAPACK's lower band form: two missing values interact only within the model's order."""
    order, count = len(taps) - 1, len(gaps)
    width = int((np.searchsorted(gaps, gaps + order, side="right") - np.arange(count)).max())
    later = np.lib.stride_tricks.sliding_window_view(np.append(gaps, np.full(width - 1, length + order)), width)
    products, band = 2 * autocorrelation(taps), np.empty((count, width))
    products[-1] = 0.0
    for start in tracked(range(0, count, rows := max(1, _BLOCK // width))):
        part = slice(start, start + rows)
        band[part] = products.take(later[part] - gaps[part, None], mode="clip")
    # Near the ends of the record, some of the errors that a pair of values would share are absent.
    if len(near := np.flatnonzero((gaps < order) | (gaps >= length - order))):
        early, late = gaps[near, None], later[near]
        lags, which = np.unique(np.minimum(late - early, order + 1), return_inverse=True)
        shifted = np.lib.stride_tricks.sliding_window_view(np.pad(taps, (0, order + 1)), order + 1)[lags]
        sums = np.pad(np.cumsum(taps * shifted, axis=1), ((0, 0), (1, 0)))  # of taps[j] taps[j + lag] over j < k
        band[near] = sum(
            sums[which, np.clip(length - t, 0, order + 1)] - sums[which, np.maximum(order - t, 0)]
            for t in (late, length - 1 - early)
        )
    band[:, 0] += RIDGE * products[0]
    return band.T


def _factor(gaps: Ints, taps: Floats, length: int) -> Floats:
    band = normal_matrix(gaps, taps, length)
    return np.asarray(linalg.cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False))


def _solver(gaps: Ints, taps: Floats, length: int, rough: bool) -> Callable[[Floats], Floats]:
    if rough and _is_toeplitz(gaps, taps, length):
        return partial(linalg.solve_toeplitz, _toeplitz_column(len(gaps), taps), check_finite=False)
    return partial(linalg.cho_solve_banded, (_factor(gaps, taps, length), True), check_finite=False)


def _is_toeplitz(gaps: Ints, taps: Floats, length: int) -> bool:
    """One gap, away from the record's ends. Under a low order its band is narrow, and that is quicker still."""
    order = len(taps) - 1
    inside = order <= gaps[0] and gaps[-1] < length - order
    return bool(inside and _TOEPLITZ <= len(gaps) == gaps[-1] - gaps[0] + 1 and order**2 > 20 * len(gaps))


def _toeplitz_column(count: int, taps: Floats) -> Floats:
    column = np.zeros(count)
    column[: len(taps)] = 2 * autocorrelation(taps)[:-1][:count]
    column[0] *= 1 + RIDGE
    return column
