"""Dates and codes in the form that their text file gave them, so that a table that is saved again looks as it did."""

import re
import warnings
from dataclasses import replace

import numpy as np

from forewave.arrays import XValues
from forewave.data.table import Column


def as_spelled(column: Column) -> Column:
    """The column as text like its example, unless that form cannot hold every value."""
    if column.example is None:
        return column
    if column.is_text:
        return replace(column, values=_zoned(column.values, column.example[0]))
    cells = _dates(column.values, *column.example) if column.is_dates else _codes(column.values, column.example[0])
    return column if cells is None else Column(column.name, np.where(np.isnan(column.values), "", cells), column.unit)


def _zoned(cells: XValues, cell: str) -> XValues:
    """Dates with an offset from UTC are ISO text already, and lack at most the example's T and Z."""
    cells = np.strings.replace(cells.astype(str), " ", "T" if re.search(r"\dT\d", cell) else " ")
    return np.strings.replace(cells, "+00:00", "Z") if cell.endswith("Z") else cells


def _codes(values: XValues, cell: str) -> XValues | None:
    codes = np.nan_to_num(values)
    if not np.all((codes >= 0) & (codes < 1e15) & (codes == np.rint(codes))):
        return None
    return np.strings.zfill(codes.astype(np.int64).astype(str), len(cell))


def _dates(values: XValues, cell: str, value: np.datetime64 | None) -> XValues | None:
    """`value` tells the cell's day from its month. ISO text needs none."""
    import pandas
    from pandas.tseries.api import guess_datetime_format

    index = pandas.DatetimeIndex(values)
    with warnings.catch_warnings(action="ignore"):  # pandas warns when a cell contradicts the order that is tried
        patterns = [guess_datetime_format(cell, dayfirst=first) for first in (False, True)]
    for pattern in filter(None, patterns):
        if value is None or _unpadded(pandas.Timestamp(value).strftime(pattern)) == _unpadded(cell):
            cells = index.strftime(pattern)
            if pandas.to_datetime(cells, format=pattern, errors="coerce").as_unit(index.unit).equals(index):
                return np.asarray(cells, str)
            break
    return None


def _unpadded(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text)
