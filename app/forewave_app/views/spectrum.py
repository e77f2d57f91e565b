"""The transforms of the measured and of the extended signal, with the model's spectrum and labelled peaks."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton, QWidgetAction

from forewave.diagnostics.spectrum import QUANTITIES, WINDOWS, Fourier
from forewave.wording import listed
from forewave_app.forms.fields import ComboBox
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.diagnostic import NOTHING, Chooser, Diagnostic, frequency_text, frequency_unit, period_text
from forewave_app.views.legend import Key
from forewave_app.views.modes_numbers import NumbersButton
from forewave_app.views.spectrum_scene import Spectra, SpectrumOptions, spectra_of
from forewave_app.views.trace import Dots, Trace, nearest
from forewave_app.widgets import column, holding

_NAMED = 5
_SWITCHES = {
    "in_db": ("dB", "Show the levels in decibels. The real and imaginary parts have signs, and are always linear."),
    "log_frequency": ("Log f", "Use a logarithmic axis of frequency. Complex data has signed frequencies, and cannot."),
    "extended": ("Extended", "Add the transform of the data joined to its forecast, whose lines are sharper."),
}


class SpectrumView(Diagnostic[Spectra]):
    title = "Spectrum"
    default_options = SpectrumOptions()
    compute = staticmethod(spectra_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.spectra: Spectra | None = None
        self.model = Chooser(self, "model", "Whose spectrum is shown")
        self.boxes = {"quantity": self._box("quantity", QUANTITIES), "window": self._box("window", WINDOWS)}
        self.switches = {name: self._switch(name, *words) for name, words in _SWITCHES.items()}
        self.form = Form(self.options.fourier, ("zero_fill", "broadening", "phase", "phase_slope"))
        self.form.setMinimumWidth(32 * SPACE)
        self.form.edited.connect(self._take_form)
        more = QPushButton("Fill and Phase")
        more.setToolTip("Zero filling, line broadening, and the phase correction of the real and imaginary parts")
        more.setMenu(QMenu(more))
        action = QWidgetAction(more)
        action.setDefaultWidget(holding(column(self.form, margin=SPACE)))
        more.menu().addAction(action)
        self.numbers = NumbersButton("spectrum", lambda: self.spectra.table() if self.spectra else None)
        self.numbers.told.connect(self.readout.setText)
        self.controls.addWidget(more)
        self.controls.addWidget(self.numbers)

        self.plot = plot = self.add_plot(self._describe)
        colours = {"measured": theme.muted, "extended": theme.marks[0], "model": theme.accent}
        self.traces = {key: plot.add(Trace(colour, 1 + (key == "model"))) for key, colour in colours.items()}
        self.traces["model"].detail = 2  # enough to draw it smooth
        self.traces["extended"].setZValue(-1)
        self.peaks = plot.add(Dots(theme.marks[1], theme.marks[1], 6))
        self.labels: list[pg.TextItem] = []
        plot.box.sigTransformChanged.connect(self._place_labels)

    def _box(self, name: str, labels: dict[str, str]) -> ComboBox:
        box, declared = ComboBox(), Fourier.options()[name]
        box.setAccessibleName(declared.label)
        box.setToolTip(f"<p>{declared.help}</p>")
        box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
        for key, label in labels.items():
            box.addItem(label, key)
        box.activated.connect(lambda: self._transform(**{name: box.currentData()}))
        self.controls.addWidget(box)
        return box

    def _switch(self, name: str, text: str, tip: str) -> QToolButton:
        button = QToolButton()
        button.setText(text)
        button.setCheckable(True)
        button.setToolTip(tip)
        button.clicked.connect(lambda on: self.set_options(replace(self.options, **{name: on})))
        self.controls.addWidget(button)
        return button

    def _transform(self, **changes: Any) -> None:
        self.set_options(replace(self.options, fourier=self.options.fourier.changed(**changes)))

    def _take_form(self) -> None:
        """Whoever sets a phase wants to see it, and only the parts show it."""
        old, new = self.options.fourier, self.form.value
        phased = (old.phase, old.phase_slope) != (new.phase, new.phase_slope) and not old.signed
        changes = {name: getattr(new, name) for name in self.form.fields}
        self._transform(**changes, quantity="real" if phased else old.quantity)

    def draw(self, spectra: Spectra) -> None:
        self.spectra, plot, theme = spectra, self.plot, self.theme
        axis, (f, levels) = spectra.result.prepared.series.axis, spectra.peaks
        self.about(spectra.result, spectra.fourier.quantity, spectra.in_db, spectra.log_frequency)
        self._display_controls(spectra)
        unit, grid = frequency_unit(axis), spectra.across(spectra.curves["measured"][0])
        plot.bottom.logarithms = spectra.log_frequency
        plot.bottom.name(*((f"Frequency ({unit})",) if spectra.log_frequency else ("Frequency", unit)))
        plot.left.name(*spectra.quantity)
        plot.frame((grid[0] if spectra.log_frequency else min(0, grid[0]), grid[-1]), spectra.levels, (0.005, 0.02))
        for key, trace in self.traces.items():
            trace.set(*spectra.drawn.get(key, (NOTHING, NOTHING)))
        self.peaks.set(spectra.across(np.sort(f)), levels[np.argsort(f)])
        while len(self.labels) < len(f):
            self.labels.append(plot.add(pg.TextItem(color=theme.text, fill=faded(theme.paper, 0.8))))
            self.labels[-1].textItem.document().setDocumentMargin(1)
        self._place_labels()
        keys = {
            "model": Key(spectra.picked.label, theme.accent, "thick"),
            "measured": Key("Periodogram" if spectra.fourier.quantity == "density" else "Measured", theme.muted),
            "extended": Key(f"Extended by {spectra.result.n:,}", theme.marks[0]),
        }
        shown = [key.naming(name, self.traces[name]) for name, key in keys.items() if name in spectra.curves]
        peaks = Key("Peak", theme.marks[1], "dot").naming("peaks", self.peaks, *self.labels)
        plot.legend.set(shown + [peaks] * bool(len(f)))
        if unit == "Hz" or spectra.is_complex:
            self.conclude(_finding([f"{frequency:.5g}" for frequency in f[:_NAMED]], "at", f" {unit}"))
        else:
            self.conclude(_finding([period_text(frequency, axis) for frequency in f[:_NAMED]], "of period"))

    def _display_controls(self, spectra: Spectra) -> None:
        self.model.offer_models(spectra.picked)
        self.model.setVisible(len(spectra.picked.labels) > 1 and spectra.fourier.quantity == "density")
        for name, box in self.boxes.items():
            box.setCurrentIndex(box.findData(getattr(spectra.fourier, name)))
        for name, on, possible in (
            ("in_db", spectra.in_db, not spectra.fourier.signed),
            ("log_frequency", spectra.log_frequency, not spectra.is_complex),
            ("extended", "extended" in spectra.curves, bool(spectra.result.n)),
        ):
            self.switches[name].setChecked(on)
            self.switches[name].setEnabled(possible)

    def _place_labels(self) -> None:
        """Beside each peak, the highest first. One that finds no room waits for a closer zoom."""
        box, taken = self.plot.box, list[QRectF]()
        for label in self.labels:
            label.hide()
        if not (spectra := self.spectra):
            return
        # Between whole decades, the numbers of a logarithmic axis are odd ones.
        self.plot.bottom.whole = spectra.log_frequency and box.viewRect().width() > 2
        for label, frequency, db in zip(self.labels, *spectra.peaks, strict=False):
            label.setText(f"{frequency * self.plot.bottom.autoSIPrefixScale:.4g}")
            label.setPos(f := float(spectra.across(frequency)), db)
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
        spectra, axis = self.spectra, self.spectra.result.prepared.series.axis
        wanted, f = 10 ** min(point.x(), 300) if spectra.log_frequency else point.x(), spectra.curves["measured"][0]
        levels = (f"{key} {y[nearest(x, wanted)]:.4g}" for key, (x, y) in spectra.curves.items())
        return f"{'  '.join([frequency_text(f[nearest(f, wanted)], axis), *levels])} {spectra.quantity[1]}"


def _finding(places: list[str], word: str, unit: str = "") -> str:
    if not places:
        return "No peak stands out."
    return f"{'The highest peaks are' if places[1:] else 'One peak,'} {word} {listed(places)}{unit}."
