"""Finding a seasonal period, and taking the seasons out of a series."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, Ints, standardize
from forewave.data.series import Series
from forewave.models.theta import fit_theta
from forewave.transforms.step import Inverse, Step

# The log odds against a period before the data is seen. People count in the common ones.
_COMMON = (4, 7, 12, 24, 52)
_ODDS_CALENDAR, _ODDS_COMMON, _ODDS_OTHER = 0.5, 3.0, 10.0
_RECENT = 20_000
_SHORTLIST = 6
_MEMORY = 0.8  # the weight of a cycle beside the next one


def find_period(values: Floats, calendar: int | None = None) -> int:
    """The period whose seasonal means best explain what smoothing leaves; 1 if none does."""
    recent = values[-_RECENT:]
    errors = standardize(fit_theta(np.log(recent) if recent.min() > 0 else recent).errors)[0]
    odds = dict.fromkeys(_likely_periods(errors), _ODDS_OTHER) | dict.fromkeys(_COMMON, _ODDS_COMMON)
    odds |= {calendar: _ODDS_CALENDAR} if calendar else {}
    scores = [(_evidence(errors, m) - odds[m], m) for m in odds if 2 <= m <= len(errors) / 2]
    return max([(0.0, 1), *scores])[1]


def _likely_periods(errors: Floats) -> list[int]:
    """Those whose multiples have the most autocorrelation, and their divisors."""
    count = len(errors)
    products = np.fft.irfft(np.abs(np.fft.rfft(errors, 2 * count)) ** 2)[:count]
    periods = np.arange(2, count // 2 + 1)
    multiples = (count - 1) // periods
    owner = np.repeat(np.arange(len(periods)), multiples)
    lags = periods[owner] * (np.arange(len(owner)) - (np.cumsum(multiples) - multiples)[owner] + 1)
    strength = np.bincount(owner, products[lags]) * np.sqrt(periods)
    best = periods[np.argsort(-strength)[:_SHORTLIST]].tolist()
    return [m // k for m in best for k in (1, 2, 3, 4) if m % k == 0]


def _evidence(errors: Floats, period: int) -> float:
    """The log likelihood ratio of random seasonal means against none, from an analysis of variance."""
    count, seasons = len(errors), np.arange(len(errors)) % period
    total = float(errors @ errors)
    between = float((np.bincount(seasons, errors) ** 2 / np.bincount(seasons)).sum())
    of_means, within = between / (period - 1), max(total - between, 1e-12 * total) / (count - period)
    if of_means <= within:
        return 0.0
    pooled = (count - 1) * math.log(total / (count - 1))
    return (pooled - (period - 1) * math.log(of_means) - (count - period) * math.log(within)) / 2


@dataclass(frozen=True, eq=False)
class Reseason(Inverse):
    """y = adjusted x `factors` + `shifts`, each by season, for a series of `count` values."""

    factors: Floats
    shifts: Floats
    count: int
    parameters: float

    def fit(self, fitted: Floats) -> Floats:
        return self._restored(fitted, 0)

    def forecast(self, values: Floats) -> Floats:
        return self._restored(values, self.count)

    def _restored(self, values: Floats, start: int) -> Floats:
        seasons = (start + np.arange(values.shape[-1])) % len(self.factors)
        return values * self.factors[seasons] + self.shifts[seasons]


@dataclass(frozen=True)
class Deseason(Step):
    """Classical decomposition, forward only. Recent cycles count most, and a weak pattern is shrunk to none.

    `relative` seasons multiply the level, which must then be positive.
    """

    period: int
    relative: bool

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        y, period = series.y, self.period
        window = np.convolve(np.ones(period), np.ones(2 - period % 2))
        level = y[0] + np.convolve(y - y[0], window / window.sum(), "valid")
        times = np.arange(len(level)) + len(window) // 2
        relative = self.relative
        swings, _, scale = standardize(y[times] / level - 1 if relative else y[times] - level, centred=False)
        pattern, kept = _pattern(swings, times, period)
        flat = np.zeros(period)
        factors, shifts = (np.maximum(1 + scale * pattern, 1e-3), flat) if relative else (1 + flat, scale * pattern)
        seasons = np.arange(len(y)) % period
        adjusted = series.with_y((y - shifts[seasons]) / factors[seasons])
        return adjusted, Reseason(factors, shifts, len(y), kept * (period - 1))


def _pattern(swings: Floats, times: Ints, period: int) -> tuple[Floats, float]:
    """The weighted mean of each season, and the share of it that is kept (James and Stein, 1961)."""
    seasons, cycles = times % period, (times[-1] - times) / period
    weights = _MEMORY ** (cycles / max(1.0, cycles[0] / 12))
    totals = np.maximum(np.bincount(seasons, weights, period), 1e-9)
    pattern = np.bincount(seasons, weights * swings, period) / totals
    pattern -= pattern.mean()
    noise = float(((swings - pattern[seasons]) ** 2).sum()) / max(1, len(swings) - period)
    noise *= float(np.mean(np.bincount(seasons, weights**2, period) / totals**2))
    kept = max(0.0, 1 - noise * (period - 1) / max(float(pattern @ pattern), 1e-300))
    return kept * pattern, kept
