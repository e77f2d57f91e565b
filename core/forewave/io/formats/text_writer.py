"""Write delimited text, with the shortest digits that read back as the same number."""

import codecs
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from forewave.arrays import XValues
from forewave.data.table import Column, Table
from forewave.io.formats.sheet import date_style, printable
from forewave.io.formats.spelling import as_spelled
from forewave.progress import tracked


def write_commas(tables: Sequence[Table], file: BinaryIO) -> None:
    file.writelines(codecs.iterencode(pieces(tables[0], ","), encoding_of(tables[0])))


def write_tabs(tables: Sequence[Table], file: BinaryIO) -> None:
    file.writelines(codecs.iterencode(pieces(tables[0], "\t"), encoding_of(tables[0])))


def encoding_of(table: Table) -> str:
    """UTF-8, with a byte-order mark if there are letters beyond ASCII: without one, Excel garbles them."""
    texts = [column.heading for column in table.columns]
    texts += [str(text) for column in table.columns if column.is_text for text in column.values.tolist()]
    return "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"


def pieces(table: Table, separator: str, decimal: str = ".") -> Iterator[str]:
    table = replace(table, columns=tuple(map(as_spelled, table.columns)))
    yield separator.join(_safe(column.heading, separator) for column in table.columns) + "\n"
    units = [_date_unit(column) for column in table.columns]
    size = max(1, 50_000 // max(1, len(units)))
    for start in tracked(range(0, len(table), size)):
        cells = [
            _cells(column.values[start : start + size], unit, separator, decimal)
            for column, unit in zip(table.columns, units, strict=True)
        ]
        yield "\n".join(map(separator.join, zip(*cells, strict=True))) + "\n"


def _safe(text: object, separator: str) -> str:
    """Text that a spreadsheet will not run: quotes alone do not stop a formula."""
    text = printable(text).strip()
    if text.startswith(("=", "+", "-", "@")):
        text = f"_{text}"
    needs_quotes = any(mark in text for mark in (separator, '"', ",", ";")) or text.startswith(("#", "%", "!", "//"))
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _date_unit(column: Column) -> str:
    unit = ("", "D", "s", "ms")[date_style(column)]
    dates = column.values
    return "us" if unit == "ms" and (dates > dates.astype("datetime64[ms]")).any() else unit


def _cells(values: XValues, unit: str, separator: str, decimal: str) -> list[str]:
    if Column("", values).is_text:
        return [_safe(text or "", separator) for text in values.tolist()]
    cells: list[str]
    if unit:
        cells = values.astype(f"datetime64[{unit}]").astype(str).tolist()
        if separator == "\t":  # spreadsheets take this form for a date when it is pasted
            cells = [cell.replace("T", " ") for cell in cells]
    elif _is_whole(known := np.where(np.isnan(values), 0, values)):
        cells = list(map(repr, known.astype(np.int64).tolist()))
    else:
        cells = list(map(repr, values.tolist()))
        if decimal != ".":
            quote = '"' * (decimal == separator)
            cells = [quote + cell.replace(".", decimal) + quote for cell in cells]
    for row in np.flatnonzero(~np.isfinite(values)):
        cells[row] = ""
    return cells


def _is_whole(values: XValues) -> bool:
    return bool(((np.abs(values) < 1e15) & (values == np.rint(values)) & (np.signbit(values) == (values < 0))).all())
