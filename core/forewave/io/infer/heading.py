"""What the rows above the data say: names, units, and an instrument's start and step."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewave.data.table import Column
from forewave.io.formats.contents import Row
from forewave.io.infer.cells import QUANTITY, kind_of, text_of
from forewave.io.infer.numerals import number_in
from forewave.io.infer.roles import TIME_NAME, is_even
from forewave.notes import Note

_UNIT = re.compile(
    r"[pnuµμmckMG]?(?:s|m|g|V|A|W|Wh|J|N|Nm|Pa|Hz|Ω|[lL]|bar|mol)|[KCFhd%‰$€£°-]|hPa|°.{1,2}|[^\W\d]{1,4}[23²³]?/\w{1,3}\^?\d?"
    r"|(?i:(?:milli|micro|nano|kilo|centi)?(?:sec|second|volt|amp|ampere|watt|meter|metre|gram|newton|ohm)s?"
    r"|(?:min|minute|hr|hour|day|year|yr|degree|count|unit)s?|deg ?[cf]?|rad|rpm|psi|pp[mb]|db\w?|ft|in|lbs?|usd|eur"
    r"|percent|celsius|kelvin|a\.?u\.?|utc|sequence|ts|rn|mo|dy|mn|degt|smp|avg|[ymdhs]{2,4}(?:[-/.: ][ymdhs]{2,4})+)"
)
_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_STARTS = re.compile(r"(?i)(x[ _]?)?(start|origin|zero)|x0|t0|xorg")
_STEPS = re.compile(r"(?i)(x[ _]?)?inc(r|rement)?|delta[ _]?[xt]|dt")
_TYPES = re.compile(
    r"(?i)(u?int|float|double|real|long|string|str|text|char|bool|boolean|date_?time|number|numeric)[\d:]*"
)


def split_unit(name: str) -> tuple[str, str]:
    """ "time (s)" gives "time" and "s". A name with no known unit stays whole."""
    found = _BRACKETED.fullmatch(unicodedata.normalize("NFKC", name[:200]))
    return (found[1], found[2]) if found and found[1] and _UNIT.fullmatch(found[2]) else (name, "")


def named(columns: Sequence[Column], head: Sequence[Row]) -> tuple[Column, ...]:
    """The columns under the names and units in `head`, without the empty ones that trailing separators make."""
    rows = [cells for row in head[-60:] if any(cells := [text_of(cell) for cell in row])]
    rows = [row for row in rows if not re.fullmatch(r"[-=_:+]{3,}", "".join(row))]  # a rule under the names
    if len(rows) > 1 and len(rows[-1]) == len(rows[-2]) > 1 and _declares_types(rows[-1]):
        rows.pop()
    filled = [not np.isnan(column.values[:2000]).all() for column in columns]
    names, units = _names_and_units(rows, filled)
    units = next((["", *row[1:]] for row in rows if row[0] == "Y_Unit_Label"), units)
    found = []
    for index, column in enumerate(columns):
        name, unit = (row[index] if index < len(row) else "" for row in (names, units))
        unit = column.unit if column.is_dates else column.unit or unit.strip("()[]-")
        found.append(replace(column, name=name or f"Column {index + 1}", unit=unit))
    while found and not any(names[len(found) - 1 : len(found)]) and _is_empty(found[-1]):
        found.pop()
    return tuple(_timed(found, rows))


def _declares_types(row: list[str]) -> bool:
    """Whether a row under the names gives each column's type or width, as "20d" or "float" do."""
    return all(_TYPES.fullmatch(cell) or kind_of(cell) == QUANTITY for cell in row)


def _is_empty(column: Column) -> bool:
    return not column.problem and bool(np.isnan(column.values).all())


def _names_and_units(rows: list[list[str]], filled: list[bool]) -> tuple[list[str], list[str]]:
    def covered(row: list[str]) -> int:
        return sum(bool(cell) and used for cell, used in zip(row, filled, strict=False))

    def is_units(row: list[str]) -> bool:
        cells = [cell for cell in row[: len(filled)] if cell and not number_in(cell, ".")]
        known = sum(bool(_UNIT.fullmatch(cell) or re.fullmatch(r"[(\[].*[)\]]", cell)) for cell in cells)
        return 2 * known >= len(cells) > 0 and not re.match(r"(?i)(t|x|time|date)\b", row[0])

    if not rows:
        return [], []
    last = len(rows) - 1
    while last > max(0, len(rows) - 3) and is_units(rows[last]) and covered(rows[last - 1]) >= covered(rows[last]):
        last -= 1
    is_title = len(filled) > 1 and rows[last][0] and not any(rows[last][1:]) and sum(filled) > filled[0]
    if is_title and last > 1 and all(len(row) == len(filled) == covered(row) for row in rows[last - 2 : last]):
        return [rows[last][0], *rows[last - 2][1:]], []  # pandas puts the index's name under columns of two levels
    if (
        last
        and len(rows[last - 1]) == len(rows[last]) == covered(rows[last - 1])
        and not rows[last][0]
        and not is_title
    ):
        rows[last] = [f"{upper} {own}".strip() for upper, own in zip(*rows[last - 1 : last + 1], strict=True)]
    return [] if is_title else rows[last], rows[last + 1] if last + 1 < len(rows) else []


def _timed(columns: list[Column], rows: list[list[str]]) -> list[Column]:
    """Oscilloscopes and LabVIEW give a start and a step. Their first column is empty, counts the rows, or is absent."""
    start, step = _setting(rows, _STARTS), _setting(rows, _STEPS)
    if start is None or not step:
        return columns
    is_not_time = any(row[0] == "X_Dimension" and row[1:2] != ["Time"] for row in rows)
    while len(columns) > 1 and _is_empty(columns[-1]) and _is_setting_name(columns[-1].name):
        columns = columns[:-1]
    counts = np.arange(len(columns[0].values), dtype=float)
    at = next((index for index, column in enumerate(columns) if column.unit.lower() == "sequence"), None)
    if at is not None:
        counts = columns[at].values
    elif len(columns) > 1 and (_is_empty(columns[0]) or (step != 1 and np.array_equal(columns[0].values, counts))):
        at = 0
    elif any(column.is_dates or column.is_clock or TIME_NAME.fullmatch(column.name) for column in columns) or (
        len(columns) > 1 and is_even(columns[0].values)
    ):
        return columns
    note = Note(f"x starts at {start:.15g} and steps by {step:.15g}, as the file's heading says.", "axis")
    with np.errstate(over="ignore", invalid="ignore"):
        x = Column(
            "Time" if at is None else columns[at].name, start + step * counts, "" if is_not_time else "s", (note,)
        )
    return [*columns, x] if at is None else [*columns[:at], x, *columns[at + 1 :]]


def _is_setting_name(name: str) -> bool:
    return bool(_STARTS.fullmatch(name) or _STEPS.fullmatch(name)) or name.lower() == "comment"


def _setting(rows: list[list[str]], keys: re.Pattern[str]) -> float | None:
    """The number beside one of the keys, or under it."""
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        for index, cell in enumerate(row):
            if keys.fullmatch(cell.rstrip(":= ")):
                for text in row[index + 1 : index + 2] + below[index : index + 1]:
                    if found := number_in(text, ".") or number_in(text, ","):
                        return found[0]
    return None
