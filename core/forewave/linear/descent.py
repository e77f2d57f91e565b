"""Damped Newton steps inside a box."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats

Slopes = tuple[Floats, Floats]  # the gradient, and the Hessian
Objective = Callable[[Floats], tuple[float, Callable[[], Slopes]]]

_MOST_TRIALS = 200
_EXACT = 1e-28  # a mean square of standardized data that is all rounding


@dataclass(frozen=True, eq=False)
class Optimum:
    point: Floats
    loss: float
    converged: bool


def descend(objective: Objective, point: Floats, bounds: Floats, tolerance: float) -> Optimum:
    """Minimise a positive loss with |point| <= bounds, until a step promises less than `tolerance` of it.

    The loss never rises. The damping follows the steps' success (Levenberg and Marquardt).
    """
    loss, slopes = objective(point)
    if not np.isfinite(loss):
        return Optimum(point, np.inf, False)
    damping, moved, identity = 0.0, True, np.eye(len(point))
    for _ in range(_MOST_TRIALS):
        if loss < _EXACT:
            return Optimum(point, loss, True)
        if moved:
            gradient, hessian = slopes()
            pull, curvature = gradient, hessian
            if (held := (np.abs(point) >= bounds) & (point * gradient <= 0)).any():
                pull, curvature = gradient * ~held, np.where(held[:, None] | held, loss * identity, hessian)
        step, failed = lapack.dposv(curvature + damping * loss * identity, pull)[1:]
        moved = False
        if failed:
            lowest = lapack.dsyev(curvature, compute_v=0)[0][0]
            damping = max(2 * damping, -1.5 * lowest / loss, 1e-9)
            continue
        promise = float(pull @ step)
        if promise <= tolerance * loss:
            return Optimum(point, loss, True)
        trial = np.minimum(np.maximum(point - step, -bounds), bounds)
        trial_loss, trial_slopes = objective(trial)
        gain = loss - trial_loss
        if gain > 0.35 * promise:
            damping /= 5
        elif not gain > 0.1 * promise:
            damping = max(3 * damping, promise / float(step @ step) / loss)
        if gain > 0:
            point, loss, slopes, moved = trial, trial_loss, trial_slopes, True
    return Optimum(point, loss, False)
