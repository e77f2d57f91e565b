"""The roots of z^p - a1 z^(p-1) - ... - ap, and moving them into the unit circle."""

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats

Roots = NDArray[np.complex128]

# Rounding splits a root of multiplicity m by about eps^(1/m), but leaves the mean of the pieces accurate.
_CLUSTER = 2e-3
_ROUNDING = 1e-9


def roots_of(ar: Floats) -> Roots:
    return np.roots(np.append(1.0, -ar)).astype(complex)


def moduli(roots: Roots) -> Floats:
    """Each root's distance from the origin, with a cluster judged by its mean."""
    near = np.abs(roots[:, None] - roots) < _CLUSTER
    return np.asarray(np.abs(near @ roots) / near.sum(axis=1))


def outside(roots: Roots) -> Bools:
    return (moduli(roots) > 1 + _ROUNDING) & (np.abs(roots) > 1)


def stabilized(roots: Roots, method: str) -> Roots:
    """Move the outliers: "reflect" to 1/conj(z), "unit-circle" to z/|z|."""
    divisor = np.where(outside(roots), np.abs(roots), 1.0)
    return np.asarray(roots / divisor ** (2 if method == "reflect" else 1))


def coefficients_of(roots: Roots) -> Floats:
    """The ar with these roots. Multiplying the factors out cancels badly, so go by values on the circle."""
    size = len(roots) + 1
    delay = np.exp(-2j * np.pi * np.arange(size) / size)
    with np.errstate(divide="ignore"):  # a root may lie on a sample of the circle
        values = np.exp(np.log(1 - delay[:, None] * roots).sum(axis=1))
    return -np.fft.ifft(values).real[1:]
