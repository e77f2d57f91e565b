"""Editing a table's cells, and adding rows to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.io.infer.dataset import guess, series_from
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text
from forewave.options.kinds import Number, Position
from forewave.wording import counted


def put(table: Table, row: int, column: int, block: Sequence[Sequence[Any]]) -> Table:
    """With the rows of `block` from that place on. A blank makes a gap, and so does the end of a short row."""
    width = max(map(len, block))
    if column + width > len(table.columns):
        room = counted(len(table.columns) - column, "column")
        raise ForewaveError(f"These cells are {width} columns wide, and the table has {room} from there.")
    columns = list(table.columns)
    for place in range(width):
        texts = ["" if place >= len(line) or line[place] is None else str(line[place]).strip() for line in block]
        columns[column + place] = _with_texts(columns[column + place], slice(row, row + len(block)), texts)
    return replace(table, columns=tuple(columns))


def appended(table: Table, pick: ReadOptions, count: int) -> Table:
    """With blank rows at the end. Where x rises evenly in one column, it goes on."""
    check_size(len(table) + count, len(table.columns))
    columns = [
        replace(
            column,
            values=np.append(column.values, np.full(count, _gap(column), column.values.dtype)),
            codes=None if column.codes is None else np.append(column.codes, np.full(count, -1)),
        )
        for column in table.columns
    ]
    with suppress(ForewaveError):  # data that cannot be read as it is gets blank rows
        axis, number = series_from(table, pick).axis, int(guess(table, pick).x or 0)
        old = table.columns[number - 1].values
        if number and old.dtype == axis.x.dtype and old[0] <= axis.x[0] and old[-1] >= axis.x[-1]:
            columns[number - 1].values[-count:] = axis.sampling.advance(old[-1], np.arange(1, count + 1))
    return replace(table, columns=tuple(columns))


def _gap(column: Column) -> Any:
    return np.datetime64("NaT") if column.is_dates else np.nan


def _with_texts(column: Column, rows: slice, texts: list[str]) -> Column:
    if column.codes is not None and column.problem:
        labels = {label: code for code, label in enumerate(dict.fromkeys([*column.labels, *filter(None, texts)]))}
        codes = column.codes.copy()
        codes[rows] = [labels.get(text, -1) for text in texts]
        return replace(column, labels=tuple(labels), codes=codes)
    values = column.values.copy()
    try:
        values[rows] = [_value(column, text) for text in texts]
    except ForewaveError:
        # A spreadsheet copies dates in its own style, which only the whole column can tell.
        if not (column.is_dates and all(texts) and (dates := _dates(texts)) is not None):
            raise
        values[rows] = dates
    return replace(column, values=values)


def _value(column: Column, text: str) -> Any:
    try:
        if not text:
            return _gap(column)
        if column.is_dates:
            return np.datetime64(date if isinstance(date := Position().check(text), str) else "no date")
        return complex(text.replace(" ", "").replace("i", "j")) if column.is_complex else Number().check(text)
    except (TypeError, ValueError):
        wanted = "a date such as 2024-01-31" if column.is_dates else "a number"
        raise ForewaveError(f"{column.name} needs {wanted}, or a blank for a gap, not {text!r}.") from None


def _dates(texts: list[str]) -> Any:
    with suppress(ForewaveError):
        column = parse_text("date\tvalue\n" + "".join(f"{text}\t1.5\n" for text in texts)).columns[0]
        if column.is_dates and not column.problem and len(column.values) == len(texts):
            return column.values
    return None
