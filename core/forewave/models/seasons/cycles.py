"""The cycles that a series may repeat in: a number of points, or a part of the calendar."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np
import scipy

from forewave.arrays import Ints, XValues, standardize
from forewave.data.history import History
from forewave.data.sampling import DAY
from forewave.models.transformed import remembered

OUTSIDE = -1  # the phase of a point that a cycle does not apply to
_MOST_A_DAY = 1440
_MOST_GROUPS = 52
_CHANCE = 1e-3


class Cycle(Protocol):
    dated: ClassVar[bool]  # whether the calendar sets it

    @property
    def name(self) -> str:
        """Such as "the day of the week"."""

    @property
    def length(self) -> int:
        """About how many points it takes to come round."""

    def places(self, history: History, n: int) -> tuple[Ints, Ints]:
        """For each value and n more points: which turn of the cycle it lies in, and its phase there."""


@dataclass(frozen=True)
class Period:
    dated: ClassVar[bool] = False
    length: int

    @property
    def name(self) -> str:
        return f"a season of {self.length:,} points"

    def places(self, history: History, n: int) -> tuple[Ints, Ints]:
        return np.divmod(np.arange(-len(history), n), self.length)


@dataclass(frozen=True)
class CalendarCycle:
    """`rule` gives the turns and phases of days. The time of day is part of the phase too, if `timed`."""

    dated: ClassVar[bool] = True
    name: str
    length: int
    rule: Callable[[XValues], tuple[Ints, Ints]]
    timed: bool = True

    @remembered
    def places(self, history: History, n: int) -> tuple[Ints, Ints]:
        if not history.axis.is_dates:  # the model is applied to a record without dates
            return Period(self.length).places(history, n)
        clock = _clock(history, n)
        days = clock.astype("datetime64[D]")
        turns, phases = self.rule(days)
        # Seconds, so that a logger's jitter does not make new phases.
        times = (clock - days).astype("timedelta64[s]").astype(np.int64) * self.timed
        return turns, np.where(phases == OUTSIDE, OUTSIDE, phases * 86_400 + times)


@remembered
def _clock(history: History, n: int) -> XValues:
    return history.clock(n)


def plainly_acts(cycle: Cycle, history: History) -> bool:
    """By an analysis of variance of the values, with neighbouring phases of a long cycle grouped."""
    known, ranks = np.unique(cycle.places(history, 0)[1], return_inverse=True)
    count, z = min(len(known), _MOST_GROUPS), standardize(history.values)[0]
    groups = ranks * count // len(known)
    explained = (np.bincount(groups, z) ** 2 / np.bincount(groups)).sum() / (z @ z)
    return bool(scipy.special.betainc((len(z) - count) / 2, (count - 1) / 2, max(0.0, 1 - explained)) < _CHANCE)


def calendar_cycles(history: History) -> tuple[CalendarCycle, ...]:
    """Those that come round twice in the history, if it has dates and a point every week at least. Shortest first."""
    if not history.axis.is_dates:
        return ()
    clock = history.clock()
    days = clock.astype("datetime64[D]").astype(np.int64)
    step = float(np.median(np.abs(np.diff(clock)) / np.timedelta64(DAY, "us")))
    a_day = len(np.unique(clock - clock.astype("datetime64[D]"))) if step < 1 else 1
    if a_day > min(_MOST_A_DAY, 1.01 / step + 1) or step > 7:  # the step does not divide the day
        return ()
    a_week = a_day * len(np.unique(days % 7)) if step <= 1 else 7 / step
    week, month, year = (round(a_week * weeks) for weeks in (1, 4.35, 52.18))
    cycles = [CalendarCycle("the time of day", a_day, _day)] if a_day > 1 else []
    cycles += [CalendarCycle("the weekend", week, _weekend)] if a_day > 1 and len(clock) > week else []
    if step <= 1:
        cycles += [CalendarCycle("the day of the week", week, _week)]
        cycles += [
            CalendarCycle("the first of the month", month, _first),
            CalendarCycle("the end of the month", month, _last),
        ]
    cycles += [CalendarCycle("the time of year", year, _date if step <= 1 else _week_of_year, timed=False)]
    return tuple(cycle for cycle in cycles if cycle.rule is _weekend or 2 * cycle.length <= len(clock))


def _day(days: XValues) -> tuple[Ints, Ints]:
    return days.astype(np.int64), np.zeros(len(days), np.int64)


def _week(days: XValues) -> tuple[Ints, Ints]:
    return np.divmod(days.astype(np.int64) + 3, 7)  # day 0 was a Thursday


def _weekend(days: XValues) -> tuple[Ints, Ints]:
    return days.astype(np.int64), np.where(_week(days)[1] >= 5, 0, OUTSIDE)


def _first(days: XValues) -> tuple[Ints, Ints]:
    months = days.astype("datetime64[M]")
    first = np.busday_offset(months.astype(days.dtype), 0, "forward", _days_open(days))
    return months.astype(np.int64), np.where(days == first, 0, OUTSIDE)


def _last(days: XValues) -> tuple[Ints, Ints]:
    months = days.astype("datetime64[M]")
    last = np.busday_offset((months + 1).astype(days.dtype) - 1, 0, "backward", _days_open(days))
    return months.astype(np.int64), np.where(days == last, 0, OUTSIDE)


def _days_open(days: XValues) -> list[bool]:
    return [bool(count) for count in np.bincount(_week(days)[1], minlength=7)]


def _date(days: XValues) -> tuple[Ints, Ints]:
    months = days.astype("datetime64[M]")
    years, month = np.divmod(months.astype(np.int64), 12)
    return years, 31 * month + (days - months).astype(np.int64)


def _week_of_year(days: XValues) -> tuple[Ints, Ints]:
    years = days.astype("datetime64[Y]")
    return years.astype(np.int64), np.minimum((days - years).astype(np.int64) // 7, 51)
