"""The rules by which an axis goes on past its ends."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from forewave.arrays import Ints, XValues

SECOND = 10**6  # dates count microseconds
DAY = 86_400 * SECOND
DURATIONS = {"week": 7 * DAY, "day": DAY, "hour": 3600 * SECOND, "minute": 60 * SECOND, "second": SECOND}
MONTHS = {"year": 12, "quarter": 3, "month": 1}
ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
MONDAY_TO_FRIDAY, EVERY_DAY = "1111100", "1111111"


class Sampling(Protocol):
    def advance(self, anchor: Any, steps: Ints) -> XValues:
        """The x values that lie `steps` samples from the x value `anchor`."""

    @property
    def size(self) -> float:
        """One step, in `unit`."""

    @property
    def unit(self) -> str:
        """The calendar's unit, such as "month"; empty where x is a plain number."""

    @property
    def season(self) -> int | None:
        """The samples in the calendar's own cycle, such as 12 for months."""


@dataclass(frozen=True)
class Even:
    """A fixed numeric step."""

    size: float = 1.0
    unit: str = ""
    season: int | None = None

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        return np.asarray(anchor + self.size * steps, dtype=float)


@dataclass(frozen=True)
class Duration:
    """A fixed length of time."""

    microseconds: float

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        return np.asarray(anchor + np.rint(self.microseconds * steps).astype("timedelta64[us]"))

    @property
    def size(self) -> float:
        return self.microseconds / DURATIONS[self.unit]

    @property
    def unit(self) -> str:
        return next((unit for unit, length in DURATIONS.items() if self.microseconds % length == 0), "second")

    @property
    def season(self) -> int | None:
        if 60 * SECOND <= self.microseconds < DAY and DAY % self.microseconds == 0:
            return int(DAY // self.microseconds)
        return {DAY: 7, 7 * DAY: 52, 14 * DAY: 26}.get(round(self.microseconds))


@dataclass(frozen=True)
class Months:
    """Every `count` months on one `day`, or on the last day of a shorter month: 31 means month ends.

    With `working`, a date on a weekend moves to the nearest later weekday of its month, or else the one before.
    """

    count: int = 1
    day: int = 1
    working: bool = False

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        months = anchor.astype("datetime64[M]") + self.count * steps * ONE_MONTH
        days = np.minimum(months + (self.day - 1) * ONE_DAY, months + ONE_MONTH - ONE_DAY)
        if self.working:
            days = np.busday_offset(days, 0, roll="modifiedfollowing")
        return np.asarray(days + time_of_day(anchor))

    @property
    def size(self) -> float:
        return self.count / MONTHS[self.unit]

    @property
    def unit(self) -> str:
        return next(unit for unit, length in MONTHS.items() if self.count % length == 0)

    @property
    def season(self) -> int | None:
        return 12 // self.count if self.count in (1, 2, 3, 4, 6) else None


@dataclass(frozen=True)
class WorkingDays:
    """The days that `week` marks with 1, Monday first. Holidays to come are not known."""

    week: str = MONDAY_TO_FRIDAY

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        days = np.busday_offset(anchor.astype("datetime64[D]"), steps, roll="forward", weekmask=self.week)
        return np.asarray(days + time_of_day(anchor))

    @property
    def size(self) -> float:
        return 1.0

    @property
    def unit(self) -> str:
        return "working day"

    @property
    def season(self) -> int | None:
        return self.week.count("1")


@dataclass(frozen=True)
class OpeningHours:
    """The same `times`, in microseconds after midnight, on each of the days that `week` marks with 1."""

    times: tuple[int, ...]
    week: str = EVERY_DAY

    def advance(self, anchor: Any, steps: Ints) -> XValues:
        times = np.array(self.times, "timedelta64[us]")
        count, place = np.divmod(np.searchsorted(times, time_of_day(anchor)) + steps, len(times))
        days = np.busday_offset(anchor.astype("datetime64[D]"), count, roll="forward", weekmask=self.week)
        return np.asarray(days + times[place])

    @property
    def size(self) -> float:
        return self._usual.size

    @property
    def unit(self) -> str:
        return f"working {self._usual.unit}"

    @property
    def season(self) -> int | None:
        return len(self.times)

    @property
    def _usual(self) -> Duration:
        return Duration(float(np.diff(self.times).min()))


def time_of_day(dates: Any) -> Any:
    return dates - dates.astype("datetime64[D]")
