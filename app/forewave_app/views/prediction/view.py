"""Drawing the prediction graph."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.diagnostics.error_bars import ErrorBars
from forewave_app.theme import Theme, faded
from forewave_app.views.legend import Key
from forewave_app.views.pins import draw_pins
from forewave_app.views.prediction.members import LABELLED, Members
from forewave_app.views.prediction.overview import Overview
from forewave_app.views.prediction.scene import PARTS, PredictionOptions, Scene, scene_of
from forewave_app.views.prediction.tools import Tools
from forewave_app.views.trace import Band, Bars, Dots, Trace, nearest
from forewave_app.views.view import View

_LABEL_ROOM = 0.04  # of the width
_MOST_RINGS = 80


class PredictionView(View[Scene]):
    title = "Prediction"
    default_options = PredictionOptions()
    compute = staticmethod(scene_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.scene: Scene | None = None
        self.tools = Tools(self)
        self.plot = plot = self.canvas.add_plot()
        self.along_x = [plot]
        self.overview = Overview(plot, theme)
        self._tint = plot.add(pg.LinearRegionItem(brush=faded(theme.accent, 0.05), pen=pg.mkPen(None), movable=False))
        self._origin = plot.add(pg.InfiniteLine(pen=pg.mkPen(theme.accent, style=Qt.PenStyle.DashLine)))
        self.band = plot.add(Band(faded(theme.accent, 0.16)))
        self.input = plot.add(Trace(theme.pale(theme.data, 0.3)))
        self.fit = plot.add(Trace(theme.pale(theme.accent, 0.6)))
        self.against = plot.add(Trace(theme.pale(theme.marks[0], 0.7)))
        self.members = Members(plot, theme)
        self.pins: list[Trace] = []
        self.bars = plot.add(Bars(theme.muted))
        self.forecast = plot.add(Trace(theme.accent, 2))
        self._forecast_dots = plot.add(Dots(theme.accent, theme.accent, 5, most=40))
        self.filled = plot.add(Trace(theme.warning, 2))
        self.data, self._data_dots = plot.add(Trace(theme.data)), plot.add(Dots(theme.data, theme.data, 3, most=150))
        self.held_out, self._held_dots = (
            plot.add(Trace(theme.data)),
            plot.add(Dots(theme.data, theme.paper, most=_MOST_RINGS)),
        )
        front = self.bars, self.forecast, self._forecast_dots, self.filled, self.data, self._data_dots
        for item in (*front, self.held_out, self._held_dots):  # what was measured lies on top
            item.setZValue(5)
        self.selection = plot.add(Trace(theme.marks[1], 2))
        self.selection.setZValue(6)
        self.handles = {name: self._handle(name, marker) for name, marker in (("x_start", "|>"), ("x_end", "<|"))}
        self._dragging = False
        plot.hovered.connect(self._hover)

    def first_options(self) -> Any:
        return replace(self.options, interval=False)

    def draw(self, scene: Scene) -> None:
        result, plot = scene.result, self.plot
        source = result.prepared.input
        if not self.scene or self.scene.result.prepared.input is not source:
            plot.zoomed = False
        plot.name_x(source.axis)
        plot.left.name(f"{source.name}, {self.options.part}" if scene.is_complex else source.name, source.unit)
        self.scene = scene
        if not self._dragging:  # the axes must hold still under the mouse
            self.overview.display(None if scene.x_span == scene.whole_span else scene)
            self._frame(scene)
            for handle, x in zip(self.handles.values(), scene.handles, strict=True):
                handle.setBounds(scene.input[0][[0, -1]].tolist())
                handle.setValue(x)
                handle.setVisible(not (self.options.transformed and result.settings.steps))

        ahead = scene.forecast[0]
        self._tint.setRegion((ahead[0], ahead[-1]))
        self._origin.setValue(ahead[-1 if result.backward else 0])
        contents: dict[Any, tuple[Floats, ...] | None] = {
            self.input: scene.left_out,
            self.data: scene.data,
            self._data_dots: scene.data,
            self.fit: scene.fit,
            self.against: scene.against,
            self.filled: scene.filled,
            self.held_out: scene.held_out,
            self._held_dots: tuple(
                values[slice(-1) if result.backward else slice(1, None)] for values in scene.held_out
            ),
            self.forecast: scene.forecast,
            self._forecast_dots: scene.predicted,
            self.band: scene.band,
            self.bars: scene.bars,
        }
        for item, content in contents.items():
            item.setVisible(bool(content and len(content[0])))
            item.set(*content or [np.zeros(0)] * len(item.full))
        member_keys = self.members.display(scene, self.options.labels)
        plot.legend.set(self._keys(scene, member_keys))
        self.tools.display(scene)

    def highlight(self, selection: Any) -> None:
        """A selected curve, such as one mode, is drawn over the data."""
        keys = [key for key in self.plot.legend.keys if self.selection not in key.items]
        self.selection.setVisible(isinstance(selection, Series))
        if isinstance(selection, Series):
            self.selection.set(selection.axis.numbers, self._part(selection.y))
            keys.append(Key(selection.name, self.selection.colour, "thick").naming("selection", self.selection))
        self.plot.legend.set(keys)

    def _part(self, values: Any) -> Any:
        return PARTS[self.options.part if np.iscomplexobj(values) else "real"](values)

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.overview.display(None)
        for handle in self.handles.values():
            handle.hide()

    def _keys(self, scene: Scene, member_keys: list[Key]) -> list[Key]:
        theme, result = self.theme, scene.result
        filtered = " of the filtered signal" if any(step.filters for step in result.settings.steps) else ""
        interval = f"{result.settings.level:g}% prediction interval{filtered}"
        forecast = f"Average of {len(result.models)} orders" if scene.of_orders and result.models[1:] else "Forecast"
        keys = [
            Key("Data", theme.data).naming("data", self.data, self._data_dots, self.input),
            Key("Held out", theme.data, "ring" if len(scene.held_out[0]) <= _MOST_RINGS else "line").naming(
                "held-out", self.held_out, self._held_dots
            ),
            Key("Filled gap", theme.warning, "thick").naming("gaps", self.filled),
            Key("Fit", self.fit.colour).naming("fit", self.fit),
            Key("Reverse fit" if scene.of_orders else "Start-up", self.against.colour).naming("fit", self.against),
            Key(forecast, theme.accent, "thick").naming("forecast", self.forecast, self._forecast_dots),
            Key(interval, faded(theme.accent, 0.25), "area").naming("interval", self.band),
            Key(_bars_name(self.options.error_bars), theme.muted, "bar").naming("error-bars", self.bars),
        ]
        members = [key.naming("orders", *self.members.traces, *self.members.labels) for key in member_keys]
        pins = draw_pins(self.plot, self.pins, scene.pins, theme)
        return [*(key for key in keys if key.items[0].isVisible()), *members, *pins]

    def _handle(self, name: str, marker: str) -> pg.InfiniteLine:
        hot = pg.mkPen(self.theme.accent, width=2)
        handle = self.plot.add(pg.InfiniteLine(movable=True, pen=pg.mkPen(self.theme.muted), hoverPen=hot))
        handle.addMarker(marker, 0.97, 9)
        handle.setZValue(10)
        handle.setCursor(Qt.CursorShape.SizeHorCursor)
        handle.setToolTip(f"Drag to set {name.replace('_', ' ')}")
        handle.sigDragged.connect(lambda: self._drag(name))
        handle.sigPositionChangeFinished.connect(self._drop)
        return handle

    def _drag(self, name: str) -> None:
        if not self.scene:
            return
        x, axis = self.scene.input[0], self.scene.result.prepared.input.axis
        start, end = (nearest(x, handle.value()) for handle in self.handles.values())
        room = self.scene.result.settings.holdout + 2
        index = max(0, min(start, end - room)) if name == "x_start" else min(len(x) - 1, max(end, start + room))
        self.handles[name].setValue(x[index])
        continues, self._dragging = self._dragging, True
        self.edited.emit({name: axis.text(index) if 0 < index < len(x) - 1 else None}, continues)

    def _drop(self) -> None:
        self._dragging = False
        if self.scene:
            self._frame(self.scene)

    def _frame(self, scene: Scene) -> None:
        """The orders' labels get room beyond the end of the forecast."""
        (left, right), ahead = scene.x_span, scene.forecast[0]
        room = (
            (right - left)
            * _LABEL_ROOM
            * (self.options.labels and scene.of_orders and 0 < len(scene.members) <= LABELLED)
        )
        if scene.result.backward:
            left = min(left, max(left, ahead[0]) - room)
        else:
            right = max(right, min(right, ahead[-1]) + room)
        self.plot.frame((left, right), scene.y_span)

    def _hover(self, point: QPointF | None) -> None:
        self.members.point_at(point)
        if point is None or not self.scene:
            self.readout.setText("")
            return
        scene, parts = self.scene, list[str]()
        output, source = scene.result.output, scene.result.prepared.input
        for name, series in (("data", source), ("output", output)):
            x = series.axis.numbers
            index = nearest(x, point.x())
            if x[0] - (x[1] - x[0]) < point.x() < x[-1] + (x[1] - x[0]):
                parts = parts or [f"x {series.axis.text(index)}"]
                value = self._part(series.y[index])
                parts += [f"{name} {value:.6g}"] if np.isfinite(value) else []
        self.readout.setText("   ".join(parts))


def _bars_name(bars: ErrorBars) -> str:
    return {
        "sd": f"±{bars.multiple:g} SD of the orders",
        "coverage": f"{bars.level:g}% of the orders",
        "confidence": f"{bars.level:g}% confidence of the average",
        "prediction": f"{bars.level:g}% for one more order",
    }[bars.kind]
