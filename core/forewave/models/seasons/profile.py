"""Seasonal profiles: the recency-weighted, outlier-clipped mean of each cycle, shrunk harmonic by harmonic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, Ints, deviation, standardize
from forewave.data.history import History
from forewave.models.model import Model
from forewave.models.seasons.cycles import OUTSIDE, Cycle
from forewave.models.transformed import Transform, remembered
from forewave.progress import tracked

_ROUNDS = 2
_RECENT = 30_000  # values that give the profile, unless its cycles need more
_CLOSED = 0.1  # a relative season under this says little about the level
_PLAIN = 20.0  # a harmonic's power over its noise; more does not vouch for its neighbours
_TINY = 1e-100


@dataclass(frozen=True, eq=False)
class _Pattern:
    """One cycle's effect at the `phases` that were seen, which ascend. `effects` has their SDs as a second row."""

    phases: Ints
    effects: Floats

    def at(self, phases: Ints) -> Floats:
        """A phase that was not seen takes the effect of the next one."""
        effects = self.effects[:, np.searchsorted(self.phases, phases) % len(self.phases)]
        return np.where(phases == OUTSIDE, 0.0, effects)


@dataclass(frozen=True)
class Seasons(Transform):
    """Seasonal adjustment. The profile is state, as in Holt-Winters, so each history has its own.

    The turn of a cycle that lies `memory` turns back counts a quarter as much as the latest. `relative` seasons
    multiply the level, if no value is negative. Values are clipped at `clip` SDs from the profile (Huber, 1964).
    """

    cycles: tuple[Cycle, ...]
    memory: float
    relative: bool = False
    clip: float = 1.5

    @remembered
    def inner(self, history: History) -> History:
        y, (factors, shifts) = history.values, self.effects(history)
        if not self._multiplies(history):
            return history.with_values(y - shifts)
        # Where the season is near zero, as on closing days, the level around stands in for the value.
        level = self._relative_level(y, factors)
        return history.with_values(level + (y - level * factors) * factors / np.maximum(factors, _CLOSED) ** 2)

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        factors, shifts = self.effects(history, n)
        return super().forecast(model, history, n) * factors + shifts

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        """With the doubt in the calendar's profiles: a day of the year may have been seen only twice."""
        factors, dated = self.effects(history, n)[0], [cycle.dated for cycle in self.cycles]
        errors = super().standard_errors(model, history, n, differences) * np.maximum(factors, _CLOSED)
        effects, doubts = self._each(history, n)
        if self._multiplies(history) and any(dated):
            doubts = doubts / np.maximum(1 + effects, _CLOSED) * self.forecast(model, history, n)
        return np.asarray(np.hypot.reduce([errors, *doubts[dated]]))

    def outer_errors(self, errors: Floats, history: History) -> Floats:
        return errors * self.effects(history)[0][len(history) - len(errors) :]

    def effects(self, history: History, n: int = 0) -> tuple[Floats, Floats]:
        """The factors and the shifts of the next n points; with no n, those of the values."""
        each = self._each(history, n)[0]
        if self._multiplies(history):
            return (1 + each).prod(axis=0), np.zeros(each.shape[1])
        return np.ones(each.shape[1]), each.sum(axis=0)

    def sizes(self, history: History) -> list[float]:
        """The SD of each cycle's effect."""
        return [deviation(effect) for effect in self._each(history, 0)[0]]

    def _each(self, history: History, n: int) -> Floats:
        """The effects and their SDs, each with a row for every cycle."""
        pairs = zip(self._patterns(history), self.cycles, strict=True)
        return np.stack([pattern.at(cycle.places(history, n)[1][-n:]) for pattern, cycle in pairs], axis=1)

    def _multiplies(self, history: History) -> bool:
        return self.relative and bool(history.values.min() >= 0)

    @property
    def _span(self) -> int:
        return max(cycle.length for cycle in self.cycles)

    def _relative_level(self, y: Floats, factors: Floats) -> Floats:
        return _smoothed(y, self._span) / np.maximum(_smoothed(factors, self._span), _TINY)

    @remembered
    def _patterns(self, history: History) -> list[_Pattern]:
        """By backfitting: each cycle in turn is fitted to what the level and the other cycles leave."""
        relative, recent = self._multiplies(history), slice(-max(_RECENT, 4 * self._span), None)
        y, _, scale = standardize(history.values[recent], centred=not relative)
        places = [[part[recent] for part in cycle.places(history, 0)] for cycle in self.cycles]
        effects, patterns = np.zeros((len(places), len(y))), list[_Pattern]()
        for _ in tracked(range(_ROUNDS if places[1:] else 1)):
            if relative:
                level = self._relative_level(y, (1 + effects).prod(axis=0))
            else:
                level = _smoothed(y - effects.sum(axis=0), self._span)
            patterns = []
            for effect, (turns, phases) in zip(effects, places, strict=True):
                effect[:] = 0.0
                expected = level * (1 + effects).prod(axis=0) if relative else level + effects.sum(axis=0)
                known, sums, sizes = _tables(y - expected, expected if relative else np.ones(len(y)), turns, phases)
                shape = _shape(sums, sizes, self.memory, self.clip)
                effect[:] = _Pattern(known, shape := np.maximum(shape, -1) if relative else shape).at(phases)[0]
                patterns.append(_Pattern(known, shape if relative else scale * shape))
        return patterns


def _smoothed(values: Floats, span: int) -> Floats:
    """The centred moving average of classical decomposition, level at its ends."""
    if len(values) <= span:
        return np.full(len(values), values.mean())
    sums = np.concatenate([[0.0], np.cumsum(values)])
    means = (sums[span:] - sums[:-span]) / span
    means = means if span % 2 else (means[1:] + means[:-1]) / 2
    return np.asarray(means[np.clip(np.arange(len(values)) - span // 2, 0, len(means) - 1)])


def _tables(rest: Floats, base: Floats, turns: Ints, phases: Ints) -> tuple[Ints, Floats, Floats]:
    """The phases seen, and the sums of `rest` and of `base` with a column for each, and a row a turn, latest first."""
    if not len(seen := np.flatnonzero(phases != OUTSIDE)):
        return np.zeros(1, np.int64), np.zeros((1, 1)), np.ones((1, 1))
    known, columns = np.unique(phases[seen], return_inverse=True)
    rows = np.append(np.cumsum(np.diff(turns[seen])[::-1] != 0)[::-1], 0)
    cells, shape = rows * len(known) + columns, (rows[0] + 1, len(known))
    sums, sizes = (np.bincount(cells, part[seen], shape[0] * shape[1]).reshape(shape) for part in (rest, base))
    return known, sums, sizes


def _shape(sums: Floats, sizes: Floats, memory: float, clip: float) -> Floats:
    """The typical ratio of the two `_tables` in each column, and as a second row its SD."""
    weights = (1 + np.arange(len(sums))[:, None] / memory) ** -2.0
    weights = weights / np.maximum((weights * sizes).sum(axis=0), _TINY)
    leverage = float(((weights * sizes) ** 2).sum(axis=0).mean())
    if leverage > 0.9:  # one turn cannot tell a pattern from noise
        return np.zeros((2, sums.shape[1]))
    pattern = (weights * sums).sum(axis=0)
    misses = sums - pattern * sizes
    variances = (misses**2).sum(axis=0) / np.maximum(np.count_nonzero(sizes, axis=0), 1)
    limit = clip * np.sqrt((variances + variances.mean()) / 2)
    for _ in range(2):
        pattern = pattern + (weights * misses.clip(-limit, limit)).sum(axis=0)
        misses = sums - pattern * sizes
    # A Wiener filter. The turns' scatter gives each harmonic's noise, so weather is not taken for a weekly pattern.
    harmonics, width = np.fft.rfft(pattern), 1 + len(pattern) // 24
    noise = (np.abs(np.fft.rfft(weights * misses.clip(-limit, limit))) ** 2).sum(axis=0) / (1 - leverage)
    power = np.abs(harmonics) ** 2 / (_with_neighbours(noise, width) + _TINY)
    power = np.maximum(_with_neighbours(np.minimum(power, _PLAIN), width), power / 3)
    pattern = np.fft.irfft(harmonics * (1 - 1 / np.maximum(power, 1)), len(pattern))
    variances = ((weights * (sums - pattern * sizes)) ** 2).sum(axis=0) / (1 - leverage)
    return np.array([pattern, np.sqrt(_with_neighbours(variances, width))])


def _with_neighbours(values: Floats, width: int) -> Floats:
    window = np.ones(2 * width + 1)
    return np.asarray(np.convolve(values, window) / np.convolve(np.ones(len(values)), window))[width:-width]
