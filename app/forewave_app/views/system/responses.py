"""The views that are about one input: step and impulse response, the Bode plot, and the test of the residuals."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from scipy.special import stdtrit

from forewave.arrays import Floats
from forewave.models.system.responses import Response
from forewave.options.declarations import Options
from forewave.procedures import system_checks
from forewave.procedures.system_checks import CrossCorrelation
from forewave.procedures.system_result import SystemResult
from forewave.procedures.system_summary import gain_unit
from forewave_app.theme import Theme, faded
from forewave_app.views.diagnostic import (
    NOTHING,
    Chooser,
    Diagnostic,
    frequency_text,
    frequency_unit,
    rule,
    shade,
    span,
)
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot
from forewave_app.views.trace import Band, Dots, Stems, Trace, nearest

_COHERENT = 0.5  # below this, a measured point is drawn faint
_DEPTH = 100.0  # decibels that the magnitude's frame spans at most


@dataclass(frozen=True)
class InputOptions(Options):
    input: str = ""  # a name; where the plant has no such input, the view shows the first

    def index(self, result: SystemResult) -> int:
        return result.model.names.index(self.input) if self.input in result.model.names else 0


@dataclass(frozen=True, eq=False)
class Curves:
    result: SystemResult
    index: int
    modelled: tuple[Response, ...] = ()
    measured: tuple[Response, ...] = ()
    cross: CrossCorrelation | None = None


class _Curve:
    """A response inside its confidence band."""

    def __init__(self, plot: Plot, theme: Theme) -> None:
        self.plot, self._theme = plot, theme
        self.band, self.line = plot.add(Band(faded(theme.accent, 0.2))), plot.add(Trace(theme.accent, 2))

    def display(self, x: Floats, response: Response, result: SystemResult) -> list[Key]:
        reach = stdtrit(result.model.df_resid, 0.5 + result.settings.level / 200) * response.errors
        known = np.isfinite(reach)
        self.band.set(x[known], (response.values - reach)[known], (response.values + reach)[known])
        self.line.set(x, response.values)
        band = Key(f"{result.settings.level:g}% band", faded(self._theme.accent, 0.3), "area")
        model = Key("Model", self._theme.accent, "thick").naming("fit", self.line)
        return [model, band.naming("interval", self.band)][: 1 + known.any()]

    @property
    def extent(self) -> tuple[float, float]:
        """The response, and as much of its band as does not flatten it."""
        low, high = span(self.line.full[1])
        bottom, top = span([low, high], *self.band.full[1:])
        return max(bottom, 1.5 * low - 0.5 * high), min(top, 1.5 * high - 0.5 * low)


class _OfInput(Diagnostic[Any]):
    default_options = InputOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.curves: Curves | None = None
        self.input = Chooser(self, "input", "Which input is shown")

    def begin(self, curves: Curves) -> str:
        """Take new curves, and give their input's name."""
        self.curves, names = curves, curves.result.model.names
        self.about(curves.result, curves.index)
        self.input.offer({name: name for name in names}, names[curves.index])
        self.input.setVisible(len(names) > 1)
        return names[curves.index]


class StepView(_OfInput):
    title = "Step and impulse response"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.panels = [_Curve(self.add_plot(partial(self._describe, place)), theme) for place in range(2)]
        self.dots = [panel.plot.add(Dots(theme.accent, theme.accent, 4, most=60)) for panel in self.panels]
        self.gain = rule(self.panels[0].plot, theme.muted)
        rule(self.panels[1].plot, theme.muted, dashed=False)
        self.lay_out(self.canvas.plots)

    @staticmethod
    def compute(result: SystemResult, options: InputOptions) -> Curves:
        index = options.index(result)
        return Curves(result, index, (result.step_response(input=index), result.impulse_response(input=index)))

    def draw(self, curves: Curves) -> None:
        name, result = self.begin(curves), curves.result
        plant, unit = result.plant, result.prepared.series.axis.step_unit
        for panel, dots, response, kind in zip(
            self.panels, self.dots, curves.modelled, ("Step", "Impulse"), strict=True
        ):
            panel.plot.legend.set([Key(f"{kind} response", mark="none"), *panel.display(response.x, response, result)])
            dots.set(response.x, response.values)
            panel.plot.bottom.name("Time" if unit else "Lag in x", unit)
            panel.plot.left.name("Response", gain_unit(result, curves.index))
            panel.plot.frame(span(response.x), span([0.0], panel.extent))
        self.gain.setValue(plant.gains[curves.index])
        self.gain.setVisible(not plant.integrates)
        self.conclude(f"The change of the output after a unit step in {name}, and after a pulse of one sample.")

    def _describe(self, place: int, point: QPointF) -> str:
        if not self.curves:
            return ""
        response, unit = self.curves.modelled[place], self.curves.result.prepared.series.axis.step_unit
        at = nearest(response.x, point.x())
        error = "" if np.isnan(response.errors[at]) else f"   standard error {response.errors[at]:.2g}"
        return f"After {f'{response.x[at]:.6g} {unit}'.strip()}: {response.values[at]:.6g}{error}"


class BodeView(_OfInput):
    title = "Bode plot"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.plots = [self.add_plot(self._describe) for _ in range(3)]
        self.panels = [_Curve(plot, theme) for plot in self.plots[:2]]
        looks = (faded(theme.data, 0.5), None), (theme.text, theme.data)
        self.dots = [[plot.add(Dots(pen, fill, 4)) for pen, fill in looks] for plot in self.plots[:2]]  # type: ignore[arg-type]
        self.coherence = self.plots[2].add(Trace(theme.data))
        for plot in self.plots:
            plot.bottom.logarithms = True
            plot.moved.connect(self._share_zoom)
        self.plots[0].left.name("Magnitude", "dB")
        self.plots[1].left.name("Phase", "°")
        self.plots[2].left.name("Coherence")
        self.lay_out(self.plots)

    @staticmethod
    def compute(result: SystemResult, options: InputOptions) -> Curves:
        index = options.index(result)
        return Curves(result, index, result.frequency_response(input=index), system_checks.measured(result, index))

    def draw(self, curves: Curves) -> None:
        name, result, theme = self.begin(curves), curves.result, self.theme
        x, measured_x = np.log10(curves.modelled[0].x), np.log10(curves.measured[0].x)
        coherence, limits = curves.measured[2].values, span(x, measured_x)
        strong, keys = coherence >= _COHERENT, []
        for panel, dots, modelled, measured in zip(
            self.panels, self.dots, curves.modelled, curves.measured, strict=False
        ):
            keys = panel.display(x, modelled, result)
            for item, shown in zip(dots, (~strong, strong), strict=True):
                item.set(measured_x[shown], measured.values[shown])
            low, high = span(panel.extent, measured.values[strong])
            panel.plot.frame(limits, (max(low, high - _DEPTH) if panel is self.panels[0] else low, high))
        self.coherence.set(measured_x, coherence)
        self.plots[2].frame(limits, (0, 1))
        for plot in self.plots:
            plot.bottom.name("Frequency", frequency_unit(result.prepared.series.axis))
            plot.bottom.enableAutoSIPrefix(False)
            plot.bottom.setTicks([_decades(*limits)])
        self.plots[0].legend.set(keys)
        unit = gain_unit(result, curves.index)
        self.plots[1].legend.set([Key("Measured", theme.data, "dot").naming("data", *self.dots[0], *self.dots[1])])
        self.plots[2].legend.set([Key("1 where the input explains all", mark="none")])
        way = f"From {name} to the output" + f"; 0 dB is 1 {unit}" * bool(unit)
        self.conclude(f"{way}. Measured points are hollow where the coherence is under {_COHERENT}.")

    def _share_zoom(self, moved: Plot) -> None:
        for plot in self.plots:
            if plot is not moved:
                plot.follow(moved)

    def _describe(self, point: QPointF) -> str:
        if not self.curves:
            return ""
        magnitude, phase = self.curves.modelled
        at = nearest(np.log10(magnitude.x), point.x())
        where = frequency_text(float(magnitude.x[at]), self.curves.result.prepared.series.axis)
        return f"{where}   {magnitude.values[at]:.2f} dB   phase {phase.values[at]:.1f}°"


def _decades(low: float, high: float) -> list[tuple[float, str]]:
    """Ticks on a log axis: the powers of ten, and three times those where there are few."""
    factors = (1, 3) if high - low < 2.5 else (1,)
    values = [factor * 10.0**power for power in range(int(np.floor(low)), int(high) + 2) for factor in factors]
    return [(float(np.log10(value)), f"{value:.3g}") for value in values]


class CrossView(_OfInput):
    title = "Residuals against the input"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.plot = plot = self.add_plot(self._describe)
        self.band = shade(plot, faded(theme.accent, 0.14), upright=False)
        rule(plot, theme.muted, dashed=False)
        self.inside, self.outside = plot.add(Stems(theme.data)), plot.add(Stems(theme.accent))
        plot.bottom.whole = True
        plot.bottom.name("Lag of the input")
        plot.left.name("Correlation")
        plot.legend.set([Key("99% band", faded(theme.accent, 0.25), "area"), Key("Beyond it", theme.accent, "thick")])

    @staticmethod
    def compute(result: SystemResult, options: InputOptions) -> Curves:
        index = options.index(result)
        return Curves(result, index, cross=system_checks.cross(result, index))

    def draw(self, curves: Curves) -> None:
        name, found = self.begin(curves), curves.cross
        x, y, band = (found.lags, found.values, found.band) if found else (NOTHING, NOTHING, 0.0)
        beyond, reach = np.abs(y) > band, max(1.5 * band, span(np.abs(y))[1])
        self.plot.frame(span(x), (-reach, reach), (0.02, 0.06))
        self.band.setRegion((-band, band))
        self.inside.set(x[~beyond], y[~beyond])
        self.outside.set(x[beyond], y[beyond])
        self.conclude(system_checks.verdict(found, name))

    def _describe(self, point: QPointF) -> str:
        if not (self.curves and (found := self.curves.cross)):
            return ""
        at = nearest(found.lags, point.x())
        return f"Lag {found.lags[at]:.0f}: correlation {found.values[at]:.4f}   99% band ±{found.band:.4f}"
