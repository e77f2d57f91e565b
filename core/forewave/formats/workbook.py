"""Read Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path

from forewave.errors import ForewaveError
from forewave.formats.frame import table_of
from forewave.formats.layout import Layout
from forewave.formats.limits import check_bytes, check_size
from forewave.progress import tracked
from forewave.table import Table


def read(path: Path, layout: Layout) -> tuple[Table, ...]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

    with path.open("rb") as file:
        if file.read(2) == b"PK":
            _check_package(path)
        file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)  # by its content, whatever its extension
        except PasswordError:
            raise ForewaveError("It is protected by a password. Save a copy without one.") from None
    tables, cells = [], 0
    for index, about in enumerate(tracked(book.sheets_metadata)):
        rows = []
        if about.typ == SheetTypeEnum.WorkSheet and (sheet := book.get_sheet_by_index(index)).end:
            height, width = (last + 1 for last in sheet.end or ())
            check_size(height, width)
            check_size(cells := cells + height * width, 1)
            rows = sheet.to_python(skip_empty_area=False)  # so that column C is column 3
        tables.append(table_of(rows, layout, about.name))
    return tuple(tables)


def _check_package(path: Path) -> None:
    """Refuse a workbook too large to unpack, or a sheet whose cells lie so far apart that it cannot be held."""
    with zipfile.ZipFile(path) as package:
        check_bytes(sum(part.file_size for part in package.infolist()), "Unpacked, it holds")
        for name in package.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with package.open(name) as part:
                    corner = re.search(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4000))
                if corner:
                    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
                    check_size(int(corner[2]), width)
