"""The roots of z^p - a1 z^(p-1) - ... - ap, and moving them into the unit circle."""

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import EPS, Bools, Floats
from forewave.linalg.routines import Numbers
from forewave.progress import report

Roots = NDArray[np.complex128]

# Rounding splits a root of multiplicity m by about eps^(1/m), but leaves the mean of the pieces accurate.
_CLUSTER = 2e-3
_ROUNDING = 1e-9
_LONG, _ROUNDS, _BLOCK = 150, 60, 64
_QUICK = 100  # up to this order, the roots cost no more than a bisection


def roots_of(ar: Numbers) -> Roots:
    """The companion matrix's eigenvalues. Those take seconds at a high order, where Aberth's method goes first."""
    polynomial = np.append(1.0, -ar)
    found = _aberth(np.trim_zeros(polynomial)) if np.count_nonzero(ar) > _LONG else None
    return np.roots(polynomial).astype(complex) if found is None else np.pad(found, (0, len(ar) - len(found)))


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _aberth(polynomial: Numbers) -> Roots | None:
    """All roots at once, in O(p^2) a round (Bini, 1996). None if they do not settle at the level of rounding."""
    order = len(polynomial) - 1
    roots = abs(polynomial[-1]) ** (1 / order) * np.exp(2j * np.pi * (np.arange(order) + 0.3) / order)
    moving = np.ones(order, bool)
    for _ in range(_ROUNDS):
        for block in np.array_split(np.flatnonzero(moving), 1 + moving.sum() // _BLOCK):
            report(1 - moving.mean())
            newton, moving[block] = _newton_steps(polynomial, roots[block])
            repulsion = 1 / (roots[block, None] - roots)
            repulsion[np.arange(len(block)), block] = 0
            roots[block] -= newton / (1 - newton * repulsion.sum(axis=1))
        if not moving.any():
            return roots if np.iscomplexobj(polynomial) else _in_conjugate_pairs(roots)
    return None


def _newton_steps(polynomial: Numbers, points: Roots) -> tuple[Roots, Bools]:
    """P / P' at each point, and whether P there exceeds its rounding error. Outside the circle, powers of 1/z serve."""
    order, inside = len(polynomial) - 1, np.abs(points) <= 1
    powers = np.vander(np.where(inside, points, 1 / points), order + 1)
    powers[~inside] = powers[~inside, ::-1]
    values, slopes = powers @ polynomial, powers @ (polynomial * np.arange(order, -1, -1))
    return points * values / slopes, ~(np.abs(values) <= 4 * order * EPS * (np.abs(powers) @ np.abs(polynomial)))


def _in_conjugate_pairs(roots: Roots) -> Roots | None:
    upper, real = roots[roots.imag > _ROUNDING], roots[np.abs(roots.imag) <= _ROUNDING].real
    paired = np.append(np.column_stack([upper, upper.conj()]), real).astype(complex)
    return paired if len(paired) == len(roots) else None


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
