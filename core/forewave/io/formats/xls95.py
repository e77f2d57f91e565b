"""Write Excel 95 workbooks (BIFF5), in the container that xlwt makes."""

import io
import struct
from collections.abc import Sequence
from typing import BinaryIO

from forewave.data.table import Table
from forewave.io.formats.records import record
from forewave.io.formats.sheet import DATE_FORMATS, Sheet, sheet_names

_BOF, _EOF, _XF = 0x0809, 0x000A, 0x00E0
_FIRST_STYLE = 15
_FIRST_FORMAT = 164
_XF_END = bytes.fromhex("C020 0000 0000 0000")


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    from xlwt.CompoundDoc import XlsDoc

    names = [_counted(name) for name in sheet_names(tables, "cp1252")]
    sheets = [_sheet(Sheet.of(table), selected=table is tables[0]) for table in tables]
    stream = _globals()
    offset = len(stream) + sum(10 + len(name) for name in names) + 4
    for name, sheet in zip(names, sheets, strict=True):
        stream += record(0x0085, struct.pack("<IH", offset, 0) + name)
        offset += len(sheet)
    container = io.BytesIO()
    XlsDoc().save(container, stream + record(_EOF) + b"".join(sheets))
    data = container.getbuffer()
    # xlwt names the stream "Workbook", in the second entry of the directory that ends its file.
    data[-384:-318] = "Book".encode("utf-16-le").ljust(64, b"\0") + struct.pack("<H", 10)
    file.write(data)


def _counted(text: str, size: str = "B") -> bytes:
    data = text.encode("cp1252", "replace")[:255]
    return struct.pack(f"<{size}", len(data)) + data


def _globals() -> bytes:
    formats = dict(enumerate(DATE_FORMATS, _FIRST_FORMAT))
    return b"".join(
        [
            record(_BOF, bytes.fromhex("0005 0500 6C09 C907")),
            record(0x0042, struct.pack("<H", 1252)),  # code page
            record(0x003D, bytes.fromhex("0000 0000 0040 0020 3800 0000 0000 0100 5802")),  # window
            record(0x0031, bytes.fromhex("C800 0000 FF7F 9001 0000 0000 0000") + _counted("Arial")) * 5,
            *(record(0x041E, struct.pack("<H", at) + _counted(code)) for at, code in formats.items()),
            record(_XF, bytes.fromhex("0000 0000 F5FF 2000") + _XF_END) * _FIRST_STYLE,
            *(record(_XF, struct.pack("<4H", 0, at, 1, 0x0420 if at else 0x20) + _XF_END) for at in (0, *formats)),
            record(0x0293, bytes.fromhex("0080 00FF")),  # the Normal style
        ]
    )


def _sheet(sheet: Sheet, *, selected: bool) -> bytes:
    rows, columns = len(sheet.table) + 1, len(sheet.styles)
    parts = [
        record(_BOF, bytes.fromhex("0005 1000 6C09 C907")),
        record(0x020B, struct.pack("<IHHI", 0, 0, rows, 0)),  # index
        record(0x007D, struct.pack("<6H", 0, max(0, columns - 1), 23 * 256, _FIRST_STYLE, 0, 0)),  # widths
        record(0x0200, struct.pack("<5H", 0, rows, 0, columns, 0)),  # dimensions
    ]
    for row, column, value, style in sheet.cells():
        place = struct.pack("<3H", row, column, _FIRST_STYLE + style)
        if isinstance(value, str):
            parts.append(record(0x0204, place + _counted(value, "H")))
        else:
            parts.append(record(0x0203, place + struct.pack("<d", value)))
    window = record(0x023E, struct.pack("<H8x", 0x06B6 if selected else 0x00B6))
    return b"".join([*parts, window, record(_EOF)])
