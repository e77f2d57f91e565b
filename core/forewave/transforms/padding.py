"""Filtering that does not bend the ends: the series is first continued both ways by prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.data.axis import Axis
from forewave.data.history import History
from forewave.data.series import Series
from forewave.linalg.recursion import integrate
from forewave.models.ar.order import best_fit
from forewave.transforms.step import Inverse

_NEAREST = 8192  # the samples at each end that its predictor is fitted to
_LONGEST_RESPONSE = 2**18
_FARTHEST = 5.0  # a prediction is trusted until it reaches this many times the data's peak


@dataclass(frozen=True, eq=False)
class Unsettled(Inverse):
    """A filter is not undone. But it leans on predicted values, so its output's future is less sure than it looks.

    `gain` takes signed frequencies in cycles a sample. `axis` is what later steps leave of the series.
    """

    series: Series
    axis: Axis
    backward: bool
    gain: Callable[[Floats], Floats]

    def on(self, axis: Axis) -> Self:
        return replace(self, axis=axis)

    def least_errors(self, n: int, differences: Sequence[int]) -> Floats:
        """What the shocks after the data's end add to each filtered value, through the predictor and the filter."""
        z, _, scale = standardize(self.series.y[:: -1 if self.backward else 1])
        z -= _baseline(z)
        model = best_fit(z[-_NEAREST:])
        own, ahead = self.series.axis.rows, self.axis.beyond(n, backward=self.backward).rows
        rows = np.arange(ahead.start, ahead.stop, ahead.step)
        steps = (own[0] - rows[::-1] if self.backward else rows - own[-1]) // own.step
        half = 1 << int(np.clip(2 * steps[-1], 1024, _LONGEST_RESPONSE)).bit_length()
        with np.errstate(over="ignore", invalid="ignore"):
            shock = _faded(_sound(model.sigma * model.response(half), z))
        ring = np.zeros(2 * half, z.dtype)
        ring[: len(shock)] = shock
        in_time = slice(None, None, -1 if self.backward else 1)  # a complex filter is not symmetric
        response = integrate(np.roll(circular(ring[in_time], self.gain)[in_time], half), differences)
        return np.asarray(scale * np.sqrt(np.cumsum(np.abs(response) ** 2)).take(half + steps - 1, mode="clip"))


def padded(z: Floats, count: int) -> Floats:
    """Standardized values, with `count` predicted ones at each end."""
    line = _baseline(z, count)
    left = z - line[count : count + len(z)]
    before, after = _onward(left[::-1], count), _onward(left, count)
    joined = np.concatenate([before[::-1], left, after])
    return line + np.pad(joined, (count - len(before), count - len(after)), mode="edge")


def filtered(y: Floats, gain: Callable[[Floats], Floats], reach: int) -> Floats:
    """Scale each frequency, in cycles a sample, by its `gain`. The pads fade out over `reach` samples.

    The baseline counts as frequency 0.
    """
    from scipy import fft

    z, offset, scale = standardize(y)
    line = _baseline(z)
    z -= line
    before, after = _faded(_onward(z[::-1], reach)), _faded(_onward(z, reach))
    ring = np.zeros(fft.next_fast_len(len(z) + 2 * reach, real=True), z.dtype)
    ring[: len(z) + len(after)] = np.concatenate([z, after])
    ring[len(ring) - len(before) :] = before[::-1]
    steady = gain(np.zeros(1))[0]
    return np.asarray(steady * offset + scale * (circular(ring, gain)[: len(z)] + steady * line))


def circular(ring: Floats, gain: Callable[[Floats], Floats]) -> Floats:
    """Scale each frequency of a periodic signal by its `gain`. Only complex signals have negative ones."""
    from scipy import fft

    if np.iscomplexobj(ring):
        return np.asarray(fft.ifft(fft.fft(ring) * gain(fft.fftfreq(len(ring)))))
    return np.asarray(fft.irfft(fft.rfft(ring) * gain(fft.rfftfreq(len(ring))), len(ring)))


def _baseline(z: Floats, beyond: int = 0) -> Floats:
    """The straight line through z if that is most of it, or else its mean; with more points at both ends.

    An autoregression follows a noisy ramp poorly.
    """
    middle, level = (len(z) - 1) / 2, z.mean()
    t, left = np.arange(len(z)) - middle, z - level
    slope = (t @ left) / (t @ t)
    dominant = abs(slope * (t @ left)) > 0.5 * np.vdot(left, left).real
    return np.asarray(level + slope * dominant * (np.arange(-beyond, len(z) + beyond) - middle))


def _onward(z: Floats, count: int) -> Floats:
    """The next `count` values, or fewer if they run away."""
    with np.errstate(over="ignore", invalid="ignore"):
        return _sound(best_fit(z[-_NEAREST:]).forecast(History.of(z), count), z)


def _sound(path: Floats, z: Floats) -> Floats:
    sound = np.abs(path) <= _FARTHEST * np.abs(z).max()
    return path if sound.all() else path[: sound.argmin()]


def _faded(path: Floats) -> Floats:
    """Flat where the path starts and ends, so that it spreads a sinusoid over few frequencies."""
    angle = 2 * np.pi * np.arange(1, len(path) + 1) / (len(path) + 1)
    return np.asarray(path * (1 - (angle - np.sin(angle)) / (2 * np.pi)))
