"""Read Excel and OpenDocument workbooks."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forewave.errors import ForewaveError
from forewave.io.formats.contents import Rows
from forewave.io.formats.limits import check_size
from forewave.io.formats.packed import check_zip
from forewave.progress import tracked


def read(path: Path) -> tuple[Rows, ...]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    with path.open("rb") as file:
        if file.read(2) == b"PK":
            check_zip(path)
        file.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(file)  # by its content, whatever its extension
        except PasswordError:
            raise ForewaveError("It is protected by a password. Save a copy without one.") from None
    sheets, cells = [], 0
    for index, about in enumerate(tracked(book.sheets_metadata)):
        rows = []
        if about.typ == SheetTypeEnum.WorkSheet:
            try:
                sheet = book.get_sheet_by_index(index, load_merged_cells=False)
            except CalamineError as error:
                if asked := re.search(r"limit exceeded \((\d+) cells", str(error)):
                    check_size(int(asked[1]), 1)
                raise
            height, width = (last + 1 for last in sheet.end or (0, 0))
            check_size(height, width)
            check_size(cells := cells + height * width, 1)
            with _without_collection():
                rows = sheet.to_python(skip_empty_area=False)  # so that column C is column 3
        sheets.append(Rows(rows, about.name, about.visible != SheetVisibleEnum.Visible))
    return tuple(sheets)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Each row is a new list, and the garbage collector would go through them all again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
