"""Damped Newton steps inside a box."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats
from forewave.progress import report

Slopes = tuple[Floats, Floats]  # the gradient, and the Hessian
# The loss at a point, and its slopes on demand. Far from an optimum the Hessian need not be exact.
Objective = Callable[[Floats], tuple[float, Callable[[bool], Slopes]]]

_EXACT = 1e-28  # a mean square of standardized data that is all rounding
_FAR = 0.01  # a step that gains this share of the loss
_MERGE = 3e-3


@dataclass(frozen=True, eq=False)
class Optimum:
    point: Floats
    loss: float
    converged: bool


def descend(
    objective: Objective,
    point: Floats,
    bounds: Floats,
    tolerance: float,
    known: Sequence[Optimum] = (),
    progress: float = 0.0,
    trials: int = 300,
) -> Optimum:
    """Minimise a positive loss with |point| <= bounds, until a step promises less than `tolerance` of it.

    The loss never rises, and the damping follows the steps' success (Levenberg and Marquardt).
    A step that lands on a `known` optimum ends there.
    """
    loss, slopes = objective(point)
    if not np.isfinite(loss):
        return Optimum(point, np.inf, False)
    damping, gain, moved, identity, lowest = 0.0, loss, True, np.eye(len(point)), -bounds
    for _ in range(trials):
        report(progress)
        if loss < _EXACT:
            return Optimum(point, loss, True)
        if moved:
            gradient, hessian = slopes(gain < _FAR * loss)
            if (edge := np.abs(point) >= bounds).any():
                free = ~edge | (point * gradient > 0)
                gradient, hessian = gradient * free, np.where(free[:, None] & free, hessian, loss * identity)
        step, failed = lapack.dposv(hessian + damping * loss * identity if damping else hessian, gradient)[1:]
        moved = False
        if failed:
            damping = max(2 * damping, -1.5 * lapack.dsyev(hessian, compute_v=0)[0][0] / loss, 1e-9)
            continue
        promise = float(gradient @ step)
        if promise <= tolerance * loss:
            return Optimum(point, loss, True)
        trial = np.minimum(np.maximum(point - step, lowest), bounds)
        for optimum in known:
            if 0 <= loss - optimum.loss < promise and np.abs(trial - optimum.point).max() < _MERGE:
                return optimum
        trial_loss, trial_slopes = objective(trial)
        gain = loss - trial_loss
        if gain > 0.35 * promise:
            damping /= 5
        elif not gain > 0.1 * promise:
            damping = max(3 * damping, promise / float(step @ step) / loss)
        if gain > 0:
            point, loss, slopes, moved = trial, trial_loss, trial_slopes, True
    return Optimum(point, loss, False)
