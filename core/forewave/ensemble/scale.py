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
    return _log_error(recent) - _log_error(logs) - float(logs.mean()) > _DECISIVE


def _log_error(values: Floats) -> float:
    return math.log(max(fit_burg(values, _HIGHEST, penalty=2).sigma, 1e3 * EPS * rms(values), 1e-320))
