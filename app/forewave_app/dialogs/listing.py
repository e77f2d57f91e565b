"""List Data: index, time and output, following the result."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView

from forewave.data.table import Column, Table
from forewave.result import Result
from forewave_app.analysis import Outcome
from forewave_app.dialogs.table_model import TableModel, table_view
from forewave_app.query import Query
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column
from forewave_app.window import Window


class Listing(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._listed: Result | None = None
        self.setWindowTitle("List Data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.model = TableModel(Table(()))
        self.view = table_view(self.model)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.caption = Text(tone="muted", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        buttons.addButton("Go to &Forecast", role).clicked.connect(self._go_to_forecast)
        buttons.addButton("&Copy All", role).clicked.connect(self._copy)
        QShortcut(QKeySequence.StandardKey.Copy, self, self._copy)
        self.setLayout(column(self.caption, self.view, buttons, margin=SPACE))
        self.resize(64 * SPACE, 72 * SPACE)
        self._query = Query(self, window.runner, "Listing", _listing)
        self._query.answered.connect(self._display)
        window.analysis.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self._window.analysis
        self._query.ask(analysis.outcome if analysis.current is not None else None)
        self._display()

    def _display(self) -> None:
        answer = self._query.current
        if not answer or answer.value is None:
            self.view.setEnabled(False)
            self.caption.setText(str((answer and answer.error) or self._window.analysis.problem or "Computing…"))
            return
        self._listed, table = answer.question.result, answer.value
        place = self.view.verticalScrollBar().value()
        self.model.set_table(table)
        self.view.verticalScrollBar().setValue(place)
        self.view.setEnabled(True)
        first = self._first_predicted() + 1
        rows = f" Rows {first:,} to {first + self._listed.n - 1:,} are predicted." if self._listed.n else ""
        self.caption.setText(f"{self._listed.title}.{rows}")

    def _first_predicted(self) -> int:
        return 0 if not self._listed or self._listed.backward else len(self._listed.fitted)

    def _go_to_forecast(self) -> None:
        self.view.selectRow(self._first_predicted())
        self.view.scrollTo(self.view.currentIndex(), self.view.ScrollHint.PositionAtCenter)

    def _copy(self) -> None:
        self._window.commands["copy"].trigger()


def _listing(outcome: Outcome) -> Table:
    table = outcome.result.table()
    return Table((Column("Index", np.arange(1.0, len(table) + 1)), *table.columns))
