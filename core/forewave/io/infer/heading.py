"""What the rows above the data say: names, units, and an instrument's start and step."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewave.data.table import Column
from forewave.io.infer.cells import Row, text_of
from forewave.io.infer.numerals import number_in
from forewave.notes import Note

_UNIT = re.compile(
    r"[pnuµμmckMG]?(?:s|m|g|V|A|W|Wh|J|N|Nm|Pa|Hz|Ω|[lL]|bar|mol)|[KCFhd%‰$€£°-]|hPa|°.{1,2}|[^\W\d]{1,4}[23²³]?/\w{1,3}\^?\d?"
    r"|(?i:(?:milli|micro|nano|kilo|centi)?(?:sec|second|volt|amp|ampere|watt|meter|metre|gram|newton|ohm)s?"
    r"|(?:min|minute|hr|hour|day|year|yr|degree|count|unit)s?|deg ?[cf]?|rad|rpm|psi|pp[mb]|db\w?|ft|in|lbs?|usd|eur"
    r"|percent|celsius|kelvin|a\.?u\.?|utc|sequence|ts|rn|mo|dy|mn|degt|smp|avg|[ymdhs]{2,4}(?:[-/.: ][ymdhs]{2,4})+)"
)
_BRACKETED = re.compile(r"(.*?) ?[(\[]([^()\[\]]*)[)\]]")
_STARTS, _STEPS = ("start", "x0", "t0"), ("increment", "delta_x", "delta t")


def split_unit(name: str) -> tuple[str, str]:
    """ "time (s)" gives "time" and "s". A name with no known unit stays whole."""
    found = _BRACKETED.fullmatch(unicodedata.normalize("NFKC", name[:200]))
    return (found[1], found[2]) if found and found[1] and _UNIT.fullmatch(found[2]) else (name, "")


def named(columns: Sequence[Column], head: Sequence[Row]) -> tuple[Column, ...]:
    """The columns under the names and units in `head`, without the empty ones that trailing separators make."""
    rows = [cells for row in head[-60:] if any(cells := [text_of(cell) for cell in row])]
    rows = [row for row in rows if not re.fullmatch(r"[-=_:+]{3,}", "".join(row))]  # a rule under the names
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
    return [] if is_title else rows[last], rows[last + 1] if last + 1 < len(rows) else []


def _timed(columns: list[Column], rows: list[list[str]]) -> list[Column]:
    """Oscilloscopes and LabVIEW give a start and a step, and leave the first column empty or count in it."""
    start, step = _setting(rows, _STARTS), _setting(rows, _STEPS)
    at = next((index for index, column in enumerate(columns) if column.unit.lower() == "sequence"), None)
    if start is None or not step or len(columns) < 2 or (at is None and not _is_empty(columns[0])):
        return columns
    counts = np.arange(len(columns[0].values), dtype=float) if at is None else columns[at].values
    in_seconds = at is not None or ["X_Dimension", "Time"] in [row[:2] for row in rows]
    note = f"x starts at {start:.15g} and steps by {step:.15g}, as the file's heading says."
    at = at or 0
    with np.errstate(over="ignore", invalid="ignore"):
        x = Column(columns[at].name, start + step * counts, "s" * in_seconds, (Note(note, "axis"),))
    while columns[-1].name.lower() in (*_STARTS, *_STEPS, "comment") and _is_empty(columns[-1]):
        columns = columns[:-1]
    return [*columns[:at], x, *columns[at + 1 :]]


def _setting(rows: list[list[str]], keys: tuple[str, ...]) -> float | None:
    """The number beside one of the keys, or under it."""
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        for index, cell in enumerate(row):
            if cell.lower() in keys:
                for text in row[index + 1 : index + 2] + below[index : index + 1]:
                    if found := number_in(text, ".") or number_in(text, ","):
                        return found[0]
    return None
