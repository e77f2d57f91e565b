"""The x values of a column, where time is spread over several columns or written as plain numbers."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.sampling import DAY, SECOND, OpeningHours, time_of_day
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.serial import from_serial
from forewave.io.infer.dates import dates_from, times_in
from forewave.io.infer.spacing import grid_of
from forewave.io.infer.zones import without_summer_time
from forewave.notes import Note

_PARTS = {  # its names, and its lowest and highest value
    "year": ("#?y+r?|year|jahr|an+[eéoñ]+", 1000, 2500),
    "quarter": ("q|qtr|quarter", 1, 4),
    "month": ("m+|mo|mon|month|monat|mois|mes", 1, 12),
    "week": ("(iso.?)?(wk|week)|kw", 1, 53),
    "day": ("d+|dy|day|tag|jour|d[ií]a", 1, 31),
    "day of year": ("doy|[yj]day|day|day.?of.?year|julian.?day", 1, 366),
    "hour": ("h+|hr|he|hour(.?end(ing)?)?|stunde|heure|hora", 0, 24),
    "hhmm": ("hhmm|hrmn|time|hour.?min(ute)?", 0, 2400),
    "hhmmss": ("hhmmss|time", 0, 240_000),
    "minute": ("m+|mn|mi|min|minute", 0, 59),
    "second": ("s+|sec|second", 0, 59),
    "millisecond": ("ms|msec|milli(s|seconds?)", 0, 999),
    "period": ("(settlement|trading)?.?period|interval|half.?hour", 1, 100),
}
# The parts that may come next after each, the likeliest first.
_FINER = {
    "year": ("month", "quarter", "week", "day of year"),
    "month": ("day",),
    "day": ("hour", "hhmm", "hhmmss", "period"),
    "day of year": ("hour", "hhmm"),
    "hour": ("minute",),
    "minute": ("second",),
    "second": ("millisecond",),
}
_BY_PLACE = ("month", "day", "hour", "minute", "second")  # nameless columns after a year are these, in this order
_SECONDS = {"hour": 3600, "minute": 60, "second": 1, "millisecond": 0.001}
PART_NAME = re.compile(
    r"(?i)month|week|day|doy|h|hr|hour|m|min(ute)?|s|sec(ond)?|(m|u|n|milli|micro|nano)s(ec)?s?|period|half|(sub.?)?frame"
)
_SPELLINGS = ("yyyymm", "yyyyww", "yyyyq", "yyyy.q", "yymmdd", "ddmmyyyy", "mmddyyyy")
_NEAR = 12  # how many columns apart the parts of a date may stand
Stamps = tuple[Column, tuple[int, ...]]
_found: WeakKeyDictionary[Table, dict[int, Stamps]] = WeakKeyDictionary()


def known(values: XValues) -> XValues:
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def stamps(table: Table, index: int) -> Stamps:
    """Column `index` as x values, and the columns that they come from."""
    found = _found.setdefault(table, {})
    if index not in found:
        with np.errstate(over="ignore", invalid="ignore"):  # huge numbers merely fail the tests for dates
            column, used = _stamps(table, index)
        found[index] = without_summer_time(column), used
    return found[index]


def _stamps(table: Table, index: int) -> Stamps:
    column = _settled_by_clock(table, index)
    if column.problem or column.is_complex or not len(known(column.values[:1000])):
        return column, (index,)
    if column.is_clock:
        return _past_midnight(column), (index,)
    if not column.is_dates and (parts := _from_parts(table, index) or _nested(table, index)):
        return parts
    column = column if column.is_dates else _from_number(column)
    if column.is_dates and any(other.is_clock for other in table.columns[index + 1 : index + 2]):
        column = replace(column, values=filled_down(column.values))
    if not column.is_dates or not _repeats(column.values):
        return column, (index,)
    if time_of_day(known(column.values[:1000])).any():
        dates, used = _refined(table, column.values, {"second": index})
        return replace(column, values=dates), used
    dates, used = _refined(table, column.values, {"day": index})
    return replace(column, values=dates, notes=sum((table.columns[at].notes for at in used[1:]), column.notes)), used


def _settled_by_clock(table: Table, index: int) -> Column:
    """The column, or its dates if the times of day beside it settle whether the day or the month comes first."""
    column = table.columns[index]
    if column.problem and column.problem.option == "date_order" and column.codes is not None:
        for clock in table.columns[max(0, index - 1) : index + 2]:
            if clock.is_clock and len(column.labels) < 32 and (rows := (column.codes >= 0) & (clock.values >= 0)).any():
                pairs = np.unique([column.codes[rows], clock.values[rows] // 60 % 1440], axis=1).astype(int).T
                timed = [f"{column.labels[code]} {minute // 60:02}:{minute % 60:02}" for code, minute in pairs]
                with suppress(ForewaveError):
                    days = np.full(len(column.labels) + 1, np.datetime64("NaT", "us"))
                    days[pairs[:, 0]] = times_in(np.array(timed), None).values.astype("datetime64[D]")
                    return Column(column.name, days[column.codes])
    return column


def _repeats(values: XValues) -> bool:
    """Whether a value comes twice: in a row, or anywhere, as in a long table."""
    return bool((values[1:] == values[:-1]).any() or np.count_nonzero(values == values[0]) > 1)


def _past_midnight(column: Column) -> Column:
    values, finite = column.values.copy(), np.isfinite(column.values)
    if values[finite].max() <= 86_400 and (np.diff(values[finite]) < 0).any():
        values[finite] = np.unwrap(values[finite], period=86_400)
    return replace(column, values=values)


def is_whole(values: Floats, low: float, high: float) -> bool:
    def check(values: Floats) -> bool:
        return bool(len(values) and values.min() >= low and values.max() <= high and not (values % 1).any())

    return values.dtype.kind == "f" and check(known(values[:1000])) and check(known(values))


def _is_part(table: Table, index: int, part: str) -> bool:
    """Whether the column's values could be this part of a date."""
    scale = 4 if part == "hour" and index < len(table.columns) and _is_named(table, index, part) else 1  # as in 13.5
    return (
        0 <= index < len(table.columns)
        and not table.columns[index].is_clock
        and (values := table.columns[index].values).dtype.kind == "f"
        and is_whole(values * scale, *(scale * end for end in _PARTS[part][1:]))
    )


def _is_named(table: Table, index: int, part: str) -> bool:
    if table.columns[index].labels:  # such as "March" or "Q1", whose values are months
        return part == "month"
    return bool(re.fullmatch(rf"(?:{_PARTS[part][0]})_?(?: ?\(.*\))?", table.columns[index].name.lower().strip("<>")))


def filled_down(x: XValues) -> XValues:
    """Years or dates that are written only beside their first row, as merged cells are, in every row."""
    absent = np.isnan(x[:1000])
    if absent.mean() < 0.45:
        return x
    return x[np.maximum.accumulate(np.where(np.isnan(x), 0, np.arange(len(x))))]


def _nested(table: Table, index: int) -> Stamps | None:
    """x from parts of a time that make no date, such as a day and an hour, in the unit of the first.

    Each part runs through its cycle within one step of the part before. If that gives no even steps, rows are counted.
    """
    outer, used = table.columns[index], [index]
    while used[-1] + 1 < len(table.columns) and PART_NAME.fullmatch(table.columns[used[-1] + 1].name):
        used.append(used[-1] + 1)
    is_time = PART_NAME.fullmatch(outer.name) or (_is_named(table, index, "year") and len(outer.name) > 1)
    if not is_time or len(used) < 2 or len(table) < 8 or np.mean(np.diff(outer.values[:2000]) == 0) < 0.4:
        return None
    x, unit = outer.values, 1.0
    for count, inner in enumerate(used[1:], 2):
        levels = np.unique(known(table.columns[inner].values))
        if levels.dtype.kind != "f" or len(levels) < 2:
            return None
        unit /= levels[-1] - levels[0] + np.diff(levels).min()
        x = x + (table.columns[inner].values - levels[0]) * unit
        if not _repeats(x):
            is_even = grid_of(known(x)) and not _is_named(table, inner, "day")  # months differ in length
            return replace(outer, values=x) if is_even else Column("x", np.arange(len(x)) * 1.0), tuple(used[:count])
    return None


def _from_parts(table: Table, index: int) -> Stamps | None:
    """Dates from a column of years that repeat, and the months, days and so on in other columns."""
    years = filled_down(table.columns[index].values)
    if _is_named(table, index, "year") and len(table.columns[index].name) > 1 and is_whole(years, 0, 99):
        years = years + np.where(years < 69, 2000, 1900)
    if not is_whole(years, *_PARTS["year"][1:]) or not _repeats(years):
        return None
    start = _composed([years])
    readings = [_refined(table, start, {"year": index})]
    if _is_part(table, index + 1, "day of year"):  # it may stand between the year and the month
        dates, used = _refined(table, start, {"year": index}, skipped=1)
        days = (dates.astype("datetime64[D]") - start) / np.timedelta64(1, "D") + 1
        if len(used) > 2 and np.array_equal(days, table.columns[index + 1].values, equal_nan=True):
            readings.insert(0, (dates, tuple(dict.fromkeys((index, index + 1, *used)))))
    dates, used = readings[0]
    return (Column("Date", dates), used) if len(used) > 1 else None


def _refined(table: Table, dates: XValues, parts: dict[str, int], skipped: int = 0) -> tuple[XValues, tuple[int, ...]]:
    """Add finer parts while the dates repeat, and give the columns that were used.

    A column is a part if it is named so. The next one along is too, whatever its name, if that leads to even steps.
    """
    last, at = next(reversed(parts.items()))
    if not _repeats(dates):
        return dates, tuple(parts.values())
    for other in (max(parts.values()) + 1, min(parts.values()) - 1) if last.startswith("day") else ():
        if 0 <= other < len(table.columns) and (clock := table.columns[other]).is_clock:
            return dates + np.rint(clock.values * SECOND).astype("timedelta64[us]"), (*parts.values(), other)
    near = range(max(0, at - _NEAR), min(at + _NEAR, len(table.columns)))
    near_first = sorted(set(near) - set(parts.values()), key=lambda other: (abs(other - at), other < at))
    for part in _FINER.get(last, ()):
        for other in near_first:
            if _is_named(table, other, part) and _is_part(table, other, part):
                return _refined(table, _added(dates, part, table.columns[other].values), parts | {part: other})
    other = at + 1 + skipped
    for part in _FINER.get(last, ()):
        if (
            part in ("quarter", "week", "period", "hhmmss")
            or other in parts.values()
            or not _is_part(table, other, part)
        ):
            continue
        values = table.columns[other].values
        if set(parts) == {"day"} and len(np.unique(known(values))) < 23 and np.nanmin(values) > 0:
            continue  # after a whole date, a few numbers from 1 are likelier the shops of a long table
        finer, used = _refined(table, _added(dates, part, values), parts | {part: other})
        if _is_calendar(finer, part) or (
            table.columns[other].name == f"Column {other + 1}" and part in _BY_PLACE and "year" in parts
        ):
            return finer, used
    return dates, tuple(parts.values())


def _is_calendar(dates: XValues, last: str) -> bool:
    """Whether they step evenly. Any numbers that repeat daily look like opening hours, so only hours may give those."""
    dates = dates[:2000]
    grid = None if len(dates) < 4 or np.isnat(dates).any() else grid_of(dates) or grid_of(dates[::-1])
    return bool(grid and (last == "hour" or not isinstance(grid.sampling, OpeningHours)))


def _added(dates: XValues, part: str, values: Floats) -> XValues:
    """The dates, which stand at the start of a coarser part, moved on by this one."""
    missing = np.isnan(values) | np.isnat(dates)
    counts = np.where(missing, 1, values).astype(np.int64)
    if part in ("quarter", "month"):
        moved = dates.astype("datetime64[M]") + (counts - 1).astype("timedelta64[M]") * (3 if part == "quarter" else 1)
    elif part == "week":  # ISO week 1 holds 4 January
        fourth = np.where(missing, np.datetime64("2000-01-04"), dates.astype("datetime64[D]") + 3)
        moved = np.busday_offset(fourth, counts - 1, roll="backward", weekmask="Mon")
        if ((moved + 3).astype("datetime64[Y]") > fourth).any():  # ISO has no such week 53, so weeks start on Sunday
            moved = np.busday_offset(fourth, counts - 1, roll="backward", weekmask="Sun")
    elif part in ("day", "day of year"):
        moved = dates + (counts - 1).astype("timedelta64[D]")
        whole = "datetime64[M]" if part == "day" else "datetime64[Y]"
        missing |= moved.astype(whole) != dates.astype(whole)
    elif part == "period":  # the day has 24, 48 or 96, and a few more when the clocks go back
        count = next(count for count in (24, 48, 96) if counts.max() <= count * 25 // 24)
        moved = dates + ((counts - 1) * (DAY // count)).astype("timedelta64[us]")
    elif part in ("hhmm", "hhmmss"):
        clock = counts * 100 if part == "hhmm" else counts
        moved = dates + (clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100).astype("timedelta64[s]")
    else:
        moved = dates + np.rint(np.where(missing, 0, values) * _SECONDS[part] * SECOND).astype("timedelta64[us]")
    return np.where(missing, np.datetime64("NaT", "us"), moved)


def _composed(parts: list[Floats]) -> XValues:
    """From year, month, day, hour, minute and second; the later ones may be left out."""
    parts = parts + [np.full(len(parts[0]), first) for first in (1.0, 1.0, 1.0, 0.0, 0.0, 0.0)[len(parts) :]]
    complete = np.isfinite(sum(parts))
    year, month, day, hour, minute, second = (np.where(complete, part, 0).astype(np.int64) for part in parts)
    return dates_from(year, month * (minute < 60) * (second < 60), day, ((hour * 60 + minute) * 60 + second) * SECOND)


def _from_decimals(values: Floats) -> XValues | None:
    """Months written as 01.2019 or 2019.01."""
    whole = np.floor(values)
    for year, month in (((values - whole) * 10_000, whole), (whole, (values - whole) * 100)):
        year, month = np.round(year, 6), np.round(month, 6)
        if is_whole(year, 1700, 2200) and is_whole(month, 1, 12) and len(np.unique(known(month))) > 2:
            return _composed([year, month])
    return None


def _counts_days(column: Column) -> bool:
    """Whether these are a spreadsheet's day numbers. Under a name that may mean other things, they must be recent."""
    name = column.name.lower()
    if not re.fullmatch(r"(observation.)?dat(e|um)(.?time)?|day|week|month|quarter|period|time(.?stamp)?", name):
        return False
    values = known(column.values)
    if "dat" in name:
        return bool(values.min() > 3000 and values.max() < 80_000)
    if len(values) < 3 or not 25_000 < values.min() <= values.max() < 55_000:
        return False
    minutes = 1440 * np.median(np.abs(np.diff(values[:1000])))
    return "time" not in name or any(abs(minutes - usual) < 0.01 for usual in (1, 2, 5, 6, 10, 15, 20, 30, 60))


def _from_digits(values: Floats) -> XValues | None:
    """Dates from other runs of digits, such as 202453, 20244, 2024.4, 240131 or 31012024.

    These are taken only if the numbers jump, as at the end of a year, where the dates go on evenly.
    """
    steps = np.diff(known(values[:2000]))
    if len(steps) < 6 or np.ptp(steps) < 0.5 or not (1700 < np.nanmin(values) < np.nanmax(values) < 32e6):
        return None
    absent = {}  # 180131 may be a day of 2018 or a week of 1801
    for spelling in _SPELLINGS:
        dates = _spelled(values[:2000], spelling)
        if dates is not None and (grid := grid_of(known(dates)) or grid_of(known(dates)[::-1])):
            absent[spelling] = grid.absent
    return _spelled(values, min(absent, key=absent.__getitem__)) if absent else None


def _spelled(values: Floats, spelling: str) -> XValues | None:
    """The dates, if all the numbers fit a spelling such as yyyyww."""
    number, parts = np.round(values * 10 if "." in spelling else values, 6), {}
    if not is_whole(number, 0, 10 ** len(spelling.replace(".", "")) - 1):
        return None
    for letter, run in groupby(reversed(spelling.replace(".", ""))):
        number, parts[letter] = np.divmod(number, 10 ** len(list(run)))
    year = parts.pop("y")
    year = year if "yyyy" in spelling else year + np.where(year < 69, 2000, 1900)
    if spelling == "yyyymm":  # month 13 is the year's total
        parts["m"] = np.where(parts["m"] == 13, np.nan, parts["m"])
    named = {part: parts[part[0]] for part in ("quarter", "week", "month", "day") if part[0] in parts}
    if not is_whole(year, 1700, 2200) or not all(is_whole(own, *_PARTS[part][1:]) for part, own in named.items()):
        return None
    dates = _composed([year])
    for part, own in named.items():
        dates = _added(dates, part, own)
    return dates


def _from_number(column: Column) -> Column:
    """Dates from numbers such as 20240131, or from a spreadsheet's day numbers under the name Date."""
    values = column.values
    if (
        re.fullmatch(r"(?i)dat(e|um)|mon(th|at)?|period", column.name)
        and (months := _from_decimals(values)) is not None
    ):
        return replace(column, values=months, unit="")
    if (values[:1000] > 170_000).any() and (is_year := (values >= 1700) & (values <= 2200)).any():
        values = np.where(is_year, np.nan, values)  # annual figures among months such as 202401
    for count in range(2, 7):
        scale = 100.0 ** (count - 1)
        is_likely = count > 2 or len(values) > 12 or re.search(r"(?i)dat|mon|time|period|ym", column.name)
        if is_likely and is_whole(values, (1700 if count < 4 else 1900) * scale, 2200 * scale):
            values = np.where(np.isfinite(values), values, np.nan)
            parts = [values // scale, *(values // 100.0**power % 100 for power in reversed(range(count - 1)))]
            dates = _composed(parts)
            if np.array_equal(np.isnat(dates), np.isnan(values)):
                return replace(column, values=dates, unit="")
    if (packed := _from_digits(values)) is not None:
        return replace(column, values=packed, unit="")
    if _counts_days(column):
        dates = from_serial(column.values)
        seconds = (dates + np.timedelta64(500, "ms")).astype("datetime64[s]").astype(dates.dtype)
        note = f"The numbers under {column.name} were read as a spreadsheet's dates."
        return replace(
            column, values=dates if _repeats(seconds) else seconds, notes=(*column.notes, Note(note, "axis"))
        )
    return column
