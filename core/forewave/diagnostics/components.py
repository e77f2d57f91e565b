"""A model's roots as damped sinusoids, in the data's units and in the direction of time."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from forewave.arrays import EPS, Floats, standardize
from forewave.linalg.roots import Roots
from forewave.models.linear import LinearModel
from forewave.models.sinusoids.model import Component, Sinusoids

MOST_ROOTS = 2000  # that can be found while the user waits
_ROWS = 256, 4096  # noise damps a root slightly, and a long fit would make up for that with too large an amplitude


def rates(roots: Roots, step: float = 1.0, *, backward: bool = False) -> tuple[Floats, Floats]:
    """Each root's frequency and damping. What dies out towards the past grows with time."""
    damping = -np.log(np.maximum(np.abs(roots), EPS)) / step
    return np.abs(np.angle(roots)) / (2 * np.pi * step), (-damping if backward else damping) + 0.0


@dataclass(frozen=True)
class Modes:
    """One component for each conjugate pair of roots, and one for each real root; those with most energy first."""

    pairs: tuple[Component, ...]
    real: tuple[Component, ...]


def modes(model: LinearModel, step: float = 1.0, *, backward: bool = False) -> Modes:
    """Amplitudes and phases at the oldest value, by least squares on the model's roots (Prony's method)."""
    roots = model.roots[(model.roots.imag >= 0) & (np.abs(model.roots) > EPS)]
    if not len(roots):
        return Modes((), ())
    values = model.values[:: -1 if backward else 1][: max(np.clip(8 * len(model.ar), *_ROWS), 2 * len(model.ar))]
    z, _, scale = standardize(values, centred=bool(model.constant))
    frequency, damping = rates(roots, backward=backward)
    # Each wave is 1 at its larger end, so that none overflows.
    t, start = np.arange(len(z))[:, None], np.minimum(0.0, damping * (len(z) - 1))
    waves = np.exp(start + t * (2j * np.pi * frequency - damping))
    paired = roots.imag > 0
    level = np.ones((len(z), int(bool(model.constant))))
    weights = _sparing_fit(np.hstack([waves.real, -waves.imag[:, paired], level]), z, model.sigma / scale)
    phasors = weights[: len(roots)].astype(complex)
    phasors[paired] += 1j * weights[len(roots) :][: paired.sum()]
    table = np.column_stack(
        [frequency / step, scale * np.abs(phasors) * np.exp(start), np.angle(phasors), damping / step]
    )
    ranked = np.argsort(-np.linalg.norm((waves * phasors).real, axis=0))
    pairs, real = (tuple(Component(*row) for row in table[ranked[kind[ranked]]].tolist()) for kind in (paired, ~paired))
    return Modes(pairs, real)


def trend(model: Sinusoids, step: float = 1.0, *, backward: bool = False) -> Floats:
    """What the sinusoids ride on: the factors of 1, t and t^2, as far as it has them, with t from the oldest value."""
    if not (terms := model.shape.terms):
        return np.zeros(0)
    times = np.rint(np.linspace(0, last := len(model.values) - 1, terms + 1)).astype(np.int64)
    curve = model.scale * model.weights[:terms] @ model.shape.powers(times)
    factors = np.polynomial.polynomial.polyfit(1 - times / last if backward else times / last, curve, terms - 1)
    factors[0] += model.offset
    return np.asarray(factors / (last * step) ** np.arange(terms))


def _sparing_fit(basis: Floats, z: Floats, noise: float) -> Floats:
    """Plain least squares gives the roots of the noise large amplitudes that cancel.

    So each weight is expected to be about as large as the noise, or as a first, cautious fit finds it.
    Without noise, this is plain least squares.
    """
    size = basis.shape[1]
    triangle = np.asarray(np.linalg.qr(np.column_stack([basis, z]), mode="r"))

    def ridge(sizes: Floats, penalty: float) -> Floats:
        rows = np.vstack([triangle[:, :-1] * sizes, penalty * np.eye(size)])
        target = np.append(triangle[:, -1], np.zeros(size))
        return np.asarray(sizes * linalg.lstsq(rows, target, cond=1e-10, lapack_driver="gelsy")[0])

    return ridge(np.hypot(2 * ridge(np.ones(size), 1.0), noise), noise)
