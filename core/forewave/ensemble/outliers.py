"""Outliers and level shifts, found by their traces in the residuals of an AR model (Tsay, 1988)."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from forewave.arrays import Floats, rms, standardize
from forewave.data.series import Series
from forewave.linalg.products import weighted_lags
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.order import HIGHEST, best_order
from forewave.transforms.step import Inverse, Step
from forewave.wording import counted

_ORDER = 24
_PLAIN = 6.0  # SDs; normal noise does not get so far
_MOST_SHIFTS = 3  # more of either are the signal's own nature, as the edges of a square wave are
_MOST_UPSETS = 60
_POINTS_AN_UPSET = 25
_ROUNDS = 4
_WORTHWHILE = 0.85  # the share of the errors that is left
_CHARGE = 3  # a size, and a time that was searched for


class Upset(NamedTuple):
    time: int
    lasting: bool

    def shape(self, count: int) -> Floats:
        """Zero at the end of the data, so that the forecast goes on from the latest level."""
        times = np.arange(count)
        return np.asarray(times < self.time if self.lasting else times == self.time, dtype=float)


@dataclass(frozen=True, eq=False)
class Upsets(Inverse):
    """`effects` is what they add to each value."""

    found: tuple[Upset, ...]
    effects: Floats

    @property
    def parameters(self) -> float:
        return _CHARGE * len(self.found)

    def fit(self, fitted: Floats) -> Floats:
        return fitted + self.effects

    def describe(self) -> list[str]:
        shifts = sum(upset.lasting for upset in self.found)
        kinds = ((len(self.found) - shifts, "outlier"), (shifts, "level shift"))
        return [counted(count, name) for count, name in kinds if count]


@dataclass(frozen=True)
class Mend(Step):
    """Takes the upsets out of one series, or of its first values, forward only. Candidates share the search."""

    _by_length: dict[int, Upsets] = field(default_factory=dict, compare=False)

    def upsets(self, values: Floats) -> Upsets:
        if len(values) not in self._by_length:
            self._by_length[len(values)] = find_upsets(values)
        return self._by_length[len(values)]

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        upsets = self.upsets(series.y)
        return series.with_y(series.y - upsets.effects), upsets


def find_upsets(values: Floats) -> Upsets:
    """Upsets spoil the AR model that shows them, so the two are estimated in turn."""
    z, _, scale = standardize(values)
    count, before = len(z), 0.0
    found: list[Upset] = []
    effects, none = np.zeros(count), Upsets((), np.zeros(count))
    for _ in range(_ROUNDS):
        estimator = LeastSquares(z - effects, max(1, min(_ORDER, count // 8)))
        whitener = np.append(1.0, -estimator.fit([max(1, best_order(estimator.factor))])[0].ar)
        errors, effects = _regression(z, whitener, found)
        before = before or rms(errors)
        least = max(0.05 * before, 1e-9)  # what remains of a clean signal is no measure of noise
        while upset := _plainest(errors, whitener, least):
            found.append(upset)
            shifts = sum(other.lasting for other in found)
            if shifts > _MOST_SHIFTS or len(found) > min(_MOST_UPSETS, count / _POINTS_AN_UPSET):
                return none
            errors, effects = _regression(z, whitener, found)
        if not found:
            return none
    # A few small outliers long ago do no harm.
    harmful = rms(errors) < _WORTHWHILE * before or any(u.lasting or u.time >= count - HIGHEST for u in found)
    return Upsets(tuple(sorted(found)), scale * effects) if harmful else none


def _regression(values: Floats, whitener: Floats, upsets: list[Upset]) -> tuple[Floats, Floats]:
    """The whitened errors that the upsets leave, and their effects."""
    shapes = np.array([np.ones(len(values)), *(upset.shape(len(values)) for upset in upsets)])
    traces, white = np.array([weighted_lags(shape, whitener) for shape in shapes]), weighted_lags(values, whitener)
    traces[0] = 1.0
    sizes = np.linalg.lstsq(traces @ traces.T, traces @ white)[0]
    return white - sizes @ traces, sizes[1:] @ shapes[1:]


def _plainest(errors: Floats, whitener: Floats, least: float) -> Upset | None:
    """The upset whose trace best matches the errors, if it is beyond chance. `least` is a floor under their SD."""
    order = len(whitener) - 1

    def matched(values: Floats, trace: Floats, tail: float) -> Floats:
        """At each time, the sum of products with a trace that starts there and then stays at `tail`."""
        padded = np.pad(values, order)
        later = np.append(np.cumsum(padded[::-1])[::-1][order + 1 :], 0.0)
        return np.asarray(np.correlate(padded, trace) + tail * later)

    ones, strengths = np.ones(len(errors)), []
    for trace, tail in ((whitener, 0.0), (np.cumsum(whitener), float(whitener.sum()))):
        energy = matched(ones, trace**2, tail**2) - matched(ones, trace, tail) ** 2 / len(errors)
        strengths.append(np.abs(matched(errors, trace, tail)) / np.sqrt(np.maximum(energy, 1e-3)))
    lasting, time = divmod(int(np.argmax(strengths)), len(strengths[0]))
    spread = 1.4826 * float(np.median(np.abs(errors - np.median(errors))))
    if strengths[lasting][time] < _PLAIN * max(spread, least):
        return None
    # At the last value the two kinds look alike, and glitches are the more common.
    return Upset(time, bool(lasting) and time < len(errors) + order - 1)
