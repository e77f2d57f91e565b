"""Filtering that does not bend the ends: the series is first continued both ways by prediction."""

from collections.abc import Callable

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.models.ar_choice import best_order, highest_order
from forewave.models.least_squares import LeastSquares

_NEAREST = 8192  # the samples at each end that its predictor is fitted to
_FARTHEST = 5.0  # a prediction is trusted until it reaches this many times the data's peak


def baseline(z: Floats, beyond: int = 0) -> Floats:
    """The straight line through z if that is most of it, or else its mean; with more points at both ends.

    An autoregression follows a noisy ramp poorly. Gaps in z are passed over.
    """
    rows = np.flatnonzero(~np.isnan(z))
    middle, level = rows.mean(), z[rows].mean()
    t, left = rows - middle, z[rows] - level
    slope = (t @ left) / (t @ t)
    dominant = slope * (t @ left) > 0.5 * (left @ left)
    return np.asarray(level + slope * dominant * (np.arange(-beyond, len(z) + beyond) - middle))


def padded(z: Floats, count: int) -> Floats:
    """Standardized values, with `count` predicted ones at each end."""
    line = baseline(z, count)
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
    line = baseline(z)
    z -= line
    before, after = _faded(_onward(z[::-1], reach)), _faded(_onward(z, reach))
    ring = np.zeros(fft.next_fast_len(len(z) + 2 * reach, real=True))
    ring[: len(z) + len(after)] = np.concatenate([z, after])
    ring[len(ring) - len(before) :] = before[::-1]
    gains = gain(fft.rfftfreq(len(ring)))
    z = fft.irfft(fft.rfft(ring) * gains, len(ring))[: len(z)]
    return np.asarray(gains[0] * offset + scale * (z + gains[0] * line))


def _onward(z: Floats, count: int) -> Floats:
    """The next `count` values, or fewer if they run away."""
    recent = np.ascontiguousarray(z[-_NEAREST:])
    estimator = LeastSquares(recent, highest_order(len(recent)))
    order = best_order(estimator.factor)
    with np.errstate(over="ignore", invalid="ignore"):
        path = (estimator.fit([order])[0] if order else estimator.mean()).extend(count)
    sound = np.abs(path) <= _FARTHEST * np.abs(z).max()
    return path if sound.all() else path[: sound.argmin()]


def _faded(path: Floats) -> Floats:
    """Flat where the path starts and ends, so that it spreads a sinusoid over few frequencies."""
    angle = 2 * np.pi * np.arange(1, len(path) + 1) / (len(path) + 1)
    return np.asarray(path * (1 - (angle - np.sin(angle)) / (2 * np.pi)))
