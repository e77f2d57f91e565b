"""Finding clicks and spikes: short stretches that were added to the signal, and that it does not ring on from.

Each frame has an autoregression of its own. Where its errors are large, the click is the stretch whose interpolation
lowers them most, less a penalty for each sample. It must explain them better than a few large innovations would,
which tells an additive outlier from a drum beat, a glottal pulse or a level shift (Fox, 1972).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy import linalg

from forewave.arrays import Bools, Floats
from forewave.linalg.recursion import recurse
from forewave.models.ar.burg import burg
from forewave.progress import tracked
from forewave.restoration.dropouts import resolution
from forewave.restoration.interpolation import RIDGE, autocorrelation, spread
from forewave.restoration.pulses import NEAR, WIDEST, remove_pulse, suspects
from forewave.restoration.runs import runs_of

LONGEST = 32
_ORDER, _HOP, _CHUNK = 32, 1024, 128
_MARGIN = 192  # the least that a frame holds on each side of its own samples: their clicks' errors reach into it
_PASSES = 6
_PENALTY = 9.0  # for each sample of a click, in error variances: three SDs
_LAGS = np.abs(np.arange(LONGEST)[:, None] - np.arange(LONGEST))
_STRETCHES = np.arange(LONGEST + 5)[:, None] + np.arange(LONGEST)  # all that may hold a peak, or start just after it


def remove_clicks(given: Floats, y: Floats, threshold: float) -> Bools:
    """Mark the clicks that stand `threshold` SDs out of the errors, and fill them roughly in y, a copy of `given`.

    A click blunts the model of its frame, and hides its neighbours. So the first pass takes whatever stands out, and
    later ones judge each click again, with the others mended and under a model of the mended samples.
    Smooth pulses come last.
    """
    hop, order = min(_HOP, len(y)), min(_ORDER, len(y) // 10)
    reach, marked = max(hop // 2, _MARGIN), np.zeros(len(y), bool)
    floor, every = resolution(y) / 4, np.arange(0, len(y) if order else 0, hop)
    starts = every
    suspected: dict[int, list[int]] = {}
    for again in range(_PASSES):
        before, runs = marked.copy(), runs_of(marked)
        for first in tracked(range(0, len(starts), _CHUNK)):
            some = starts[first : first + _CHUNK]
            origins = np.minimum(some, len(y) - hop) - reach
            samples = np.array([_samples(y, origin, hop + 2 * reach, order) for origin in origins])
            for start, origin, frame in zip(some, origins, _frames(samples, reach, order, floor), strict=True):
                found = []
                # A rough fill under the blunt model would make a close neighbour look like the signal's own.
                nearby = runs[slice(*np.searchsorted(runs[:, 0], [start - NEAR, start + hop + 2 * NEAR]))]
                for a, b in nearby if len(nearby) > 1 else ():
                    frame.refill(a - origin, min(b - a, LONGEST))
                for a, b in runs[slice(*np.searchsorted(runs[:, 0], [start, start + hop]))]:
                    marked[a:b], y[a:b] = False, given[a:b]
                    found += frame.reconsidered(a - origin, given[a : min(b, a + _MARGIN // 2)], threshold)
                found += frame.search(start - origin, reach + hop, threshold, strict=bool(again))
                suspected[start] = [start + at for at in frame.suspects(start - origin, reach + hop, threshold)]
                for a, b in np.clip(np.add(found, origin), 0, len(y)):
                    marked[a:b], y[a:b] = True, frame.samples[a - origin : b - origin]
        changed = np.flatnonzero(marked != before)
        starts = np.intersect1d(np.add.outer(changed, [-reach, 0, reach]) // hop * hop, every)
    for at in tracked([at for some in suspected.values() for at in some]):
        marked[remove_pulse(y, at, threshold)] = True
    return marked


def _samples(y: Floats, origin: int, count: int, order: int) -> Floats:
    """The samples from `origin` on, predicted where the record ends."""
    samples = y[max(0, origin) : origin + count]
    for lacking in (origin + count - len(y), -origin):
        if lacking > 0:
            level = samples.mean()
            ar = burg(samples - level, [order])[0]
            samples = np.append(samples, level + recurse(ar, np.zeros(lacking), samples - level))
        samples = samples[::-1]
    return samples


def _frames(samples: Floats, reach: int, order: int, floor: float) -> list["_Frame"]:
    """A frame for each row. `floor` is the least noise of a sample, which quantised data has even where it is flat."""
    size = samples.shape[1]
    z = samples - samples.mean(axis=1, keepdims=True)
    scale = np.abs(z).max(axis=1, keepdims=True) + floor + 1e-300
    z /= scale
    # The autocorrelation method under a Hann window, with Levinson's recursion run on all frames at once.
    r = scipy.fft.irfft(np.abs(scipy.fft.rfft(z * np.hanning(size))) ** 2, size)[:, : order + 1]
    taps, error = np.eye(1, order + 1).repeat(len(z), axis=0), r[:, 0] * (1 + 100 * RIDGE) + 1e-300
    for m in range(1, order + 1):
        k = np.einsum("ij,ij->i", taps[:, :m], r[:, m:0:-1]) / error
        taps[:, 1 : m + 1] -= k[:, None] * taps[:, m - 1 :: -1]
        error *= 1 - k * k
    response = scipy.fft.rfft(taps, size)
    whitened = scipy.fft.rfft(z) * response
    errors, pulls = scipy.fft.irfft(whitened, size), scipy.fft.irfft(whitened * response.conj(), size)
    # A high quantile, so that bursts that are frequent in the signal count as its noise.
    noise = spread(errors[:, reach:-reach], 0.97)[:, None]
    noise = np.maximum(noise, np.linalg.norm(taps, axis=1, keepdims=True) * np.maximum(floor / scale, 1e-9))
    return list(map(_Frame, samples, taps, errors / noise, pulls / noise, (noise * scale).ravel()))


@dataclass
class _Frame:
    """Samples that are mended in place. `errors` are in units of their SD, which is `noise`.

    `pulls` is the derivative of half the errors' sum of squares by each sample.
    """

    samples: Floats
    taps: Floats
    errors: Floats
    pulls: Floats
    noise: float

    def search(self, start: int, stop: int, threshold: float, strict: bool) -> list[tuple[int, int]]:
        """Mend the clicks between `start` and `stop`, strongest first, and give their bounds."""
        errors, pulls, size = self.errors[start:stop], self.pulls[start:stop], np.sqrt(self.taps @ self.taps)
        found, untried = [], np.ones(stop - start, bool)
        while (strength := np.maximum(np.abs(errors), np.abs(pulls) / size) * untried).max() > 0.8 * threshold:
            peak = int(strength.argmax())
            found += self._mend(start + peak, threshold, strict)
            untried[max(0, peak - 4) : peak + 5] = False
        return found

    def suspects(self, start: int, stop: int, threshold: float) -> list[int]:
        """Where smooth pulses may start, counted from `start`."""
        pulls = self.pulls[start : stop + WIDEST - 1]
        return suspects(pulls, self._products, self.samples.std() / self.noise, threshold)

    def refill(self, start: int, count: int) -> None:
        block = self._inverse[:count, :count]
        self._add(start, -(block @ self.pulls[start : start + count]) @ block)

    def reconsidered(self, start: int, given: Floats, threshold: float) -> list[tuple[int, int]]:
        """Put a click back, and mend it again if it still is one."""
        self._add(start, (given - self.samples[start : start + len(given)]) / self.noise)
        return self._mend(start + int(np.abs(self.pulls[start : start + len(given)]).argmax()), threshold, True)

    @cached_property
    def _products(self) -> Floats:
        return autocorrelation(self.taps)

    @cached_property
    def _inverse(self) -> Floats:
        """Of the Cholesky factor of the longest click's normal matrix. Its leading blocks serve all shorter ones."""
        matrix = self._products.take(_LAGS, mode="clip") + np.eye(LONGEST) * (RIDGE * self._products[0])
        return np.asarray(linalg.lapack.dtrtri(linalg.lapack.dpotrf(matrix, lower=True)[0], lower=True)[0])

    def _add(self, start: int, change: Floats) -> None:
        stop, order, response = start + len(change), len(self.taps) - 1, np.convolve(change, self.taps)
        self.samples[start:stop] += change * self.noise
        self.errors[start : stop + order] += response
        self.pulls[start - order : stop + order] += np.convolve(response, self.taps[::-1])

    def _mend(self, peak: int, threshold: float, strict: bool) -> list[tuple[int, int]]:
        """Mend the likeliest click near `peak` and give its bounds, if it passes the tests."""
        first = peak - LONGEST
        parts = self.pulls[first + _STRETCHES] @ self._inverse.T
        gains = np.cumsum(parts**2, axis=1)
        row, last = divmod(int((gains - _PENALTY * np.arange(LONGEST)).argmax()), LONGEST)
        start, stop, gain = first + row, first + row + last + 1, gains[row, last]
        block = self._inverse[: last + 1, : last + 1]
        click = parts[row, : last + 1] @ block
        # A click must be clearly larger than the error of filling it. A long one needs more proof for each sample,
        # because the signal's own events are long.
        proof = (1 + 1.6 * last) * max(1, last / 12)
        margin = min(gain / proof, 3 * click @ click / np.sum(block**2)) / threshold**2
        if margin <= 1:
            return []
        if strict and self._is_natural(start, click, gain, float(margin)):
            return []
        self._add(start, -click)
        return [(start, stop)]

    def _is_natural(self, start: int, click: Floats, gain: float, margin: float) -> bool:
        """Whether a rough stretch, a few large innovations or a level shift would explain the errors as well."""
        given, response = self.errors[start : start + len(click) + NEAR], np.convolve(click, self.taps)
        left = given - np.append(response, np.zeros(len(given) - len(response)))
        rough = max(1.0, spread(np.array([self.errors[start - NEAR : start], left[-NEAR:]]), 0.9).max() ** 2)
        penalty, step = _PENALTY * rough, np.cumsum(self.taps)
        as_click, as_innovations = (np.minimum(errors**2, penalty).sum() for errors in (left, given))
        shift_gain = np.max(np.correlate(given, step) ** 2) / (step @ step)
        return bool(margin <= rough or as_click + penalty * (len(click) - 2) > as_innovations or shift_gain > gain)
