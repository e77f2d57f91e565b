"""What the rows above the data say: names, units, and an instrument's start and step."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.formats.contents import Row
from forewave.io.infer.cells import NUMBER, QUANTITY, kind_of, text_of
from forewave.io.infer.numerals import number_in
from forewave.io.infer.roles import TIME_NAME, is_ordered
from forewave.io.infer.settings import START, STEP, timing
from forewave.io.infer.stamps import stamps
from forewave.notes import Note

_UNIT = re.compile(
    r"[pnuµμmckMG]?(?:s|m|g|V|A|W|Wh|J|N|Nm|Pa|Hz|Ω|[lL]|bar|mol)|[KCFhd%‰$€£°-]|hPa|°.{1,2}|[^\W\d]{1,4}[23²³]?/\w{1,3}\^?\d?"
    r"|(?i:(?:milli|micro|nano|kilo|centi)?(?:sec|second|volt|amp|ampere|watt|meter|metre|gram|newton|ohm)s?"
    r"|(?:min|minute|hr|hour|day|year|yr|degree|count|unit)s?|deg ?[cf]?|rad|rpm|psi|pp[mb]|db\w?|ft|in|lbs?|usd|eur"
    r"|percent|celsius|kelvin|a\.?u\.?|utc|sequence|ts|rn|mo|dy|mn|degt|smp|avg|[ymdhs]{2,4}(?:[-/.: ][ymdhs]{2,4})+)"
)
_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_TYPES = re.compile(
    r"(?i)(u?int|float|double|real|long|string|str|text|char|bool|boolean|date_?time|number|numeric)[\d:]*"
)


def split_unit(name: str) -> tuple[str, str]:
    """ "time (s)" gives "time" and "s". A name with no known unit stays whole."""
    found = _BRACKETED.fullmatch(unicodedata.normalize("NFKC", name[:200]))
    return (found[1], found[2]) if found and found[1] and _UNIT.fullmatch(found[2]) else (name, "")


def named(columns: Sequence[Column], head: Sequence[Row], comments: Sequence[str] = ()) -> tuple[Column, ...]:
    """The columns under the names and units in `head`, without the empty ones that trailing separators make."""
    rows = [cells for row in head[-60:] if any(cells := [re.sub(r"^'(.*)'$", r"\1", text_of(cell)) for cell in row])]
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
    return tuple(_timed(found, rows + [[text_of(line)] for line in comments[-60:]]))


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

    def is_settings(row: list[str]) -> bool:
        """Whether it has a value where a name belongs. Whole numbers may name all the columns."""
        cells = [cell for cell, used in zip(row, filled, strict=False) if cell and used]
        numbers = [cell for cell in cells if kind_of(cell) == NUMBER]
        is_partial = covered(row) < sum(filled) / 2 and len(numbers) == len(cells)
        return is_partial or any("." in cell for cell in numbers) or any(cell.endswith("=") for cell in cells)

    if not rows:
        return [], []
    last = len(rows) - 1
    while last > max(0, len(rows) - 3) and is_units(rows[last]) and covered(rows[last - 1]) >= covered(rows[last]):
        if is_settings(rows[last - 1]):
            break
        last -= 1
    is_numbered = covered(rows[last]) >= sum(filled) - 1 and "=" not in "".join(rows[last])  # as by wavelengths
    if is_settings(rows[last]) and not is_numbered:
        return [], []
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
    """With x from the step or the rate in the heading, if the first column is empty, counts the rows, or is no x."""
    start, step = timing(rows)
    if not step or not columns:
        return columns
    start = start or 0.0
    is_not_time = any(row[0] == "X_Dimension" and row[1:2] != ["Time"] for row in rows)
    while len(columns) > 1 and _is_empty(columns[-1]) and _is_setting_name(columns[-1].name):
        columns = columns[:-1]
    counts = np.arange(len(columns[0].values), dtype=float)
    at = next((index for index, column in enumerate(columns) if column.unit.lower() == "sequence"), None)
    if at is not None:
        counts = columns[at].values
    elif any(map(_holds_times, columns[1:20])) or _make_dates(Table(tuple(columns[:20]))):
        return columns
    elif len(columns) > 1 and (_is_empty(columns[0]) or (step != 1 and _counts_rows(columns[0]))):
        at = 0
    elif _holds_times(columns[0]) or (len(columns) > 1 and is_ordered(columns[0].values)):
        return columns
    note = Note(f"x starts at {start:.15g} and steps by {step:.15g}, as the file's heading says.", "axis")
    with np.errstate(over="ignore", invalid="ignore"):
        x = Column(
            "Time" if at is None or not TIME_NAME.fullmatch(columns[at].name) else columns[at].name,
            start + step * counts,
            "" if is_not_time else "s",
            (note,),
        )
    return [*columns, x] if at is None else [*columns[:at], x, *columns[at + 1 :]]


def _holds_times(column: Column) -> bool:
    """Whether it is dated or named as a time. An acceleration named x is not in order, as times are."""
    if column.is_dates or column.is_clock or (column.problem and column.problem.option == "date_order"):
        return True
    return bool(TIME_NAME.fullmatch(column.name)) and not column.is_complex and is_ordered(column.values)


def _make_dates(table: Table) -> bool:
    return any(stamps(table, index)[0].is_dates for index in range(len(table.columns)))


def _counts_rows(column: Column) -> bool:
    first = 0 if TIME_NAME.fullmatch(column.name) else column.values[0]
    return (
        not column.is_dates and first in (0, 1) and np.array_equal(column.values, first + np.arange(len(column.values)))
    )


def _is_setting_name(name: str) -> bool:
    key = re.split("[:=]", name)[0].strip()
    return bool(START.fullmatch(key) or STEP.fullmatch(key)) or name.lower() == "comment"
