"""The stabilization diagram: a true mode's pole stays put as the model's order rises, while those of noise wander."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.models.modes.noise import Samples
from forewave.models.modes.starts import shift_exponents, stretch_covariance
from forewave.progress import tracked

_WINDOW = 256
_LEAST_ORDERS, _MOST_ORDERS = 30, 100
_STEADY = 0.1  # of its line's half width: how far a stable pole may move from one order to the next


@dataclass(frozen=True, eq=False)
class Stabilization:
    """One entry for each pole of each order. A `stable` pole is where one of the order before was."""

    order: Floats
    frequency: Floats
    damping: Floats
    stable: Bools


def stabilization(values: Samples, modes: int, step: float = 1.0) -> Stabilization:
    """ESPRIT's poles at each order, to well beyond that of so many `modes`. `values` has one channel a row."""
    count, poles_a_mode = values.shape[1], 1 if np.iscomplexobj(values) else 2
    z = values - values[:, count // 2 :].mean(axis=1, keepdims=True) * (poles_a_mode - 1)
    sizes = np.abs(z).max(axis=1, keepdims=True)
    window = min(count // 2, _WINDOW)
    covariance = stretch_covariance(z / np.where(sizes, sizes, 1.0), window)
    highest = min(window - 1, _MOST_ORDERS, max(_LEAST_ORDERS, 2 * modes * poles_a_mode))
    rows, previous = [np.zeros((4, 0))], np.zeros(0, complex)
    for order in tracked(range(poles_a_mode, highest + 1, poles_a_mode)):
        # The stretches lengthen with the order, or the noise would offer the same poles to each.
        length = max(order + 1, window * (order + 2) // (highest + 2))
        poles = shift_exponents(np.linalg.eigh(covariance[:length, :length])[1][:, -order:])
        moves = np.abs(poles[:, None] - previous).min(axis=1, initial=np.inf)
        stable = moves < _STEADY * (np.minimum(np.abs(poles.real), math.pi / window) + 1 / count)
        rows.append(np.array([np.full(len(poles), order), poles.imag / math.tau / step, -poles.real / step, stable]))
        previous = poles
    orders, frequencies, dampings, flags = np.hstack(rows)
    return Stabilization(orders, frequencies, dampings, flags > 0)
