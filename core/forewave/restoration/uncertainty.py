"""How far a repaired sample may lie from the true one."""

import numpy as np
import scipy

from forewave.arrays import Floats, Ints, standardize
from forewave.progress import tracked
from forewave.restoration.interpolation import errors, variances
from forewave.restoration.local import CONTEXTS, SPAN, local_model
from forewave.restoration.restore import Damage
from forewave.restoration.runs import around, grouped, lengths, rows_of, runs_of

_NEAR = 16  # measured samples on each side of a run, and half its length more, show how rough the signal is there
_DEGREES = 20  # of freedom of so few errors
_PEAK_ERROR = 0.15  # of a restored peak's height. Models learn the peaks that they made, and so trust them too far


def interval(given: Floats, y: Floats, runs: Ints, level: float) -> Floats:
    """The lower and the upper bound of each sample in the runs, whose rows are (start, stop, damage).

    `given` is the signal as it came, and y as repaired.
    """
    rows, clipped = rows_of(runs), np.repeat(runs[:, 2] == Damage.CLIPPING, lengths(runs))
    excess = np.where(clipped, y[rows] - given[rows], 0.0)
    half = np.hypot(half_widths(y, runs[:, :2], level), scipy.special.ndtri(0.5 + level / 200) * _PEAK_ERROR * excess)
    # A clipped sample is known to lie beyond its level.
    lower = np.where(excess > 0, np.maximum(y[rows] - half, given[rows]), y[rows] - half)
    return np.array([lower, np.where(excess < 0, np.minimum(y[rows] + half, given[rows]), y[rows] + half)])


def half_widths(y: Floats, runs: Ints, level: float) -> Floats:
    """Of the interval that holds each repaired sample's true value with a chance of `level` per cent."""
    found = [np.zeros(0)]
    for start, stop in runs_of(np.isfinite(y)):  # a gap that was left cuts the record
        found += _standard_errors(y[start:stop], runs[slice(*np.searchsorted(runs[:, 0], [start, stop]))] - start)
    return np.asarray(scipy.special.stdtrit(_DEGREES, 0.5 + level / 200) * np.concatenate(found))


def _standard_errors(y: Floats, runs: Ints) -> list[Floats]:
    """Of each sample in the runs, which y holds as repaired.

    A model of the neighbourhood gives the shape. The size is that of its errors, mostly of those next to the run,
    since measured signals are calm in some places and rough in others.
    """
    rows, found = rows_of(runs), []
    for group in tracked(grouped(runs, SPAN)):
        context = int(np.clip(2 * lengths(group).max(), CONTEXTS[1], CONTEXTS[-1]))
        part = around(group, context, len(y))
        z, _, scale = standardize(y[part])
        measured = np.ones(len(z))
        measured[rows[slice(*np.searchsorted(rows, [part.start, part.stop]))] - part.start] = 0.0
        count = max(measured.sum(), 1.0)
        taps = local_model(z, max(1, int(min(count, 2 * context)) // 3))
        order = len(taps) - 1
        # Each sample's squared error, forward and backward, where it has them.
        squares = np.pad(errors(z, taps) ** 2, (order, 0)) + np.pad(errors(z, taps[::-1]) ** 2, (0, order))
        weights = np.pad(np.ones(len(z) - order), (order, 0))
        sums, counts = (np.cumsum(np.append(0.0, measured * each)) for each in (squares, weights + weights[::-1]))
        own = group - part.start
        reach = _NEAR + lengths(own) // 2
        first, last = np.maximum(own[:, 0] - reach, 0), np.minimum(own[:, 1] + reach, len(z))
        near = (sums[last] - sums[first]) / np.maximum(counts[last] - counts[first], 1)
        noise = 0.75 * near + 0.25 * sums[-1] / max(counts[-1], 1)
        noise *= 1 + 2 * order / count  # errors are smaller where a model was fitted, as in the final prediction error
        found.append(scale * np.sqrt(np.repeat(noise, lengths(own)) * variances(rows_of(own), taps, len(z))))
    return found
