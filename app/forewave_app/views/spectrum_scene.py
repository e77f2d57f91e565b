"""What the Spectrum view shows, gathered off the GUI thread."""

from dataclasses import dataclass, field

import numpy as np

from forewave.arrays import Floats
from forewave.data.table import Column, Table
from forewave.diagnostics.spectrum import QUANTITIES, Curve, Fourier, decibels, highest, model_density, peaks_of
from forewave.models.modes.table import frequency_unit
from forewave.options.declarations import Options
from forewave.result import Result
from forewave_app.views.diagnostic import Picked, pick, span, whole_name
from forewave_app.views.plot import Span

_LOG_STEPS = 20_000


@dataclass(frozen=True)
class SpectrumOptions(Options):
    """Left out, the levels are in dB for a density, and otherwise linear."""

    model: str = ""
    fourier: Fourier = field(default_factory=Fourier)
    in_db: bool | None = None
    log_frequency: bool = False
    extended: bool = True


@dataclass(frozen=True, eq=False)
class Spectra:
    """`curves` holds "measured" and, where there are any, "extended" and "model"; `fourier` has nothing left out."""

    result: Result
    picked: Picked
    fourier: Fourier
    in_db: bool
    log_frequency: bool
    curves: dict[str, Curve]
    drawn: dict[str, Curve]  # the same, on the axis of frequency
    peaks: Curve
    levels: Span

    @property
    def is_complex(self) -> bool:
        return np.iscomplexobj(self.result.prepared.series.y)

    @property
    def quantity(self) -> tuple[str, str]:
        """The name and the unit of the levels."""
        name, series = QUANTITIES[self.fourier.quantity or "density"], self.result.prepared.series
        if self.in_db or self.fourier.quantity != "density":
            return name, "dB" if self.in_db else series.unit
        hertz = frequency_unit(series.axis.step_unit)
        return "Root of the density", f"{series.unit}/√{hertz}" if series.unit and hertz.isalpha() else ""

    def across(self, frequencies: Floats) -> Floats:
        """Their places on the axis."""
        return np.log10(frequencies) if self.log_frequency else frequencies

    def table(self) -> Table:
        f, (name, unit) = self.curves["measured"][0], self.quantity
        frequency = Column("Frequency", f, frequency_unit(self.result.prepared.series.axis.step_unit))
        levels = (Column(f"{name}: {key}", np.interp(f, *curve), unit) for key, curve in self.curves.items())
        return Table((frequency, *levels), "Spectrum")


def spectra_of(result: Result, options: SpectrumOptions) -> Spectra:
    """All is of the series that the models saw, after any local options."""
    # Auto's members are of different kinds, so their spectra have no average.
    picked = pick(result, options.model, whole_name(result) if result.blend.orders else "", whole_first=True)
    seen = result.transformed() if result.prepared.inverses else result
    measured, whole, history = seen.prepared.series.y, seen.extended.y, result.prepared.history
    fourier, step = options.fourier.suited(measured, whole[0]), history.axis.step
    curves = {"measured": fourier.of(measured, step, longest=len(whole))}
    if options.extended and result.n:
        curves["extended"] = fourier.of(whole, step, measured=len(measured))
    if fourier.quantity == "density" and (found := model_density(picked.model, history, fourier, len(whole))):
        curves["model"], tops = found
    elif lines := picked.model.modes(history):
        tops = highest(curves["measured"], np.array([line.frequency for line in lines]))
    else:
        tops = peaks_of([*curves.values()][-1], 1 / (len(measured) * step))

    in_db = (fourier.quantity == "density" if options.in_db is None else options.in_db) and not fourier.signed
    if in_db:
        curves = {key: (f, decibels(levels)) for key, (f, levels) in curves.items()}
        # A transform's deepest dips say nothing, nor does a zero on the circle.
        floors = [float(np.quantile(levels, 0.02)) for _, levels in curves.values()]
        low, high = span(floors, [levels.max() for _, levels in curves.values()])
        low, high = max(low - 3, min(floors[0], high) - 20), high + 3
    else:  # the peak of a root near the circle would flatten all else
        low, high = span([0.0], *(levels for key, (_, levels) in curves.items() if key != "model"))
    peaks = tops, np.minimum(np.interp(tops, *[*curves.values()][-1]), high)
    log_frequency = options.log_frequency and not np.iscomplexobj(measured)
    drawn = {key: _on_log_axis(*curve) for key, curve in curves.items()} if log_frequency else curves
    return Spectra(result, picked, fourier, in_db, log_frequency, curves, drawn, peaks, (low, high + (high - low) / 5))


def _on_log_axis(f: Floats, levels: Floats) -> Curve:
    """At even steps of log f, since a trace thins by count. A step that holds many points keeps their extremes."""
    logs = np.log10(f)
    steps = np.linspace(logs[0], logs[-1], _LOG_STEPS)
    starts, between = np.searchsorted(logs, steps), np.interp(steps, logs, levels)
    held = np.diff(starts, append=len(f)) > 0
    extremes = [np.where(held, extreme.reduceat(levels, starts), between) for extreme in (np.minimum, np.maximum)]
    return np.repeat(steps, 2), np.column_stack(extremes).ravel()
