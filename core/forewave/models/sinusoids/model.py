"""Sinusoids, steady, damped or swept, on a level, a trend or an exponential, with AR on what is left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, deviation, rms, standardize
from forewave.linalg.recursion import integrate, recurse
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.models.ar.order import HIGHEST, best_order
from forewave.models.modes.component import Component
from forewave.models.sinusoids.cost import ROUNDING, ROWS_A_COEFFICIENT, charge, with_unit_root
from forewave.models.sinusoids.projection import FREQUENCY, Shape, Target, ToneFit
from forewave.models.sinusoids.search import find_tones
from forewave.wording import counted

AMPLE = 200_000  # points; more would not improve an AR model enough to wait for
MENDED = ", mended"
_GRADIENT_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Sinusoids:
    """values = offset + scale x the curve of `shape` and `weights`, plus `noise`.

    `covariance` is that of the weights and the free rates, for shocks of unit variance. `mended` counts the
    parameters of outliers and level shifts, which the values hold besides.
    """

    values: Floats
    offset: float
    scale: float
    shape: Shape
    weights: Floats
    covariance: Floats
    noise: ArModel
    mended: float = 0

    @property
    def label(self) -> str:
        waves = np.count_nonzero(self.shape.lines[:, FREQUENCY])
        return (counted(int(waves), "sinusoid") if waves else "Exponential") + (MENDED if self.mended else "")

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """In the model's direction, the one with most energy first."""
        amplitudes, times = self.shape.amplitudes(self.weights), Target.sampled(self.values, 4096).times
        energies = np.linalg.norm((amplitudes[:, None] * self.shape.phasors(times)).real, axis=1)
        components = []
        for row in np.argsort(-energies):
            frequency, damping, sweep = self.shape.lines[row].tolist()
            middle = frequency + sweep * len(self.values)
            folded = math.remainder(middle, 2 * math.pi)  # samples cannot tell a frequency from its aliases
            sign, size = math.copysign(1.0, folded), self.scale * float(abs(amplitudes[row]))
            cycles = sign * (frequency + folded - middle) / (2 * math.pi)
            phase = sign * float(np.angle(amplitudes[row]))
            components.append(Component(cycles, size, phase, damping, sign * sweep / math.pi + 0.0))
        return tuple(components)

    @property
    def idle(self) -> bool:
        """It has no sinusoids, or only ripples on noise that does all the forecasting."""
        faint = rms(self.noise.values) > 0.99 * deviation(self.values) and self.noise.order > 0
        return faint or not self.shape.tones

    @property
    def parameters(self) -> float:
        """What was estimated, with each frequency counted as dearly as the search charged it."""
        return charge(self.shape) + self.noise.parameters + self.mended

    @cached_property
    def fitted(self) -> Floats:
        return np.asarray(self.values - self.noise.values + self.noise.fitted)

    @property
    def against(self) -> slice:
        return self.noise.against

    @property
    def residuals(self) -> Floats:
        return self.noise.residuals

    @property
    def df_resid(self) -> float:
        return max(1, self.noise.df_resid - self.shape.parameters)

    def extend(self, n: int) -> Floats:
        curve = self.shape.curve(self.weights, len(self.values), len(self.values) + n)
        return np.asarray(self.offset + (self.scale * curve + self.noise.extend(n)))

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        errors = np.hypot(
            self.noise.standard_errors(n, differences), self.noise.sigma * self._curve_errors(n, differences)
        )
        return np.asarray(errors * math.sqrt(self.noise.df_resid / self.df_resid))

    def _curve_errors(self, n: int, differences: Sequence[int]) -> Floats:
        """The delta method. The AR part sees the curve's last errors in the noise, and makes up for them."""
        shape, ar, count = self.shape, self.noise.ar, len(self.values)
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


def fit_sinusoids(values: Floats, n: int, earlier: Sinusoids | None = None) -> Sinusoids:
    """It may find none. `n` is how far the noise model must stay stable.

    The tones of an `earlier` model, of the first of these values, are refined in place of a new search.
    """
    z, offset, scale = standardize(values)
    fit = find_tones(z, -offset / scale, earlier.shape if earlier else None)
    offset = offset if fit.shape.terms else 0.0
    return Sinusoids(values, offset, scale, fit.shape, fit.weights, fit.covariance, _noise(fit, scale, n))


def _noise(fit: ToneFit, scale: float, n: int) -> ArModel:
    """The search makes do with a low order. The forecast may use a higher one."""
    leftover, spare = scale * fit.leftover, len(fit.leftover) - fit.shape.parameters
    highest = min(HIGHEST, spare // ROWS_A_COEFFICIENT) if fit.variance > ROUNDING else 0
    if not math.isclose(fit.target.ar.sum(), 1):
        return _autoregression(leftover, highest, n)
    changes = _autoregression(np.diff(leftover), highest, n)
    return ArModel(leftover, with_unit_root(changes.ar), changes.ma, 0.0, changes.parameters)


def _autoregression(values: Floats, highest: int, n: int) -> ArModel:
    estimator = LeastSquares(values[-AMPLE:], max(1, highest), constant=False)
    order = best_order(estimator.factor) if highest else 0
    return replace(safest(estimator, order, lambda order: estimator.fit([order])[0], n), values=values)
