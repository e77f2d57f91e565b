"""The model's spectrum over the periodogram, with its peaks labelled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from forewave.diagnostics.spectrum import Spectrum, spectrum
from forewave.models.system.fir import FirModel
from forewave.procedures.auto import AutoResult
from forewave.result import Result
from forewave.wording import listed
from forewave_app.theme import Theme, faded
from forewave_app.views.diagnostic import (
    Chooser,
    Diagnostic,
    ModelOptions,
    Picked,
    frequency_text,
    frequency_unit,
    period_text,
    pick,
    span,
)
from forewave_app.views.legend import Key
from forewave_app.views.plot import Span
from forewave_app.views.trace import Dots, Trace, nearest

_NAMED = 5


@dataclass(frozen=True, eq=False)
class Spectra:
    result: Result
    picked: Picked
    spectrum: Spectrum
    levels: Span


class SpectrumView(Diagnostic):
    title = "Spectrum"
    default_options = ModelOptions()

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.spectra: Spectra | None = None
        self.model = Chooser(self, "model", "Whose spectrum is shown")
        self.plot = plot = self.add_plot(self._describe)
        self.measured, self.curve = plot.add(Trace(faded(theme.data, 0.7))), plot.add(Trace(theme.accent, 2))
        self.curve.detail = 2  # enough to draw it smooth
        self.peaks = plot.add(Dots(theme.marks[1], theme.marks[1], 6))
        self.labels: list[pg.TextItem] = []
        plot.box.sigTransformChanged.connect(self._place_labels)

    @staticmethod
    def compute(result: Result, options: ModelOptions) -> Spectra:
        # Auto's members see the data after different steps, so their spectra have no average.
        picked = pick(result, options.model, "" if isinstance(result, AutoResult) else "Average", whole_first=True)
        found = spectrum(picked.model, result.prepared.series.axis.step)
        measured, model = found.measured[1], found.model[1]
        # The periodogram's deepest dips say nothing, nor does a zero on the circle.
        floors = [float(np.quantile(levels, 0.02)) for levels in (measured, model)]
        return Spectra(result, picked, found, span(floors, measured[measured > floors[0]], model[model > floors[1]]))

    def draw(self, spectra: Spectra) -> None:
        self.spectra, plot, theme = spectra, self.plot, self.theme
        found, axis = spectra.spectrum, spectra.result.prepared.series.axis
        fir, (f, db), (low, high) = isinstance(spectra.picked.model, FirModel), found.peaks, spectra.levels
        self.about(spectra.result)
        self.model.offer_models(spectra.picked)
        plot.bottom.name("Frequency", frequency_unit(axis))
        plot.left.name("Gain" if fir else "Density", "dB")
        plot.frame((0, 0.5 / axis.step), (low - 3, high + 3 + 0.2 * (high - low)), (0.005, 0.02))
        self.measured.set(*found.measured)
        self.curve.set(*found.model)
        self.peaks.set(np.sort(f), db[np.argsort(f)])
        while len(self.labels) < len(f):
            self.labels.append(plot.add(pg.TextItem(color=theme.text, fill=faded(theme.paper, 0.8))))
            self.labels[-1].textItem.document().setDocumentMargin(1)
        self._place_labels()
        measured = "Output's periodogram over the input's" if fir else "Periodogram"
        keys = [Key(spectra.picked.label, theme.accent, "thick"), Key(measured, theme.data)]
        plot.legend.set(keys + ([Key("Peak", theme.marks[1], "dot")] if len(f) else []))
        self.conclude(_finding([period_text(frequency, axis) for frequency in f[:_NAMED]]))

    def _place_labels(self) -> None:
        """Beside each peak, the highest first. One that finds no room waits for a closer zoom."""
        box, taken = self.plot.box, list[QRectF]()
        for label in self.labels:
            label.hide()
        for label, f, db in zip(self.labels, *self.spectra.spectrum.peaks if self.spectra else ((), ()), strict=False):
            label.setText(f"{f * self.plot.bottom.autoSIPrefixScale:.4g}")
            label.setPos(f, db)
            size, at = label.textItem.boundingRect().size(), box.mapFromView(QPointF(f, db))
            gap = 5 / size.width()
            beside = [(across, up) for up in (1, 0.5, 0) for across in (-gap, 1 + gap)]
            for across, up in [(0.5, 1.25), *beside]:
                area = QRectF(at - QPointF(across * size.width(), up * size.height()), size)
                if box.rect().contains(area) and not any(area.intersects(other) for other in taken):
                    taken += [area, QRectF(at.x() - 3, at.y() - 3, 6, 6)]
                    label.setAnchor((across, up))
                    label.show()
                    break

    def _describe(self, point: QPointF) -> str:
        if not self.spectra:
            return ""
        f, db = self.spectra.spectrum.model
        index = nearest(f, point.x())
        return f"{frequency_text(f[index], self.spectra.result.prepared.series.axis)}   model {db[index]:.1f} dB"


def _finding(periods: list[str]) -> str:
    if periods[1:]:
        return f"The highest peaks have periods {listed(periods)}."
    return f"One peak, with period {periods[0]}." if periods else "The model has no peak that stands out."
