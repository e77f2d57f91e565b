"""The roots of z^p - a1 z^(p-1) - ... - ap, and moving them into the unit circle."""

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats
from forewave.linalg.routines import Numbers
from forewave.progress import report

Roots = NDArray[np.complex128]

# Rounding splits a root of multiplicity m by about eps^(1/m), but leaves the mean of the pieces accurate.
_CLUSTER = 2e-3
_ROUNDING = 1e-9
_QUICK = 100  # up to this order, the roots cost no more than a bisection


def roots_of(ar: Numbers) -> Roots:
    return np.roots(np.append(1.0, -ar)).astype(complex)


def moduli(roots: Roots) -> Floats:
    """Each root's distance from the origin, with a cluster judged by its mean."""
    near = np.abs(roots[:, None] - roots) < _CLUSTER
    return np.asarray(np.abs(near @ roots) / near.sum(axis=1))


def outside(roots: Roots) -> Bools:
    return (moduli(roots) > 1 + _ROUNDING) & (np.abs(roots) > 1)


def growth_per_step(ar: Numbers) -> float:
    """By how much the largest root exceeds 1 in modulus, to three figures; 0 for a stable model.

    The roots of a long model take seconds, so the largest is bracketed by Schur-Cohn tests, each O(p^2).
    """
    if len(ar) <= _QUICK:
        roots = roots_of(ar)
        return float(np.abs(roots[outside(roots)]).max(initial=1.0) - 1)
    low, high = 1e-6, 1 + float(np.abs(ar).max())  # Cauchy's bound
    if _roots_within(ar, 1 + low):
        return 0.0
    while high > 1.002 * low:
        report(low / high)
        middle = (low * high) ** 0.5
        low, high = (low, middle) if _roots_within(ar, 1 + middle) else (middle, high)
    return high


def _roots_within(ar: Numbers, radius: float) -> bool:
    """Levinson's recursion run backward: every reflection is under 1 just when every root is inside."""
    ar = ar * radius ** -np.arange(1.0, len(ar) + 1)
    for order in range(len(ar) - 1, -1, -1):
        k = ar.item(order)
        if not abs(k) < 1:
            return False
        ar = (ar[:order] + k * ar[:order][::-1].conj()) / (1 - abs(k) ** 2)
    return True


def stabilized(roots: Roots, method: str) -> Roots:
    """Move the outliers: "reflect" to 1/conj(z), "unit-circle" to z/|z|."""
    divisor = np.where(outside(roots), np.abs(roots), 1.0)
    return np.asarray(roots / divisor ** (2 if method == "reflect" else 1))


def coefficients_of(roots: Roots, *, real: bool = True) -> Numbers:
    """The ar with these roots. Multiplying the factors out cancels badly, so go by values on the circle."""
    size = len(roots) + 1
    delay = np.exp(-2j * np.pi * np.arange(size) / size)
    with np.errstate(divide="ignore"):  # a root may lie on a sample of the circle
        values = np.exp(np.log(1 - delay[:, None] * roots).sum(axis=1))
    ar = -np.fft.ifft(values)[1:]
    return ar.real.copy() if real else ar
