"""The stabilization diagram: the poles of each order over the spectrum. A click adds or removes a mode."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QPushButton

from forewave.arrays import Floats
from forewave.diagnostics.spectrum import Curve, Fourier, decibels
from forewave.diagnostics.stabilization import Stabilization, stabilization
from forewave.models.modes.component import Component
from forewave.procedures.modes import TIDES
from forewave.procedures.modes_result import ModesResult, stacked
from forewave_app.theme import Theme, faded, icon
from forewave_app.views.diagnostic import REACH, Diagnostic, frequency_text, frequency_unit, under
from forewave_app.views.legend import Key
from forewave_app.views.trace import Cloud, Stems, Trace

_ON_A_LINE = REACH / 2  # pixels


@dataclass(frozen=True, eq=False)
class Diagram:
    """The `spectrum` of all channels is in dB, scaled to the range of the orders."""

    result: ModesResult
    poles: Stabilization
    spectrum: Curve
    top: float

    @property
    def frequencies(self) -> Floats:
        return np.array([part.frequency for part in self.result.components])


class StabilizationView(Diagnostic[Diagram]):
    title = "Stabilization diagram"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.diagram: Diagram | None = None
        self.reset = QPushButton(icon("reset"), "Search Again")
        self.reset.setToolTip("Forget the modes that were added and removed here")
        self.reset.clicked.connect(lambda: self.edited.emit({"guesses": None}, False))
        self.controls.addWidget(self.reset)
        self.plot = plot = self.add_plot(self._describe)
        self.spectrum = plot.add(Trace(faded(theme.muted, 0.7)))
        self.lines = plot.add(Stems(theme.marks[1], 1))
        self.others = plot.add(Cloud(theme.muted, None, 3, "x"))
        self.stable = plot.add(Cloud(theme.accent, theme.accent, 4))
        plot.left.whole = True
        plot.clicked.connect(self._click)

    @staticmethod
    def compute(result: ModesResult, options: Any) -> Diagram:
        values, step = stacked([part for part, _ in result.parts])[:, result.start :], result.prepared.series.axis.step
        poles = stabilization(values, len(result.components), step)
        fourier = Fourier(quantity="amplitude").suited(values[0], 1.0)
        curves = [fourier.of(channel / (np.abs(channel).max() or 1.0), step) for channel in values]
        db = decibels(np.linalg.norm([levels for _, levels in curves], axis=0))
        low, top = np.quantile(db, 0.02), float(poles.order.max(initial=2))
        return Diagram(result, poles, (curves[0][0], top * (db - low) / (db.max() - low or 1.0)), top)

    def draw(self, diagram: Diagram) -> None:
        self.diagram, plot, theme, poles = diagram, self.plot, self.theme, diagram.poles
        f, top = diagram.spectrum[0], diagram.top + 1
        self.about(diagram.result)
        self.reset.setEnabled(diagram.result.settings.guesses is not None)
        plot.bottom.name("Frequency", frequency_unit(diagram.result.prepared.series.axis))
        plot.left.name("Order")
        plot.frame((min(0, f[0]), f[-1]), (0, top), (0.005, 0.02))
        self.spectrum.set(*diagram.spectrum)
        self.lines.set(diagram.frequencies, np.full(len(diagram.frequencies), top))
        rising = np.argsort(poles.frequency)
        for item, kind in ((self.stable, poles.stable), (self.others, ~poles.stable)):
            item.set(poles.frequency[rising[kind[rising]]], poles.order[rising[kind[rising]]])
        plot.legend.set(
            [
                Key("Mode", theme.marks[1]),
                Key("Stable pole", theme.accent, "dot"),
                Key("Other pole", theme.muted, "cross"),
                Key("Spectrum (dB)", theme.muted),
            ]
        )
        self.conclude("True modes stand in columns. Click a mode's line to remove it, or anywhere else to add one.")

    def _mode_at(self, point: QPointF) -> int | None:
        f = self.diagram.frequencies if self.diagram else np.zeros(0)
        return under(self.plot, point, f, np.full(len(f), point.y()), _ON_A_LINE)

    def _pole_at(self, point: QPointF) -> Component | None:
        poles = self.diagram.poles if self.diagram else None
        if not poles or (index := under(self.plot, point, poles.frequency, poles.order)) is None:
            return None
        return Component(float(poles.frequency[index]), 1.0, 0.0, float(poles.damping[index]))

    def _click(self, point: QPointF) -> None:
        if not self.diagram:
            return
        result, grid = self.diagram.result, self.diagram.spectrum[0]
        known = () if result.settings.frequencies in (None, TIDES) else result.settings.frequencies or ()
        free = [part for part in result.components if not part.name and part.frequency not in known]
        if (index := self._mode_at(point)) is None:
            pole = self._pole_at(point)
            wanted = [*(part.frequency for part in free), pole.frequency if pole else point.x()]
        elif (clicked := result.components[index]) in free:
            wanted = [part.frequency for part in free if part is not clicked]
        else:
            self.readout.setText("That frequency is held. Change the known frequencies to remove it.")
            return
        highest = 0.5 / result.prepared.series.axis.step
        guesses = [min(max(float(f"{f:.7g}"), min(0.0, grid[0])), highest) for f in wanted]
        self.edited.emit({"guesses": guesses}, False)

    def _describe(self, point: QPointF) -> str:
        if not self.diagram:
            return ""
        result, index = self.diagram.result, self._mode_at(point)
        if not (part := self._pole_at(point) if index is None else result.components[index]):
            return ""
        action = "Click to add" if index is None else "Click to remove"
        place = frequency_text(part.frequency, result.prepared.series.axis)
        return f"{action}: {place}   damping ratio {100 * part.damping_ratio:.3g}%"
