"""The Theta method, as simple smoothing that drifts by part of the data's slope (Hyndman and Billah, 2003)."""

import numpy as np

from forewave.arrays import standardize
from forewave.data.history import History
from forewave.models.smoothing import LEVEL_GAINS, RECENT, Smoothing, likelihoods, one_step_errors, sigma_of
from forewave.models.transformed import Line

_SLOPE_SHARE = 0.7  # the classic method takes 0.5, which does worse on the M3 series


def fit_theta(history: History) -> Smoothing:
    """The slope is the mean of the straight line's and of the one that gives the least one-step errors."""
    z, _, scale = standardize(history.values[-RECENT:])
    ma = np.array(LEVEL_GAINS)[:, None] - 1
    level = one_step_errors(z, np.ones_like(ma), ma, 0.0)
    by_drift = level - one_step_errors(z, np.ones_like(ma), ma, 1.0)
    best = (level * by_drift).sum(axis=1) / (by_drift**2).sum(axis=1)
    drifts = _SLOPE_SHARE * (best + Line.of(z).slope) / 2
    errors = level - drifts[:, None] * by_drift
    weights = likelihoods(errors)
    sigma = sigma_of(errors[weights.argmax()], 3)
    return Smoothing(np.ones(1), weights @ ma, scale * float(weights @ drifts), scale * sigma, 3, len(z))
