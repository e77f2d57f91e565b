"""The scores of the candidates: AR orders, ARMA orders, numbers of taps, or Auto's methods."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QPointF, Qt

from forewave.arrays import Floats
from forewave.diagnostics.selection import Selection
from forewave.options.kinds import Number
from forewave.procedures.arma import Arma
from forewave.result import Result
from forewave_app.forms.fields import Slider
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.candidates import Candidates
from forewave_app.views.diagnostic import NOTHING, Diagnostic, rule, shade, span, under
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot
from forewave_app.views.trace import Dots, Trace
from forewave_app.widgets import Text, holding, row

_MOST_PANELS = 4
_FEW = 7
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
        self._used = shade(plot, faded(theme.accent, 0.1))
        self._at_least = rule(plot, theme.marks[1], upright=True)
        self._behind, self._line = plot.add(Trace(theme.data)), plot.add(Trace(theme.accent))
        self._behind_dots = plot.add(Dots(theme.data, theme.data, 3, most=60))
        self._dots = plot.add(Dots(theme.accent, theme.accent, 4, most=200))
        self.failed = plot.add(Dots(theme.error, theme.error, 8, "x"))
        self.least = plot.add(Dots(theme.marks[1], theme.marks[1], 9))
        self._ring = plot.add(Dots(theme.text, None, 14))

    def display(self, table: Selection, name: str, *, last: bool) -> None:
        plot, theme, x, y = self.plot, self._theme, table.positions, table.scores[name]
        behind = table.scores.get(_BEHIND.get(name, ""), NOTHING)
        low, high = span(y, behind)
        if len(x) > _FEW and len(table.scores) > 1 and np.isfinite(both := np.append(y, behind)).all():
            # The first few orders would flatten the minimum.
            high = min(high, low + max(3 * (np.quantile(both, 0.8) - low), 0.02 * (high - low)))
        # Failed candidates are drawn along the top.
        self.name, self._x, self._y = name, x, np.where(np.isfinite(y), y, high)
        plot.bottom.name(table.title)
        plot.left.name("Loss (RMS error)" if len(behind) else name)
        plot.frame((x.min() - 0.5, x.max() + 0.5), (low, high), (0.04, 0.12))
        for line, dots, scores in ((self._line, self._dots, y), (self._behind, self._behind_dots, behind)):
            points = _finite(x, scores) if len(scores) else (NOTHING, NOTHING)
            first = np.unique(points[0], return_index=True)[1]  # of those that share a position, the best
            line.set(points[0][first], points[1][first])
            dots.set(*points)
        self.failed.set(np.sort(x[~np.isfinite(y)]), self._y[~np.isfinite(y)])
        best, used = int(np.where(np.isfinite(y), y, np.inf).argmin()), x[list(table.chosen)]
        self.least.set(x[[best]], y[[best]])
        self._at_least.setValue(x[best])
        self._used.setVisible(len(used) > 1)
        self._ring.set(*((used, self._y[list(table.chosen)]) if len(used) == 1 else (NOTHING, NOTHING)))
        self._used.setRegion(np.add(span(used), (-0.5, 0.5)).tolist())
        keys = [Key("Validation", theme.accent), Key("Training", theme.data)] if len(behind) else []
        least = table.labels[best].removeprefix(f"{table.title} ").removeprefix("ARMA")
        keys += [Key(f"Least: {least}", theme.marks[1], "dot")] if np.isfinite(y[best]) else []
        keys += [Key("Failed", theme.error, "cross")] if not np.isfinite(y).all() else []
        in_use = Key("In use", faded(theme.accent, 0.2), "area") if len(used) > 1 else Key("In use", theme.text, "ring")
        plot.legend.set([*keys, in_use] if last and len(used) else keys)

    def candidate_at(self, point: QPointF) -> int:
        """The nearest position, and there the nearest score."""
        there = self._x == self._x[np.abs(self._x - point.x()).argmin()]
        return under(self.plot, point, np.where(there, self._x, np.nan), self._y, np.inf) or 0


def _finite(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    order = np.lexsort((y, x))
    order = order[np.isfinite(y[order])]
    return x[order], y[order]


class _Split:
    """Moves the border between the points that train ARMA's candidates and those that validate them."""

    def __init__(self, view: Diagnostic[Any]) -> None:
        self._option = Arma.options()["split"]
        self.slider, self._shares = Slider(self._option.label), Text()
        self.slider.setFixedWidth(16 * SPACE)
        self.slider.moved.connect(lambda share, continues: view.edited.emit({"split": share}, continues))
        self._holder = holding(row(self.slider, self._shares))
        self._holder.setContentsMargins(SPACE, 0, SPACE, 0)
        self._holder.setToolTip(self._option.help)
        self._holder.hide()
        view.controls.addWidget(self._holder)

    def display(self, result: Result) -> None:
        split = getattr(result.settings, self._option.name, None)
        self._holder.setVisible(split is not None)
        if split is not None:
            share, bounds = round(split), cast(Number, self._option.kind)
            self.slider.display(share, int(bounds.high))
            self.slider.setMinimum(int(bounds.low))
            self._shares.setText(f"Training {share}%, validation {100 - share}%")


class CriteriaView(Diagnostic[Scored]):
    title = "Selection criteria"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.table: Selection | None = None
        self._result: Result | None = None
        self._clicked: int | None = None
        self.panels = [_Panel(self.add_plot(partial(self._describe, index)), theme) for index in range(_MOST_PANELS)]
        for panel in self.panels:
            panel.plot.clicked.connect(partial(self._choose, panel))
        self.candidates = Candidates(self)
        self.split = _Split(self)

    @staticmethod
    def compute(result: Result, options: Any) -> Scored:
        return Scored(result, result.selection)

    def draw(self, scored: Scored) -> None:
        self.table = table = self._wider(scored) or scored.table
        self._result = scored.result
        self.about(scored.result, table.labels)
        blended = table.weights is not None
        names = [] if blended else [name for name in table.scores if name not in _BEHIND.values()]
        plots = [self.candidates.plot] if blended else [panel.plot for panel in self.panels[: len(names)]]
        self.lay_out(plots)
        self.split.display(scored.result)
        self.candidates.display(table if blended else None)
        for panel, name in zip(self.panels, names, strict=False):
            panel.display(table, name, last=name == names[-1])
        if blended:
            self.conclude(scored.result.title)
        elif len(table.labels) == 1:
            cure = "give a range" if scored.result.blend.orders else "use more points"
            self.conclude(f"Only {table.labels[0]} was scored: {cure} to compare several.")
        else:
            self.conclude("Lower is better. Click a point to use that model.")

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.candidates.grid.hide()

    def _choose(self, panel: _Panel, point: QPointF) -> None:
        if self.table:
            self._clicked = panel.candidate_at(point)
            self.edited.emit(dict(self.table.choices[self._clicked]), False)

    def _wider(self, scored: Scored) -> Selection | None:
        """The table that was clicked on, as a new AR table ends at the chosen order and offers no way back up."""
        clicked, self._clicked = self._clicked, None
        old, table, new = self._result, self.table, scored.result
        if clicked is None or not (old and table) or len(scored.table.labels) >= len(table.labels):
            return None
        same = (
            old.prepared.input is new.prepared.input and old.settings.changed(**table.choices[clicked]) == new.settings
        )
        return replace(table, chosen=(clicked,)) if same else None

    def _describe(self, panel: int, point: QPointF) -> str:
        if not (table := self.table):
            return ""
        index = self.panels[panel].candidate_at(point)
        scores = (f"{name} {scores[index]:.6g}".replace(" inf", " failed") for name, scores in table.scores.items())
        return f"{table.labels[index]}:   {'   '.join(scores)}"
