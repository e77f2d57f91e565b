"""The Theta method, as simple smoothing that drifts by part of the data's slope (Hyndman and Billah, 2003)."""

import numpy as np

from forewave.arrays import Floats
from forewave.models.smoothing import LEVEL_GAINS, Smoothing, smooth

_SLOPE_SHARE = 0.7  # the classic method takes 0.5


def fit_theta(values: Floats) -> Smoothing:
    times = np.arange(len(values)) - (len(values) - 1) / 2
    slope = float((times / (times @ times)) @ (values - values[0]))
    return smooth(values, np.array(LEVEL_GAINS)[:, None], _simple, _SLOPE_SHARE * slope, 3, "Theta")


def _simple(gains: Floats) -> tuple[Floats, Floats]:
    return np.ones_like(gains), gains - 1
