"""The x values of a column, where time is spread over several columns or written as plain numbers."""

import re
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.sampling import SECOND, time_of_day
from forewave.data.table import Column, Table
from forewave.io.formats.serial import from_serial
from forewave.io.infer.dates import dates_from
from forewave.notes import Note

_PARTS = (  # name, lowest, highest
    ("#?y+r?|year|jahr|an+[eéoñ]+", 1000, 2500),
    ("m+|mo|mon|month|monat|mois|mes", 1, 12),
    ("d+|dy|day|tag|jour|d[ií]a", 1, 31),
    ("h+|hr|hour|stunde", 0, 24),
    ("m+|mn|mi|min|minute", 0, 59),
    ("s+|sec|second", 0, 59),
)
_QUARTER = ("q|qtr|quarter", 1, 4)
_DAY_OF_YEAR = ("doy|yday|day[ _]?of[ _]?year", 1, 366)


def known(values: XValues) -> XValues:
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def stamps(table: Table, index: int) -> tuple[Column, tuple[int, ...]]:
    """Column `index` as x values, and the columns that they come from."""
    column = table.columns[index]
    if column.problem or column.is_complex or not len(known(column.values[:1000])):
        return column, (index,)
    if column.is_clock:
        return _past_midnight(column), (index,)
    if not column.is_dates and (parts := _from_parts(table, index)):
        return parts
    column = column if column.is_dates else _from_number(column)
    for other in (index + 1, index - 1) if column.is_dates else ():
        clock = table.columns[other] if 0 <= other < len(table.columns) else column
        if clock.is_clock and _repeats(column.values) and not time_of_day(known(column.values)).any():
            values = column.values + np.rint(clock.values * SECOND).astype("timedelta64[us]")
            return replace(column, values=values, notes=column.notes + clock.notes), (index, other)
    return column, (index,)


def _repeats(values: XValues) -> bool:
    return bool((values[1:] == values[:-1]).any())


def _past_midnight(column: Column) -> Column:
    values, finite = column.values.copy(), np.isfinite(column.values)
    if values[finite].max() <= 86_400 and (np.diff(values[finite]) < 0).any():
        values[finite] = np.unwrap(values[finite], period=86_400)
    return replace(column, values=values)


def _is_whole(values: Floats, low: float, high: float) -> bool:
    def check(values: Floats) -> bool:
        return bool(len(values) and values.min() >= low and values.max() <= high and not (values % 1).any())

    return check(known(values[:1000])) and check(known(values))


def _is_part(table: Table, index: int, part: tuple[str, int, int], *, named: bool = False) -> bool:
    if not 0 <= index < len(table.columns) or (column := table.columns[index]).values.dtype.kind != "f":
        return False
    name, low, high = part
    fits = re.fullmatch(name if named else rf"{name}|column \d+", column.name.lower())
    return bool(fits) and _is_whole(column.values, low, high)


def _from_parts(table: Table, index: int) -> tuple[Column, tuple[int, ...]] | None:
    """Dates from a column of years that repeat, and the months, days and so on beside it."""
    years = table.columns[index].values
    if not _is_part(table, index, _PARTS[0]) or not _repeats(years):
        return None
    side = -1 if _is_part(table, index - 1, _PARTS[1], named=True) else 1
    used, parts = [index], [years, *(np.full(len(years), float(low)) for _, low, _ in _PARTS[1:])]
    extra_days = np.zeros(len(years))
    if _is_part(table, index + 1, _DAY_OF_YEAR, named=True):
        used, extra_days = [index, index + 1], table.columns[index + 1].values - 1
    elif _is_part(table, index + 1, _QUARTER, named=True):
        used, parts[1] = [index, index + 1], 3 * table.columns[index + 1].values - 2
    dates = _composed(parts, extra_days)
    for at, part in enumerate(_PARTS[1:] if len(used) == 1 else (), 1):
        if not _repeats(dates) or not _is_part(table, index + side * at, part):
            break
        used.append(index + side * at)
        parts[at] = table.columns[used[-1]].values
        dates = _composed(parts, extra_days)
    return (Column("Date", dates), tuple(used)) if len(used) > 1 else None


def _composed(parts: list[Floats], extra_days: Floats | float = 0.0) -> XValues:
    """From year, month, day, hour, minute and second; the later ones may be left out."""
    parts = parts + [np.full(len(parts[0]), float(low)) for _, low, _ in _PARTS[len(parts) :]]
    complete = np.isfinite(sum(parts) + extra_days)
    year, month, day, hour, minute, second, days = (
        np.where(complete, part, 0).astype(np.int64) for part in (*parts, extra_days)
    )
    dates = dates_from(year, month * (minute < 60) * (second < 60), day, ((hour * 60 + minute) * 60 + second) * SECOND)
    return np.asarray(dates + days.astype("timedelta64[D]"))


def _from_decimals(values: Floats) -> XValues | None:
    """Months written as 01.2019 or 2019.01."""
    whole = np.floor(values)
    for year, month in (((values - whole) * 10_000, whole), (whole, (values - whole) * 100)):
        year, month = np.round(year, 6), np.round(month, 6)
        if _is_whole(year, 1700, 2200) and _is_whole(month, 1, 12) and len(np.unique(known(month))) > 2:
            return _composed([year, month])
    return None


def _from_number(column: Column) -> Column:
    """Dates from numbers such as 20240131, or from a spreadsheet's day numbers under the name Date."""
    values = column.values
    if (
        re.fullmatch(r"(?i)dat(e|um)|mon(th|at)?|period", column.name)
        and (months := _from_decimals(values)) is not None
    ):
        return replace(column, values=months, unit="")
    for count in range(2, 7):
        scale = 100.0 ** (count - 1)
        is_likely = count > 2 or len(values) > 12 or re.search(r"(?i)dat|mon|time|period|ym", column.name)
        if is_likely and _is_whole(values, (1700 if count < 4 else 1900) * scale, 2200 * scale):
            parts = [values // scale, *(values // 100.0**power % 100 for power in reversed(range(count - 1)))]
            dates = _composed(parts)
            if np.array_equal(np.isnat(dates), np.isnan(values)):
                return replace(column, values=dates, unit="")
    is_named = re.fullmatch(r"(?i)(observation.)?dat(e|um)(.?time)?", column.name)
    if is_named and known(values).min() > 3000 and known(values).max() < 80_000:
        dates = from_serial(values)
        seconds = (dates + np.timedelta64(500, "ms")).astype("datetime64[s]").astype(dates.dtype)
        note = f"The numbers under {column.name} were read as a spreadsheet's dates."
        return replace(
            column, values=dates if _repeats(seconds) else seconds, notes=(*column.notes, Note(note, "axis"))
        )
    return column
