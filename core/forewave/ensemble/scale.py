"""Whether a series is better forecast by its logarithm."""

import math

import numpy as np

from forewave.arrays import EPS, Floats, rms
from forewave.models.ar.quick import fit_burg

_FEWEST = 150  # on fewer values the candidates that work on logs suffice
_RECENT = 20_000
_HIGHEST = 24
_TRENDING = 0.5  # a correlation with time
_DECISIVE = 0.05  # in log likelihood, a point


def needs_log(values: Floats) -> bool:
    """Its level climbs or falls, and its swings with it: an AR model of the log is more likely (Box and Cox, 1964)."""
    if len(values) < _FEWEST or np.iscomplexobj(values) or values.min() <= 0:
        return False
    recent = values[-_RECENT:]
    logs = np.log(recent)
    if not np.ptp(logs) or abs(np.corrcoef(logs, np.arange(len(logs)))[0, 1]) < _TRENDING:
        return False
    sigmas = (max(fit_burg(y, _HIGHEST, penalty=2).sigma, 1e3 * EPS * rms(y)) for y in (recent, logs))
    return log_is_likelier(next(sigmas), next(sigmas), logs)


def log_is_likelier(sigma: float, sigma_of_logs: float, logs: Floats) -> bool:
    """Whether the model of the `logs` is decisively the likelier, given the SD of each model's errors."""
    return math.log(max(sigma, 1e-320)) - math.log(max(sigma_of_logs, 1e-320)) - float(logs.mean()) > _DECISIVE
