"""What each regressor does: its effect along x, and against its own value."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.options.declarations import Options
from forewave.result import Result
from forewave_app.theme import Theme, faded
from forewave_app.views.diagnostic import Chooser, Diagnostic, rule, span
from forewave_app.views.grid import Grid, Rows
from forewave_app.views.legend import Key
from forewave_app.views.trace import Band, Trace

_CURVE = 101  # points
_REACH = 1.96  # standard errors


@dataclass(frozen=True)
class EffectOptions(Options):
    regressor: str = ""


@dataclass(frozen=True, eq=False)
class Shown:
    """One regressor's `effect` along the result's axis, and its `response`, with `errors`, to steady `values`."""

    result: Result
    rows: Rows
    index: int
    effect: Floats
    values: Floats
    response: Floats
    errors: Floats


class EffectsView(Diagnostic[Shown]):
    title = "Effects of the known inputs"
    default_options = EffectOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.shown: Shown | None = None
        self.regressor = Chooser(self, "regressor", "Whose effect is drawn")
        self.grid = Grid("Effects")
        self.grid.clicked.connect(lambda index: self._choose(index.row()))
        self.put_before_canvas(self.grid)
        self.course, self.curve = (self.add_plot(lambda point: "", wheel_zooms_x=x) for x in (True, False))
        self.canvas.ci.layout.setColumnStretchFactor(0, 2)
        for plot in self.canvas.plots:
            rule(plot, theme.muted, dashed=False)
        self.past, self.ahead = self.course.add(Trace(theme.data)), self.course.add(Trace(theme.accent, 2))
        self.band, self.line = self.curve.add(Band(faded(theme.accent, 0.2))), self.curve.add(Trace(theme.accent, 2))

    @staticmethod
    def compute(result: Result, options: EffectOptions) -> Shown:
        if not (effects := result.prepared.effects):
            raise ForewaveError("Tick the columns of known inputs to see their effects.")
        regression, prepared = effects.regression, result.prepared
        index = regression.names.index(options.regressor) if options.regressor in regression.names else 0
        cells = [(c.name, c.value, c.error, c.p, regression.form(row)) for row, c in enumerate(result.effects)]
        rows = Rows(("Input", "Per unit", "Std. error", "p", "Form"), cells, (".5g", ".3g", ".2g", ""))
        given, effect = effects.of(index, prepared.regressors[index] if prepared.differences else None, result.n)
        values = np.linspace(*span(given), _CURVE)
        return Shown(result, rows, index, prepared.turned(effect), values, *regression.response(index, values))

    def draw(self, shown: Shown) -> None:
        self.shown, result = shown, shown.result
        series, regressor = result.prepared.series, result.prepared.inputs[shown.index]
        self.about(result, regressor.name)
        self.regressor.offer({effect.name: effect.name for effect in result.effects}, regressor.name)
        self.grid.display(shown.rows)
        self.grid.selectRow(shown.index)
        effect = result.effects[shown.index]
        changed = series.name.replace("Δ ", "")  # the regressors were differenced too
        self.conclude(
            f"One unit more of {effect.name} changes {changed} by {effect.value:.4g} ± {effect.error:.2g}."
            if effect.error
            else f"{effect.name} has no lasting effect of its own."
        )

        x = series.axis.onward(result.n, backward=result.backward).numbers
        ahead = slice(0, result.n + 1) if result.backward else slice(len(series) - 1, None)
        past = slice(result.n, None) if result.backward else slice(0, len(series))
        self.course.name_x(series.axis)
        self.course.left.name("Effect", series.unit)
        self.course.frame((x[0], x[-1]), span(shown.effect))
        self.past.set(x[past], shown.effect[past])
        self.ahead.set(x[ahead], shown.effect[ahead])
        self.course.legend.set([Key("In the data", self.theme.data), Key("In the forecast", self.theme.accent)])

        lower, upper = (shown.response + side * _REACH * shown.errors for side in (-1, 1))
        self.curve.bottom.name(regressor.name, regressor.unit)
        self.curve.frame(span(shown.values), span(lower, upper))
        self.band.set(shown.values, lower, upper)
        self.line.set(shown.values, shown.response)
        self.curve.legend.set([Key("Held steady, 95% band", faded(self.theme.accent, 0.3), "area")])

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.grid.hide()

    def _choose(self, row: int) -> None:
        if self.shown:
            self.set_options(replace(self.options, regressor=self.shown.result.effects[row].name))
