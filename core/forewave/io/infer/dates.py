"""Dates and times written as text. One order of day and month serves a whole column.

Cells with digits in the same places have the same shape. Each shape is matched once, and its cells are read together.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Floats, Ints, XValues
from forewave.data.axis import DATES
from forewave.data.sampling import DAY, ONE_DAY, SECOND
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.infer.spacing import grid_of
from forewave.io.infer.zones import in_one_zone
from forewave.progress import tracked

Texts = NDArray[Any]  # of bytes or of str
Fields = dict[str, Ints]

LONGEST = 72
_MONTH_NAMES = (  # English, German, French, Spanish, Portuguese, Italian and Dutch
    "january jan januar janvier janv enero ene janeiro gennaio gen januari",
    "february feb februar février févr febrero fevereiro fev febbraio februari",
    "march mar märz mär mrz mars marzo março maart mrt",
    "april apr avril avr abril abr aprile",
    "may mai mayo maio maggio mag mei",
    "june jun juni juin junio junho giugno giu",
    "july jul juli juillet juil julio julho luglio lug",
    "august aug août agosto ago augustus",
    "september sept sep septembre septiembre setembro set settembre",
    "october oct oktober okt octobre octubre outubro out ottobre ott",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_QUARTERS = {"i": 1, "ii": 4, "iii": 7, "iv": 10}
_SEASONS = {"djfmamjjasondj"[at : at + 3]: at + 1 for at in range(12)}  # three months, which count as the middle one
_NAME = "(?P<name>" + "|".join(_MONTHS) + r")\.?"
_YEAR, _ANY_YEAR, _DAY = "(?P<year>0000)", "(?P<year>0000|00)", "(?P<day>00?)(?:st|nd|rd|th)?"
_SECONDS = "(?P<second>00)(?:(?:[.,]|:(?=000(?!0)))(?P<fraction>0{1,6})0*)?"
_HALF = r"(?: ?(?P<half>[ap])(?:\.?m\.?)?)?"
# After a comma, 20.15 is the next cell. An hour stands alone only after a T, or before AM or PM.
_MINUTES = rf"(?::|(?<!,0)(?<!,00)\.|(?<=_00)-)(?P<minute>00)(?:(?:[:.]|(?<=_00-00)-){_SECONDS})?"
_CLOCK = rf"(?P<hour>00?)(?:{_MINUTES}|(?<=t00)|(?= ?[ap]m)){_HALF}"
_ZONE = "(?: ?(?P<zone_name>[a-z]{1,4}))?(?: ?(?P<sign>[-+])(?P<zone_hour>00)(?::?(?P<zone_minute>00))?)?"
_SIGN = r"[^\x00-\x7f−–°][^ 0]?"  # 年, 月 or 日, or the two letters that they become in another code page
_END = r"(?:[a-z]+ )?0(?:[\w .:/+()-]|, 0000)*"
_UNTIL = rf"(?: \([^()]*\))?(?:(?: +(?:[-–]|to) +|[-–](?=00?:00$)|/(?=0000-)){_END})?"  # a period counts as its start
_DAYS = (
    rf"{_YEAR}(?:[-/.]|{_SIGN}) ?(?P<month>00?)(?:[-/.]|{_SIGN}) ?{_DAY}(?:\.|{_SIGN})?",
    r"(?P<a>00?)(?P<mark>[-/.]) ?(?P<b>00?)(?P=mark) ?(?P<c>0000|00)",
    rf"{_DAY}[-/. ]*{_NAME}[-/, ]*{_ANY_YEAR}",
    rf"{_NAME}[-/ ]*{_DAY}[-/, ]+{_ANY_YEAR}",
    rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
)
_OTHERS = (
    rf"{_YEAR}(?:[-/]|{_SIGN}|[- ]?mm?)(?P<month>00?)(?:{_SIGN})?",
    rf"(?P<month>00?)[-/]{_YEAR}",
    rf"{_NAME}[-/, ]*{_ANY_YEAR}",
    rf"{_YEAR}[-/ ]*{_NAME}",
    rf"{_YEAR}[-/: ]?[qt](?P<quarter>0)",
    rf"[qt](?P<quarter>0)[-/ ]{_YEAR}",
    rf"q(?P<quarter>0)[-/ ]'?{_ANY_YEAR}",
    rf"(?P<quarter>0)(?:q|(?:st|nd|rd|th|\.) quart(?:er|al)) ?{_ANY_YEAR}",
    rf"{_YEAR}[- ]?w(?P<week>00)",
    rf"{_YEAR}(?P<month>00)(?P<day>00)[t _:](?P<hour>00):?(?P<minute>00)(?::?{_SECONDS})?{_ZONE}",
    rf"(?P<minus>-)?(?P<hour>0{{1,4}}):(?P<minute>00)(?::{_SECONDS})?{_HALF}",
    rf"(?P<minus>-)?(?P<minute>00?):{_SECONDS}",
    r"(?P<hour>00) - 00",
    rf"(?P<days>0{{1,4}}) days?,? {_CLOCK}",
)
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +|w/[ce] |week (?:of|ending) )?"
_PATTERNS = (
    *(f"{_WEEKDAY}{day}(?:(?:[t_:, ]+| - | at ){_CLOCK}{_ZONE})?" for day in _DAYS),
    *_OTHERS,
    *(f"(?=00?:){_CLOCK},? {day}" for day in _DAYS[:2]),
    f"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK}{_ZONE} {_YEAR}",  # as C's ctime and the date command write it
)
_ISO = re.compile(r"0000-00-00(?:[T ]00:00(?::00(?:\.0{1,6})?)?)?")
_ZEROS = str.maketrans("123456789\u00a0\u202f", "000000000  ")
_NUMERIC = "year month day a b c quarter week days hour minute second fraction zone_hour zone_minute".split()  # noqa: SIM905


@lru_cache(maxsize=4096)
def _match(shape: str) -> re.Match[str] | None:
    matches = (re.fullmatch(rf"[\s'\[]*{pattern}{_UNTIL}[\s'\]]*", shape, re.IGNORECASE) for pattern in _PATTERNS)
    return next(filter(None, matches), None)


def month_named(text: str) -> int | None:
    return _MONTHS.get(text.strip().casefold().removesuffix("."))


def period_named(text: str) -> int | None:
    """The first month of a period that stands alone in a cell or a heading: "March", "März", "M03", "Q1" or "IV"."""
    word = text.strip().casefold()
    if found := re.fullmatch(r"(?:q|qtr|quarter) ?0?([1-4])|m(0[1-9]|1[0-2])", word):
        return 3 * int(found[1]) - 2 if found[1] else int(found[2])
    return _QUARTERS.get(word) or _SEASONS.get(word) or month_named(word)


def is_time(text: str) -> bool:
    return 4 <= len(text) <= LONGEST and bool(_match(text.translate(_ZEROS)))


def is_iso(text: str) -> bool:
    """Whether NumPy reads it as it stands."""
    return bool(_ISO.fullmatch(text.translate(_ZEROS)))


def times_in(cells: Texts, order: str | None) -> Column:
    """Dates, or else times of day as seconds. A cell that is no date or time is NaT or NaN."""
    cells = np.ascontiguousarray(cells)
    codes: NDArray[Any] = cells.view(np.uint8 if cells.dtype.kind == "S" else np.uint32).reshape(len(cells), -1)
    if _ISO.fullmatch(shape := _text(cells[0]).translate(_ZEROS)) and _all_like(codes, shape):
        with suppress(ValueError):  # a day or an hour that does not exist
            return Column("", cells.astype(DATES))
    digits = codes - np.uint8(ord("0"))
    shapes = (codes - digits * (digits < 10)).view(cells.dtype).ravel()
    if (shapes == shapes[0]).all():
        fields = _fields(digits, {_text(shapes[0]): slice(None)})
    else:
        known: dict[Any, int] = {}
        groups = np.array([known.setdefault(shape, len(known)) for shape in shapes.tolist()])
        members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
        fields = _fields(digits, dict(zip(map(_text, known), members, strict=True)))
    if fields["dated"].sum() * 2 <= fields["matched"].sum():
        return Column("", _seconds(fields), "s", is_clock=True)
    if clock := _dotted_clock(fields):
        return Column("", _seconds(fields | clock), "s", is_clock=True)
    dates = _in_order(fields, order, cells)
    if 0 < np.count_nonzero(fields["quarter"]) < fields["dated"].sum() / 2:  # quarterly totals among the months
        dates[fields["quarter"] > 0] = np.datetime64("NaT")
    if fields["zoned"].any():
        return in_one_zone(dates, dates - fields["zone"].astype("timedelta64[m]"))
    return Column("", dates)


def _dotted_clock(fields: Fields) -> Fields | None:
    """The fields of times of day such as 18.00.00, which look like dates but often have no such month or day."""
    hour, minute, second = (fields[name] for name in "abc")
    if not (fields["dotted"] & fields["short"]).all() or fields["hour"].any() or hour.max() > 24:
        return None
    if np.mean((np.minimum(hour, minute) == 0) | (np.minimum(hour, minute) > 12) | (minute > 31)) < 0.05:
        return None
    return {"hour": hour, "minute": minute, "second": second, "dated": 0 * hour}


def _all_like(codes: NDArray[Any], shape: str) -> bool:
    marks = [(at, ord(letter)) for at, letter in enumerate(shape) if letter != "0"]
    blocks = (codes[start : start + 10_000] for start in range(0, len(codes), 10_000))  # these stay in the cache
    return len(shape) == codes.shape[1] and all(
        np.count_nonzero(block - np.uint8(ord("0")) > 9) == len(block) * len(marks)
        and all((block[:, at] == mark).all() for at, mark in marks)
        for block in blocks
    )


def _text(cell: Any) -> str:
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _fields(digits: NDArray[Any], shapes: dict[str, Any]) -> Fields:
    names = (*_NUMERIC, "matched", "dated", "loose", "short", "dotted", "zone", "zoned", "minus")
    fields = {name: np.zeros(len(digits), np.int64) for name in names}
    for shape in tracked(list(shapes)):
        if not (found := _match(shape.translate(_ZEROS))):
            continue
        rows, parts = shapes[shape], {name: text for name, text in found.groupdict().items() if text}
        own = digits[rows]
        values: dict[str, Any] = {"month": 1, "day": 1, "hour": 0, "matched": 1}
        for name in parts.keys() & _NUMERIC:
            values[name] = np.zeros(len(own), np.int64)
            for place in range(*found.span(name)):
                values[name] = 10 * values[name] + own[:, place]
        if "name" in parts:
            values["month"] = month_named(parts["name"]) or 0
        if "quarter" in parts:
            values["month"] = 3 * values["quarter"] - 2
        if "fraction" in parts:
            values["fraction"] *= 10 ** (6 - len(parts["fraction"]))
        if "half" in parts:
            values["hour"] = values["hour"] % 12 + 12 * (parts["half"] in "pP")
        if "sign" in parts:
            values["zone"] = int(parts["sign"] + "1") * (60 * values["zone_hour"] + values.get("zone_minute", 0))
        year = parts.get("year") or parts.get("c", "")
        values |= {
            "dated": bool(year),
            "short": len(year) == 2,
            "minus": "minus" in parts,
            "loose": "a" in parts,
            "zoned": "sign" in parts or parts.get("zone_name", "").upper() in ("Z", "UTC", "GMT"),
            "dotted": parts.get("mark") == ".",
        }
        for name, value in values.items():
            fields[name][rows] = value
    return fields


def _ticks(fields: Fields) -> Ints:
    hours = fields["days"] * 24 + fields["hour"]
    return ((hours * 60 + fields["minute"]) * 60 + fields["second"]) * SECOND + fields["fraction"]


def _seconds(fields: Fields) -> Floats:
    valid = (fields["matched"] > fields["dated"]) & (fields["second"] <= 60)
    return np.where(valid, (1 - 2 * fields["minus"]) * _ticks(fields) / SECOND, np.nan)


def dates_from(year: Ints, month: Any, day: Any, ticks: Any = 0) -> XValues:
    """Dates from their parts; NaT where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + (day - 1) * ONE_DAY
    valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (ticks <= DAY)
    return np.where(valid, days + np.asarray(ticks, "timedelta64[us]"), np.datetime64("NaT", "us"))


def _dates(fields: Fields, order: str) -> XValues:
    year, month, day = (
        np.where(fields["loose"], fields["abc"[order.index(part[0])]], fields[part])
        for part in ("year", "month", "day")
    )
    if (short := fields["short"] > 0).any():
        years = np.unwrap(year[short], period=100)
        year[short] = years + (2068 - years.max()) // 100 * 100
    valid = (fields["dated"] > 0) & (fields["minute"] < 60) & (fields["second"] <= 60) & (fields["week"] <= 53)
    dates = dates_from(year, month * valid, day, _ticks(fields))
    if (weekly := valid & (fields["week"] > 0)).any():  # ISO week 1 holds 4 January
        fourth = dates[weekly].astype("datetime64[D]") + 3 * ONE_DAY
        dates[weekly] = np.busday_offset(fourth, fields["week"][weekly] - 1, roll="backward", weekmask="Mon")
    return dates


def _in_order(fields: Fields, order: str | None, cells: Texts) -> XValues:
    """The dates in the one order of day, month and year that makes most sense of them."""
    loose = fields["loose"] > 0
    if order or not loose.any():
        return _dates(fields, order or "dmy")
    year_may_lead = fields["short"][loose].all() and not fields["dotted"].any()
    readings = [_dates(fields, order) for order in ("dmy", "mdy", "ymd")[: 2 + year_may_lead]]
    for fault in (lambda dates: int(np.isnat(dates).sum()), _unevenness, _span_of_readings):
        faults = [fault(dates) for dates in readings]
        readings = [dates for dates, own in zip(readings, faults, strict=True) if own == min(faults)]
        if all(np.array_equal(dates, readings[0], equal_nan=True) for dates in readings):
            return readings[0]
    row = int(np.argmax(np.ptp([dates.astype(np.int64) for dates in readings], axis=0) != 0))
    either = " or ".join(dict.fromkeys(str(dates[row].astype("datetime64[D]")) for dates in readings))
    raise ForewaveError(
        f"The date {_text(cells[row]).strip()} in row {row + 1:,} of the data may be {either}. "
        "Give the date order: dmy for day first, mdy for month first, or ymd.",
        "date_order",
    )


def _span_of_readings(dates: XValues) -> int:
    """The days spanned, if there are several times a day: such records go on the next day, not a month later."""
    dates = np.unique(dates[~np.isnat(dates)])
    days = np.unique(dates.astype("datetime64[D]"))
    return int(np.ptp(days) // ONE_DAY) if len(dates) >= 2 * len(days) > 0 else 0


def _unevenness(dates: XValues) -> int:
    """0 for even steps, 1 with absent rows, 2 if merely in order, 3 if not."""
    dates = dates[~np.isnat(dates)]
    firsts = np.unique(dates, return_index=True)[1]  # the time may be in another column, or the table a long one
    dates = np.sort(dates[firsts]) if len(firsts) < 0.75 * len(dates) else dates[np.sort(firsts)]
    if len(dates) and dates[0] > dates[-1]:
        dates = dates[::-1]
    if grid := grid_of(dates):
        return int(grid.absent > 0)
    return 2 if (dates[1:] > dates[:-1]).all() else 3
