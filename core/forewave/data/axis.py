"""The x values of a series, numeric or calendar, which can extend themselves either way."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.sampling import Even, Sampling
from forewave.errors import ForewaveError

DATES = np.dtype("datetime64[us]")


@dataclass(frozen=True)
class Zone:
    """`name` is an IANA name, or a fixed offset such as "UTC+01:00".

    x runs `offset` seconds ahead of UTC all year. With None, x is the local clock itself, as daily data is.
    """

    name: str
    offset: int | None = None
    is_guess: bool = False  # its clocks change as the data's do, but the data does not say its offset from UTC

    def localized(self, x: XValues) -> Any:
        """x as a pandas DatetimeIndex in this zone."""
        import pandas

        if self.offset is None:
            first = np.ones(len(x), bool)  # of a time that comes twice when the clocks go back
            return pandas.DatetimeIndex(x).tz_localize(self.name, ambiguous=first, nonexistent="shift_forward")
        return pandas.DatetimeIndex(x - np.timedelta64(self.offset, "s"), tz="UTC").tz_convert(self.name)

    def clock(self, x: XValues) -> XValues:
        """What the local clock shows at x."""
        if self.offset is None or self.name == fixed_name(self.offset):
            return x
        return np.asarray(self.localized(x).tz_localize(None), x.dtype)


def fixed_name(offset: int) -> str:
    """The name of the zone that is always `offset` seconds ahead of UTC."""
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"


@dataclass(frozen=True, eq=False)
class Axis:
    """A window of `rows` on an endless grid: the `known` x values, continued at their `sampling` on both sides.

    Slices keep the grid, so a forecast from part of a series lands on the x values that the file has there.
    """

    known: XValues
    sampling: Sampling
    rows: range
    name: str = "x"
    unit: str = ""
    zone: Zone | None = None

    @classmethod
    def even(cls, count: int, start: float = 0.0, step: float = 1.0, name: str = "x", unit: str = "") -> "Axis":
        return cls(np.array([float(start)]), Even(step), range(count), name, unit)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, part: slice) -> "Axis":
        return replace(self, rows=self.rows[part])

    def extended(self, before: int = 0, after: int = 0) -> "Axis":
        start, stride = self.rows.start, self.rows.step
        return replace(self, rows=range(start - before * stride, start + (len(self) + after) * stride, stride))

    def onward(self, n: int, *, backward: bool = False) -> "Axis":
        """With n more points in the direction of prediction."""
        return self.extended(before=n) if backward else self.extended(after=n)

    def beyond(self, n: int, *, backward: bool = False) -> "Axis":
        """The n points after this axis, or before it; ascending either way."""
        return self.extended(before=n)[:n] if backward else self.extended(after=n)[len(self) :]

    @cached_property
    def x(self) -> XValues:
        rows = np.arange(self.rows.start, self.rows.stop, self.rows.step)
        first, last = np.searchsorted(rows, [0, len(self.known)])
        before = self.sampling.advance(self.known[0], rows[:first])
        after = self.sampling.advance(self.known[-1], rows[last:] - (len(self.known) - 1))
        return np.concatenate([before, self.known[rows[first:last]], after])

    @property
    def is_dates(self) -> bool:
        return self.known.dtype.kind == "M"

    @cached_property
    def clock(self) -> XValues:
        """What the local clock shows at each point. It differs from x across a change to or from summer time."""
        return self.zone.clock(self.x) if self.zone else self.x

    def to_index(self) -> Any:
        """x as a pandas Index, in its time zone."""
        import pandas

        index = self.zone.localized(self.x) if self.zone and not self.zone.is_guess else pandas.Index(self.x)
        if self.is_dates and pandas.Timestamp.min <= self.x[0] and self.x[-1] <= pandas.Timestamp.max:
            index = index.as_unit(pandas.date_range("2000", periods=1).unit)  # so that it equals the user's own index
        return index.rename(self.name)

    @cached_property
    def numbers(self) -> Floats:
        """x as plain numbers; dates become seconds since 1970."""
        return as_numbers(self.x)

    @property
    def step(self) -> float:
        """The sampling interval, in `step_unit`."""
        return self.sampling.size * self.rows.step

    @property
    def step_unit(self) -> str:
        return self.sampling.unit or self.unit

    @property
    def season(self) -> int | None:
        """The points in the calendar's usual cycle. A thinned axis has none."""
        return self.sampling.season if self.rows.step == 1 else None

    def number(self, x: Any, option: str | None = None) -> float:
        """A user's x value (a number, a date or ISO text) on the scale of `numbers`.

        A time with an offset from UTC is that moment if the axis has a zone, and otherwise what its clock shows.
        """
        try:
            if not self.is_dates:
                return float(x)
            if isinstance(x, int | float):  # a bare year
                x = f"{x:04.0f}" if x == int(x) else repr(x)
            clock, offset = split_offset(x) if isinstance(x, str) else (x, None)
            dates = np.array([clock], dtype=DATES)
            if offset is not None and self.zone and not self.zone.is_guess:
                dates += np.timedelta64((self.zone.offset or 0) - offset, "s")
                dates = dates if self.zone.offset is not None else replace(self.zone, offset=0).clock(dates)
            return float(as_numbers(dates)[0])
        except (TypeError, ValueError):
            wanted = "a date" if self.is_dates else "a number"
            raise ForewaveError(
                f"{x!r} is not on this x axis: give {wanted}, such as {self.text(0)}.", option
            ) from None

    def text(self, index: int) -> str:
        """One x value as text that `number` reads back."""
        return x_text(self[index : index + 1 or None].x, 0)


def split_offset(text: str) -> tuple[str, int | None]:
    """ISO text without its offset from UTC, and that offset in seconds."""
    if not (found := re.fullmatch(r"(.*\d:\d\d(?:\.\d+)?)(?:Z|([-+])(\d\d):?(\d\d))", text.strip())):
        return text, None
    return found[1], int(found[2] + "60") * (60 * int(found[3]) + int(found[4])) if found[2] else 0


def x_text(x: XValues, at: int) -> str:
    return str(iso_text(x[[at]])[0]) if x.dtype.kind == "M" else f"{x[at]:.15g}"


def as_numbers(x: XValues) -> Floats:
    return x.astype(DATES).astype(np.int64) / 1e6 if x.dtype.kind == "M" else x


def iso_text(dates: XValues) -> XValues:
    """Dates as ISO text, no finer than they need."""
    known = dates[~np.isnat(dates)]
    unit: Any = next(unit for unit in ("D", "s", "ms", "us") if (known.astype(f"datetime64[{unit}]") == known).all())
    return np.datetime_as_string(dates, unit=unit)
