"""List Data: the output with an index, following the result."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView

from forewave.data.table import Column, Table
from forewave_app.analysis import Outcome
from forewave_app.dialogs.table_model import TableModel, table_view
from forewave_app.page import ALONG_X
from forewave_app.panels.content import ContentBox
from forewave_app.query import Query
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, row
from forewave_app.window import Window


class Listing(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._predicted = range(0)
        self.setWindowTitle("List Data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.model = TableModel(Table(()), digits=9)
        self.view = table_view(self.model)
        self.view.verticalHeader().hide()
        self.caption = Text(tone="muted", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self._go = buttons.addButton("Go to &Forecast", role)
        self._go.clicked.connect(self._go_to_forecast)
        buttons.addButton("&Copy All", role).clicked.connect(self._copy)
        QShortcut(QKeySequence.StandardKey.Copy, self, self._copy)
        top = row(self.caption, ContentBox(window.analysis))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.view, buttons, margin=SPACE))
        self.resize(92 * SPACE, 72 * SPACE)
        self._query = Query(self, window.runner, "Listing", _listing)
        self._query.answered.connect(self._display)
        window.analysis.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._window.analysis
        self._query.ask((analysis.outcome, analysis.content) if analysis.outcome and analysis.current else None)
        self._display()

    def _display(self) -> None:
        answer = self._query.current
        if not answer or answer.value is None:
            self.view.setEnabled(False)
            self.caption.setText(str((answer and answer.error) or self._window.analysis.problem or "Computing…"))
            return
        table, self._predicted = answer.value
        place, modes = self.view.verticalScrollBar().value(), QHeaderView.ResizeMode
        self.model.set_table(table)
        self.view.horizontalHeader().setSectionResizeMode(modes.Interactive if table.columns[8:] else modes.Stretch)
        self.view.verticalScrollBar().setValue(place)
        self.view.setEnabled(True)
        rows = self._predicted
        self._go.setVisible(0 < len(rows) < len(table))
        predicted = f" Rows {rows[0] + 1:,} to {rows[-1] + 1:,} are predicted." if rows else ""
        self.caption.setText(f"{answer.question[0].result.title}.{predicted}")

    def _go_to_forecast(self) -> None:
        self.view.selectRow(self._predicted.start)
        self.view.scrollTo(self.view.currentIndex(), self.view.ScrollHint.PositionAtCenter)

    def _copy(self) -> None:
        self._window.commands["copy"].trigger()


def _listing(asked: tuple[Outcome, str]) -> tuple[Table, range]:
    """The table with an index, and its predicted rows."""
    outcome, content = asked
    table = outcome.table(content)
    rows, n = range(len(table)), outcome.resolved.get("n", 0) if content in ALONG_X else 0
    index = Column("Index", np.arange(1.0, len(table) + 1))
    return Table((index, *table.columns)), rows[:n] if outcome.project.settings.backward else rows[len(rows) - n :]
