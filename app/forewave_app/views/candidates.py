"""Auto's candidates: a table in which a click uses one alone, and bars of their back-test errors."""

from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QPushButton

from forewave.diagnostics.selection import Selection
from forewave.procedures.auto import BACKTEST_ERROR, BLEND, CandidateTable
from forewave_app.theme import SPACE, faded
from forewave_app.views.diagnostic import Diagnostic, rule
from forewave_app.views.grid import Grid, Rows
from forewave_app.views.legend import Key

_TABS = {"predict": "AR", "arma": "ARMA"}
_WORST = 2.0  # of the naive error; longer bars run off the plot


class Candidates:
    def __init__(self, view: Diagnostic[Any]) -> None:
        self._view = view
        self._table: CandidateTable | None = None
        self.grid = Grid("Candidates")
        self.grid.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.grid.selectionModel().selectionChanged.connect(self._offer)
        self.grid.clicked.connect(self._use_alone)
        self.grid.activated.connect(self._use_alone)
        self.grid.setToolTip("Click a candidate to use it alone.")
        self.blend = QPushButton("Use the blend")
        self.blend.clicked.connect(lambda: view.edited.emit({"member": BLEND}, False))
        view.controls.addWidget(self.blend)
        self.carry = QPushButton()
        self.carry.clicked.connect(self._carry)
        view.controls.addWidget(self.carry)
        view.put_before_canvas(self.grid)
        self.plot = view.add_plot(lambda point: "")
        self.plot.box.setMouseEnabled(False, False)
        self.plot.box.sigResized.connect(self._draw_bars)
        self.plot.bottom.name("Back-test error / naive")
        self.bars = self.plot.add(pg.BarGraphItem(x0=0, y=[0], width=[0], height=0.7, pen=pg.mkPen(None)))
        rule(self.plot, view.theme.text, upright=True).setValue(1)
        self.display(None)

    def display(self, selection: Selection | None) -> None:
        self._table = table = cast(CandidateTable | None, selection)
        self.grid.setVisible(table is not None)
        self.carry.setVisible(table is not None)
        self.blend.setVisible(table is not None)
        if table is None or table.weights is None:
            return
        columns = (table.weights, table.scores[BACKTEST_ERROR])
        cells = list(zip(table.labels, *(column.tolist() for column in columns), strict=True))
        self.grid.display(Rows(("Candidate", "Weight", "Error / naive"), cells, (".0%", ".3g")))
        self.grid.selectRow(next((row for row in table.chosen if table.choices[row]), table.chosen[0]))
        self.blend.setEnabled(table.alone)
        self.blend.setToolTip("Weigh all the candidates again" if table.alone else "The blend is in use.")
        self._offer()
        theme = self._view.theme
        keys = [Key("In use", theme.accent, "area"), Key("Unused", faded(theme.data, 0.6), "area")]
        self.plot.legend.set([*keys, Key("Naive", theme.text, "dash")])
        self._draw_bars()

    def _draw_bars(self) -> None:
        """The leading candidates: as many as there is room to name."""
        if (table := self._table) is None or table.weights is None:
            return
        theme, metrics = self._view.theme, QFontMetricsF(self.plot.font())
        line, room = metrics.height() + SPACE / 4, 0.45 * self.plot.width()
        count = min(len(table.labels), max(1, int(self.plot.box.height() / line)))
        errors, places = table.scores[BACKTEST_ERROR][:count], -np.arange(count)
        brushes = [theme.accent if weight else faded(theme.data, 0.6) for weight in table.weights[:count]]
        self.bars.setOpts(y=places, width=np.fmin(errors, 2 * _WORST), brushes=brushes)
        names = [metrics.elidedText(name, Qt.TextElideMode.ElideRight, room) for name in table.labels[:count]]
        self.plot.left.setTicks([list(zip(places.tolist(), names, strict=False))])
        self.plot.left.setWidth(max(map(metrics.horizontalAdvance, names)) + 2 * SPACE)
        self.plot.frame((0, 1.05 * np.clip(errors.max(), 1, _WORST)), (0.5 - count, 0.5), (0, 0))

    @property
    def _choice(self) -> dict[str, object]:
        rows = self.grid.selectionModel().selectedRows()
        return dict(self._table.choices[rows[0].row()]) if self._table and rows else {}

    def _offer(self) -> None:
        tab = _TABS.get(str(self._choice.get("procedure")))
        self.carry.setEnabled(bool(tab))
        self.carry.setText(f"Open in the {tab} tab" if tab else "Open in its tab")
        tip = "Carry the selected candidate's settings into its own tab" if tab else "Select an AR or ARMA candidate."
        self.carry.setToolTip(tip)

    def _use_alone(self, index: QModelIndex) -> None:
        if self._table:
            self._view.edited.emit({"member": self._table.members[index.row()]}, False)

    def _carry(self) -> None:
        if choice := self._choice:
            self._view.edited.emit(choice, False)
