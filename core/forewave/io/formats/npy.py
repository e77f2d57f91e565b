"""Read NumPy array files. Pickled objects are never loaded."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from forewave.arrays import XValues
from forewave.data.axis import DATES
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.io.infer.cells import column_of, unreadable
from forewave.notes import Note


def read(path: Path, layout: Layout) -> tuple[Table, ...]:
    array = np.load(path, mmap_mode="r", allow_pickle=False)
    if array.ndim > 2:
        array = array.squeeze()
    notes: tuple[Note, ...] = ()
    if array.ndim not in (1, 2) or (array.dtype.names and array.ndim > 1):
        raise ForewaveError(f"It holds {array.dtype} values in the shape {array.shape}. Save a vector or matrix.")
    if names := array.dtype.names:
        check_size(len(array), len(names))
        return (Table(tuple(_column(name, array[name], layout) for name in names)),)
    if array.ndim == 1:
        array = array[:, None]
    elif layout.series_in == "rows" or (not layout.series_in and array.shape[1] > array.shape[0]):
        array, notes = array.T, (Note("Each row of the array was read as a series, and counts as a column.", "layout"),)
    check_size(*array.shape)
    columns = (_column(f"Column {number}", values, layout) for number, values in enumerate(array.T, 1))
    return (Table(tuple(columns), notes=notes),)


def _column(name: str, values: XValues, layout: Layout) -> Column:
    kind = values.dtype.kind if values.ndim == 1 else ""
    if kind in ("U", "S"):
        return replace(column_of(values.astype(str).tolist(), layout), name=name)
    if kind == "m":
        return Column(name, np.array(values / np.timedelta64(1, "s")), "s")
    if kind in ("M", "f", "i", "u", "b", "c"):
        return Column(name, np.array(values, dtype=DATES if kind == "M" else complex if kind == "c" else float))
    return replace(unreadable(len(values), ForewaveError("It holds no numbers.")), name=name)
