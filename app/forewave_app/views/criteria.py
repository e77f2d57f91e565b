"""The scores of the candidates: AR orders, ARMA orders, numbers of taps, or Auto's methods."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from forewave.arrays import Floats
from forewave.diagnose.selection import Selection
from forewave.result import Result
from forewave_app.theme import Theme, faded
from forewave_app.views.candidates import Candidates
from forewave_app.views.diagnostic import NOTHING, Diagnostic, rule, span, under
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot
from forewave_app.views.trace import Dots, Trace

_MOST_PANELS = 4
_FEW = 20
_BEHIND = {"Validation loss": "Training loss"}  # drawn together, so that overfitting shows


@dataclass(frozen=True, eq=False)
class Scored:
    result: Result
    table: Selection


class _Panel:
    """One score against the candidates' positions."""

    def __init__(self, plot: Plot, theme: Theme) -> None:
        self.plot, self._theme = plot, theme
        self.name, self._x, self._y = "", NOTHING, NOTHING
        plot.bottom.whole = True
        plot.box.setCursor(Qt.CursorShape.PointingHandCursor)
        self._used = plot.add(pg.LinearRegionItem(brush=faded(theme.accent, 0.1), pen=pg.mkPen(None), movable=False))
        self._at_least = rule(plot, theme.marks[1], upright=True)
        self._behind, self._line = plot.add(Trace(theme.data)), plot.add(Trace(theme.accent))
        self._behind_dots = plot.add(Dots(theme.data, theme.data, 3, most=60))
        self._dots = plot.add(Dots(theme.accent, theme.accent, 4, most=200))
        self.failed = plot.add(Dots(theme.error, theme.error, 8, "x"))
        self.least = plot.add(Dots(theme.marks[1], theme.marks[1], 9))

    def display(self, table: Selection, name: str) -> None:
        plot, theme, x, y = self.plot, self._theme, table.positions, table.scores[name]
        behind = table.scores.get(_BEHIND.get(name, ""), NOTHING)
        low, high = span(y, behind)
        if len(x) > _FEW and len(table.scores) > 1 and np.isfinite(y).all():
            # The first few orders would flatten the minimum.
            high = min(high, low + max(4 * (np.quantile(y, 0.8) - low), 0.1 * (high - low)))
        # Failed candidates are drawn along the top.
        self.name, self._x, self._y = name, x, np.where(np.isfinite(y), y, high)
        plot.bottom.name(table.title)
        plot.left.name("RMS error" if len(behind) else name)
        plot.frame((x.min() - 0.6, x.max() + 0.6), (low, high), (0.01, 0.1))
        for line, dots, scores in ((self._line, self._dots, y), (self._behind, self._behind_dots, behind)):
            points = _finite(x, scores) if len(scores) else (NOTHING, NOTHING)
            first = np.unique(points[0], return_index=True)[1]  # of those that share a position, the best
            line.set(points[0][first], points[1][first])
            dots.set(*points)
        self.failed.set(np.sort(x[~np.isfinite(y)]), self._y[~np.isfinite(y)])
        best, used = int(np.where(np.isfinite(y), y, np.inf).argmin()), x[list(table.chosen)]
        self.least.set(x[[best]], y[[best]])
        self._at_least.setValue(x[best])
        self._used.setVisible(bool(len(used)))
        self._used.setRegion(np.add(span(used), (-0.5, 0.5)).tolist())
        keys = [Key("Validation", theme.accent), Key("Training", theme.data)] if len(behind) else []
        keys += [Key(f"Least: {table.labels[best]}", theme.marks[1], "dot")] if np.isfinite(y[best]) else []
        keys += [Key("Failed", theme.error, "cross")] if not np.isfinite(y).all() else []
        keys += [Key("In use", faded(theme.accent, 0.2), "area")] if name == next(iter(table.scores)) else []
        plot.legend.set(keys)

    def candidate_at(self, point: QPointF) -> int:
        """The nearest position, and there the nearest score."""
        there = self._x == self._x[np.abs(self._x - point.x()).argmin()]
        return under(self.plot, point, np.where(there, self._x, np.nan), self._y, np.inf) or 0


def _finite(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    order = np.lexsort((y, x))
    order = order[np.isfinite(y[order])]
    return x[order], y[order]


class CriteriaView(Diagnostic):
    title = "Selection criteria"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.table: Selection | None = None
        self.panels = [_Panel(self.add_plot(partial(self._describe, index)), theme) for index in range(_MOST_PANELS)]
        for panel in self.panels:
            panel.plot.clicked.connect(partial(self._choose, panel))
        self.candidates = Candidates(self)

    @staticmethod
    def compute(result: Result, options: Any) -> Scored:
        return Scored(result, result.selection)

    def draw(self, scored: Scored) -> None:
        self.table = table = scored.table
        self.about(scored.result, table.labels)
        blended = table.weights is not None
        names = [] if blended else [name for name in table.scores if name not in _BEHIND.values()]
        plots = [self.candidates.plot] if blended else [panel.plot for panel in self.panels[: len(names)]]
        self.lay_out(plots, [3 if name in _BEHIND else 2 for name in names] or [1])
        self.candidates.display(table if blended else None)
        for panel, name in zip(self.panels, names, strict=False):
            panel.display(table, name)
        if blended:
            self.conclude(scored.result.title)
        elif len(table.labels) == 1:
            self.conclude(f"Only {table.labels[0]} was scored: give a range to compare several.")
        else:
            self.conclude("Lower is better. Click a point to use that model.")

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.candidates.grid.hide()

    def _choose(self, panel: _Panel, point: QPointF) -> None:
        if self.table:
            self.edited.emit(dict(self.table.choices[panel.candidate_at(point)]), False)

    def _describe(self, panel: int, point: QPointF) -> str:
        if not (table := self.table):
            return ""
        index = self.panels[panel].candidate_at(point)
        scores = (f"{name} {scores[index]:.6g}".replace(" inf", " failed") for name, scores in table.scores.items())
        return f"{table.labels[index]}:   {'   '.join(scores)}"
