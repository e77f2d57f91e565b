"""The pinned forecasts and the present one, scored on the same hold-out beside two naive forecasts."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QPushButton

from forewave.errors import ForewaveError
from forewave.project.compare import Comparison, Entrant, compare
from forewave.result import Result
from forewave.wording import counted
from forewave_app.theme import SPACE, Theme
from forewave_app.views.diagnostic import Diagnostic
from forewave_app.views.grid import Cell, Grid, Rows
from forewave_app.views.view import ProjectOptions

_HEADINGS = ("Settings", "RMSE", "MAE", "MAPE %", "MASE", "Bias", "Coverage %")
_FORMATS = ("#.4g", "#.4g", "#.3g", "#.3g", "+#.3g", ".0f")
_WIDEST = 10_000  # pixels


@dataclass(frozen=True, eq=False)
class Standings:
    """The rows, best first. `places` has each one's place among the pins, if it is one."""

    rows: Rows
    places: list[int | None]
    is_pinned: bool
    finding: str


def standings_of(result: Result, options: ProjectOptions) -> Standings:
    if not (project := options.project):
        raise ForewaveError("It compares the pins of a project in the window.")
    comparison = compare(project, result)
    present = project.pins.index(project.pin) if project.pin in project.pins else None
    entries: list[tuple[str, Entrant, int | None]] = [
        (each.label + " (now)" * (place == present), each, place) for place, each in enumerate(comparison.pins)
    ]
    if present is None:
        entries.append((f"{comparison.present.label} (now)", comparison.present, None))
    entries += [(each.label, each, None) for each in comparison.baselines]
    entries.sort(key=lambda entry: entry[1].scores.rmse if entry[1].scores else float("inf"))
    rows = Rows(_HEADINGS, [_cells(label, each) for label, each, _ in entries], _FORMATS)
    return Standings(rows, [place for *_, place in entries], present is not None, _finding(comparison, result))


def _cells(label: str, entrant: Entrant) -> list[Cell]:
    if not (scores := entrant.scores):
        return [f"{label}: {entrant.problem}", *[None] * len(_FORMATS)]
    return [label, scores.rmse, scores.mae, scores.mape, scores.mase, scores.bias.real, scores.coverage]


def _finding(comparison: Comparison, result: Result) -> str:
    count = counted(scores.count if (scores := comparison.present.scores) else 0, "point")
    if comparison.own_choice:
        where = f"Scored on {count}, held out for this table."
    elif (held := result.settings.holdout) > result.n:
        where = f"Scored on {count} of the {held:,} held out, as n is {result.n:,}."
    else:
        where = f"Scored on the {count} held out."
    return where if comparison.pins else f"{where} Pin these settings, then try others."


class CompareView(Diagnostic[Standings]):
    title = "Comparison"
    default_options = ProjectOptions()
    compute = staticmethod(standings_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.standings: Standings | None = None
        self.add, self.use, self.remove = QPushButton("Pin These Settings"), QPushButton("Use"), QPushButton("Remove")
        self.use.setToolTip("Go back to the selected pin's settings.")
        self.remove.setToolTip("Remove the selected pin.")
        for button in (self.add, self.use, self.remove):
            self.controls.addWidget(button)
        self.grid = Grid("Comparison")
        self.grid.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.put_before_canvas(self.grid).setContentsMargins(SPACE, 0, 2 * SPACE, 0)
        self.canvas.hide()
        self.add.clicked.connect(self.pin)
        self.use.clicked.connect(self._use)
        self.grid.activated.connect(self._use)
        self.remove.clicked.connect(lambda: self.unpin(place) if (place := self._selected) is not None else None)
        self.grid.selectionModel().selectionChanged.connect(self._offer)

    def draw(self, standings: Standings) -> None:
        self.standings = standings
        colours = [None if place is None else self.theme.of_pin(place) for place in standings.places]
        self.grid.display(standings.rows, colours)
        self.grid.setMaximumWidth(_WIDEST)
        header = self.grid.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, len(_HEADINGS)):
            self.grid.setColumnWidth(column, max(self.grid.columnWidth(column), 11 * SPACE))
        self.add.setEnabled(not standings.is_pinned)
        self.conclude(standings.finding)
        self._offer()

    def paint_figure(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), self.theme.paper)
        self.grid.rows.paint(painter, QRectF(self.rect()).adjusted(SPACE, SPACE, -SPACE, -SPACE), self.theme)

    @property
    def _selected(self) -> int | None:
        rows = self.grid.selectionModel().selectedRows()
        return self.standings.places[rows[0].row()] if self.standings and len(rows) == 1 else None

    def _offer(self) -> None:
        for button in (self.use, self.remove):
            button.setEnabled(self._selected is not None)

    def _use(self) -> None:
        if (place := self._selected) is not None and (project := self.options.project):
            self.edited.emit(project.changes_to(project.pins[place]), False)
