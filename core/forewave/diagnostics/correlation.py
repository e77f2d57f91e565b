"""Autocorrelation, partial autocorrelation and the Ljung-Box test. NaN marks a value that is left out."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats, standardize
from forewave.linalg.products import lag_products

_USUAL_LAGS = 40
_TESTED_LAGS = 20  # beyond the fitted coefficients
_NORMAL_95 = 1.959963984540054


def acf(values: Floats, lags: int) -> Floats:
    """At lags 1 to `lags`, with the same divisor for all. Constant values have none."""
    known = ~np.isnan(values)
    z = np.zeros(lags + len(values))
    if known.any():
        z[lags:][known] = standardize(values[known])[0]
    sums = lag_products(z[lags:], z, lags + 1)
    return np.asarray(sums[1:] / (sums[0] or 1.0))


def pacf(correlations: Floats) -> Floats:
    """From an `acf`, by the Durbin-Levinson recursion."""
    partial, ar, variance = np.zeros(len(correlations)), np.zeros(0), 1.0
    for lag, correlation in enumerate(correlations):
        if variance < EPS:
            break
        partial[lag] = k = (correlation - ar @ correlations[:lag][::-1]) / variance
        ar, variance = np.append(ar - k * ar[::-1], k), variance * (1 - k * k)
    return partial


@dataclass(frozen=True, eq=False)
class Correlogram:
    """Lag 1 first. For white noise, 95% of either kind lie within `band` of zero."""

    acf: Floats
    pacf: Floats
    band: float


def correlogram(values: Floats, lags: int | None = None) -> Correlogram:
    count = _known(values)
    correlations = acf(values, max(1, min(lags or min(_USUAL_LAGS, count // 2), len(values) - 1)))
    return Correlogram(correlations, pacf(correlations), _NORMAL_95 / math.sqrt(max(1, count)))


@dataclass(frozen=True)
class LjungBox:
    """`p` is the chance of so large a `statistic` from white noise."""

    statistic: float
    lags: int
    df_resid: int
    p: float

    @property
    def white(self) -> bool:
        return self.p >= 0.05


def ljung_box(values: Floats, coefficients: int = 0) -> LjungBox | None:
    """For the residuals of a model with so many AR and MA `coefficients`. None where there are too few."""
    from scipy.special import chdtrc

    n = _known(values)
    lags = min(coefficients + min(_TESTED_LAGS, n // 5), n - 2)
    if lags <= coefficients:
        return None
    statistic = n * (n + 2) * float(np.sum(acf(values, lags) ** 2 / (n - np.arange(1, lags + 1))))
    return LjungBox(statistic, lags, lags - coefficients, float(chdtrc(lags - coefficients, statistic)))


def _known(values: Floats) -> int:
    return int(np.count_nonzero(~np.isnan(values)))
