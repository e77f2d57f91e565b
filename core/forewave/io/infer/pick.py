"""Which part of a file is the series."""

import csv
import numbers
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from forewave.data.sampling import DAY, DURATIONS, MONTHS, Duration, Even, Months, Sampling, WorkingDays
from forewave.io.formats.layout import Layout
from forewave.options.declarations import option
from forewave.options.kinds import Flag, Kind, Number, Position, require

NO_COLUMN = 0
Wanted = int | str | tuple[int | str, ...]
_SHORT_UNITS = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "d": "day", "w": "week"}
_LENGTHS = DURATIONS | {"ms": 1000, "millisecond": 1000}


@dataclass(frozen=True)
class NameOrNumber(Kind):
    """A column or a sheet. Digits given as text stay text, since a column may be named "2024"."""

    lowest: int = 1

    @property
    def wanted(self) -> str:
        return "a name, or a number from 1" + ("" if self.lowest else ", or 0 for none")

    def check(self, value: Any) -> int | str:
        if isinstance(value, str):
            require(value.strip())
            return value.strip()
        require(isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= self.lowest)
        return int(value)


class Columns(NameOrNumber):
    """One column, or a tuple of several. In text, commas part them, and quotes keep a name whole."""

    @property
    def wanted(self) -> str:
        return f"{super().wanted}, or a list of them"

    def check(self, value: Any) -> Any:
        if isinstance(value, str) and "," in value and "\n" not in value and "\r" not in value:
            parts = [part.strip() for part in next(csv.reader([value[:10_000]], skipinitialspace=True))]
            value = (
                [int(part) if re.fullmatch(r"[1-9]\d{0,8}", part) else part for part in parts] if all(parts) else value
            )
        if isinstance(value, str | numbers.Number):
            return super().check(value)
        items = tuple(map(super().check, value))
        require(items)
        return items if items[1:] else items[0]

    def text(self, value: Any) -> str:
        names = map(str, each_of(value))
        return ",".join('"{}"'.format(name.replace('"', '""')) if "," in name else name for name in names)


def is_none(wanted: Wanted | None) -> bool:
    """Whether the user asks for no column."""
    return wanted is not None and str(wanted).lower() in (str(NO_COLUMN), "none")


def each_of(wanted: Wanted | None) -> tuple[int | str, ...]:
    """The columns that an option names."""
    return () if wanted is None else wanted if isinstance(wanted, tuple) else (wanted,)


class Stride(Kind):
    """A step along x: a number, or a length of time as text."""

    @property
    def wanted(self) -> str:
        return 'a number other than 0, or a time such as "6 min", "1 month" or "1 working day"'

    def check(self, value: Any) -> float | str:
        try:
            step: float | str = Number().check(value)
        except ValueError:
            step = " ".join(str(value).lower().split())
        require(stride_of(step, np.datetime64("2000-01-01", "us") if isinstance(step, str) else 0.0)[0].size)
        return step

    def text(self, value: Any) -> str:
        return value if isinstance(value, str) else Number().text(value)


def stride_of(step: float | str, first: Any) -> tuple[Sampling, bool]:
    """The sampling of a typed step from the x value `first`, and whether it runs backward. Dates step in days."""
    dated = isinstance(first, np.datetime64)
    if not isinstance(step, str):
        return Duration(abs(step) * DAY) if dated else Even(abs(step)), step < 0
    found = re.fullmatch(r"(-?)([\d.]+(?:e[-+]?\d+)?)? ?(m?s|[a-z ]+?)s?", step)
    if not found:
        raise ValueError(step)
    count, unit, backward = Number().check(found[2] or 1), _SHORT_UNITS.get(found[3], found[3]), bool(found[1])
    require(unit in _LENGTHS or (unit in MONTHS and count % 1 == 0) or (unit == "working day" and count == 1))
    if not dated:
        return Even(count, unit), backward
    if unit in MONTHS:
        day = first.item().day
        is_last = (first + np.timedelta64(1, "D")).item().day == 1
        return Months(int(count) * MONTHS[unit], 31 if is_last else day), backward
    return Duration(count * _LENGTHS[unit]) if unit in _LENGTHS else WorkingDays(), backward


@dataclass(frozen=True)
class ReadOptions(Layout):
    sheet: int | str | None = option(
        None, NameOrNumber(), "Sheet", "The sheet of a workbook, by name or number from 1.", "the first with data"
    )
    x: int | str | None = option(
        None,
        NameOrNumber(NO_COLUMN),
        "x column",
        "The column of times or positions, by name or number from 1. With 0 or none, the rows are counted.",
        "from the file",
    )
    y: int | str | tuple[int | str, ...] | None = option(
        None,
        Columns(),
        "y column",
        "The column of values, by name or number from 1. Several, as in 2,3,4, are channels.",
        "from the file",
    )
    imag: int | str | tuple[int | str, ...] | None = option(
        None,
        Columns(NO_COLUMN),
        "Imaginary part",
        "The column of imaginary parts, one for each y. With 0 or none, y is real.",
        "from the names",
    )
    regressors: int | str | tuple[int | str, ...] | None = option(
        None,
        Columns(),
        "Regressors",
        "Columns that drive y, such as a price or the weather. Their rows past the last y are their future values.",
        "none",
    )
    x_first: float | str | None = option(
        None, Position(), "First x", "The x of the first row, a number or a date, in place of an x column.", "0"
    )
    x_step: float | str | None = option(
        None,
        Stride(),
        "x step",
        'The step from row to row, in place of an x column: a number, or a time such as "6 min" or "1 month".',
        "1",
    )
    resample: bool = option(False, Flag(), "Resample", "Put unevenly spaced data on an even grid.")
    keep_marks: bool = option(
        False, Flag(), "Keep -9999", "Take marks such as -9999 and -99.99 for values, and not for gaps."
    )

    @property
    def is_typed(self) -> bool:
        return self.x_first is not None or self.x_step is not None

    @property
    def counts_rows(self) -> bool:
        """Whether the user wants no x column."""
        return self.is_typed if self.x is None else is_none(self.x)

    def unused(self) -> dict[str, str]:
        if self.counts_rows:
            return {"resample": "Counted rows are evenly spaced already."}
        return {} if self.x is None else dict.fromkeys(("x_first", "x_step"), "x comes from a column.")
