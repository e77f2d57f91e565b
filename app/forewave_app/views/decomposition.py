"""The data split into a trend, seasons and the rest, one above the other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from forewave.arrays import Floats
from forewave.diagnostics.decomposition import decompose, periods_of
from forewave.result import Result
from forewave.wording import counted, listed
from forewave_app.forms.lengths import duration
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.diagnostic import NOTHING, Diagnostic, span
from forewave_app.views.trace import Trace, nearest

_MOST_SEASONS = 3


@dataclass(frozen=True, eq=False)
class Parts:
    result: Result
    y: Floats
    named: dict[str, Floats]
    finding: str


def parts_of(result: Result, options: Any) -> Parts:
    data = result.prepared.data
    y, typed = np.real(data.y), result.settings.season
    split = decompose(y, [typed] if typed else periods_of(y, data.axis)[:_MOST_SEASONS])
    seasons = {duration(period, data.axis) or counted(period, "point"): each for period, each in split.seasons.items()}
    strengths = [f"{split.strength(split.trend):.2f} for the trend"]
    strengths += [f"{split.strength(season):.2f} for the season of {name}" for name, season in seasons.items()]
    finding = f"Strength, from 0 to 1: {listed(strengths)}." + " No season was found." * (not seasons)
    named = {f"Season of {name}": season for name, season in seasons.items()}
    return Parts(result, y, {"Trend": split.trend, **named, "Rest": split.rest}, finding)


class DecompositionView(Diagnostic[Parts]):
    title = "Trend and seasons"
    compute = staticmethod(parts_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.parts: Parts | None = None
        self.plots = [self.canvas.add_plot(row) for row in range(_MOST_SEASONS + 2)]
        self.data = self.plots[0].add(Trace(theme.pale(theme.data, 0.35)))
        self.curves = [plot.add(Trace(theme.accent)) for plot in self.plots]
        self.canvas.ci.setSpacing(0)
        self.names = [pg.TextItem(color=theme.text, fill=faded(theme.paper, 0.8), anchor=(1, 0)) for _ in self.plots]
        for plot, name in zip(self.plots, self.names, strict=True):
            name.setParentItem(plot.box)
            plot.box.sigResized.connect(lambda box, name=name: name.setPos(box.width(), 0))
            plot.setPreferredHeight(0)
            plot.left.setTickDensity(0.6)
            plot.left.setStyle(hideOverlappingLabels=2)
            plot.hovered.connect(self._describe)

    def draw(self, parts: Parts) -> None:
        self.parts, axis = parts, parts.result.prepared.data.axis
        self.about(parts.result)
        self.along_x = self.plots[: len(parts.named)]
        x, named = axis.numbers, list(parts.named.items())
        for row, (plot, curve) in enumerate(zip(self.plots, self.curves, strict=True)):
            is_shown, is_last = row < len(named), row == len(named) - 1
            name, values = named[row] if is_shown else ("", NOTHING)
            plot.setVisible(is_shown)
            plot.setMaximumHeight(2**24 if is_shown else 0)
            plot.bottom.setVisible(is_last)
            plot.bottom.setHeight(None if is_last else SPACE)
            self.canvas.ci.layout.setRowStretchFactor(row, int(is_shown))
            if is_shown:
                plot.name_x(axis)
                plot.left.name(" ")  # which keeps the room of a title, to line up with the graph
                self.names[row].setText(name)
                plot.frame((x[0], x[-1]), span(values, parts.y if row == 0 else NOTHING))
            curve.setPen(self.theme.muted if is_last else self.theme.accent)
            curve.set(x[: len(values)], values)
        self.data.set(x, parts.y)
        self.conclude(parts.finding)
        self._share_height()

    def resizeEvent(self, event: Any) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """Each part is as high as the others, though the last has the x axis too."""
        room = self.canvas.height() - 3 * self.fontMetrics().height() - SPACE
        for plot in self.along_x[:-1]:
            plot.setMaximumHeight(max(SPACE, room / len(self.along_x)))

    def _describe(self, point: QPointF | None) -> None:
        if self.parts and point is not None:
            axis = self.parts.result.prepared.data.axis
            at = nearest(axis.numbers, point.x())
            values = (f"{name.lower()} {part[at]:.5g}" for name, part in self.parts.named.items())
            self.readout.setText("   ".join([f"x {axis.text(at)}", *values]))

    def leaveEvent(self, event: Any) -> None:
        self.readout.setText(self.finding)
