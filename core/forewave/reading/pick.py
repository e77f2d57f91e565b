"""Which part of a file is the series."""

import numbers
from dataclasses import dataclass
from typing import Any

from forewave.formats.layout import Layout
from forewave.kinds import Flag, Kind, Number, Position, require
from forewave.options import option

NO_COLUMN = 0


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


@dataclass(frozen=True)
class Pick(Layout):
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
    y: int | str | None = option(
        None, NameOrNumber(), "y column", "The column of values, by name or number from 1.", "from the file"
    )
    x_first: float | str | None = option(
        None, Position(), "First x", "The x of the first row, a number or a date, in place of an x column.", "0"
    )
    x_step: float | str | None = option(
        None, Number(), "x step", "The step from row to row, in place of an x column.", "1"
    )
    resample: bool = option(False, Flag(), "Resample", "Put unevenly spaced data on an even grid, by a spline.")
