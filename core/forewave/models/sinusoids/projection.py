"""A polynomial and tones, fitted jointly by variable projection (Golub and Pereyra, 1973; Kaufman, 1975)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from forewave.arrays import Floats, Ints
from forewave.linalg.products import weighted_lags

Phasors = NDArray[np.complex128]
FREQUENCY, DAMPING, SWEEP = range(3)

_RIDGE = 1e-14  # keeps a column of zeros solvable, such as the sine at half the sampling rate
_MOST_GROWTH = 60.0  # e-foldings over the data
_RUN = 64


@dataclass(frozen=True)
class Tone:
    """The sum over `harmonics` k of exp(-damping t) cos(k (frequency t + sweep t^2) + phase).

    `rates` holds frequency, damping and sweep, in radians and samples; `free` says which of them are fitted.
    """

    rates: tuple[float, ...]
    free: tuple[int, ...] = (FREQUENCY, DAMPING)
    harmonics: tuple[int, ...] = (1,)

    def without(self, rate: int) -> "Tone":
        rates = tuple(0.0 if index == rate else value for index, value in enumerate(self.rates))
        return Tone(rates, tuple(index for index in self.free if index != rate), self.harmonics)


@dataclass(frozen=True, eq=False)
class Shape:
    """`terms` powers of time and the tones, on a record of `count` samples.

    Its linear weights are those of the powers, then of all cosines, then of all sines.
    """

    count: int
    terms: int
    tones: tuple[Tone, ...] = ()

    @cached_property
    def lines(self) -> Floats:
        """The rates of every harmonic, one a row."""
        rows = [(k * t.rates[0], t.rates[1], k * t.rates[2]) for t in self.tones for k in t.harmonics]
        return np.array(rows).reshape(-1, 3)

    @cached_property
    def free(self) -> list[tuple[int, int]]:
        """The tone and the rate of each nonlinear parameter."""
        return [(index, rate) for index, tone in enumerate(self.tones) for rate in tone.free]

    @property
    def parameters(self) -> int:
        return self.terms + 2 * len(self.lines) + len(self.free)

    def span(self, index: int) -> slice:
        """The rows of `lines` that belong to one tone."""
        return slice(*self._edges[index : index + 2])

    @cached_property
    def _edges(self) -> list[int]:
        return list(accumulate((len(tone.harmonics) for tone in self.tones), initial=0))

    def amplitudes(self, weights: Floats) -> Phasors:
        """Each line is the real part of its amplitude times its phasor."""
        cosines, sines = weights[self.terms :].reshape(2, -1)
        return np.asarray(cosines - 1j * sines)

    def powers(self, times: Ints) -> Floats:
        centred = times * (2 / self.count) - 1
        return np.array([np.ones(len(times)), centred, centred * centred][: self.terms]).reshape(-1, len(times))

    def phasors(self, times: Ints) -> Phasors:
        coarse, fine = self._tables(int(times[-1]) + 1)
        if times[-1] < len(times):
            phasors = (coarse[:, :, None] * fine[:, None]).reshape(len(fine), fine.shape[1] ** 2)[:, : len(times)]
        else:
            high, low = np.divmod(times, fine.shape[1])
            phasors = coarse.take(high, axis=1) * fine.take(low, axis=1)
        for row in np.flatnonzero(self.lines[:, SWEEP]):
            phasors[row] *= np.exp(1j * self.lines[row, SWEEP] * times * times)
        return np.asarray(phasors)

    def basis(self, times: Ints, phasors: Phasors) -> Floats:
        return np.concatenate([self.powers(times), phasors.real, phasors.imag])

    def slopes(self, times: Ints, phasors: Phasors, weights: Floats) -> Floats:
        """The curve's derivatives by the `free` rates."""
        amplitudes, slopes = self.amplitudes(weights), np.empty((len(self.free), len(times)))
        for row, (index, rate) in zip(slopes, self.free, strict=True):
            lines, turns = self.span(index), -1 if rate == DAMPING else 1j * np.array(self.tones[index].harmonics)
            row[:] = np.dot(turns * amplitudes[lines], phasors[lines]).real
            if rate == SWEEP:
                row *= times
        slopes *= times.astype(float)
        return slopes

    def curve(self, weights: Floats, start: int, stop: int) -> Floats:
        times, amplitudes = np.arange(start, stop), self.amplitudes(weights)
        curve = weights[: self.terms] @ self.powers(times)
        swept = self.lines[:, SWEEP] != 0
        for (frequency, damping, sweep), amplitude in zip(self.lines[swept], amplitudes[swept], strict=True):
            curve += (amplitude * np.exp((1j * (frequency + sweep * times) - damping) * times)).real
        coarse, fine = self._tables(stop)
        return np.asarray(curve + ((coarse.T * (amplitudes * ~swept)) @ fine).real.ravel()[start:stop])

    def moved(self, steps: Floats) -> "Shape":
        rates = np.array([tone.rates for tone in self.tones])
        rates[tuple(np.transpose(self.free))] += steps
        rates[:, DAMPING] = rates[:, DAMPING].clip(-_MOST_GROWTH / self.count, 1.0)
        moved = zip(rates.tolist(), self.tones, strict=True)
        return replace(self, tones=tuple(Tone(tuple(row), tone.free, tone.harmonics) for row, tone in moved))

    def _tables(self, stop: int) -> tuple[Phasors, Phasors]:
        """exp(s (a m + b)) = exp(s a m) exp(s b), so two short tables spare most of the exponentials."""
        steps = np.arange(math.isqrt(stop) + 1)
        exponents = (1j * self.lines[:, FREQUENCY] - self.lines[:, DAMPING])[:, None] * steps
        return np.exp(exponents * len(steps)), np.exp(exponents)


@dataclass(frozen=True, eq=False)
class Target:
    """The values at `times`, in noise that the filter `ar` whitens.

    Samples with too few before them for the filter are multiplied by `share`, the noise's own gain under it.
    """

    values: Floats
    times: Ints
    ar: Floats = field(default_factory=lambda: np.zeros(0))
    share: float = 1.0
    floor: float = 0.0  # the variance that the filter was told it cannot remove

    @classmethod
    def sampled(cls, values: Floats, most: int) -> "Target":
        """All of a short record, and runs scattered over a long one, where even spacing would alias."""
        if len(values) <= most:
            return cls(values, np.arange(len(values)))
        runs = np.sort(np.random.default_rng(0).choice(len(values) // _RUN, most // _RUN, replace=False))
        return cls(values, (runs[:, None] * _RUN + np.arange(_RUN)).ravel())

    @cached_property
    def unfiltered(self) -> Ints:
        order = len(self.ar)
        earlier = np.append(np.full(order, -order - 1), self.times)[: len(self.times)]
        return np.flatnonzero(self.times - earlier != order)

    @cached_property
    def white(self) -> Floats:
        return np.asarray(self.whiten(self.values[None, self.times])[0])

    def whiten(self, rows: Floats) -> Floats:
        if not len(self.ar) or not len(rows):
            return rows
        flat = np.append(np.zeros(len(self.ar)), rows)
        white = weighted_lags(flat, np.append(1.0, -self.ar)).reshape(rows.shape)
        white[:, self.unfiltered] = self.share * rows[:, self.unfiltered]
        return white


class ToneFit:
    """The best linear weights for a shape."""

    def __init__(self, target: Target, shape: Shape) -> None:
        self.target, self.shape = target, shape
        self._phasors = shape.phasors(target.times)
        self._basis = target.whiten(shape.basis(target.times, self._phasors))
        self._gram = self._basis @ self._basis.T
        self.weights = _solve(self._gram, self._basis @ target.white)
        self.errors = target.white - self.weights @ self._basis
        self.variance = float(self.errors @ self.errors) / len(self.errors)

    @cached_property
    def leftover(self) -> Floats:
        """The values less the curve, at every sample."""
        return self.target.values - self.shape.curve(self.weights, 0, self.shape.count)

    @cached_property
    def normal_equations(self) -> tuple[Floats, Floats]:
        """Those of a Gauss-Newton step in the weights and the free rates."""
        slopes = self.target.whiten(self.shape.slopes(self.target.times, self._phasors, self.weights))
        size = len(self.weights)
        gram = np.empty((size + len(slopes),) * 2)
        gram[:size, :size], gram[size:, size:] = self._gram, slopes @ slopes.T
        gram[size:, :size] = slopes @ self._basis.T
        gram[:size, size:] = gram[size:, :size].T
        return gram, np.append(np.zeros(size), slopes @ self.errors)

    @cached_property
    def covariance(self) -> Floats:
        """That of the weights and the free rates, for errors of unit variance."""
        gram = self.normal_equations[0]
        return _solve(gram, np.eye(len(gram)))

    def support(self, columns: Sequence[int]) -> float:
        """Wald's estimate of how much the sum of squares would rise with these parameters at zero."""
        values = self._estimates.take(columns)
        return float(values @ _solve(self.covariance.take(columns, 0).take(columns, 1), values))

    @cached_property
    def _estimates(self) -> Floats:
        return np.append(self.weights, [self.shape.tones[index].rates[rate] for index, rate in self.shape.free])

    def refined(self, tolerance: float = 1.0, most: int = 6) -> "ToneFit":
        """Levenberg-Marquardt steps, until one would gain less than `tolerance` in chi-square."""
        fit, caution, size = self, 0.0, len(self.weights)
        for _ in range(most if self.shape.free else 0):
            gram, gradient = fit.normal_equations
            ridge = np.append(np.zeros(size), np.full(len(gram) - size, caution))
            step = _solve(gram, gradient, ridge)
            if step @ gradient <= tolerance * fit.variance:
                break
            trial = ToneFit(fit.target, fit.shape.moved(step[size:]))
            if trial.variance < fit.variance:
                fit, caution = trial, caution / 10
            else:
                caution = max(10 * caution, 0.01)
        return fit


def _solve(gram: Floats, right: Floats, ridge: Floats | float = 0.0) -> Floats:
    if not len(gram):
        return right
    diagonal = np.abs(gram.diagonal())
    padded = gram.copy()
    padded.flat[:: len(gram) + 1] += (ridge + _RIDGE) * diagonal + _RIDGE**2 * diagonal[0] + 1e-200
    solution, failed = lapack.dposv(padded, right)[1:]
    return np.asarray(np.linalg.lstsq(padded, right)[0] if failed else solution)
