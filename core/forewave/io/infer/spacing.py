"""The even grid that rising x values lie on, allowing for rounding, absent rows and the calendar."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import EPS, Floats, Ints, XValues
from forewave.data.axis import Axis
from forewave.data.sampling import (
    DAY,
    DURATIONS,
    EVERY_DAY,
    MONDAY_TO_FRIDAY,
    SECOND,
    Duration,
    Even,
    Months,
    OpeningHours,
    Sampling,
    WorkingDays,
    time_of_day,
)

JITTER = 0.05  # of a step, either way: mid-month dates stray this much, as do the clocks of loggers
COARSEST_ROUNDING = 0.55  # of a step: beyond it, rounding cannot be told from absent rows
MOST_GROWTH = 4  # grid points for each row that is there
LONGEST_HOLIDAY = 7  # working days


@dataclass(frozen=True, eq=False)
class Grid:
    """Each x lies `places` steps from the first. `stray` is how far, in steps, where rounding does not explain it."""

    places: Ints
    sampling: Sampling
    stray: float = 0.0
    slips: tuple[int, ...] = ()  # the rows at which the clock jumps by part of a step

    @property
    def absent(self) -> int:
        return int(self.places[-1]) + 1 - len(self.places)

    def axis(self, x: XValues) -> Axis:
        """The axis through the x values that this grid was found in, with those of the absent rows."""
        if self.absent:
            places = np.arange(self.places[-1] + 1)
            before = np.searchsorted(self.places, places, side="right") - 1
            steps, x = places - self.places[before], x[before]
            x[steps > 0] = self.sampling.advance(x[steps > 0], steps[steps > 0])
        return Axis(x, self.sampling, range(len(x)))


@dataclass(frozen=True, eq=False)
class _Line:
    places: Ints
    step: float
    stray: float
    rounded: bool = False
    slips: tuple[int, ...] = ()

    @property
    def doubt(self) -> float:
        """How far the true step may lie from `step`."""
        return self.step * (4 * self.stray / int(self.places[-1]) + 4 * EPS)

    def grid(self, sampling: Sampling) -> Grid:
        return Grid(self.places, sampling, 0.0 if self.rounded else self.stray, self.slips)


def grid_of(x: XValues) -> Grid | None:
    """The grid of x, or None unless it rises by even steps."""
    if len(x) < 2:
        return Grid(np.arange(len(x)), Duration(DAY) if x.dtype.kind == "M" else Even())
    if not (x[1:] > x[:-1]).all():
        return None
    if x.dtype.kind == "M":
        return _months(x, exact=True) or _working_days(x) or _hours(x) or _months(x, exact=False)
    if not math.isfinite(float(x[-1]) - float(x[0])):
        return None
    line = _straight(x - x[0], lambda: _roundings(x))
    if line is None:
        return None
    step = _simplest(line.step, line.doubt)
    in_years = x[0] >= 1000 and x[-1] <= 2500
    return line.grid(Even(step, season={1 / 12: 12, 1 / 4: 4}.get(step) if in_years else None))


def _places(counts: XValues) -> Ints | None:
    """Places from the steps between rows, if most are single steps."""
    if counts.min() < 1 or np.mean(counts == 1) < 0.5 or counts.sum() > MOST_GROWTH * (len(counts) + 1):
        return None
    return np.concatenate([[0], np.cumsum(counts.astype(np.int64))])


def _straight(offsets: Floats, roundings: Callable[[], list[float]], jitter: float = JITTER) -> _Line | None:
    lines = [_line(offsets, np.arange(len(offsets)))]
    if lines[0].stray < 1e-4:
        return _Line(lines[0].places, lines[0].step, lines[0].stray, rounded=True)
    steps = np.diff(offsets)
    short = np.quantile(steps, 0.3, method="lower")
    step = steps[(steps > 0.6 * short) & (steps < 1.6 * short)].mean() if short > offsets[-1] * EPS else 0
    if step and (places := _places(np.rint(steps / step))) is not None and places[-1] >= len(places):
        lines.append(_line(offsets, places))
    line = min(lines, key=lambda line: line.stray)
    shares = [unit / line.step for unit in roundings() if unit < COARSEST_ROUNDING * line.step]
    if line.stray <= 0.6 * max([1e-4, *shares]):
        return _Line(line.places, line.step, line.stray, rounded=True)
    return line if line.stray <= jitter else _slipped(steps)


def _slipped(steps: Floats) -> _Line | None:
    """Even steps but for a few, where a clock was set or a logger started again."""
    usual = np.median(steps)
    counts = np.rint(steps / usual) if usual > steps.max() * EPS else np.zeros(1)
    if (places := _places(counts)) is None:
        return None
    odd = np.abs(steps / usual - counts) > JITTER
    if not 0 < odd.sum() <= (len(steps) >= 20) + len(steps) // 100:
        return None
    line = _line(np.concatenate([[0], np.cumsum(np.where(odd, counts * usual, steps))]), places)
    return replace(line, slips=tuple((np.flatnonzero(odd) + 1).tolist())) if line.stray <= JITTER else None


def _line(offsets: Floats, places: Ints) -> _Line:
    """The least-squares line, worked out in steps so that it holds at any scale."""
    step = offsets[-1] / places[-1]
    errors = offsets / step
    errors -= places
    slope, spread = 0.0, np.ptp(errors)
    if spread > 1e-8:
        centred = places - places.mean()
        slope = centred @ errors / (centred @ centred)
        spread = np.ptp(errors - slope * centred)
    return _Line(places, float(step * (1 + slope)), float(spread) / 2)


def _roundings(x: Floats) -> list[float]:
    """The units that x may have been rounded to: by decimals, by significant digits, or as a binary float."""
    sample = np.abs(np.concatenate([x[:100], x[-100:]]))
    top = float(sample.max())
    decade = math.floor(math.log10(top))
    units = [math.ulp(top) * (2**29 if top < 1e38 and (sample.astype(np.float32) == sample).all() else 2)]
    for values in (sample, sample[sample >= 10.0**decade]):
        for power in range(decade, max(decade - 14, -300), -1):
            counts = values / 10.0**power
            if (np.abs(counts - np.rint(counts)) <= 8 * EPS * counts).all():
                units.append(10.0**power)
                break
    return units


def _simplest(step: float, doubt: float) -> float:
    """The roundest step or rate within `doubt`: 2e-8 and 1/12, and not 1.99999997e-8 and 0.0833334."""
    for digits in range(1, 13):
        for simple in (float(f"{step:.{digits}g}"), 1 / float(f"{1 / step:.{digits}g}")):
            if abs(simple - step) <= doubt:
                return simple
    return step


def _durations(x: XValues) -> Grid | None:
    ticks: XValues = (x - x[0]).view(np.int64)
    weekly = np.median(np.diff(ticks[:200])) == 7 * DAY  # a holiday moves a weekly date by a day or two
    line = _straight(
        ticks.astype(float),
        lambda: [float(unit) for unit in (DAY, 60 * SECOND, SECOND, 10**4, 1000, 1) if not (ticks % unit).any()],
        0.25 if weekly else JITTER,
    )
    if line is None or (line.stray > 0 and _months(x, exact=False)):
        return None
    whole = (round(line.step / unit) * unit for unit in DURATIONS.values())
    step = next((step for step in whole if step and abs(step - line.step) <= line.doubt), None)
    return line.grid(Duration(float(step or round(_simplest(line.step / SECOND, line.doubt / SECOND) * SECOND, 6))))


def _hours(x: XValues) -> Grid | None:
    """A fixed step, unless it leaves many gaps that are only the hours or days when nothing is recorded."""
    grid = _durations(x)
    if grid and grid.absent < 0.15 * len(x):
        return grid
    days, day = np.unique(x.astype("datetime64[D]"), return_inverse=True)
    times, time, counts = np.unique(time_of_day(x), return_inverse=True, return_counts=True)
    if len(days) < 3 or len(times) < 2 or 2 * counts.min() < len(days) or len(x) < 0.7 * len(days) * len(times):
        return grid
    daily = grid_of(days.astype(x.dtype))
    if not daily or not (isinstance(daily.sampling, WorkingDays) or daily.sampling == Duration(DAY)):
        return grid
    week = daily.sampling.week if isinstance(daily.sampling, WorkingDays) else EVERY_DAY
    places = daily.places[day] * len(times) + time
    hours = Grid(places - places[0], OpeningHours(tuple(times.astype(np.int64).tolist()), week))
    # One weekend without data may as well be an outage.
    is_outage = grid and len(times) == grid.sampling.season and len(days) < 8
    return grid if is_outage or (grid and grid.absent <= hours.absent) else hours


def _months(x: XValues, *, exact: bool) -> Grid | None:
    """Months on one day of the month, or unless `exact`, within a few days of it."""
    if x[1] - x[0] < np.timedelta64(24, "D"):
        return None
    months = x.astype("datetime64[M]")
    steps: XValues = np.diff(months.astype(np.int64))
    count = int(steps.min())
    if count < 1 or (steps % count).any() or (places := _places(steps // count)) is None:
        return None
    days = (x.astype("datetime64[D]") - months).astype(np.int64) + 1
    if exact:
        samplings = [Months(count, 31), Months(count, int(days.max()))]
        return next(
            (Grid(places, sampling) for sampling in samplings if (sampling.advance(x[0], places) == x).all()), None
        )
    usual = int(np.bincount(days).argmax())
    working = bool(np.is_busday(x.astype("datetime64[D]")).all())
    sampling = Months(count, 31 if usual >= 28 else usual, working)
    near = np.abs(sampling.advance(x[0], places) - x) <= np.timedelta64(4, "D")
    return Grid(places, sampling) if near.all() else None


def _working_days(x: XValues) -> Grid | None:
    if x[1] - x[0] < np.timedelta64(1, "D") or np.ptp(time_of_day(x)) > np.timedelta64(4, "h"):
        return None
    days = x.astype("datetime64[D]")
    if np.ptp(np.diff(days)) == np.timedelta64(0, "D"):
        return None
    used = np.bincount((days.astype(np.int64) + 3) % 7, minlength=7)  # 1970 began on a Thursday
    weeks = [MONDAY_TO_FRIDAY] if not used[5:].any() else []
    if 2 <= np.count_nonzero(used) < 7 and used[used > 0].min() >= 3:
        weeks.append("".join("1" if count else "0" for count in used))
    for week in weeks:
        counts = np.busday_count(days[:-1], days[1:], weekmask=week)
        if np.mean(counts == 1) >= (0.5 if len(x) < 10 else 0.75):
            places = _places(np.where(counts > LONGEST_HOLIDAY + 1, counts, np.minimum(counts, 1)))
            return None if places is None else Grid(places, WorkingDays(week))
    return None
