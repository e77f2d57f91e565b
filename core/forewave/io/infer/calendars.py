"""One series laid out as a calendar: a row for each year, month or day, and a column for each part of it."""

import re
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats, Ints, XValues
from forewave.data.axis import DATES
from forewave.data.sampling import DAY, SECOND, time_of_day
from forewave.data.table import Column, Table
from forewave.io.infer.dates import dates_from, is_time, period_named, times_in
from forewave.io.infer.roles import count_of, is_even, is_monotonic
from forewave.io.infer.stamps import known, stamps
from forewave.notes import Note

AS_IT_IS = "To take the columns as they are, set series in to columns."
_NUMBERED = re.compile(r"(?i)(?:(?:h|he|hr|hour|d|day)[ _]?)?(\d\d?)")
_LEADING = 8  # columns that may stand before the parts


def from_calendar(table: Table) -> Table | None:
    """The table as dates and one series, if it is a calendar."""
    return _from_years(table) or _from_days(table)


def is_nameless(table: Table) -> bool:
    return all(column.name == f"Column {number}" for number, column in enumerate(table.columns, 1))


def are_real(columns: tuple[Column, ...]) -> bool:
    return all(column.values.dtype.kind == "f" and not column.problem for column in columns)


def _from_years(table: Table) -> Table | None:
    """A row for each year and a column for each month or quarter, as climate records and R print them."""
    for at in range(1, _LEADING):
        for count in (12, 4):
            parts = table.columns[at : at + count]
            if len(parts) < count or not are_real((table.columns[at - 1], *parts)):
                continue
            years = table.columns[at - 1].values
            rows = (years >= 1) & (years <= 9999) & (years == np.round(years))
            is_bare = at == 1 and count == 12 == len(table.columns) - 1 and is_nameless(table)
            is_numbered = count == 12 and _numbers(table.columns[at : at + 13]) == list(range(1, 13))
            months = np.array([period_named(column.name) or 0 for column in parts])
            if (is_bare or is_numbered) and 1500 <= years[0] <= 2200 and _are_alike(parts):
                months = np.arange(1, 13)
            if not months.all() or (np.diff(months) % 12 != 12 // count).any():
                continue
            if rows.mean() > 0.8 and len(np.unique(years[rows])) > 0.8 * len(years):  # the heading may come again
                order = np.flatnonzero(rows)[np.argsort(years[rows], kind="stable")]
                dates = dates_from(years[order, None].astype(np.int64) + (months < months[0]), months, 1)
                return _unrolled(table, "years", Column("Date", dates), parts, order)
    return None


def _are_alike(columns: tuple[Column, ...]) -> bool:
    """Whether the columns may hold one quantity: their scatters are within a factor of ten."""
    spreads = [
        np.subtract(*np.quantile(known(column.values), [0.75, 0.25])) if count_of(column) else 0 for column in columns
    ]
    return bool(0 < max(spreads) < 10 * min(spreads))


def _numbers(columns: tuple[Column, ...]) -> list[int]:
    """The numbers in those headings that are no more than a number, perhaps of an hour or a day."""
    return [int(found[1]) for column in columns if (found := _NUMBERED.fullmatch(column.name))]


def _from_days(table: Table) -> Table | None:
    """A row for each day and a column for each time of day, as meters give them, or likewise months and their days."""
    timed = tuple(column for column in table.columns if ":" in column.name and is_time(column.name))
    parts = timed or tuple(column for column in table.columns if _NUMBERED.fullmatch(column.name))
    if len(parts) < 4 or not are_real(parts):
        return None
    dated = (stamps(table, index)[0] for index in range(min(_LEADING, len(table.columns))))
    x = next((column for column in dated if column.is_dates), None)
    if not x or len(known(x.values)) < 2 or not is_monotonic(x.values) or time_of_day(known(x.values)).any():
        return None
    order = np.argsort(x.values)
    starts, numbers = x.values[order, None], _numbers(parts)
    is_monthly = (known(x.values) == known(x.values).astype("datetime64[M]")).all()
    if timed:
        clock = times_in(np.array([column.name for column in parts]), None)
        if not clock.is_clock or not is_even(seconds := np.unwrap(clock.values, period=86_400)):
            return None
        ticks: Floats | Ints = seconds * SECOND
    elif is_monthly and numbers == list(range(1, 32)):
        days: XValues = starts + np.arange(31).astype("timedelta64[D]")
        days[days.astype("datetime64[M]") != starts] = np.datetime64("NaT")
        return _unrolled(table, "months", replace(x, values=days), parts, order)
    elif not is_monthly and len(numbers) in (24, 48, 96) and numbers[0] < 2 and (np.diff(numbers) == 1).all():
        ticks = np.array(numbers) * (DAY // len(numbers))
    else:
        return None
    return _unrolled(table, "days", replace(x, values=starts + ticks.astype("timedelta64[us]")), parts, order)


def _unrolled(table: Table, rows: str, x: Column, parts: tuple[Column, ...], order: Ints) -> Table:
    """`x` has a date for each cell of the `parts`, whose rows are taken in this `order`."""
    dates, values = x.values.astype(DATES).ravel(), np.column_stack([part.values[order] for part in parts]).ravel()
    exists = ~np.isnat(dates)
    series = Column("y", values[exists], parts[0].unit, tuple(note for part in parts for note in part.notes))
    note = Note(f"The table of {rows} was read as one series, row after row. {AS_IT_IS}", "layout")
    return replace(table, columns=(replace(x, values=dates[exists]), series), notes=(*table.notes, note))
