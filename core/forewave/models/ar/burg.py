"""AR models by Burg's method (Burg, 1975): each order adds one reflection, and every model is stable."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.linalg import get_blas_funcs

from forewave.arrays import EPS, Floats, rms
from forewave.linalg.factor import Solution
from forewave.linalg.products import weighted_lags
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.progress import tracked

_LONG, _HIGH = 30_000, 32  # on fewer samples, or at lower orders, the lattice is faster than Vos's recursion
_RESOLVED = 1e-8  # an error energy this far below the terms that it is summed from keeps half its digits


def burg(z: NDArray[Any], orders: Sequence[int]) -> list[NDArray[Any]]:
    """The coefficients (a1 ... ap) of each of `orders`, in one pass. No mean is removed from z."""
    return step_up(reflections(z, max(orders)), orders)


def reflections(z: NDArray[Any], highest: int) -> NDArray[Any]:
    """The reflection coefficients of real or complex z, at any scale; zeros follow an exact fit.

    Each minimises the sum of the squared forward and backward errors. Long records take Vos's recursion, which
    hands over to the lattice where the errors get too small for it.
    """
    found = np.zeros(highest, np.result_type(z, float))
    if not (size := np.abs(z).max(initial=0.0)):
        return found
    z, reachable = np.asarray(z / size, found.dtype), found[: len(z) - 1]
    error_filter = _vos(z, reachable) if len(z) > _LONG and highest > _HIGH else np.ones(1)
    if len(error_filter) <= len(reachable):
        _lattice(z, error_filter, reachable)
    return found


def step_up(reflections: NDArray[Any], orders: Sequence[int]) -> list[NDArray[Any]]:
    """The coefficients of each of `orders`, by Levinson's recursion."""
    ar, wanted = reflections.copy(), set(orders)
    found = {0: ar[:0]}
    for order, k in enumerate(reflections[: max(orders)].tolist()):
        ar[:order] -= k * ar[:order][::-1].conj()
        if order + 1 in wanted:
            found[order + 1] = ar[: order + 1].copy()
    return [found[order] for order in orders]


def _lattice(z: NDArray[Any], error_filter: NDArray[Any], found: NDArray[Any]) -> None:
    """Fill `found` from the order of `error_filter` on, by updating the errors themselves, in O(N) an order."""
    dot, axpy, scal = get_blas_funcs(("dotc", "axpy", "scal"), (z,))
    forward, backward = np.convolve(z, error_filter, "valid"), np.convolve(z, error_filter[::-1].conj(), "valid")
    rounding = 2 * dot(z, z).real * (16 * EPS) ** 2
    energy = exact = dot(forward, forward).real + dot(backward, backward).real
    for order in tracked(range(len(error_filter) - 1, len(found))):
        energy -= abs(forward.item(0)) ** 2 + abs(backward.item(-1)) ** 2
        forward, backward = forward[1:], backward[:-1]
        if energy < 0.01 * exact:  # the recursion has cancelled too many digits
            energy = exact = dot(forward, forward).real + dot(backward, backward).real
        if energy <= rounding:
            break
        k = 2 * dot(backward, forward) / energy
        found[order] = k = k / max(1.0, abs(k))
        left = 1 - abs(k) ** 2
        # Each becomes itself less k times the other. This order needs no copy.
        axpy(backward, forward, a=-k)
        axpy(forward, scal(left, backward), a=-k.conjugate())
        energy *= left


def _vos(z: NDArray[Any], found: NDArray[Any]) -> NDArray[Any]:
    """Fill `found` from the autocorrelation, in O(N log N + p^2) (Vos, A fast implementation of Burg's method, 2013).

    With R the forward plus backward covariance matrix and a the error filter, it updates g = R a and R's last row.
    Returns the filter of the last order that rounding left sound.
    """
    highest, count = len(found), len(z)
    size = scipy.fft.next_fast_len(count + highest + 1, real=True)
    transform, inverse = (scipy.fft.fft, scipy.fft.ifft) if np.iscomplexobj(z) else (scipy.fft.rfft, scipy.fft.irfft)
    row = 2 * inverse(np.abs(transform(z, size)) ** 2, size)[: highest + 2]  # indexed by lag
    total = row[0].real
    a, g = np.zeros((2, highest + 2), z.dtype)
    a[0], g[0] = 1.0, total
    for m in tracked(range(1, highest + 1)):
        first, last = z[:m][::-1], z[count - m :]
        row[:m] -= first[0] * first.conj() + last[0].conjugate() * last
        g[:m] -= (first @ a[:m]) * first.conj() + np.vdot(last, a[:m]) * last
        g[m] = row[m:0:-1] @ a[:m]
        energy = np.vdot(a[:m], g[:m]).real
        k = g[m:0:-1] @ a[:m] / energy if energy > 0 else 1.0
        if energy * (1 - abs(k) ** 2) <= _RESOLVED * total * np.vdot(a[:m], a[:m]).real:
            return np.asarray(a[:m])
        found[m - 1] = k
        a[: m + 1] -= k * a[m::-1].conj()
        g[: m + 1] -= k * g[m::-1].conj()
    return np.asarray(a[:-1])


@dataclass(frozen=True, eq=False)
class Burg(LeastSquares):
    """The sample mean gives the constant. Criteria come from the least-squares factor."""

    @cached_property
    def reflections(self) -> NDArray[Any]:
        return reflections(self.standardized[0], self.highest)

    def nested_rss(self) -> Floats:
        return np.cumprod(np.append(super().nested_rss()[0], 1 - np.abs(self.reflections) ** 2), dtype=float)

    def fit(self, orders: Sequence[int], signal: int | None = None) -> list[ArModel]:
        z, found, models = self.standardized[0], self.reflections, []
        ascending = sorted(orders)
        errors = _forward_errors(z, found, ascending)
        for ar, rss in zip(step_up(found, ascending), errors, strict=True):
            root = partial(_covariance_root, found[: len(ar)], rms(z), len(z) - len(ar), self.constant)
            models.append(self._model(Solution(ar, 0.0, len(ar)), None, rss, root))
        return models


def _forward_errors(z: NDArray[Any], found: NDArray[Any], orders: Sequence[int]) -> list[float]:
    """Each order's sum of squared forward errors. On a long record it is the recursion's own, within O(p / N)."""
    if len(z) > _LONG:
        variances = rms(z) ** 2 * np.cumprod(np.append(1.0, 1 - np.abs(found) ** 2))
        return [float(variances[order]) * (len(z) - order) for order in orders]
    errors = (weighted_lags(z, np.append(1.0, -ar)) for ar in step_up(found, orders))
    return [len(each) * rms(each) ** 2 for each in errors]


def _covariance_root(found: NDArray[Any], size: float, rows: int, centred: bool) -> NDArray[Any]:
    """That of a long record: the backward error filters, each over its error, whiten the lags (Makhoul, 1975)."""
    order = len(found)
    root = np.zeros((order + 1, order + 1), found.dtype)
    for lower, ar in enumerate(step_up(found, range(order)) if order else ()):
        root[1 : lower + 2, lower + 1] = np.append(-ar[::-1], 1.0)
    variances = size**2 * np.cumprod(np.append(1.0, 1 - np.abs(found[:-1]) ** 2))
    root[:, 1:] /= np.sqrt(np.where(variances > (16 * EPS * size) ** 2, variances, np.inf))
    root[0, 0] = centred
    return np.asarray(root / np.sqrt(rows))
