"""Read and write SPSS system files."""

import re
import struct
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from forewave.data.sampling import SECOND
from forewave.data.table import Column, Table
from forewave.io.formats.limits import check_size
from forewave.io.formats.serial import from_serial, to_serial
from forewave.io.formats.sheet import date_style, distinct, printable
from forewave.progress import tracked

_EPOCH = np.datetime64("1582-10-14", "us")
_BLOCK = 100_000  # rows
_CASES_AT = 80  # the header's count of rows, of 32 bits
_LONG_CASES = struct.pack("=iiiiq", 7, 16, 8, 2, 1)  # the start of the record that repeats it in 64
_RESERVED = re.compile(r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with")
_DATE_FORMATS = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR")


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def legal_names(headings: Iterable[str]) -> list[str]:
    def legal(heading: str) -> str:
        name = "_".join("".join(c if c.isalpha() or c in "0123456789" else " " for c in heading).split())
        return name if name[:1].isalpha() and not _RESERVED.fullmatch(name) else f"v_{name}".rstrip("_")

    return distinct(map(legal, headings), lambda name, room: _cut(name, 64 - room))


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    import pandas
    import pyreadstat

    columns = tables[0].columns
    labels = [_cut(printable(column.heading), 255) for column in columns]
    values, formats = {}, {}
    for name, column in zip(legal_names(labels), columns, strict=True):
        if column.is_text:
            values[name] = np.array([printable(text or "") for text in column.values.tolist()], dtype=object)
            continue
        numbers = to_serial(column.values, _EPOCH, SECOND) if column.is_dates else column.values
        values[name] = np.where(np.isfinite(numbers), numbers, np.nan)
        formats[name] = (_number_format(values[name]), "SDATE10", "DATETIME20", "DATETIME24.3")[date_style(column)]
    # pyreadstat cannot be cancelled, and takes a second for a million rows. Rows of numbers are plain doubles.
    rows = len(tables[0])
    first = rows if any(column.is_text for column in columns) else min(rows, 1)
    frame = pandas.DataFrame({name: own[:first] for name, own in values.items()})
    with tempfile.TemporaryDirectory() as folder:  # pyreadstat writes only to a path
        path = Path(folder, "table.sav")
        try:
            pyreadstat.write_sav(frame, path, column_labels=labels, variable_format=formats)
            pyreadstat.read_sav(path, row_offset=max(0, first - 1), output_format="dict")  # is it whole?
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise OSError(str(error)) from None
        start = bytearray(path.read_bytes())
    struct.pack_into("=i", start, _CASES_AT, rows)
    struct.pack_into("=q", start, start.index(_LONG_CASES) + len(_LONG_CASES), rows)
    file.write(start)
    for top in tracked(range(first, rows, _BLOCK)):
        block = np.column_stack([own[top : top + _BLOCK] for own in values.values()])
        file.write(np.where(np.isnan(block), np.finfo(float).min, block).tobytes())


def _number_format(values: np.ndarray) -> str:
    """How SPSS shows the numbers: its default has two decimals."""
    return "F16.6" if 0.01 <= np.nanmax(np.abs(values), initial=0) < 1e8 else "E16.8"


def read(path: Path) -> tuple[Table, ...]:
    import pyreadstat

    _, about = pyreadstat.read_sav(path, metadataonly=True, output_format="dict")
    check_size(about.number_rows or 0, about.number_columns)
    data, about = pyreadstat.read_sav(path, output_format="dict", disable_datetime_conversion=True)
    labels = [label or "" for label in about.column_labels]
    names = labels if legal_names(labels) == about.column_names else about.column_names
    columns: list[Column] = []
    for name, (variable, cells) in zip(names, data.items(), strict=True):
        shown = about.original_variable_types[variable] or ""
        if about.readstat_variable_types[variable] == "string":
            column = Column("", np.array(cells, dtype=object))
        elif _DATE_FORMATS.match(shown):
            column = Column("", from_serial(np.array(cells, dtype=float), _EPOCH, SECOND))
        else:
            column = Column("", np.array(cells, dtype=float), is_clock=shown.startswith("TIME"))
        columns.append(replace(column, name=name or variable or ""))
    return (Table(tuple(columns)),)
