"""The ACF and PACF of the data and of the residuals."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF

from forewave.diagnostics.correlation import Correlogram, LjungBox, correlogram
from forewave.diagnostics.residuals import Residuals
from forewave.options.declarations import option
from forewave.options.kinds import Integer
from forewave.result import Result
from forewave.wording import counted
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.diagnostic import Chooser, Diagnostic, ModelOptions, Picked, pick_residuals, rule, shade, span
from forewave_app.views.legend import Key
from forewave_app.views.trace import Stems

_PANELS = (("Data", "acf"), ("Data", "pacf"), ("Residuals", "acf"), ("Residuals", "pacf"))


@dataclass(frozen=True)
class AcfOptions(ModelOptions):
    lags: int | None = option(None, Integer(1, 2000), "Lags", "How many lags are shown.", unset="Auto")


@dataclass(frozen=True, eq=False)
class Correlations:
    result: Result
    picked: Picked
    of: dict[str, Correlogram]
    test: LjungBox | None
    verdict: str


class AcfView(Diagnostic[Correlations]):
    title = "ACF and PACF"
    default_options = AcfOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.correlations: Correlations | None = None
        self.model = Chooser(self, "model", "Whose residuals are shown")
        self.form = Form(self.options)
        self.form.setFixedWidth(18 * SPACE)
        self.form.edited.connect(lambda changes: self.set_options(replace(self.options, **changes)))
        self.controls.addSpacing(SPACE)
        self.controls.addWidget(self.form)
        self.bands, self.stems = [], []
        for source, kind in _PANELS:
            plot = self.add_plot(partial(self._describe, source, kind))
            plot.bottom.whole = True
            plot.bottom.name("Lag")
            plot.left.name(f"{source.removesuffix('s')} {kind.upper()}")
            self.bands.append(shade(plot, faded(theme.accent, 0.14), upright=False))
            rule(plot, theme.muted, dashed=False)
            self.stems.append((plot.add(Stems(theme.data)), plot.add(Stems(theme.accent))))
        self.lay_out(self.canvas.plots)

    @staticmethod
    def compute(result: Result, options: AcfOptions) -> Correlations:
        picked, prepared = pick_residuals(result, options.model), result.prepared
        residuals = Residuals(prepared, picked.model)
        data = np.where(prepared.filled[-len(prepared.series) :], np.nan, prepared.series.y)
        of = {"Data": correlogram(data, options.lags), "Residuals": correlogram(residuals.with_gaps, options.lags)}
        return Correlations(result, picked, of, residuals.whiteness, residuals.verdict)

    def draw(self, correlations: Correlations) -> None:
        self.correlations, test = correlations, correlations.test
        self.about(correlations.result, self.options.lags)
        self.model.offer_models(correlations.picked)
        self.form.display(self.options, {"lags": len(correlations.of["Data"].acf)})
        self.conclude(correlations.verdict)
        legends = [
            Key("95% band", faded(self.theme.accent, 0.25), "area"),
            Key("Beyond it", self.theme.accent, "thick"),
        ]
        legends += [Key(text, mark="none") for text in _test_texts(test)]
        for (source, kind), plot, band, (inside, outside), key in zip(
            _PANELS, self.canvas.plots, self.bands, self.stems, legends, strict=True
        ):
            found = correlations.of[source]
            y = getattr(found, kind)
            x, stands_out = np.arange(1.0, len(y) + 1), np.abs(y) > found.band
            reach = min(1.0, max(1.5 * found.band, span(np.abs(found.acf), np.abs(found.pacf))[1]))
            plot.frame((0.5, len(y) + 0.5), (-reach, reach), (0.04, 0.06))
            band.setRegion((-found.band, found.band))
            inside.set(x[~stands_out], y[~stands_out])
            outside.set(x[stands_out], y[stands_out])
            plot.legend.set([key])

    def _describe(self, source: str, kind: str, point: QPointF) -> str:
        if not self.correlations:
            return ""
        found = self.correlations.of[source]
        lag = min(max(round(point.x()), 1), len(found.acf))
        return f"{source}, lag {lag}: {kind.upper()} {getattr(found, kind)[lag - 1]:.4f}   95% band ±{found.band:.4f}"


def _test_texts(test: LjungBox | None) -> tuple[str, str]:
    if test is None:
        return "No Ljung-Box test", ""
    chance = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    return f"Ljung-Box {chance}", f"Q = {test.statistic:.4g}, {counted(test.lags, 'lag')}"
