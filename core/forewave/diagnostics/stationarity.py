"""How often a series should be differenced, as Hyndman and Athanasopoulos (2021, section 9.1) decide it."""

import math

import numpy as np

from forewave.arrays import Floats, standardize

_KPSS_LIMIT = 0.463  # at the 5% level
_STRONG_SEASON = 0.64
_FEWEST = 8  # points that a difference must leave


def kpss(values: Floats) -> float:
    """The statistic of Kwiatkowski, Phillips, Schmidt and Shin (1992), which is large unless the level is steady."""
    z, count = standardize(values)[0], len(values)
    lags = int(3 * math.sqrt(count) / 13)
    # The long-run variance under Bartlett's window is the mean square of sums of neighbours.
    variance = np.sum(np.convolve(z, np.ones(lags + 1)) ** 2) / (lags + 1) / count
    return float(np.sum(np.cumsum(z) ** 2) / count**2 / variance) if variance > 1e-20 else 0.0


def seasonal_strength(values: Floats, period: int) -> float:
    """The share of the variance about a moving average that the mean cycle explains, adjusted for its size."""
    window = np.convolve(np.ones(period), np.ones(2 - period % 2))
    if period < 2 or len(values) < len(window) + period + _FEWEST:
        return 0.0
    z = standardize(values)[0]
    detrended = z[len(window) // 2 : -(len(window) // 2)] - np.convolve(z, window / window.sum(), "valid")
    phases = np.arange(count := len(detrended)) % period
    rest = detrended - (np.bincount(phases, detrended) / np.bincount(phases))[phases]
    return float(1 - rest.var() * count / (count - period) / detrended.var()) if detrended.var() > 1e-20 else 0.0


def needed_differences(values: Floats, period: int) -> tuple[int, int]:
    """d and D. A strong season is differenced once, and then the rest until it passes the KPSS test, twice at most."""
    seasonal = int(seasonal_strength(values, period) > _STRONG_SEASON)
    values, plain = values[period:] - values[:-period] if seasonal else values, 0
    while plain + seasonal < 2 and len(values) > _FEWEST and kpss(values) > _KPSS_LIMIT:
        values, plain = np.diff(values), plain + 1
    return plain, seasonal
