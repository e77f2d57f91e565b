"""Write Excel 97 workbooks (BIFF8)."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

from forewave.data.table import Table
from forewave.io.formats.records import record
from forewave.io.formats.sheet import DATE_FORMATS, Sheet, sheet_names


@dataclass(slots=True)
class _Number:
    """A cell for xlwt that keeps all 64 bits: its own packs numbers, and loses the sign of zero."""

    rowx: int
    colx: int
    xf_idx: int
    value: float

    def get_biff_data(self) -> bytes:
        return record(0x0203, struct.pack("<HHHd", self.rowx, self.colx, self.xf_idx, self.value))


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    import xlwt

    book = xlwt.Workbook()
    styles = [book.add_style(xlwt.easyxf(num_format_str=code)) for code in ("General", *DATE_FORMATS)]
    for name, table in zip(sheet_names(tables), tables, strict=True):
        page = book.add_sheet(name)
        for column in range(len(table.columns)):
            page.col(column).width = 23 * 256
        for row, column, value, style in Sheet.of(table).cells():
            if isinstance(value, str):
                page.write(row, column, value[:16000])
            else:
                line = page.row(row)
                line._Row__adjust_bound_col_idx(column)
                line.insert_cell(column, _Number(row, column, styles[style], value))
    book.save(file)
