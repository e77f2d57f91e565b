"""Tables from the typed arrays of a binary file."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from forewave.arrays import XValues
from forewave.data.axis import DATES
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.io.infer.cells import ALONG_ROWS, column_of, unreadable
from forewave.io.infer.roles import TIME_NAME
from forewave.io.infer.settings import START
from forewave.io.infer.zones import in_one_zone
from forewave.notes import Note

_RATE = re.compile(r"(?i)(.*\.)?(f_?s|s_?r|s?rate|s_?freq|sampl(e|ing)_?(rate|freq(uency)?))")
_INTERVAL = re.compile(r"(?i)(.*\.)?(dt|t_?s|delta_?t|t_?interval|sampl(e|ing)_?(interval|period|time))")


def settled(table: Table, layout: Layout) -> Table:
    """With every column as floats, complex numbers or dates, and under a name."""
    columns = (_typed(column, layout) for column in table.columns)
    named = (replace(column, name=column.name or f"Column {number}") for number, column in enumerate(columns, 1))
    return replace(table, columns=tuple(named))


def _typed(column: Column, layout: Layout) -> Column:
    values = column.values
    kind = values.dtype.kind if values.ndim == 1 else "V"
    if column.zone:
        universal = values - np.timedelta64(column.zone.offset or 0, "s")
        return replace(in_one_zone(column.zone.clock(values), universal, column.zone.name), name=column.name)
    if kind in "USOT":
        cells = [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in values.tolist()]
        return replace(column_of(["" if cell is None else cell for cell in cells], layout), name=column.name)
    if kind == "m":
        return replace(column, values=np.array(values / np.timedelta64(1, "s")), unit="s")
    if kind in "Mfiubc":
        wanted = DATES if kind == "M" else complex if kind == "c" else float
        return replace(column, values=np.array(values, wanted, copy=isinstance(values, np.memmap) or None))
    return replace(unreadable(len(values), ForewaveError("It holds no numbers.")), name=column.name)


def tables_of(arrays: Mapping[str, XValues], layout: Layout) -> list[Table]:
    """Variables of one length are the columns of one table, and the longest come first."""
    check_size(sum(array.size * len(array.dtype.names or "1") for array in arrays.values()), 1)
    arrays = {name: array.squeeze() for name, array in arrays.items()}
    lengths = {len(array) for array in arrays.values() if array.ndim == 1}
    groups: dict[int, list[Table]] = {}
    for name, array in arrays.items():
        if array.size and 1 <= array.ndim <= (1 if array.dtype.names else 2):
            part = _table(name, array, lengths, layout, is_alone=sum(other.ndim > 0 for other in arrays.values()) == 1)
            groups.setdefault(len(part), []).append(part)
    if not groups:
        shapes = ", ".join(str(array.shape) for array in list(arrays.values())[:3])
        raise ForewaveError(f"It holds values in the shape {shapes}. Save a vector or a matrix.")
    tables = []
    for _, parts in sorted(groups.items(), reverse=True):
        columns = tuple(column for part in parts for column in part.columns)
        check_size(len(parts[0]), len(columns))
        notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
        tables.append(settled(Table(columns, parts[0].name if len(groups) > 1 else "", notes), layout))
    return [_timed(tables[0], arrays), *tables[1:]]


def _table(name: str, array: XValues, lengths: set[int], layout: Layout, *, is_alone: bool) -> Table:
    if fields := array.dtype.names:
        return Table(tuple(Column(field, array[field]) for field in fields), name)
    if array.ndim == 1:
        return Table((Column("" if re.fullmatch(r"arr_\d+", name) else name, array),), name)
    rows, width = array.shape
    is_wide = width > rows if (rows in lengths) == (width in lengths) else width in lengths
    turned = layout.series_in == "rows" or (not layout.series_in and is_wide)
    series = array if turned else array.T
    check_size(*series.shape[::-1])
    columns = (Column("" if is_alone else f"{name} {number}", values) for number, values in enumerate(series, 1))
    return Table(tuple(columns), name, (ALONG_ROWS,) * turned)


def _is_number(array: XValues) -> bool:
    return array.ndim == 0 and array.dtype.kind in "fiu"


def _timed(table: Table, arrays: Mapping[str, XValues]) -> Table:
    """With a last column of times, if it has none and a single number is named as the sampling rate or interval."""
    if any(
        column.is_dates or TIME_NAME.fullmatch(column.name.split(".")[-1].replace("x", "")) for column in table.columns
    ):
        return table
    for name, value in arrays.items():
        if _is_number(value) and 0 < value < np.inf:
            rows = np.arange(len(table), dtype=float)
            if _RATE.fullmatch(name) or _INTERVAL.fullmatch(name):
                time = rows / float(value) if _RATE.fullmatch(name) else rows * float(value)
                time += next((float(own) for key, own in arrays.items() if _is_number(own) and START.fullmatch(key)), 0)
                note = Note(f"The times come from {name} = {float(value):.15g}.", "axis")
                return replace(table, columns=(*table.columns, Column("Time", time, "s", (note,))))
    return table
