"""A model's roots as damped sinusoids, in the data's units and in the direction of time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from forewave.arrays import EPS, Floats
from forewave.linalg.roots import Roots
from forewave.models.modes.component import Component

MOST_ROOTS = 2000  # that can be found while the user waits
_ROWS = 256, 4096  # noise damps a root slightly, and a long fit would make up for that with too large an amplitude
_STRONG = 6.0  # a wave's norm over the residuals' SD; noise alone stays below it
_RESONANT = 2.0  # the gain of a root's partial fraction at its own frequency; those of noise have about 1 or less


def rates(roots: Roots, step: float = 1.0, *, backward: bool = False, signed: bool = False) -> tuple[Floats, Floats]:
    """Each root's frequency and damping. What dies out towards the past grows with time, and turns the other way."""
    way, angles = -1 if backward else 1, np.angle(roots)
    damping = -way * np.log(np.maximum(np.abs(roots), EPS)) / step
    return (way * angles if signed else np.abs(angles)) / (2 * np.pi * step) + 0.0, damping + 0.0


@dataclass(frozen=True)
class Modes:
    """An autoregression's components, those with most energy first. The `noise` ones only shape its background."""

    signal: tuple[Component, ...] = ()
    noise: tuple[Component, ...] = ()


def of_roots(
    roots: Roots,
    values: Floats | Roots,
    sigma: float,
    step: float = 1.0,
    *,
    level: bool = True,
    backward: bool = False,
    covariance_root: Floats | Roots | None = None,
) -> Modes:
    """Amplitudes and phases at the oldest value, by least squares on all of a model's roots (Prony's method).

    `values` run in the model's direction, and `sigma` is the SD of its residuals. In real data a conjugate pair is one
    component. Frequencies and dampings have errors if `covariance_root` is given: L, where L L* is the covariance of
    (a1 ... ap).
    """
    real = not np.iscomplexobj(values)
    kept = (np.abs(roots) > EPS) & ((roots.imag >= 0) | (not real))
    if not kept.any():
        return Modes()
    values = values[:: -1 if backward else 1][: max(np.clip(8 * len(roots), *_ROWS), 2 * len(roots))]
    scale = float(np.abs(z := values - level * values.mean()).max()) or 1.0
    residues, roots = _residues(roots)[kept], roots[kept]
    frequency, damping = rates(roots, backward=backward, signed=not real)
    # Each wave is 1 at its larger end, so that none overflows.
    t, start = np.arange(len(z))[:, None], np.minimum(0.0, damping * (len(z) - 1))
    waves = np.exp(start + t * (2j * np.pi * frequency - damping))
    ones = np.ones((len(z), int(level)))
    if real:
        paired = roots.imag > 0
        weights = _sparing_fit(np.hstack([waves.real, -waves.imag[:, paired], ones]), z / scale, sigma / scale)
        phasors = weights[: len(roots)].astype(complex)
        phasors[paired] += 1j * weights[len(roots) :][: paired.sum()]
    else:
        phasors = _sparing_fit(np.hstack([waves, ones]), z / scale, sigma / scale)[: len(roots)]
    sizes = np.linalg.norm((waves * phasors).real if real else waves * phasors, axis=0)
    errors = _rate_errors(roots, residues, covariance_root)
    signal = (sizes > _STRONG * sigma / scale) | (np.abs(residues) > _RESONANT * np.abs(1 - np.abs(roots)))
    amplitudes = scale * np.abs(phasors) * np.exp(start)
    rows = np.column_stack([frequency, amplitudes, np.angle(phasors), damping, *errors]).tolist()
    parts = [Component(f, a, p, d, frequency_error=df, damping_error=dd).per(step) for f, a, p, d, df, dd in rows]
    ranked = np.argsort(-sizes)
    return Modes(*(tuple(parts[index] for index in ranked[kind[ranked]]) for kind in (signal, ~signal)))


def _residues(roots: Roots) -> Roots:
    """The weights c of the partial fractions: the impulse response is the sum of c z^t over the roots z."""
    gaps = roots[:, None] - roots
    np.fill_diagonal(gaps, 1.0)
    with np.errstate(all="ignore"):  # a repeated root has no finite residue
        return np.asarray(np.exp((len(roots) - 1) * np.log(roots) - np.log(gaps).sum(axis=1)))


def _rate_errors(roots: Roots, residues: Roots, covariance_root: Floats | Roots | None) -> Floats:
    """Those of each root's frequency and damping, by the delta method: d ln z / d ak = c z^-k."""
    if covariance_root is None:
        return np.full((2, len(roots)), np.nan)
    with np.errstate(all="ignore"):
        paths = (residues[:, None] * roots[:, None] ** -np.arange(1.0, len(covariance_root) + 1)) @ covariance_root
        if np.iscomplexobj(covariance_root):  # circular errors share themselves equally between angle and modulus
            paths = np.abs(paths) * np.exp(0.25j * np.pi)
        return np.array([np.linalg.norm(paths.imag, axis=1) / (2 * np.pi), np.linalg.norm(paths.real, axis=1)])


def _sparing_fit(basis: NDArray[Any], z: NDArray[Any], noise: float) -> NDArray[Any]:
    """Plain least squares gives the roots of the noise large amplitudes that cancel.

    So each weight is expected to be about as large as the noise, or as a first, cautious fit finds it.
    Without noise, this is plain least squares.
    """
    size = basis.shape[1]
    triangle = np.asarray(np.linalg.qr(np.column_stack([basis, z]), mode="r"))

    def ridge(sizes: Floats, penalty: float) -> NDArray[Any]:
        rows = np.vstack([triangle[:, :-1] * sizes, penalty * np.eye(size)])
        target = np.append(triangle[:, -1], np.zeros(size))
        return np.asarray(sizes * linalg.lstsq(rows, target, cond=1e-10, lapack_driver="gelsy")[0])

    return ridge(np.hypot(2 * np.abs(ridge(np.ones(size), 1.0)), noise), noise)
