"""Finding seasonal periods, by an analysis of variance of what simple smoothing leaves."""

import math

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.data.history import History
from forewave.models.theta import fit_theta

# The log odds against a period before the data is seen. People count in the common ones, most of all the short.
_COMMON = (4, 7, 12, 24, 48, 52, 96, 144, 288)
_ODDS_CALENDAR, _ODDS_COMMON, _ODDS_OTHER = 0.5, (3.0, 6.0), 10.0
_SHORT = 130
_RECENT = 20_000
_SHORTLIST = 6
_MOST, _ROUNDS = 2, 3
_MEDIAN_BINS = 25
_CLIP = 4.0  # robust SDs; one slip of the keyboard must not hide a season


def find_periods(values: Floats, calendar: int | None = None) -> tuple[int, ...]:
    """The periods whose seasonal means explain the values, shortest first. `calendar` is the axis' own, if any."""
    errors = _whitened(values[-_RECENT:])
    found: list[int] = []
    caution = 2 * math.log(max(1, len(errors) / _SHORT))  # in a long series, any season that matters is plain
    for _ in range(_ROUNDS):
        common = [7 * period for period in found] or list(_COMMON)
        odds = dict.fromkeys(_likely_periods(errors), _ODDS_OTHER) | {
            m: _ODDS_COMMON[m > 12 and not found] for m in common
        }
        odds |= {calendar: _ODDS_CALENDAR} if calendar else {}
        scores = {m: _evidence(errors, m) - odds[m] - caution for m in odds if 2 <= m <= len(errors) / 2}
        best = max(scores, key=scores.__getitem__, default=0)
        if not best or scores[best] <= 0:
            break
        # A week of hours also holds the day, and a few cycles do not tell 95 from 96.
        simpler = [m for m in scores if (m < best and best % m == 0) or (m in common and abs(m - best) < best / 30)]
        period = max((m for m in simpler if scores[m] > scores[best] / 3), key=scores.__getitem__, default=best)
        # A few times as long a period is the same season with its finer detail.
        found = [m for m in found if period % m or period > 4 * m] + [period]
        phases = np.arange(len(errors)) % period
        errors = errors - (np.bincount(phases, errors) / np.bincount(phases))[phases]
    return tuple(sorted(found[:_MOST]))


def _whitened(values: Floats) -> Floats:
    """The errors of simple smoothing, clipped, and divided by their running median spectrum, which spares lines."""
    from scipy.ndimage import median_filter

    z = standardize(np.log(values) if values.min() > 0 else values)[0]
    errors = fit_theta(History.of(z)).errors(z)
    errors -= np.median(errors)
    limit = _CLIP * float(np.quantile(np.abs(errors), 0.8)) / 1.28 or math.inf
    spectrum = np.fft.rfft(errors.clip(-limit, limit))
    spectrum[0] = 0.0
    width = max(_MEDIAN_BINS, 2 * math.isqrt(len(spectrum) // 4) + 1)
    background = median_filter(np.abs(spectrum), width, mode="mirror")
    return np.fft.irfft(spectrum / (background + 1e-6 * np.abs(spectrum).max() + 1e-12), len(errors))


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
    return [m // k for m in best for k in (1, 2, 3, 4, 7) if m % k == 0]


def _evidence(errors: Floats, period: int) -> float:
    """The log likelihood ratio of random seasonal means against none."""
    count, seasons = len(errors), np.arange(len(errors)) % period
    total = float(errors @ errors)
    between = float((np.bincount(seasons, errors) ** 2 / np.bincount(seasons)).sum())
    of_means, within = between / (period - 1), max(total - between, 1e-12 * total) / (count - period)
    if of_means <= within or total < 1e-20:
        return 0.0
    pooled = (count - 1) * math.log(total / (count - 1))
    return (pooled - (period - 1) * math.log(of_means) - (count - period) * math.log(within)) / 2
