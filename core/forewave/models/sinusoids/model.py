"""Sinusoids, steady, damped or swept, on a level, a trend or an exponential, with AR on what is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.data.history import History
from forewave.errors import ForewaveError
from forewave.linalg.recursion import integrate, recurse
from forewave.models.ar.quick import QuickAr, fit_burg
from forewave.models.coefficient import Coefficient
from forewave.models.model import Model
from forewave.models.modes.component import Component
from forewave.models.sinusoids.cost import ROWS_A_COEFFICIENT, penalty, with_unit_root
from forewave.models.sinusoids.projection import FREQUENCY, ROUNDING, Shape, Target, ToneFit
from forewave.models.sinusoids.search import SEARCH_ROWS, find_tones, on_all_rows
from forewave.wording import counted

_HIGHEST = 100
_AMPLE = 150
_EXACT = 1e-10
_NEARLY_WHITE = 2  # the order of the noise
_GRADIENT_CELLS = 10_000_000
_FEW_TONES = 8  # a new search for so few is quick
_GROWN = 1.45  # so many times as many values may resolve tones that the last search could not


@dataclass(frozen=True, eq=False)
class Sinusoids(Model):
    """values = offset + scale x the curve of `shape` and `weights`, plus `noise`. Time counts from the first value.

    `covariance` is that of the weights and the free rates, for shocks of unit variance. `colour` holds the filter that
    whitened the noise for the fit, and `searched` how many values the tones were found in.
    """

    offset: float
    scale: float
    shape: Shape
    weights: Floats
    covariance: Floats
    noise: QuickAr
    colour: Target
    searched: int

    @property
    def label(self) -> str:
        waves = np.count_nonzero(self.shape.lines[:, FREQUENCY])
        return counted(int(waves), "sinusoid") if waves or not self.shape.tones else "Exponential"

    @property
    def df_resid(self) -> float:
        return max(1, self.noise.df_resid - self.shape.parameters)

    def modes(self, history: History) -> tuple[Component, ...]:
        """The one with most energy comes first."""
        amplitudes, times = self.shape.amplitudes(self.weights), Target.sampled(history.values, 4096).times
        energies = np.linalg.norm((amplitudes[:, None] * self.shape.phasors(times)).real, axis=1)
        errors, components = self.shape.errors(self.weights, (self.noise.sigma / self.scale) ** 2 * self.covariance), []
        for row in np.argsort(-energies):
            frequency, damping, sweep = self.shape.lines[row].tolist()
            middle = frequency + sweep * len(history)
            folded = math.remainder(middle, 2 * math.pi)  # samples cannot tell a frequency from its aliases
            sign, size = math.copysign(1.0, folded), self.scale * float(abs(amplitudes[row]))
            cycles = sign * (frequency + folded - middle) / (2 * math.pi)
            phase = sign * float(np.angle(amplitudes[row]))
            turning, dying, sizing, phasing = errors[row].tolist()
            spreads = turning / (2 * math.pi), self.scale * sizing, phasing, dying
            components.append(Component(cycles, size, phase, damping, sign * sweep / math.pi + 0.0, *spreads))
        if history.backward:
            components = [part.reversed(len(history) - 1) for part in components]
        return tuple(part.per(history.axis.step) for part in components)

    def baseline(self, history: History) -> tuple[Coefficient, ...]:
        """The polynomial under the tones, with t as in `modes`."""
        terms, last = self.shape.terms, len(history) - 1
        if not terms:
            return ()
        # The shape has its own scaled powers. Their values at a few points give them as powers of t.
        rows, units = np.linspace(0, last, terms).astype(int), np.eye(len(self.weights))[:terms]
        samples = [[self.shape.curve(unit, row, row + 1)[0] for unit in units] for row in rows.tolist()]
        powers = np.vander((last - rows if history.backward else rows) / last, increasing=True)
        shares = np.linalg.solve(powers, samples) / (last * history.axis.step) ** np.arange(terms)[:, None]
        values = self.scale * (shares @ self.weights[:terms]) + self.offset * (np.arange(terms) == 0)
        errors = self.noise.sigma * np.sqrt(np.abs(np.diag(shares @ self.covariance[:terms, :terms] @ shares.T)))
        parts = zip(("Level", "Slope", "Curvature"), values.tolist(), errors.tolist(), ("", "t", "t^2"), strict=False)
        return tuple(Coefficient(name, value, error, self.df_resid, term) for name, value, error, term in parts)

    def leftover(self, history: History, start: int = 0) -> History:
        """What the curve leaves of the values from `start` on."""
        curve = self.shape.curve(self.weights, start, len(history))
        return history.with_values(history.values[start:] - self.offset - self.scale * curve)

    def is_complete(self, history: History, handicap: float) -> bool:
        """Whether the tones leave nothing, or nearly white noise and describe the values more briefly than AR (MDL).

        A trend or many tones fit any short record, so such a fit must also lead the back-test, where its
        `handicap` is its error over the least. Other fits need not, as fewer values may not resolve close tones.
        """
        count = len(history)
        if not self.shape.tones or self.noise.order > _NEARLY_WHITE:
            return False
        if self.noise.sigma <= _EXACT * self.scale and self.shape.parameters < count / 3:
            return True
        if self.shape.terms > 1 and (count < _AMPLE or self.noise.order):
            return False
        wanders = self.shape.terms > 1 or self.noise.ar.sum() > 0.99
        doubtful = wanders or count < max(_AMPLE, 10 * self.shape.parameters)
        if handicap > (1.0 if doubtful else 2.0 if self.noise.order else math.inf):
            return False
        rival = fit_burg(history.values, min(_HIGHEST, count // 3), penalty=math.log(count))
        saved = math.log(count) * (rival.parameters - penalty(self.shape) - self.noise.order)
        return self.noise.sigma < rival.sigma * math.exp(saved / count / 2)

    def residuals(self, history: History) -> Floats:
        return self.noise.residuals(self.leftover(history))

    def fitted(self, history: History) -> Floats:
        leftover = self.leftover(history)
        return np.asarray(history.values - leftover.values + self.noise.fitted(leftover))

    def forecast(self, history: History, n: int) -> Floats:
        curve = self.shape.curve(self.weights, len(history), len(history) + n)
        noise = self.noise.forecast(self.leftover(history, len(history) - self.noise.order - 1), n)
        return np.asarray(self.offset + (self.scale * curve + noise))

    def adapted(self, history: History) -> Self:
        """Amplitudes, phases and the baseline are state. The rates and the noise model stay."""
        if len(history) <= (needed := max(self.shape.parameters, self.noise.order + 1)):
            raise ForewaveError(f"The amplitudes of {self.label} need more than {counted(needed, 'point')}.")
        z, offset, scale = standardize(history.values)
        target = replace(self.colour, values=z, times=Target.sampled(z, SEARCH_ROWS).times)
        fit = on_all_rows(ToneFit(target, Shape(len(z), max(1, self.shape.terms), self.shape.tones)), -offset / scale)
        offset *= bool(fit.shape.terms)
        moved = replace(
            self, offset=offset, scale=scale, shape=fit.shape, weights=fit.weights, covariance=fit.covariance
        )
        # Lines that the record cannot resolve get large amplitudes, which cancel within it and not beyond it.
        if self.noise.sigma * moved._curve_errors(len(z), len(z) // 4 + 1, ()).max() > 2 * max(scale, self.scale):
            raise ForewaveError(f"{counted(len(z), 'point')} are too few to tell the {self.label} apart.")
        return moved

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        of_curve = self.noise.sigma * self._curve_errors(len(history), n, differences)
        errors = np.hypot(self.noise.standard_errors(history, n, differences), of_curve)
        return np.asarray(errors * math.sqrt(self.noise.df_resid / self.df_resid))

    def _curve_errors(self, count: int, n: int, differences: Sequence[int]) -> Floats:
        """The delta method. The AR part sees the curve's last errors in the noise, and makes up for them."""
        shape, ar = self.shape, self.noise.ar
        reach = min(n, _GRADIENT_CELLS // shape.parameters)
        times = np.arange(count - len(ar), count + reach)
        phasors = shape.phasors(times)
        slopes = np.concatenate([shape.basis(times, phasors), shape.slopes(times, phasors, self.weights)])
        gradient = np.array([row[len(ar) :] - recurse(ar, np.zeros(reach), row[: len(ar)]) for row in slopes])
        gradient = integrate(gradient, differences)
        errors = np.sqrt(np.abs(np.einsum("ij,ij->j", gradient, self.covariance @ gradient)))
        # Further out, a wrong frequency or slope dominates, and its error grows with the time from mid-record.
        growth = (count / 2 + np.arange(reach, n)) / (count / 2 + reach)
        return np.append(errors, errors[reach // 2 :].max() * growth ** (1 + len(differences)))


def fit_sinusoids(history: History, earlier: Sinusoids | None = None) -> Sinusoids:
    """It may find none. The tones of an `earlier` model, of the first of these values, may spare a new search."""
    z, offset, scale = standardize(history.values)
    if earlier and len(earlier.shape.lines) <= _FEW_TONES and len(z) >= _GROWN * earlier.searched:
        earlier = None
    fit = find_tones(z, -offset / scale, earlier.shape if earlier else None)
    colour = replace(fit.target, values=z[:0], times=fit.target.times[:0])
    searched = earlier.searched if earlier else len(z)
    offset *= bool(fit.shape.terms)
    return Sinusoids(offset, scale, fit.shape, fit.weights, fit.covariance, _noise(fit, scale), colour, searched)


def _noise(fit: ToneFit, scale: float) -> QuickAr:
    """The search makes do with a low order. The forecast may use a higher one, where MDL finds colour."""
    summed = math.isclose(fit.target.ar.sum(), 1)
    values = scale * (np.diff(fit.leftover) if summed else fit.leftover)
    highest = min(_HIGHEST, (len(values) - fit.shape.parameters) // ROWS_A_COEFFICIENT) * (fit.variance > ROUNDING)
    model = fit_burg(values, max(0, highest), penalty=math.log(len(values)), centred=False)
    if model.order > _NEARLY_WHITE:
        model = fit_burg(values, highest, penalty=2, centred=False)
    return replace(model, ar=with_unit_root(model.ar)) if summed else model
