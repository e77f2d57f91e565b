"""A series split into a trend, seasons and the rest, by repeated local smoothing.

It follows STL (Cleveland and others, 1990) with a pass for each period, as MSTL does, but has no robustness weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forewave.arrays import Floats, deviation
from forewave.data.axis import Axis
from forewave.models.seasons.periods import find_periods
from forewave.progress import tracked

_YEAR = 365  # days
_ROUNDS = 4
_CYCLES = 6  # on each side, over which a season's shape may change


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The parts add up to the series. `seasons` has one for each period, shortest first."""

    trend: Floats
    seasons: dict[int, Floats]
    rest: Floats

    def strength(self, part: Floats) -> float:
        """How much of a part and the rest together is that part's: 0 to 1 (Wang, Smith and Hyndman, 2006)."""
        together = deviation(part + self.rest)
        return max(0.0, 1 - (deviation(self.rest) / together) ** 2) if together else 0.0


def periods_of(y: Floats, axis: Axis) -> tuple[int, ...]:
    """The seasons that the data shows, and on a calendar of days the year too."""
    found = find_periods(y, axis.season)
    return (*found, _YEAR) if axis.is_dates and (axis.step, axis.step_unit) == (1, "day") else found


def decompose(y: Floats, periods: Sequence[int]) -> Decomposition:
    """Periods that the series does not hold twice are left out."""
    periods = sorted({period for period in periods if 2 <= period <= len(y) / 2})
    reach = max(periods) if periods else max(2, len(y) // 8)
    level = y.mean()
    y, seasons = y - level, {period: np.zeros(len(y)) for period in periods}
    trend = _smoothed(y, 2 * reach, line=True)
    for _ in tracked(range(_ROUNDS if periods else 0)):
        for period in periods:
            others = sum(season for each, season in seasons.items() if each != period)
            seasons[period] = _season(y - trend - others, period)
        trend = _smoothed(y - sum(seasons.values()), reach, line=True)
    return Decomposition(trend + level, seasons, y - trend - sum(seasons.values()))


def _season(y: Floats, period: int) -> Floats:
    """Each place in the cycle is smoothed over the nearby cycles, and then every cycle is centred."""
    cycles = np.pad(y, (0, -len(y) % period), constant_values=np.nan).reshape(-1, period)
    shapes = _smoothed(cycles.T, _CYCLES, line=False).T
    levels = np.interp(np.arange(len(y)), period * np.arange(len(shapes)) + (period - 1) / 2, shapes.mean(axis=1))
    return np.asarray(shapes.ravel()[: len(y)] - levels)


def _smoothed(y: Floats, reach: int, *, line: bool) -> Floats:
    """The local mean or line along the last axis, with tricube weights out to `reach` points. NaN is skipped."""
    count, offsets = y.shape[-1], np.arange(-reach, reach + 1) / (reach + 1)
    weights, size = (1 - np.abs(offsets) ** 3) ** 3, 1 << (count + 2 * reach).bit_length()
    known, values = (np.fft.rfft(each, size) for each in (~np.isnan(y) * 1.0, np.nan_to_num(y)))

    def moment(spectrum: Any, power: int) -> Any:
        return np.fft.irfft(spectrum * np.fft.rfft(weights * offsets**power, size), size)[..., reach : reach + count]

    if not line:
        return np.asarray(moment(values, 0) / moment(known, 0))
    s0, s1, s2 = (moment(known, power) for power in range(3))
    return np.asarray((s2 * moment(values, 0) - s1 * moment(values, 1)) / (s0 * s2 - s1 * s1))
