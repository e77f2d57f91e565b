"""Outliers and level shifts, found by their traces in the residuals of an AR model (Tsay, 1988)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from forewave.arrays import Floats, Ints, rms, standardize
from forewave.data.history import History
from forewave.models.ar.quick import AMPLE, fit_burg
from forewave.models.seasons.cycles import Cycle
from forewave.models.seasons.profile import Seasons
from forewave.models.transformed import Transform, remembered
from forewave.progress import report

SHIFT = 0  # the width of a level shift
_WIDTHS = (1, SHIFT, 2, 3)  # in a tie, as at the last value, a glitch is likelier than a shift
_FEWEST = 6
_HIGHEST = 30
_PLAIN = 6.0  # SDs; real noise has long tails, and seldom gets so far
_FALSE_ALARMS = 1e-3  # a series; this raises the limit for a short one
_NEAR = 16  # residuals on each side that give the local scatter
_SAMPLE = 5000
_PASSES = 4
_MOST = 60  # suspects a pass
_MOST_ALIKE = 3  # more of one size are the signal's own nature
_POINTS_AN_OUTLIER = 100
_REGULAR = 1.35  # the longest wait for a pulse over the shortest


class Outlier(NamedTuple):
    """`width` values from `time` on, or all the later ones for a level shift, lie `size` too high."""

    time: int
    width: int
    size: float


def adjusted(values: Floats, outliers: Sequence[Outlier]) -> Floats:
    """The values without their outliers, and all at the latest level."""
    values = values.copy()
    for time, width, size in outliers:
        if width == SHIFT:
            values[:time] += size
        else:
            values[time : time + width] -= size
    return values


def find_outliers(values: Floats) -> tuple[Outlier, ...]:
    """Outliers spoil the AR model that shows them, so the two are estimated in turn. They come in order of time."""
    z, _, scale = standardize(values)
    # Where most values repeat, as in sparse demand, the others are the signal.
    if np.iscomplexobj(z) or len(z) < _FEWEST or 2 * np.count_nonzero(np.diff(z)) < len(z):
        return ()
    found: list[Outlier] = []
    for done in range(_PASSES):
        report(done / _PASSES)
        traces = _Traces(adjusted(z, found))
        # One that only made up for a spoilt model is dropped once the model is mended.
        found = [confirmed for outlier in found if (confirmed := traces.confirmed(outlier))]
        if done < _PASSES - 1:
            known = {outlier.time for outlier in found}
            suspects = (suspect for suspect in traces.suspects() if suspect.time not in known)
            found += [confirmed for suspect in suspects if (confirmed := traces.confirmed(suspect))]
        if not found:
            break
    # A jump of a size that the series often makes is its own nature, as the edges of a square wave are.
    jumps = np.abs(np.diff(adjusted(z, found)))
    rare = (each for each in found if np.count_nonzero(jumps > 0.7 * abs(each.size)) <= _MOST_ALIKE)
    return tuple(sorted(outlier._replace(size=scale * outlier.size) for outlier in rare))


class _Traces:
    """The residuals of an AR model of the values, and how well each kind of outlier explains them at each time."""

    def __init__(self, values: Floats) -> None:
        z = values - values.mean()
        whitener = np.append(1.0, -fit_burg(z, min(_HIGHEST, len(z) // 5), penalty=2).ar)
        self.order, self.count = len(whitener) - 1, len(z)
        self.seen = (np.arange(len(z)) >= self.order).astype(float)
        self.errors = np.convolve(z, whitener)[: len(z)] * self.seen
        self.errors -= self.errors.sum() / self.seen.sum() * self.seen
        self.traces = {width: np.convolve(whitener, np.ones(width)) for width in _WIDTHS if width}
        self.traces[SHIFT] = np.cumsum(whitener)
        self.limit = max(
            _PLAIN, -scipy.special.stdtrit(max(1, len(z) - 2 * self.order - 2), _FALSE_ALARMS / len(z) / 2)
        )
        self.least = 1e-3 * rms(z)  # what is left of a clean signal is no measure of noise

    def confirmed(self, outlier: Outlier) -> Outlier | None:
        """With its size fitted again, if it stands far above the residuals around it. It is then taken out of them."""
        time, width, size = outlier
        short, trace = self.traces[width][: self.count - time], np.zeros(self.count)
        trace[time:] = short[-1] * (width == SHIFT)
        trace[time : time + len(short)] = short
        trace = (trace - trace @ self.seen / self.seen.sum()) * self.seen
        energy = max(float(trace @ trace), 1e-9)
        more = float(trace @ self.errors) / energy
        left = self.errors - more * trace
        near = rms(left[max(self.order, time - _NEAR) : max(self.order, time) + _NEAR])
        if abs(size + more) * math.sqrt(energy) <= self.limit * max(near, self._usual(left)):
            return None
        self.errors = left
        return Outlier(time, width, size + more)

    def suspects(self) -> Iterator[Outlier]:
        """The peaks of strength that do not recur, strongest first, and as yet with no size."""
        from scipy.ndimage import maximum_filter1d

        strengths = np.array([self.strengths(width) for width in _WIDTHS])
        kinds = (np.abs(strengths) * (1 - 1e-6 * np.arange(len(_WIDTHS)))[:, None]).argmax(axis=0)
        signed = strengths[kinds, np.arange(self.count)] / self._usual(self.errors - self.seen * np.median(self.errors))
        peaks = np.flatnonzero((np.abs(signed) == maximum_filter1d(np.abs(signed), _NEAR)) & (np.abs(signed) > 3))
        peaks = peaks[np.argsort(-np.abs(signed[peaks]), kind="stable")]
        for time in peaks[np.abs(signed[peaks]) > 4][:_MOST].tolist():
            width, ratios = _WIDTHS[kinds[time]], signed[peaks] / signed[time]
            most = _MOST_ALIKE + (min(self.count // _POINTS_AN_OUTLIER, _MOST // 2) if width != SHIFT else 0)
            alike = (np.abs(ratios) > 1 / 2) & (np.abs(ratios) < 2)
            twins = alike & (ratios > 0) & ((kinds[peaks] == kinds[time]) | (np.count_nonzero(alike) > 2))
            if np.count_nonzero(alike) <= most and not _regular(np.sort(peaks[twins]), self.count):
                yield Outlier(time, width, 0.0)

    def strengths(self, width: int) -> Floats:
        """The signed root of the sum of squares that an outlier at each time would explain."""
        trace = self.traces[width]

        def matched(values: Floats, trace: Floats) -> Floats:
            padded = np.append(values, np.zeros(len(trace)))
            sums = np.correlate(padded[:-1], trace)
            return sums + trace[-1] * np.cumsum(padded[::-1])[::-1][len(trace) :] if width == SHIFT else sums

        energy = matched(self.seen, trace**2) - matched(self.seen, trace) ** 2 / self.seen.sum()
        return np.asarray(matched(self.errors, trace) / np.sqrt(np.maximum(energy, 0.05)))

    def _usual(self, errors: Floats) -> float:
        """A robust SD: seven in ten normal values lie within about one."""
        return max(float(np.quantile(np.abs(errors[self.order :: 1 + self.count // _SAMPLE]), 0.7)), self.least)


def _regular(times: Ints, count: int) -> bool:
    """Whether they are a train of pulses that fills the record."""
    waits = np.diff(times, prepend=0, append=count)
    return len(times) > 1 and bool(waits.max() <= _REGULAR * waits[1:-1].min())


def _leaves_a_hole(outlier: Outlier, rest: Floats) -> bool:
    usual = np.median(rest[max(0, outlier.time - 3) : outlier.time + 4])
    return bool((usual - rest[outlier.time]) / outlier.size > 0.5)


@dataclass(frozen=True)
class Screen(Transform):
    """Takes the outliers out of a history, and brings it all to its latest level. What recurs in `cycles` stays."""

    cycles: tuple[Cycle, ...] = ()

    @remembered
    def outliers(self, history: History) -> tuple[Outlier, ...]:
        start = max(0, len(history) - AMPLE)
        recent = history.since(start)
        found = find_outliers(recent.values)
        if self.cycles:
            seasons = Seasons(self.cycles, 12)
            without = recent.with_values(adjusted(recent.values, found))
            rest = seasons.inner(without).values
            # Taking out a seasonal peak leaves a hole in what the seasons leave.
            found = tuple(each for each in found if each.width == SHIFT or not _leaves_a_hole(each, rest))
            if len(recent) < 5 * _HIGHEST:  # the AR model may be too short to span a season, which then hides outliers
                more = find_outliers(adjusted(recent.values, found) - seasons.effects(without)[1])
                found += tuple(each for each in more if all(abs(each.time - other.time) > 2 for other in found))
        return tuple(outlier._replace(time=start + outlier.time) for outlier in sorted(found))

    @remembered
    def inner(self, history: History) -> History:
        return history.with_values(adjusted(history.values, self.outliers(history)))
