"""The singular values, where the user parts signal from noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from forewave.arrays import Floats
from forewave.diagnostics.subspace import Subspace
from forewave.errors import ForewaveError
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice
from forewave.result import Result
from forewave_app.theme import Theme, faded
from forewave_app.views.diagnostic import Chooser, Diagnostic, rule, shade, span
from forewave_app.views.legend import Key
from forewave_app.views.trace import Cloud, Trace

_SCALES = {"db": "dB", "linear": "Linear"}


@dataclass(frozen=True)
class SubspaceOptions(Options):
    scale: str = option("db", Choice(_SCALES), "Scale", "Decibels below the largest, or the values themselves.")


@dataclass(frozen=True, eq=False)
class Split:
    result: Result
    subspace: Subspace
    scale: str
    values: Floats
    suggested: int


class SubspaceView(Diagnostic[Split]):
    title = "Signal and noise subspaces"
    default_options = SubspaceOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.split: Split | None = None
        self.scale = Chooser(self, "scale", "The scale of the singular values")
        self.scale.offer(_SCALES, self.options.scale)
        self.plot = plot = self.add_plot(self._describe)
        plot.bottom.whole = True
        plot.bottom.name("Eigenmode")
        plot.box.setCursor(Qt.CursorShape.PointingHandCursor)
        plot.clicked.connect(lambda point: self.edited.emit({"signal": self._mode_at(point.x())}, False))
        self._line = plot.add(Trace(faded(theme.data, 0.5)))
        self.noise = plot.add(Cloud(theme.data, theme.data, 6))
        self.signal = plot.add(Cloud(theme.accent, theme.accent, 7))
        pens = {"pen": pg.mkPen(theme.accent, width=2), "hoverPen": pg.mkPen(theme.accent, width=4)}
        self.cut = plot.add(pg.InfiniteLine(movable=True, **pens))
        self.cut.addMarker("<|>", 0.5, 14)
        self._shade = shade(plot, faded(theme.accent, 0.08))
        self.cut.sigPositionChanged.connect(lambda: self._shade.setRegion((0, self.cut.value())))
        self.cut.setCursor(Qt.CursorShape.SizeHorCursor)
        self.cut.sigDragged.connect(self._drag)
        self.cut.sigPositionChangeFinished.connect(self._drop)
        self.suggested = rule(plot, theme.marks[1], upright=True)
        self.suggested.addMarker("^", 0.04, 9)
        self._dragged_to: int | None = None

    @staticmethod
    def compute(result: Result, options: SubspaceOptions) -> Split:
        if (subspace := result.subspace) is None:
            raise ForewaveError("Only the SVD algorithms have a signal space: choose one in the AR tab.")
        values = subspace.levels() if options.scale == "db" else subspace.singular_values()
        return Split(result, subspace, options.scale, values, subspace.suggested())

    def draw(self, split: Split) -> None:
        self.split, y, signal, theme = split, split.values, split.subspace.signal, self.theme
        x = np.arange(1.0, len(y) + 1)
        self.about(split.result, split.scale, len(y))
        self.scale.offer(_SCALES, split.scale)
        self.plot.left.name(*(("Level", "dB") if split.scale == "db" else ("Singular value",)))
        self.plot.frame((0.4, len(y) + 0.6), span(y, [0]), (0.005, 0.1))
        self._line.set(x, y)
        self.signal.set(x[:signal], y[:signal])
        self.noise.set(x[signal:], y[signal:])
        self.suggested.setValue(min(split.suggested, len(y)) + 0.5)
        self.cut.setBounds((1.5, len(y) + 0.5))
        if self._dragged_to is None:
            self.cut.setValue(signal + 0.5)
        keys = [Key(f"Order {split.subspace.order}", mark="none"), Key(f"Signal: {signal}", theme.accent, "dot")]
        keys += [Key(f"Noise: {max(0, len(y) - signal)}", theme.data, "dot")]
        self.plot.legend.set([*keys, Key(f"Suggested cut: {split.suggested}", theme.marks[1], "dash")])
        advice = "Click the last point of the signal, or drag the line."
        if signal >= len(y):
            advice = f"Order {len(y)} is all signal, so nothing is removed from it: raise the lowest order. {advice}"
        elif len(split.result.models) > 1 and len(y) < 3 * split.suggested:
            advice += " The suggestion comes from the highest order: raise the lowest to see its step."
        self.conclude(advice)

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.cut.clearMarkers()

    def _mode_at(self, x: float) -> int:
        return min(max(round(x), 1), len(self.split.values) if self.split else 1)

    def _drag(self) -> None:
        signal, earlier = self._mode_at(self.cut.value() - 0.5), self._dragged_to
        if self.split and signal != (earlier or self.split.subspace.signal):
            self._dragged_to = signal
            self.edited.emit({"signal": signal}, earlier is not None)

    def _drop(self) -> None:
        self._dragged_to = None
        self.cut.setValue(self._mode_at(self.cut.value() - 0.5) + 0.5)

    def _describe(self, point: QPointF) -> str:
        if not self.split:
            return ""
        mode = self._mode_at(point.x())
        value = f"{self.split.values[mode - 1]:.5g}{' dB' if self.split.scale == 'db' else ''}"
        return f"Eigenmode {mode}: {value}. A click sets the signal space to {mode}."
