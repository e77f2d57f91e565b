"""The right of the Automation dialog: a graph of one data set, above the summary."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView, QWidget

from forewave.automation.outcome import Outcome
from forewave.data.axis import as_numbers
from forewave.data.series import Series
from forewave_app import theme
from forewave_app.report import scores_of
from forewave_app.views.legend import Key
from forewave_app.views.plot import Canvas
from forewave_app.views.trace import Trace
from forewave_app.widgets import Text, column

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = {"Name": 15, "Status": 7, "r²": 8, "Hold-out": 9, "Model": 20, "Notes": 8}  # widths, in digits
_Role = Qt.ItemDataRole


class Summary(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.outcomes: list[Outcome] = []

    def extend(self, outcomes: Sequence[Outcome]) -> None:
        self.beginInsertRows(QModelIndex(), len(self.outcomes), len(self.outcomes) + len(outcomes) - 1)
        self.outcomes += outcomes
        self.endInsertRows()

    def set(self, outcomes: Sequence[Outcome]) -> None:
        self.beginResetModel()
        self.outcomes = list(outcomes)
        self.endResetModel()

    def rowCount(self, _parent: Index | None = None) -> int:
        return len(self.outcomes)

    def columnCount(self, _parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        return (
            list(_COLUMNS)[section] if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None
        )

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        outcome = self.outcomes[index.row()]
        if role == _Role.DisplayRole:
            return (outcome.name, outcome.status, *scores_of(outcome), outcome.model, outcome.remarks)[index.column()]
        if role == _Role.ToolTipRole:
            return "".join(f"<p>{html.escape(text)}</p>" for text in (outcome.name, outcome.model, outcome.remarks))
        return QColor(theme.current().error) if role == _Role.ForegroundRole and outcome.error else None


class Results(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._colours = colours = theme.current()
        canvas = Canvas(colours)
        canvas.setAccessibleName("Data set")
        self.plot = canvas.add_plot()
        self.data, self.fit, self.forecast = (
            self.plot.add(Trace(*pen))
            for pen in ((colours.data,), (theme.faded(colours.accent, 0.75),), (colours.accent, 2))
        )
        self.plot.legend.set([Key("Each data set is shown here as it passes.", mark="none")])
        self.shown: Outcome | None = None
        self.summary = Summary(self)
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setTabKeyNavigation(False)
        self.table.setAccessibleName("Summary")
        self.table.setModel(self.summary)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + theme.SPACE)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for index, digits in enumerate(_COLUMNS.values()):
            self.table.setColumnWidth(index, digits * self.fontMetrics().horizontalAdvance("0"))
        self.table.selectionModel().selectionChanged.connect(self._show_chosen)
        self.remarks = Text(tone="muted", wrap=True)  # of the chosen row, whose cell may cut them short
        self.remarks.hide()
        self.summary.modelReset.connect(self.remarks.hide)
        parts = column(canvas, self.table, self.remarks)
        parts.setStretch(0, 1)
        parts.setStretch(1, 1)
        canvas.setSizePolicy(canvas.sizePolicy().Policy.Ignored, canvas.sizePolicy().Policy.Ignored)
        self.setLayout(parts)

    def add(self, outcomes: Sequence[Outcome], newest: tuple[Outcome, Series | None] | None) -> None:
        """The graph and the list follow the run, unless the user is looking at a row."""
        self.summary.extend(outcomes)
        if not self.table.selectionModel().hasSelection():
            self.table.scrollToBottom()
            if newest:
                self.display(*newest)

    def display(self, outcome: Outcome, data: Series | None = None) -> None:
        self.shown, plot, colours = outcome, self.plot, self._colours
        for trace in (self.data, self.fit, self.forecast):
            trace.setVisible(bool(outcome.curve.columns) and (trace is not self.data or data is not None))
        if not outcome.curve.columns:
            plot.legend.set([Key(f"{outcome.name[:60]}: {outcome.model or 'failed'}", mark="none")])
            return
        across, along = outcome.curve.columns
        x, y = as_numbers(outcome.x), outcome.y.real
        spanned = [(x, y), *([(data.axis.numbers, data.y.real)] if data is not None else [])]
        plot.bottom.name(across.name, across.unit, dates=across.is_dates)
        plot.left.name("", along.unit)
        plot.zoomed = False
        x_span, y_span = (
            (np.nanmin(joined), np.nanmax(joined)) for joined in map(np.concatenate, zip(*spanned, strict=True))
        )
        plot.frame(x_span, y_span)
        self.data.set(*spanned[-1])
        self.fit.set(x, y)
        self.forecast.set(x[outcome.ahead], y[outcome.ahead])
        keys = [Key("Data", colours.data)] * (data is not None)
        keys += [Key("Fit", colours.accent), Key("Prediction", colours.accent, "thick")]
        plot.legend.set([Key(outcome.name[:60], mark="none"), *keys])

    def _show_chosen(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            self.display(outcome := self.summary.outcomes[index.row()])
            self.remarks.setText(outcome.remarks)
            self.remarks.setVisible(bool(outcome.remarks))
