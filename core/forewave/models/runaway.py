"""The one rule for a forecast that runs away, judged in the data's own units.

A forecast may leave the data by the data's range, or by as much as the data's own growth explains. Everything here
takes the values in the direction of prediction, so a decay that is predicted backward counts as growth.
"""

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats

_ROUNDING = 1e-9  # of the level: the least range that constant data is taken to have
_SLACK = 1.5  # growth is measured roughly, so a forecast may show this much more, at a rate a quarter higher
_JUMP = 2  # points at the end that could be a spike or a step: growth must show without them too
_STEPS = 10_000  # at which a long forecast's limits are worked out
_FOLDS = (2, 4, 16, 256)  # growth is timed by how long the data's range took to widen so many times


def runs_away(values: NDArray[Any], forecasts: NDArray[Any]) -> Bools:
    """Whether each forecast (a row, nearest point first) leaves `values` by more than they explain, or overflows."""
    return np.asarray(excess(values, forecasts) > 1)


def outruns_a_line(values: NDArray[Any], forecast: NDArray[Any]) -> bool:
    """Whether it leaves the data by more than a range, and faster than a straight line across the data would."""
    ranges = np.maximum(1.0, _SLACK * np.arange(1, len(forecast) + 1) / len(values))
    return bool(_share(values, forecast, ranges, ranges) > 1)


def excess(values: NDArray[Any], forecasts: NDArray[Any]) -> Floats:
    """How far each forecast leaves the data, as a share of what is allowed: 0 inside its range, and over 1 a runaway.

    Growth is measured only if some forecast leaves by more than a range.
    """
    share = _share(values, forecasts, 1.0, 1.0)
    return _share(values, forecasts, *_allowance(values, forecasts.shape[-1])) if (share > 1).any() else share


def full_swing(seen: NDArray[Any]) -> float:
    """The RMS of a wave as large as anything seen or forecast: the most that doubt of a model adds to its errors."""
    return float(np.abs(seen - seen.mean()).max() / math.sqrt(2))


def settles_at_mean(values: NDArray[Any], forecast: NDArray[Any]) -> bool:
    """Whether the later half of the forecast looks, beside the data, like a level line at its mean."""
    if len(forecast) < 8:
        return False
    late, spread = forecast[len(forecast) // 2 :], np.abs(values - values.mean()).max()
    return bool(np.abs(late - late[-1]).max() < 0.02 * spread and abs(late[-1] - values.mean()) < 0.1 * spread)


@np.errstate(over="ignore", invalid="ignore")
def _share(values: NDArray[Any], forecasts: NDArray[Any], down: Floats | float, up: Floats | float) -> Floats:
    """The largest share that each forecast takes of the ranges allowed below and above the data."""
    bottom, top, span = _bounds(values)
    if not (np.ndim(down) or np.iscomplexobj(values)):  # only each forecast's extremes count
        low, high = forecasts.min(axis=-1, initial=bottom), forecasts.max(axis=-1, initial=top)
        share = np.maximum((bottom - low) / down, (high - top) / up) / span
        return np.asarray(np.nan_to_num(share, nan=np.inf, posinf=np.inf))
    shares, count = [], math.prod(forecasts.shape[:-1])
    for row in forecasts.reshape(count, forecasts.shape[-1]):  # one at a time, to spare memory
        low, high = _extremes(row, values)
        shares.append(np.maximum((bottom - low) / down, (high - top) / up).max(initial=0.0))
    return np.nan_to_num(np.reshape(shares, forecasts.shape[:-1]) / span, nan=np.inf, posinf=np.inf)


def _bounds(values: NDArray[Any]) -> tuple[float, float, float]:
    """The bottom and the top of the data, and its range."""
    low, high = _extremes(values, values)
    bottom, top = float(low.min()), float(high.max())
    return bottom, top, max(top - bottom, _ROUNDING * abs(values[0]), 1e-300)


def _extremes(points: NDArray[Any], values: NDArray[Any]) -> tuple[Floats, Floats]:
    """The points twice; if the data is complex, their lesser and their greater part, counted from its first value."""
    if not np.iscomplexobj(values):
        return points, points
    points = points - values[0]
    return np.minimum(points.real, points.imag), np.maximum(points.real, points.imag)


@np.errstate(over="ignore", invalid="ignore")
def _allowance(values: NDArray[Any], n: int) -> Floats:
    """How many ranges below and above the data the next n values may lie: two rows."""
    bottom, _, span = _bounds(values)
    low, high = ((side - bottom) / span for side in _extremes(values, values))
    stride, tenth = 1 + n // _STEPS, len(low) // 10 + 1
    steps = np.arange(stride, n + stride, stride, dtype=float)
    drift = abs(high[-tenth:].mean() - high[:tenth].mean()) / max(1, len(low) - tenth)
    ranges = np.maximum.accumulate(high) - np.minimum.accumulate(low)
    growth = np.tile(drift * steps, (2, 1))
    for fold in _FOLDS if ranges[-1] else ():
        start = _time_of(ranges, ranges[-1] / fold)
        sides = np.array([low.argmin(), high.argmax()]) > start
        # An oscillation widens the range in stairs, so it is also timed over the longer rises that the data holds.
        if fold == 2 or (sides.all() and start > len(ranges) / 4):
            widening = np.minimum(*(_widening(r, fold, steps) for r in (ranges, ranges[: max(3, len(low) - _JUMP)])))
            growth[sides] = np.maximum(growth[sides], widening)
    return np.repeat(np.maximum(1.0, _SLACK * growth), stride, axis=1)[:, :n]


def _widening(ranges: Floats, fold: float, steps: Floats) -> Floats:
    """The share by which the running range would go on widening, from the times of its last two `fold`-fold rises.

    The curve a + b exp(rate t) through them is a line for a ramp, and levels off after a peak or a step.
    """
    if not ranges[-1]:
        return np.zeros(len(steps))
    start = _time_of(ranges, ranges[-1] / fold)
    last, rise = len(ranges) - 1 - start, 1 - 1 / fold
    if ranges[int(start + last / 2)] > (1 - rise / 4) * ranges[-1]:  # the rise has all but stopped
        return np.zeros(len(steps))
    # A longer rise before it is a noise floor, not a sign of quickening.
    before = np.clip(start - _time_of(ranges, ranges[-1] / fold**2), 1e-9, last)
    rate = math.log(fold**1.25 * before / last) / ((last + before) / 2)
    return np.asarray(rise * steps / last * scipy.special.exprel(rate * steps) / scipy.special.exprel(-rate * last))


def _time_of(ranges: Floats, size: float) -> float:
    """When the running range reached `size`, between samples."""
    after = max(1, int(np.searchsorted(ranges, size)))
    return float(np.interp(size, ranges[after - 1 : after + 1], (after - 1, after)))
