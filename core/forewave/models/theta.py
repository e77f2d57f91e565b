"""The Theta method, as simple smoothing that drifts by part of the data's slope (Hyndman and Billah, 2003)."""

import numpy as np

from forewave.arrays import Floats
from forewave.models.smoothing import LEVEL_GAINS, Smoothing, likelihoods, smoothed

_SLOPE_SHARE = 0.7  # the classic method takes 0.5


def fit_theta(values: Floats) -> Smoothing:
    times = np.arange(len(values)) - (len(values) - 1) / 2
    drift = _SLOPE_SHARE * float((times / (times @ times)) @ (values - values[0]))
    grid = np.array(LEVEL_GAINS)[:, None]
    gain = likelihoods(values, grid, _simple, drift) @ grid
    return smoothed(values, gain[None], _simple, drift, 3)[0]


def _simple(gains: Floats) -> tuple[Floats, Floats]:
    return np.ones_like(gains), gains - 1
