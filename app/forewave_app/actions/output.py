"""Getting the result out: List, Copy and Save."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS, table_bytes, table_text, write_table
from forewave.result import Extras
from forewave.wording import counted
from forewave_app.dialogs.listing import Listing
from forewave_app.dialogs.places import suggested
from forewave_app.dialogs.save import SaveDialog
from forewave_app.widgets import decimal_mark
from forewave_app.window import Window

# Excel and Gnumeric know a workbook on the clipboard by the first name, LibreOffice by the second.
_WORKBOOK_NAMES = ("Biff8", 'application/x-openoffice-biff-8;windows_formatname="Biff8"')


def list_data(window: Window) -> None:
    (window.findChild(Listing) or Listing(window)).show()


def copy(window: Window) -> None:
    fit, content, decimal = window.analysis.fit, window.analysis.content, decimal_mark()
    what = window.analysis.page.contents.get(content, "the result").lower()

    def work() -> tuple[int, str, bytes]:
        table = fit.outcome().table(content)
        fits = len(table) <= (FORMATS["xls97"].rows or 0)
        return len(table), table_text(table, "\t", decimal), table_bytes(table, "xls97") if fits else b""

    def offer(made: tuple[int, str, bytes]) -> None:
        rows, text, workbook = made
        offered = QMimeData()
        offered.setText(text)
        for name in _WORKBOOK_NAMES if workbook else ():
            offered.setData(name, workbook)
        QApplication.clipboard().setMimeData(offered)
        window.tell(f"Copied {counted(rows, 'row')}: {what}.")

    window.runner.submit("copy", "Copying", work, offer)


def save(window: Window) -> None:
    dialog = SaveDialog(window, suggested(window, f"{window.document.project.table.title} {window.analysis.page.noun}"))
    dialog.fileSelected.connect(lambda path: save_to(window, Path(path), dialog.format_key(path), dialog.extras))
    dialog.open()


def save_to(window: Window, path: Path, format: str | None = None, extras: Extras | None = None) -> None:
    """Save the result of the present settings, however long it takes and whatever the user goes on to."""
    fit, content = window.analysis.fit, window.analysis.content

    def work() -> None:
        write_table(fit.outcome().table(content, extras), path, format)

    def done(_: None) -> None:
        window.document.note_overwritten(path)
        window.tell(f"Saved {path}.")

    def failed(error: ForewaveError) -> None:
        window.runner.problem.emit(f"{path.name} was not saved. {error}")

    window.runner.submit(("save", path), "Saving", work, done, failed, "saving")
