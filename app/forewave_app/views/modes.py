"""The table of modes."""

from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication, QPainter

from forewave.procedures.modes_result import ModesResult
from forewave_app.theme import SPACE, Theme
from forewave_app.views.diagnostic import Diagnostic
from forewave_app.views.grid import Grid
from forewave_app.views.modes_numbers import NumbersButton
from forewave_app.views.modes_table import DEFINITION, ComponentRows

_ANY_WIDTH = 2**24 - 1


class ModesView(Diagnostic[tuple[ModesResult, ComponentRows]]):
    title = "Modes"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.result: ModesResult | None = None
        self.rows = ComponentRows()
        self.numbers = NumbersButton("modes", lambda: self.result.table() if self.result else None)
        self.numbers.menu().addAction("Copy as LaTeX", self._copy_latex)
        self.numbers.told.connect(self.readout.setText)
        self.controls.addWidget(self.numbers)
        self.grid = Grid("Modes")
        self.grid.setToolTip(DEFINITION)
        self.grid.horizontalHeader().setStretchLastSection(False)
        self.grid.selectionModel().selectionChanged.connect(self._select)
        self.canvas.hide()
        self.body.addWidget(self.grid, 1)

    @staticmethod
    def compute(result: ModesResult, options: Any) -> tuple[ModesResult, ComponentRows]:
        return result, ComponentRows.of(result.component_table)

    def draw(self, data: tuple[ModesResult, ComponentRows]) -> None:
        """The selected row stays so while the count does, as when another channel is shown."""
        kept = self._selected() if len(data[1].cells) == len(self.rows.cells) else None
        self.result, self.rows = data
        self.grid.display(self.rows)
        self.grid.setMaximumWidth(_ANY_WIDTH)
        if kept is not None:
            self.grid.selectRow(kept)
        self._select()
        shapes = " Shapes are relative to each mode's largest channel." * (len(self.result.parts) > 1)
        found = f"Errors are one standard deviation.{shapes} Select a row to draw it over the data."
        self.conclude(found if self.rows.cells else "No modes: nothing rings above the noise.")

    def paint_figure(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.theme.paper)
        painter.setFont(self.font())
        self.rows.paint(painter, QRectF(self.rect()).adjusted(SPACE, SPACE, -SPACE, -SPACE), self.theme)

    def _selected(self) -> int | None:
        return next((index.row() for index in self.grid.selectionModel().selectedRows()), None)

    def _select(self) -> None:
        row, result = self._selected(), self.result
        self.selected.emit(
            self.rows.curve(row, result, result.start, result.index) if result and row is not None else None
        )

    def _copy_latex(self) -> None:
        QGuiApplication.clipboard().setText(self.rows.table.latex())
        self.readout.setText("Copied the table as LaTeX.")
