"""A button that copies a view's table of numbers, or saves it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import table_text, write_table
from forewave.wording import counted
from forewave_app.theme import icon
from forewave_app.widgets import decimal_mark

_FILTERS = {"CSV (*.csv)": "csv", "Excel workbook (*.xlsx)": "xlsx"}


class NumbersButton(QPushButton):
    """`table` gives what is shown, or None before there is anything. `told` carries a word on how it went."""

    told = Signal(str)

    def __init__(self, name: str, table: Callable[[], Table | None]) -> None:
        super().__init__(icon("copy"), "Numbers")
        self._name, self._table = name, table
        self.setToolTip(f"Copy or save the numbers of the {name}, in full precision")
        self.setMenu(QMenu(self))
        self.menu().addAction("Copy for a Spreadsheet", self.copy)
        self.menu().addAction("Save…", self._ask)

    def copy(self) -> None:
        if (table := self._table()) is not None:
            QGuiApplication.clipboard().setText(table_text(table, "\t", decimal_mark()))
            self.told.emit(f"Copied {counted(len(table), 'row')}.")

    def save(self, path: str) -> None:
        try:
            if (table := self._table()) is not None:
                write_table(table, path)
                self.told.emit(f"Saved {path}.")
        except ForewaveError as error:
            self.told.emit(f"Not saved. {error}")

    def _ask(self) -> None:
        dialog = QFileDialog(self, "Save Numbers", self._name, ";;".join(_FILTERS))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_FILTERS[chosen]))
        dialog.fileSelected.connect(self.save)
        dialog.open()
