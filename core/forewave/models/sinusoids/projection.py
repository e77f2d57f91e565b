"""A polynomial and tones, fitted jointly by variable projection (Golub and Pereyra, 1973; Kaufman, 1975).

`ToneFit` fits one channel, and `JointFit` several that share their rates. Both see the samples only through the inner
products of a `Design`, to which a complex sample is two real ones.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from forewave.arrays import Floats, Ints
from forewave.linalg.products import weighted_lags
from forewave.progress import tracked

Phasors = NDArray[np.complex128]
FREQUENCY, DAMPING, SWEEP = range(3)

ROUNDING = 1e-24  # a variance of standardized values that is no more than their rounding
_RIDGE = 1e-14  # keeps a column of zeros solvable, such as the sine at half the sampling rate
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

    Its linear weights are those of the powers, then of all cosines, then of all sines. No tone is moved to more
    `growth` than so many e-foldings over the record.
    """

    count: int
    terms: int
    tones: tuple[Tone, ...] = ()
    growth: float = 60.0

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

    def errors(self, weights: Floats, covariance: Floats) -> Floats:
        """The SDs of each line's frequency, damping, amplitude and phase, from the `covariance` of a `ToneFit`."""
        size, errors = len(weights), np.zeros((len(self.lines), 4))
        for column, (index, rate) in enumerate(self.free, size):
            if rate != SWEEP:
                multiples = np.array(self.tones[index].harmonics) if rate == FREQUENCY else 1
                errors[self.span(index), rate] = multiples * math.sqrt(abs(covariance[column, column]))
        for line, amplitude in enumerate(self.amplitudes(weights).tolist()):
            pair = slice(self.terms + line, size, len(self.lines))
            errors[line, 2:] = polar_errors(amplitude, covariance[pair, pair], sine=bool(self.lines[line, FREQUENCY]))
        return errors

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
        rates[:, DAMPING] = rates[:, DAMPING].clip(-self.growth / self.count, 1.0)
        moved = zip(rates.tolist(), self.tones, strict=True)
        return replace(self, tones=tuple(Tone(tuple(row), tone.free, tone.harmonics) for row, tone in moved))

    def _tables(self, stop: int) -> tuple[Phasors, Phasors]:
        """exp(s (a m + b)) = exp(s a m) exp(s b), so two short tables spare most of the exponentials."""
        steps = np.arange(math.isqrt(stop) + 1)
        exponents = (1j * self.lines[:, FREQUENCY] - self.lines[:, DAMPING])[:, None] * steps
        return np.exp(exponents * len(steps)), np.exp(exponents)


def polar_errors(amplitude: complex, covariance: Floats, *, sine: bool = True) -> tuple[float, float]:
    """The SDs of an amplitude's size and phase, from the covariance of its cosine's and its sine's weights.

    Where there is no `sine`, the phase is only a sign.
    """
    if not sine or not amplitude:
        return math.sqrt(abs(covariance[0, 0])), 0.0 if amplitude else math.nan
    ways = np.array([[amplitude.real, -amplitude.imag], [amplitude.imag, amplitude.real]]) / abs(amplitude)
    along, across = np.sqrt(np.abs((ways @ covariance @ ways.T).diagonal())).tolist()
    return along, across / abs(amplitude)


class Design(Protocol):
    """The whitened basis B of a shape, one function a row, through its products."""

    @property
    def gram(self) -> Floats:
        """B B'."""

    def project(self, white: Floats) -> Floats:
        """B white."""

    def combine(self, weights: Floats) -> Floats:
        """weights B."""

    def slope_products(self, weights: Floats, errors: Floats) -> tuple[Floats, Floats, Floats]:
        """S S', S B' and S errors, where S holds the whitened curve's derivatives by the free rates."""


class Whitened(Protocol):
    """Values in noise of a known colour."""

    @property
    def white(self) -> Floats: ...

    def design(self, shape: Shape) -> Design: ...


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

    def design(self, shape: Shape) -> Design:
        return _Written(self, shape)


class _Written:
    """A basis written out at the target's times, which suits any shape."""

    def __init__(self, target: Target, shape: Shape) -> None:
        self._target, self._shape, self._phasors = target, shape, shape.phasors(target.times)
        self._basis = target.whiten(shape.basis(target.times, self._phasors))
        self.gram = self._basis @ self._basis.T

    def project(self, white: Floats) -> Floats:
        return self._basis @ white

    def combine(self, weights: Floats) -> Floats:
        return weights @ self._basis

    def slope_products(self, weights: Floats, errors: Floats) -> tuple[Floats, Floats, Floats]:
        slopes = self._target.whiten(self._shape.slopes(self._target.times, self._phasors, weights))
        return slopes @ slopes.T, slopes @ self._basis.T, slopes @ errors


class _Refinable(ABC):
    shape: Shape
    variance: float
    _RELIEF = 10.0  # what a step that succeeds divides the ridge by

    @property
    @abstractmethod
    def normal_equations(self) -> tuple[Floats, Floats]:
        """Those of a Gauss-Newton step. The free rates are their last unknowns."""

    @abstractmethod
    def of(self, shape: Shape) -> Self:
        """The fit of another shape to the same values."""

    @cached_property
    def covariance(self) -> Floats:
        """That of the normal equations' unknowns, for errors of unit variance."""
        gram = self.normal_equations[0]
        return _solve(gram, np.eye(len(gram)))

    def refined(self, tolerance: float = 1.0, most: int = 6) -> Self:
        """Levenberg-Marquardt steps, until one would gain less than `tolerance` in chi-square."""
        fit, rates = self, len(self.shape.free)
        ridge = np.zeros(len(self.normal_equations[1]) if rates and most else 0)
        for _ in range(most if rates else 0):
            gram, gradient = fit.normal_equations
            step = _solve(gram, gradient, ridge)
            if step @ gradient <= tolerance * fit.variance:
                break
            trial = fit.of(fit.shape.moved(step[-rates:]))
            if trial.variance < fit.variance:
                fit, ridge = trial, ridge / self._RELIEF
            else:
                ridge[-rates:] = fit._braked(ridge[-rates:], step)
        return fit

    def _braked(self, ridge: Floats, step: Floats) -> Floats:
        """The rates' ridge, as a share of the diagonal, after a `step` that failed."""
        return np.maximum(10 * ridge, 0.01)


class Projection:
    """The best linear weights for a shape, and the errors that they leave."""

    def __init__(self, target: Whitened, shape: Shape) -> None:
        self._design = target.design(shape)
        self.gram = self._design.gram
        self.weights = _solve(self.gram, self._design.project(target.white))
        self.errors = target.white - self._design.combine(self.weights)
        self.variance = float(self.errors @ self.errors) / len(self.errors)

    @cached_property
    def slope_products(self) -> tuple[Floats, Floats, Floats]:
        return self._design.slope_products(self.weights, self.errors)

    @cached_property
    def sensitivity(self) -> Floats:
        """How far the best weights fall as each free rate rises, one rate a column."""
        return _solve(self.gram, self.slope_products[1].T)

    @cached_property
    def weight_covariance(self) -> Floats:
        """With the rates held, for errors of unit variance."""
        return _solve(self.gram, np.eye(len(self.weights)))


class ToneFit(Projection, _Refinable):
    """The fit of a shape to one real series. Its unknowns are the weights and the free rates."""

    def __init__(self, target: Target, shape: Shape) -> None:
        super().__init__(target, shape)
        self.target, self.shape = target, shape

    def of(self, shape: Shape) -> Self:
        return type(self)(self.target, shape)

    @cached_property
    def leftover(self) -> Floats:
        """The values less the curve, at every sample."""
        return self.target.values - self.shape.curve(self.weights, 0, self.shape.count)

    @cached_property
    def normal_equations(self) -> tuple[Floats, Floats]:
        (own, cross, gradient), size = self.slope_products, len(self.weights)
        gram = np.empty((size + len(own),) * 2)
        gram[:size, :size], gram[size:, size:] = self.gram, own
        gram[size:, :size], gram[:size, size:] = cross, cross.T
        return gram, np.append(np.zeros(size), gradient)

    def support(self, columns: Sequence[int]) -> float:
        """Wald's estimate of how much the sum of squares would rise with these parameters at zero."""
        values = self._estimates.take(columns)
        return float(values @ _solve(self.covariance.take(columns, 0).take(columns, 1), values))

    @cached_property
    def _estimates(self) -> Floats:
        return np.append(self.weights, [self.shape.tones[index].rates[rate] for index, rate in self.shape.free])


class JointFit(_Refinable):
    """The fit of a shape to channels whose noises are independent, each with its own weights and variance.

    Its unknowns are the free rates alone. The likelihood rises as `variance`, the channels' geometric mean, falls.
    """

    _RELIEF = 3.0

    def __init__(self, targets: Sequence[Whitened], shape: Shape) -> None:
        self.targets, self.shape = targets, shape
        self.channels = [Projection(target, shape) for target in tracked(targets)]
        self.variances = [channel.variance + ROUNDING for channel in self.channels]
        self.variance = math.exp(sum(map(math.log, self.variances)) / len(targets))

    def of(self, shape: Shape) -> Self:
        return type(self)(self.targets, shape)

    @cached_property
    def normal_equations(self) -> tuple[Floats, Floats]:
        """Each channel's weights are eliminated by its Schur complement."""
        gram, gradient = np.zeros((len(self.shape.free),) * 2), np.zeros(len(self.shape.free))
        for channel, variance in zip(self.channels, self.variances, strict=True):
            own, cross, slope = channel.slope_products
            gram += self.variance / variance * (own - cross @ channel.sensitivity)
            gradient += self.variance / variance * slope
        return gram, gradient

    def _braked(self, ridge: Floats, step: Floats) -> Floats:
        """A step is linear only within a line's width, so weak modes, which take the longest, are braked the most."""
        gram, gradient = self.normal_equations
        widths = np.abs(self.shape.lines[[index for index, _ in self.shape.free], DAMPING]) + 1 / self.shape.count
        halving = step @ gradient / np.sum((step / widths) ** 2) / widths**2
        return np.asarray(np.maximum(4 * ridge, halving / (np.abs(gram.diagonal()) + _RIDGE * halving)))


def _solve(gram: Floats, right: Floats, ridge: Floats | float = 0.0) -> Floats:
    if not right.size:
        return right
    diagonal = np.abs(gram.diagonal())
    padded = gram.copy()
    padded.flat[:: len(gram) + 1] += (ridge + _RIDGE) * diagonal + _RIDGE**2 * diagonal[0] + 1e-200
    solution, failed = lapack.dposv(padded, right)[1:]
    return np.asarray(np.linalg.lstsq(padded, right)[0] if failed else solution)
