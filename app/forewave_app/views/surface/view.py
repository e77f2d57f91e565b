"""The surface's controls, and the choice between three dimensions and two."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSpinBox

from forewave.diagnostics.surface import Grid, mesh, nodes
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Integer
from forewave.result import Result
from forewave_app.forms.fields import ChoiceField
from forewave_app.theme import SPACE, Theme
from forewave_app.views.legend import Key, Legend
from forewave_app.views.surface.cage import Ruler
from forewave_app.views.surface.camera import Camera
from forewave_app.views.surface.flat import ColourBar, ColourMap
from forewave_app.views.surface.stage import Stage, renderer
from forewave_app.views.view import View
from forewave_app.widgets import Text, tool_button

_LOOKS = {"shaded": "Shaded", "wire": "Wire frame", "map": "Colour map"}
_MESH = Integer(8, 400)
_NAMED = 4  # diverging orders that the note lists
_NO_OPENGL = "OpenGL is not available here, so the surface is shown from above."


@dataclass(frozen=True)
class SurfaceOptions(Options):
    look: str = option("shaded", Choice(_LOOKS), "Look", "A shaded surface, a wire frame, or the view from above.")
    mesh: int = option(200, _MESH, "Mesh", "How many points of the spline are drawn along each axis.")


@dataclass(frozen=True, eq=False)
class Surface:
    result: Result
    nodes: Grid
    mesh: Grid


class SurfaceView(View[Surface]):
    title = "Prediction against order"
    default_options = SurfaceOptions()

    @staticmethod
    def compute(result: Result, options: SurfaceOptions) -> Surface:
        grid = nodes(result)
        return Surface(result, grid, mesh(grid, options.mesh))

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.surface: Surface | None = None
        self.plot = self.canvas.add_plot(1, 0, wheel_zooms_x=False)
        self.plot.left.name("Order")
        self.plot.left.whole = True
        self.plot.hovered.connect(self._hover)
        self.map = self.plot.add(ColourMap(theme))
        self.stage, self.colour_bar, self._legend = Stage(theme), ColourBar(theme), Legend(theme)
        self.canvas.addItem(self._legend, 0, 0, 1, 2)
        self.canvas.addItem(self.colour_bar, 1, 1)
        self.canvas.ci.setSpacing(0)
        self.canvas.ci.layout.setColumnStretchFactor(0, 100)
        self._bring(self.stage, self.plot)
        self.canvas.installEventFilter(self)
        self._add_controls()

    def draw(self, surface: Surface) -> None:
        fresh = not self.surface or self.surface.result.prepared.input is not surface.result.prepared.input
        self.surface, grid, source, plot = surface, surface.mesh, surface.result.prepared.input, self.plot
        x, orders = (grid.x[0], grid.x[-1]), (grid.orders[0], grid.orders[-1])
        plot.zoomed &= not fresh
        plot.name_x(source.axis)
        plot.frame(x, orders, (0, 0))
        self.colour_bar.scale.name(source.name, source.unit)
        self.colour_bar.scale.setRange(*grid.span)

        flat = self.options.look == "map" or not renderer()
        self.look.display("map" if flat else self.options.look)
        if self.options.look != "map" and flat:
            self.look.setEnabled(False)
            self.look.setToolTip(_NO_OPENGL)
        if flat:
            self._bring(plot, self.stage)
            self.map.display(grid)
        else:
            self._bring(self.stage, plot)
            rulers = [
                Ruler(_titled(source.axis.name, source.axis.unit), x, plot.bottom),
                Ruler("Order", orders, plot.left),
                Ruler(_titled(source.name, source.unit), grid.span, self.colour_bar.scale),
            ]
            self.stage.display(grid.heights, rulers, wire=self.options.look == "wire")
        self._hover(None)

    def zoom(self) -> Any:
        return super().zoom(), self.stage.camera

    def become_figure(self, zoom: Any) -> None:
        areas, self.stage.camera = zoom or (None, Camera())
        super().become_figure(areas)
        title = [f"{self.surface.result.title}: the prediction against the order."] if self.surface else []
        self._legend.set([Key(note, mark="none") for note in (*title, *self._notes())])
        self.canvas.ci.layout.setRowSpacing(0, SPACE)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        return bool(pressed and self.stage.isVisible() and self.stage.press(pressed))

    def _bring(self, wanted: Any, other: Any) -> None:
        """The stage and the map take turns in one place, as a hidden item would keep its room."""
        if other in self.canvas.ci.items:
            self.canvas.removeItem(other)
            self.canvas.addItem(wanted, 1, 0)
        wanted.show()
        other.hide()

    def _add_controls(self) -> None:
        declared = SurfaceOptions.options()
        self.look = ChoiceField(declared["look"], _LOOKS)
        self.look.box.setMinimumContentsLength(9)
        self.look.setToolTip(declared["look"].help)
        self.look.display(self.options.look)
        self.look.edited.connect(lambda look: self.set_options(replace(self.options, look=look)))
        self.mesh = QSpinBox(minimum=_MESH.low, maximum=_MESH.high, singleStep=SPACE, value=self.options.mesh)
        self.mesh.setKeyboardTracking(False)
        self.mesh.setAccessibleName("Mesh count")
        self.mesh.setToolTip(declared["mesh"].help)
        self.mesh.valueChanged.connect(lambda count: self.set_options(replace(self.options, mesh=count)))
        self.home = tool_button("home", "Undo turning and zoom (double-click the graph, or Home)")
        self.home.clicked.connect(self.canvas.go_home)
        self.home.clicked.connect(lambda: self.stage.look(Camera()))
        label = Text("Mesh")
        label.setContentsMargins(SPACE, 0, SPACE // 2, 0)
        for control in (self.look, label, self.mesh, self.home):
            self.controls.addWidget(control)

    def _notes(self) -> list[str]:
        if not self.surface:
            return []
        grid, notes = self.surface.nodes, []
        if len(grid.cut) > _NAMED:
            notes.append(f"{len(grid.cut)} diverging orders are cut off.")
        elif grid.cut:
            notes.append(f"Diverging and cut off: order {', '.join(map(str, grid.cut))}.")
        if (n := self.surface.result.n) > len(grid.x):
            notes.append(f"{n:,} points averaged to {len(grid.x)}.")
        return notes

    def _hover(self, point: QPointF | None) -> None:
        if point is None or not self.surface:
            hint = "Drag to turn, Shift-drag to move, scroll to zoom." if self.stage.isVisible() else ""
            self.readout.setText("  ".join([*self._notes(), hint if self.look.isEnabled() else _NO_OPENGL]))
            return
        result = self.surface.result
        row = int(np.abs(self.surface.nodes.orders - point.y()).argmin())
        column = int(np.abs(result.predicted_axis.numbers - point.x()).argmin())
        where = f"{result.models[row].label}   x {result.predicted_axis.text(column)}"
        self.readout.setText(f"{where}   predicted {result.forecasts[row, column]:.6g}")


def _titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name
