"""Autocorrelation, partial autocorrelation and the Ljung-Box test. NaN marks a value that is left out."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats, parts, standardize
from forewave.linalg.products import lag_products

_USUAL_LAGS = 40
_TESTED_LAGS = 20  # beyond the fitted coefficients
_NORMAL_95 = 1.959963984540054


def acf(values: Floats, lags: int) -> Floats:
    """At lags 1 to `lags`, with the same divisor for all. Constant values have none."""
    known = ~np.isnan(values)
    z = np.zeros(lags + len(values), np.result_type(values, float))
    if known.any():
        z[lags:][known] = standardize(values[known])[0]
    sums = lag_products(z[lags:].conj(), z, lags + 1).conj()
    return np.asarray(sums[1:] / (sums[0] or 1.0))


def pacf(correlations: Floats) -> Floats:
    """From an `acf`, by the Durbin-Levinson recursion."""
    partial, ar, variance = np.zeros_like(correlations), np.zeros(0), 1.0
    for lag, correlation in enumerate(correlations):
        if variance < EPS:
            break
        partial[lag] = k = (correlation - ar @ correlations[:lag][::-1]) / variance
        ar, variance = np.append(ar - k * ar[::-1].conj(), k), variance * (1 - abs(k) ** 2)
    return partial


@dataclass(frozen=True, eq=False)
class Correlogram:
    """Lag 1 first. For white noise, 95% of either kind lie within `band` of zero. Complex values give moduli."""

    acf: Floats
    pacf: Floats
    band: float


def correlogram(values: Floats, lags: int | None = None) -> Correlogram:
    count = _known(values)
    correlations = acf(values, max(1, min(lags or min(_USUAL_LAGS, count // 2), len(values) - 1)))
    if np.iscomplexobj(values):  # the modulus has Rayleigh's distribution
        return Correlogram(np.abs(correlations), np.abs(pacf(correlations)), math.sqrt(math.log(20) / max(1, count)))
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
    count = len(parts(values))  # a complex correlation has two degrees of freedom
    statistic = n * (count * n + 2) * float(np.sum(np.abs(acf(values, lags)) ** 2 / (n - np.arange(1, lags + 1))))
    df_resid = count * (lags - coefficients)
    return LjungBox(statistic, lags, df_resid, float(chdtrc(df_resid, statistic)))


def _known(values: Floats) -> int:
    return int(np.count_nonzero(~np.isnan(values)))
