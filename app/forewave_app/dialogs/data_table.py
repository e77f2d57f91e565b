"""The main data table, whose cells can be edited."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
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
        """A table of the same shape keeps the user's place."""
        if (len(table), len(table.columns)) != (self.rowCount(), self.columnCount()):
            super().set_table(table)
        elif table is not self.table:
            self.table, last = table, len(table.columns) - 1
            self.dataChanged.emit(self.index(0, 0), self.index(len(table) - 1, last))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, last)

    def flags(self, index: Index) -> Qt.ItemFlag:
        readable = index.isValid() and not self.table.columns[index.column()].problem
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if readable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        text = str(value).strip()
        if not self.flags(index) & Qt.ItemFlag.ItemIsEditable or text == self.data(index, Qt.ItemDataRole.EditRole):
            return False
        text = text.replace(decimal_mark(), ".")
        try:
            self._document.edit("Edit Cell", self._document.project.with_cell(index.row(), index.column(), text))
        except ForewaveError as error:
            self.refused.emit(f"Row {index.row() + 1:,} is unchanged. {error}")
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
        foot = row(Text("Go to row"), self.row, *history, None, buttons)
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
        self.caption.setText(f"{counted(len(table), 'row')}. Type in a cell to change it. A blank cell is a gap.")
        self.caption.set_tone("muted")

    def _explain(self, problem: str) -> None:
        self.caption.setText(problem)
        self.caption.set_tone("error")

    def _go_to(self, number: int) -> None:
        self.view.setCurrentIndex(self.model.index(number - 1, max(0, self.view.currentIndex().column())))
        self.view.scrollTo(self.view.currentIndex(), self.view.ScrollHint.PositionAtCenter)
