"""The main graph of a plant: its inputs, above the output and the simulation."""

from dataclasses import dataclass, fields, replace
from typing import Any, cast

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.data.series import Series
from forewave.procedures.system_result import SystemResult
from forewave_app.theme import Theme
from forewave_app.views.diagnostic import span
from forewave_app.views.legend import Key
from forewave_app.views.prediction.scene import Line, PredictionOptions, Scene, scene_of
from forewave_app.views.prediction.view import PredictionView
from forewave_app.views.trace import Trace

_INPUTS_SHARE = 0.24  # of the height


@dataclass(frozen=True, eq=False)
class Simulation(Scene):
    """A second record is drawn after the first. Inputs of different units are standardized to share a plot."""

    inputs: tuple[Series, ...] = ()
    lines: tuple[Line, ...] = ()
    second: bool = False
    source: Series | None = None


def simulation_of(result: Any, options: PredictionOptions) -> Simulation:
    result = cast(SystemResult, result)
    if trial := result.trial:
        result, options = result.tried(trial, apart=False), replace(options, transformed=False)
    scene = scene_of(result, replace(options, whole=True))
    inputs = result.prepared.inputs if options.transformed else result.prepared.regressors
    lines, source = [], (trial.training if trial else scene.result.prepared).input
    for index, each in enumerate(inputs):
        x, y = each.axis.numbers, each.y
        if trial:
            later = trial.prepared.regressors[index].on(trial.last(result.n).axis)
            x, y = result.axis.numbers, np.append(each.on(result.prepared.data.axis), later)
        lines.append((x, y if _share_a_unit(inputs) else _standardized(y)))
    parts = {field.name: getattr(scene, field.name) for field in fields(scene)}
    if trial:  # the pins predict the second record on its own x
        later = result.predicted_axis.numbers
        parts["pins"] = {
            place: (name, (later, y)) for place, (name, (_, y)) in scene.pins.items() if len(y) == result.n
        }
    return Simulation(**parts, inputs=inputs, lines=tuple(lines), second=trial is not None, source=source)


def _share_a_unit(inputs: tuple[Series, ...]) -> bool:
    return len(inputs) == 1 or (bool(inputs[0].unit) and len({each.unit for each in inputs}) == 1)


def _standardized(values: Floats) -> Floats:
    _, mean, scale = standardize(values[~np.isnan(values)])
    return np.asarray((values - mean) / scale)


class SimulationView(PredictionView):
    title = "Simulation"
    compute = staticmethod(simulation_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.canvas.ci.removeItem(self.plot)
        self.canvas.ci.addItem(self.plot, 1, 0)
        self.above = above = self.canvas.add_plot(0, 0)
        above.box.setMouseEnabled(False, False)
        above.bottom.setStyle(showValues=False, tickLength=0)
        self.plot.box.sigXRangeChanged.connect(lambda _, shown: above.box.setXRange(*shown, padding=0))
        above.align()
        self.plot.align()
        self.fit.setPen(theme.accent)
        self.canvas.ci.geometryChanged.connect(self._share_height)
        self.inputs: list[Trace] = []
        self.tools.toggles["whole"].hide()

    def _share_height(self) -> None:
        self.above.setFixedHeight(_INPUTS_SHARE * self.canvas.ci.size().height())

    def draw(self, scene: Scene) -> None:
        scene, theme = cast(Simulation, scene), self.theme
        if self.scene and cast(Simulation, self.scene).source is scene.source:
            self.scene = scene  # joining a second record makes a new series each time, which must not undo the zoom
        super().draw(scene)
        while len(self.inputs) < len(scene.lines):
            self.inputs.append(self.above.add(Trace(theme.marks[(len(self.inputs) + 1) % len(theme.marks)])))
        for index, trace in enumerate(self.inputs):
            trace.set(*scene.lines[index] if index < len(scene.lines) else (np.zeros(0),) * 2)
        first, (left, right) = scene.inputs[0], self.plot.box.viewRange()[0]
        self.above.left.name(*(("Input", first.unit) if _share_a_unit(scene.inputs) else ("Scaled",)))
        self.above.frame((left, right), span(*(y for _, y in scene.lines)), (0, 0.1))
        named = zip(scene.inputs, self.inputs, strict=False)
        self.above.legend.set([Key(u.name, trace.colour).naming("input", trace) for u, trace in named])

    def _keys(self, scene: Scene, member_keys: list[Key]) -> list[Key]:
        names = {self.fit: "Simulation", self.forecast: "Predicted"}
        names |= {self.held_out: "Second record"} if cast(Simulation, scene).second else {}
        return [replace(key, text=names.get(key.items[0], key.text)) for key in super()._keys(scene, member_keys)]
