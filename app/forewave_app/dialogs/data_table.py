"""The main data table, whose cells can be edited."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSpinBox

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.wording import counted
from forewave_app.dialogs.table_model import Index, TableModel, table_view
from forewave_app.document import Document
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, decimal_mark, row, tool_button
from forewave_app.window import Window


class EditableModel(TableModel):
    """Each edit goes to the document, and comes back from there as Undo does."""

    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__(document.project.table)
        self._document = document

    def set_table(self, table: Table) -> None:
        """A table of the same shape, or a longer one, keeps the user's place."""
        if len(table.columns) == self.columnCount() and len(table) > self.rowCount():
            self.beginInsertRows(QModelIndex(), self.rowCount(), len(table) - 1)
            self.table = table
            self.endInsertRows()
        if (len(table), len(table.columns)) != (self.rowCount(), self.columnCount()):
            super().set_table(table)
        else:
            self.table, last = table, len(table.columns) - 1
            self.dataChanged.emit(self.index(0, 0), self.index(len(table) - 1, last))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, last)

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = self.table.columns[index.column()] if index.isValid() else None
        readable = own and (own.labels or not own.problem)
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if readable else Qt.ItemFlag.NoItemFlags)

    def paste(self, row: int, column: int, text: str) -> None:
        """Cells as spreadsheets copy them. A first line that repeats the headings is left out."""
        block = list(csv.reader(io.StringIO(text.strip("\r\n")), delimiter="\t"))
        columns = self.table.columns[column:]
        if block and all(
            cell.strip() in (each.name, each.heading) for cell, each in zip(block[0], columns, strict=False)
        ):
            del block[0]
        if any(block):
            self._put("Paste Cells", row, column, block)

    def append(self) -> None:
        self._document.edit("Add Row", self._document.project.with_rows(1))

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        text = str(value).strip()
        if not self.flags(index) & Qt.ItemFlag.ItemIsEditable or text == self.data(index, Qt.ItemDataRole.EditRole):
            return False
        return self._put("Edit Cell", index.row(), index.column(), [[text]])

    def _put(self, action: str, row: int, column: int, block: Sequence[Sequence[str]]) -> bool:
        as_typed = {place for place, each in enumerate(self.table.columns[column:]) if each.labels}
        mark = decimal_mark()
        block = [
            [cell if place in as_typed else cell.replace(mark, ".") for place, cell in enumerate(line)]
            for line in block
        ]
        try:
            self._document.edit(action, self._document.project.with_cells(row, column, block))
        except ForewaveError as error:
            self.refused.emit(f"{'The table' if block[1:] else f'Row {row + 1:,}'} is unchanged. {error}")
            return False
        return True


class DataTable(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._document = window.document
        self.setWindowTitle("Data Table")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.model = EditableModel(window.document)
        self.view = table_view(self.model)
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.horizontalHeader().setHighlightSections(False)
        self.view.verticalHeader().setHighlightSections(False)
        self.caption = Text(wrap=True)
        self.row = QSpinBox(minimum=1)
        self.row.setKeyboardTracking(False)
        self.row.setAccessibleName("Go to row")
        self.row.valueChanged.connect(self._go_to)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        history = []
        for name in ("undo", "redo"):
            action, button = window.commands[name], tool_button(name, name.capitalize())
            self.addAction(action)  # for its shortcut
            button.setEnabled(action.isEnabled())
            button.clicked.connect(action.trigger)
            action.enabledChanged.connect(button.setEnabled)
            history.append(button)
        clear = QShortcut(QKeySequence.StandardKey.Delete, self.view, context=Qt.ShortcutContext.WidgetShortcut)
        clear.activated.connect(lambda: self.model.setData(self.view.currentIndex(), ""))
        paste = QShortcut(QKeySequence.StandardKey.Paste, self.view, context=Qt.ShortcutContext.WidgetShortcut)
        paste.activated.connect(lambda: self._paste(self.view.currentIndex().row(), self.view.currentIndex().column()))
        self.add = tool_button("add", "Add a row at the end, with the next x", "Add Row")
        self.add.clicked.connect(self._add_row)
        self.paste = tool_button("paste", "Add the clipboard's rows at the end", "Paste Rows")
        self.paste.clicked.connect(lambda: self._paste(self.model.rowCount(), 0))
        foot = row(self.add, self.paste, *history, None, Text("Go to row"), self.row, buttons)
        self.setLayout(column(self.caption, self.view, foot, margin=SPACE))
        self.model.refused.connect(self._explain)
        window.document.changed.connect(self._display)
        self._display()
        self.resize(min(self.view.horizontalHeader().length() + 14 * SPACE, 120 * SPACE), 72 * SPACE)

    def keyPressEvent(self, event: Any) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # which ends an entry, not the dialog
            super().keyPressEvent(event)

    def _display(self) -> None:
        table = self._document.project.table
        self.model.set_table(table)
        self.row.setMaximum(len(table))
        self.caption.setText(
            f"{counted(len(table), 'row')}. Type in a cell to change it, or paste from there. A blank cell is a gap."
        )
        self.caption.set_tone("muted")

    def _add_row(self) -> None:
        self.model.append()
        self._go_to(self.model.rowCount())
        self.view.setFocus()

    def _paste(self, row: int, column: int) -> None:
        before = self.model.rowCount()
        self.model.paste(max(row, 0), max(column, 0), QGuiApplication.clipboard().text())
        if self.model.rowCount() > before:
            self._go_to(self.model.rowCount())

    def _explain(self, problem: str) -> None:
        self.caption.setText(problem)
        self.caption.set_tone("error")

    def _go_to(self, number: int) -> None:
        self.view.setCurrentIndex(self.model.index(number - 1, max(0, self.view.currentIndex().column())))
        self.view.scrollTo(self.view.currentIndex(), self.view.ScrollHint.PositionAtCenter)
