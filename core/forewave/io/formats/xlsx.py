"""Write Excel workbooks (Office Open XML) with openpyxl, row by row, so that memory does not grow with them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from forewave.data.table import Column, Table
from forewave.io.formats.sheet import DATE_FORMATS, Sheet, Value, printable, sheet_names

_WIDTHS = 13, 60  # characters: the least shows a number in Excel's General format
_ZIP64 = 20_000_000  # cells, beyond which a sheet may pass the 2 GB that a plain zip entry holds


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    """A table's summary gets a sheet of its own, and columns with a role get a chart."""
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    book.properties.creator = "Forewave"
    summaries = [table.summary for table in tables if table.summary]
    names = iter(sheet_names([*tables, *[Table((), "Summary")] * len(summaries)]))
    with _Package(file, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for table in tables:
            _write_table(book.create_sheet(next(names)), table, package)
        for summary in summaries:
            _write_summary(book.create_sheet(next(names)), summary, package)
        ExcelWriter(book, package).write_data()


class _Package(ZipFile):
    """Takes each sheet as it is written.

    openpyxl would first put it in a temporary file, which may be in memory, outlives a failure, and is then
    compressed in one step that cannot be cancelled.
    """

    @contextmanager
    def receiving(self, page: Any, *, large: bool = False) -> Iterator[None]:
        """For the newest sheet of its book, once its widths and panes are set."""
        from openpyxl.worksheet._writer import WorksheetWriter

        with self.open(f"xl/worksheets/sheet{len(page.parent.worksheets)}.xml", "w", force_zip64=large) as entry:
            page._writer = WorksheetWriter(page, entry)
            page._writer.cleanup = lambda: None
            page._writer.write_top()
            try:
                yield
            except BaseException:
                with suppress(Exception):  # the first failure is the one to tell
                    page.close()
                raise
            page.close()

    def write(self, *_: Any, **__: Any) -> None:
        """openpyxl asks here for a sheet's temporary file to be copied."""


def _write_table(page: Any, table: Table, package: _Package) -> None:
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    sheet = Sheet.of(table)
    page.freeze_panes = "B2" if len(table.columns) > 2 else "A2"
    page.print_title_rows = "1:1"
    for number, (column, style) in enumerate(zip(table.columns, sheet.styles, strict=True), 1):
        page.column_dimensions[get_column_letter(number)].width = _width(column, style)
    if any(column.role for column in table.columns):
        from forewave.io.formats.xlsx_chart import add_chart

        add_chart(page, sheet)
    bold = Font(name="Calibri", size=11, bold=True)
    left, right = (_cell(page, font=bold, alignment=Alignment(horizontal=side)) for side in ("left", "right"))
    heading = [left if column.is_text else right for column in table.columns]
    body = [_cell(page, number_format=DATE_FORMATS[style - 1]) if style else _cell(page) for style in sheet.styles]
    with package.receiving(page, large=len(table) * len(table.columns) > _ZIP64):
        for start, columns in sheet.blocks():
            for values in zip(*columns, strict=True):
                page.append(_filled(body if start else heading, values))


def _write_summary(page: Any, summary: str, package: _Package) -> None:
    from openpyxl.styles import Font

    lines = [printable(line) for line in summary.splitlines()]
    page.sheet_view.showGridLines = False
    page.column_dimensions["A"].width = min(255, 1.2 * max(map(len, lines)) + 2)
    cell = _cell(page, font=Font(name="Courier New", size=10))  # its tables are aligned with spaces
    with package.receiving(page):
        for line in lines:
            page.append(_filled([cell], [line or None]))


def _cell(page: Any, **style: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(page)
    for name, value in style.items():
        setattr(cell, name, value)
    return cell


def _filled(cells: Sequence[Any], values: Iterable[Value]) -> Iterator[Any]:
    """Each cell is written before the next is asked for, so one serves a whole column.

    Left to itself, openpyxl rounds a number to 16 digits and takes text that begins with = for a formula.
    """
    for cell, value in zip(cells, values, strict=True):
        if value is None:
            yield None
            continue
        is_text = isinstance(value, str)
        cell.value = value if is_text else repr(value)
        cell.data_type = "s" if is_text else "n"
        yield cell


def _width(column: Column, style: int) -> int:
    texts = [column.heading, DATE_FORMATS[style - 1] if style else ""]
    if column.is_text or (column.is_dates and not style):
        texts += map(str, column.values[:1000])
    return min(max(_WIDTHS[0], 2 + max(map(len, texts))), _WIDTHS[1])
