"""The error against the horizon, from forecasts of the data's own past."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF

from forewave.arrays import Floats
from forewave.diagnostics.backtest import Backtest
from forewave.diagnostics.pooling import pooled_mean, pooled_rms
from forewave.procedures.backtest import backtest
from forewave.project.compare import pinned_backtests, shared_origins
from forewave.result import Result
from forewave.wording import counted
from forewave_app.theme import Theme
from forewave_app.views.diagnostic import Diagnostic, span
from forewave_app.views.legend import Key
from forewave_app.views.pins import draw_pins
from forewave_app.views.trace import Dots, Trace, nearest
from forewave_app.views.view import ProjectOptions

_MOST = 400  # horizons; more are pooled, or the errors of a few origins would fill the plot
_WORST = 4  # times the naive error: a forecast that diverges must not flatten the rest


@dataclass(frozen=True, eq=False)
class Tested:
    result: Result
    test: Backtest
    horizon: Floats
    naive: Floats
    error: Floats
    pins: dict[int, tuple[str, Floats, Floats]]  # the label, horizons and errors of each, by its place


class BacktestView(Diagnostic[Tested]):
    title = "Back-test"
    default_options = ProjectOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.test: Backtest | None = None
        self.plot = plot = self.add_plot(self._describe)
        plot.bottom.whole = True
        self.pins: list[Trace] = []
        self.naive = plot.add(Trace(theme.muted)), plot.add(Dots(theme.muted, theme.muted, 4, most=60))
        self.error = plot.add(Trace(theme.accent, 2)), plot.add(Dots(theme.accent, theme.accent, 5, most=60))

    @staticmethod
    def compute(result: Result, options: ProjectOptions) -> Tested:
        test = backtest(result, most_origins=shared_origins(options.project) if options.project else None)
        naive, error = (pooled_rms(errors, test.counts, _MOST) for errors in (test.naive, test.error))
        pins = {
            place: (pin[0], pooled_mean(pin[1].horizon, _MOST), pooled_rms(pin[1].error, pin[1].counts, _MOST))
            for place, pin in enumerate(pinned_backtests(options.project, result) if options.project else ())
            if pin
        }
        return Tested(result, test, pooled_mean(test.horizon, _MOST), naive, error, pins)

    def draw(self, tested: Tested) -> None:
        self.test = test = tested.test
        plot, x = self.plot, tested.horizon
        self.about(tested.result)
        plot.bottom.name(f"Points {'back' if tested.result.backward else 'ahead'}")
        plot.left.name("RMS error", tested.result.prepared.data.unit)
        naive, error = span(tested.naive)[1], span(tested.error, *(pin[2] for pin in tested.pins.values()))[1]
        plot.frame((0.5, len(test.error) + 0.5), (0, max(naive, min(error, _WORST * naive or error))))
        for items, y in ((self.naive, tested.naive), (self.error, tested.error)):
            for item in items:
                item.set(x, y)
        keys = [
            Key("These settings", self.theme.accent, "thick").naming("forecast", *self.error),
            Key("Naive: the last value", self.theme.muted).naming("naive", *self.naive),
        ]
        keys += draw_pins(plot, self.pins, {place: (pin[0], pin[1:]) for place, pin in tested.pins.items()}, self.theme)
        plot.legend.set([*keys, Key(f"Refitted at {counted(test.origins, 'origin')}", mark="none")])
        self.conclude(_finding(test.ratio))

    def _describe(self, point: QPointF) -> str:
        if not (test := self.test):
            return ""
        at = nearest(test.horizon, point.x())
        errors = f"RMS error {test.error[at]:.4g}   naive {test.naive[at]:.4g}"
        return f"{counted(at + 1, 'point')}: {errors}   from {counted(int(test.counts[at]), 'origin')}"


def _finding(ratio: float | None) -> str:
    if ratio is None:
        return "The naive forecast is exact here, so nothing can beat it."
    if not ratio < 1e6:
        return "These settings diverge on the data's own past: stabilize them, or lower the order."
    worse = ": repeating the last value does better" if ratio > 1 else ""
    return f"On the data's own past, the error is {ratio:.3g} times the naive forecast's{worse}."
