"""What the writers share: a table as the names and cells of a sheet."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from forewave.data.axis import iso_text
from forewave.data.sampling import time_of_day
from forewave.data.table import Column, Table
from forewave.io.formats.serial import FIRST, to_serial
from forewave.progress import tracked

DATE_FORMATS = ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss.000")
Value = float | str | None


def printable(text: object) -> str:
    return re.sub("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]+", " ", str(text))


@dataclass(frozen=True)
class Sheet:
    """`styles` has 0 for a plain column, and for one of dates the number of its date format, from 1."""

    table: Table
    styles: tuple[int, ...]

    @classmethod
    def of(cls, table: Table, last_year: int = 9999) -> "Sheet":
        return cls(table, tuple(date_style(column, last_year) for column in table.columns))

    def blocks(self) -> Iterator[tuple[int, list[list[Value]]]]:
        """The number of a first row, and the columns from there on; the names are row 0, and None is no cell."""
        columns = self.table.columns
        yield 0, [[printable(column.heading)] for column in columns]
        size = max(1, 20_000 // max(1, len(columns)))
        for start in tracked(range(0, len(self.table), size)):
            parts = (Column("", column.values[start : start + size]) for column in columns)
            yield start + 1, [_values(part, style) for part, style in zip(parts, self.styles, strict=True)]

    def cells(self) -> Iterator[tuple[int, int, float | str, int]]:
        """Row, column, value and style, row by row."""
        for start, columns in self.blocks():
            for row, values in enumerate(zip(*columns, strict=True), start):
                for column, value in enumerate(values):
                    if value is not None:
                        yield row, column, value, self.styles[column] if row else 0


def date_style(column: Column, last_year: int | None = None) -> int:
    """1 for days, 2 for seconds, 3 for finer; 0 for no dates, or dates outside a sheet that ends in `last_year`."""
    if not column.is_dates:
        return 0
    dates = column.values[~np.isnat(column.values)]
    if last_year and len(dates) and (dates.min() < FIRST or dates.max() >= np.datetime64(str(last_year + 1))):
        return 0
    return 1 + bool(time_of_day(dates).any()) + bool((dates != dates.astype("datetime64[s]")).any())


def _values(column: Column, style: int) -> list[Value]:
    if column.is_text:
        return [printable(text) if text else None for text in column.values.tolist()]
    if column.is_dates and not style:
        return [None if text == "NaT" else text for text in iso_text(column.values).tolist()]
    numbers = to_serial(column.values) if style else column.values.astype(float)
    return list(np.where(np.isfinite(numbers), numbers, np.array(None)).tolist())


def distinct(names: Iterable[str], shorten: Callable[[str, int], str]) -> list[str]:
    """Names that differ in any letter case. `shorten(name, n)` cuts a name to leave room for n more characters."""
    taken: dict[str, str] = {}
    counts: dict[str, int] = {}
    for name in names:
        own = stem = shorten(name, 0)
        while own.casefold() in taken:
            counts[stem] = count = counts.get(stem, 1) + 1
            own = f"{shorten(name, len(str(count)) + 1)}_{count}"
        taken[own.casefold()] = own
    return list(taken.values())


def sheet_names(tables: Sequence[Table], encoding: str = "utf-16-le") -> list[str]:
    """Names that Excel allows: 31 characters, none of them special."""

    def shorten(name: str, room: int) -> str:
        size = (31 - room) * len("a".encode(encoding))
        name = name.encode(encoding, "replace")[:size].decode(encoding, "ignore")
        return re.sub(r"[\[\]:*?/\\]", "_", name).strip("' ") or "Data"

    return distinct((re.sub(r"(?i)^history$", r"\g<0>_", printable(table.name)) for table in tables), shorten)
