"""Read and write Lotus 1-2-3 worksheets, WK1 and WK3."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats.contents import Cell, Rows
from forewave.io.formats.limits import check_size
from forewave.io.formats.records import record, records
from forewave.io.formats.serial import from_serial
from forewave.io.formats.sheet import Sheet

Place = tuple[int, int, int]  # sheet, row, column

_EOF = 0x01
_ENCODING = "cp850"
_LAST_YEAR = 2099
_PLAIN, _DATE = 0xFF, 0xF9  # format bytes
_DATE_FORMATS = (0x72, 0x73, 0x74, 0x79, 0x7A)
_SMALL_FACTORS = ((5000, 1), (500, 1), (1, 20), (1, 200), (1, 2000), (1, 20000), (1, 16), (1, 64))


def write_wk1(tables: Sequence[Table], file: BinaryIO) -> None:
    sheet = Sheet.of(tables[0], _LAST_YEAR)
    file.write(record(0x00, b"\x06\x04"))
    file.write(record(0x06, struct.pack("<4H", 0, 0, max(0, len(sheet.styles) - 1), len(sheet.table))))
    for column in range(len(sheet.styles)):
        file.write(record(0x08, struct.pack("<HB", column, 20)))  # its width
    for row, column, value, style in sheet.cells():
        place = struct.pack("<BHH", _DATE if style else _PLAIN, column, row)
        if isinstance(value, str):
            file.write(record(0x0F, place + _label(value)))
        else:
            file.write(record(0x0E, place + struct.pack("<d", value)))
    file.write(record(_EOF))


def write_wk3(tables: Sequence[Table], file: BinaryIO) -> None:
    sheet = Sheet.of(tables[0], _LAST_YEAR)
    corner = struct.pack("<HBB", len(sheet.table), 0, max(0, len(sheet.styles) - 1))
    file.write(record(0x00, bytes.fromhex("0010 0400 0000 0000") + corner + bytes.fromhex("0000 0000 0102") + bytes(8)))
    if any(sheet.styles):
        formats = b"".join(struct.pack("<I", _DATE if style else _PLAIN) for style in sheet.styles)
        for row in range(1, len(sheet.table) + 1):
            file.write(record(0x13, struct.pack("<BBH", 0, 0, row) + formats))
    for row, column, value, _ in sheet.cells():
        place = struct.pack("<HBB", row, 0, column)
        if isinstance(value, str):
            file.write(record(0x16, place + _label(value)))
        else:
            file.write(record(0x17, place + _extended(value)))
    file.write(record(_EOF))


def _label(text: str) -> bytes:
    return b"'" + text.encode(_ENCODING, "replace")[:239] + b"\0"


def _extended(value: float) -> bytes:
    """The 80-bit float."""
    fraction, exponent = math.frexp(abs(value))
    sign = 0x8000 if math.copysign(1, value) < 0 else 0
    return struct.pack("<QH", int(math.ldexp(fraction, 64)), sign | (exponent + 16382 if value else 0))


def _from_extended(data: bytes) -> float:
    mantissa, top = struct.unpack_from("<QH", data)
    try:
        return math.copysign(math.ldexp(mantissa, (top & 0x7FFF) - 16446), -(top >> 15) or 1)
    except OverflowError:
        return math.nan


def read(path: Path) -> tuple[Rows, ...]:
    data = path.read_bytes()
    sheets: dict[int, dict[int, dict[int, Cell]]] = defaultdict(lambda: defaultdict(dict))
    for (sheet, row, column), cell in _wk1_cells(data) if data[2] == 2 else _wk3_cells(data):
        if column > 255:
            raise ForewaveError("It has a cell beyond the last column of a worksheet, so it is damaged.")
        sheets[sheet][row][column] = cell
    tables, size = [], 0
    for number, rows in sorted(sheets.items()):
        width = max(max(cells) for cells in rows.values()) + 1
        check_size(size := size + (max(rows) - min(rows) + 1) * width, 1)
        blank = [""] * width
        dense = [
            [rows[row].get(column, "") for column in range(width)] if row in rows else blank
            for row in range(min(rows), max(rows) + 1)
        ]
        tables.append(Rows(dense, f"Sheet {number + 1}" if len(sheets) > 1 else ""))
    return tuple(tables)


def _text(body: bytes) -> str:
    return body[1:].split(b"\0")[0].decode(_ENCODING)  # the first byte is the alignment


def _cell(value: float, format: int) -> Cell:
    if not math.isfinite(value):
        return ""
    if format & 0x7F in _DATE_FORMATS and 0 < value < 2e6:
        return from_serial(np.array([value + (value < 60)]))[0].item()
    return float(value)


def _wk1_cells(data: bytes) -> Iterator[tuple[Place, Cell]]:
    for kind, body in records(data, _EOF):
        if kind in (0x0D, 0x0E, 0x0F, 0x10):  # integer, number, label, formula
            format, column, row = struct.unpack_from("<BHH", body)
            if kind == 0x0F:
                yield (0, row, column), _text(body[5:])
            else:
                yield (0, row, column), _cell(struct.unpack_from("<h" if kind == 0x0D else "<d", body, 5)[0], format)


def _wk3_cells(data: bytes) -> Iterator[tuple[Place, Cell]]:
    found = list(records(data, _EOF))
    formats: dict[tuple[int, int], bytes] = {}
    for body in (body for kind, body in found if kind == 0x13):
        sheet, role, row = struct.unpack_from("<BBH", body)
        if role == 0:
            formats[sheet, row] = _row_formats(body[4:])
        elif role == 2:  # the same as another row
            like, _, other = struct.unpack_from("<BBH", body, 4)
            formats[sheet, row] = formats.get((like, other), b"")
    for kind, body in found:
        if kind not in (0x16, 0x17, 0x18, 0x19):  # label, number, small number, formula
            continue
        row, sheet, column = struct.unpack_from("<HBB", body)
        if kind == 0x16:
            yield (sheet, row, column), _text(body[4:])
        else:
            value = _small(struct.unpack_from("<h", body, 4)[0]) if kind == 0x18 else _from_extended(body[4:])
            own = formats.get((sheet, row), b"")
            yield (sheet, row, column), _cell(value, own[column] if column < len(own) else _PLAIN)


def _row_formats(body: bytes) -> bytes:
    """The format byte of each column. An entry has four bytes, and a count of repeats if its top bit is set."""
    formats, at = b"", 0
    while at + 4 <= len(body) and len(formats) < 256:
        repeated = body[at + 3] >> 7
        formats += body[at : at + 1] * (1 + sum(body[at + 4 : at + 4 + repeated]))
        at += 4 + repeated
    return formats


def _small(packed: int) -> float:
    if packed % 2 == 0:
        return packed / 2
    times, over = _SMALL_FACTORS[packed >> 1 & 7]
    return (packed >> 4) * times / over
