"""The noise under the modes: which channels it correlates, and its colour in each."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.models.ar.burg import reflections, step_up
from forewave.models.sinusoids.projection import ROUNDING

Samples = NDArray[Any]  # real or complex; several channels are one a row

HIGHEST_ORDER = 24
_ROWS_A_COEFFICIENT = 14  # on a short record, the leftover of a fit only looks coloured
_SHARP = 0.95  # the modulus of a root
_MOST_ROWS = 131_072
# What an autoregression predicts to better than this share of its size is more modes, not noise. A faint white
# floor keeps the filter from explaining them away.
_FLOOR = 1e-3


@dataclass(frozen=True, eq=False)
class Colour:
    """A stationary autoregression, by its reflection coefficients. `floor` is a variance that it cannot remove."""

    reflections: Samples = field(default_factory=lambda: np.zeros(0))
    floor: float = 0.0

    @property
    def order(self) -> int:
        return len(self.reflections)

    @cached_property
    def _orders(self) -> list[Samples]:
        return step_up(self.reflections, range(self.order + 1))

    @property
    def ar(self) -> Samples:
        return self._orders[-1]

    @cached_property
    def taps(self) -> Samples:
        return np.append(1.0, -self.ar)

    @cached_property
    def _gains(self) -> Samples:
        """The first samples are predicted by lower orders. These factors bring their errors down to the later ones."""
        return np.asarray(np.sqrt(np.cumprod(1 - np.abs(self.reflections[::-1]) ** 2)[::-1]))

    @cached_property
    def log_determinant(self) -> float:
        """That of the noise's covariance matrix, for innovations of unit variance."""
        return -2 * float(np.log(self._gains).sum())

    @cached_property
    def _start(self) -> Samples:
        matrix = np.eye(self.order, dtype=self.ar.dtype)
        for row, ar in enumerate(self._orders[:-1]):
            matrix[row, :row] = -ar[::-1]
        return np.asarray(matrix * self._gains[:, None])

    @cached_property
    def is_smooth(self) -> bool:
        """It has no resonance as sharp as a mode's."""
        return not self.order or bool(np.abs(np.roots(self.taps)).max(initial=0.0) < _SHARP)

    def whiten(self, values: Samples) -> Samples:
        """The innovations of all samples, so that their sum of squares gives the exact likelihood."""
        if not self.order:
            return values
        white, first = np.convolve(values, self.taps)[: len(values)], min(self.order, len(values))
        white[:first] = self._start[:first, :first] @ values[:first]
        return white

    def matrix(self, count: int) -> Samples:
        """W, with values W = whiten(values) for `count` values."""
        padded, steps, first = np.append(self.taps, np.zeros(2 * count)), np.arange(count), min(self.order, count)
        matrix = padded[steps - steps[:, None]]
        matrix[:first, :first] = self._start[:first, :first].T
        return np.asarray(matrix)


WHITE = Colour()


def colour_of(leftover: Samples) -> Colour:
    """By Burg's method, at the order that MDL chooses."""
    leftover, parts = leftover[:_MOST_ROWS], 1 + np.iscomplexobj(leftover)
    count, variance = len(leftover), float(np.vdot(leftover, leftover).real) / (parts * len(leftover))
    if variance <= ROUNDING:
        return WHITE
    highest = min(HIGHEST_ORDER, 1 + count // _ROWS_A_COEFFICIENT)
    floor = _FLOOR**2 * variance
    found = reflections(leftover + math.sqrt(floor) * _dither(parts * count).view(leftover.dtype), highest)
    lengths = np.cumsum((count - np.arange(1, highest + 1)) * np.log1p(-(np.abs(found) ** 2)) + math.log(count))
    if lengths.min() >= 0:
        return WHITE
    colour = Colour(found[: lengths.argmin() + 1])
    return Colour(colour.reflections, floor * float(np.vdot(colour.taps, colour.taps).real))


def principal_axes(leftover: Samples) -> Samples | None:
    """The unitary matrix that makes the channels' noises uncorrelated; None if MDL finds that they already are."""
    channels, count = leftover.shape
    if channels == 1 or count < 4 * channels:
        return None
    covariance = leftover @ leftover.conj().T / count + ROUNDING * np.eye(channels)
    variances, axes = np.linalg.eigh(covariance)
    gain = count * float(np.log(covariance.diagonal().real).sum() - np.log(np.maximum(variances, ROUNDING)).sum())
    return axes.conj().T if gain > math.log(count) * channels * (channels - 1) / 2 else None


@lru_cache(maxsize=1)
def _dither(count: int) -> Samples:
    return np.random.default_rng(count).standard_normal(count)
