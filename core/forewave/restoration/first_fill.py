"""A first fill of any pattern of gaps, under one autoregression that is fitted by least squares.

The model comes from the unbroken stretches, and where those are too short, from the filled series in turn. It is
exact for sums of a few sinusoids, exponentials and polynomials.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from forewave.arrays import Floats, Ints, rms
from forewave.progress import tracked
from forewave.restoration.interpolation import RIDGE, errors, interpolate

_HIGHEST = 100
_WINDOWS_A_GAP, _MOST_WINDOWS = 2000, 20_000
_MOST_ENTRIES = 10_000_000  # of the banded system
_ROUNDS = 6
_SUDDEN = 8  # times the median slope; for Gaussian noise, over five SDs
_NEIGHBOURS = 10
_WALK = (1.0, -1.0)  # the error filter of a random walk


def first_fill(z: Floats, gaps: Ints, known: Ints) -> tuple[Floats, bool]:
    """Improve z at the gaps, in place. Returns the model's error filter, and whether the model is exact."""
    taps = np.array(_WALK)
    highest = min(_HIGHEST, len(known) // 3, max(8, _MOST_ENTRIES // len(gaps)))
    # How many known values lie unbroken before each known value.
    run = known - np.append(-1, gaps)[known - np.arange(len(known))] - 1
    most = min(_WINDOWS_A_GAP * int(np.count_nonzero(run == 0)), _MOST_WINDOWS)
    windows = np.cumsum(np.bincount(np.minimum(run, highest), minlength=highest + 1)[::-1])[::-1]
    unbroken = int(np.count_nonzero(windows[1:] >= 2 * np.arange(1, highest + 1)))
    if unbroken:
        taps, constant, error = _fit(z, _some(known[run >= unbroken], most), unbroken)
        exact = error < 1e-5 * rms(z)
        interpolate(z, gaps, taps, constant, passes=3 if exact else 1)
        if exact or (unbroken == highest and windows[-1] > len(known) / 2):
            return taps, exact
    # Filled values confirm the model that made them, so high orders cost more where gaps are frequent.
    caution, ends = float(np.mean(run == 0)) / 4, _some(known[known >= highest], most)
    for _ in tracked(range(_ROUNDS if highest else 0)):
        before = z[gaps]
        taps, constant, error = _fit(z, ends, highest, caution)
        interpolate(z, gaps, taps, constant)
        if rms(z[gaps] - before) < 0.05 * error:
            break
    return taps, False


def unforeseen_jumps(z: Floats, known: Ints, taps: Floats) -> Floats | None:
    """The running sum of the level shifts and spikes, which would make the model ring, unless it predicts them."""
    spans = np.diff(known)
    slopes = np.diff(z[known]) / spans
    steep = np.flatnonzero(np.abs(slopes) > _SUDDEN * np.median(np.abs(slopes)) + RIDGE)
    if not 0 < len(steep) < len(slopes) / 5:
        return None
    around = sliding_window_view(np.pad(slopes, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)[steep]
    sudden = np.abs(slopes[steep]) > _SUDDEN * np.median(np.abs(around), axis=1)
    at, usual = steep[sudden], np.median(around[sudden, _NEIGHBOURS - 2 : _NEIGHBOURS + 3], axis=1)
    sizes = np.zeros(len(known))
    sizes[at + 1] = (slopes[at] - usual) * spans[at]
    missed = np.cumsum(np.abs(errors(np.pad(z - z.mean(), (len(taps) - 1, 0), mode="edge"), taps)))
    if np.sum(missed[known[at + 1]] - missed[known[at]]) <= np.abs(sizes).sum() / 2:
        return None
    return np.asarray(np.interp(np.arange(len(z)), known, np.cumsum(sizes)))


def _some(ends: Ints, most: int) -> Ints:
    """A random choice, because a stride could alias."""
    return ends if len(ends) <= most else np.random.default_rng(0).choice(ends, most, replace=False)


def _fit(z: Floats, ends: Ints, highest: int, caution: float = 0.0) -> tuple[Floats, float, float]:
    """The error filter, constant and RMS error, from the windows that end at `ends`, forward and backward.

    The order is chosen by AIC, corrected for small samples. A random walk, which fills in straight lines, competes too.
    """
    windows = sliding_window_view(z, highest + 1)[ends - highest]
    rows, means = len(windows), windows.mean(axis=0)
    means = (means + means[::-1]) / 2
    windows -= means
    gram = windows.T @ windows
    gram = gram + gram[::-1, ::-1]
    gram += (RIDGE * gram.diagonal().max() + 1e-100) * np.eye(highest + 1)
    r = linalg.cholesky(np.roll(gram, (-1, -1), (0, 1)))  # the lags, and then the target
    rss = np.cumsum(r[::-1, -1] ** 2)[::-1]
    count = np.arange(highest + 1) + 2
    scores = rows * np.log(rss) + (2 + caution * count) * count * rows / np.maximum(rows - count, 0.5)
    order, walk = int(scores.argmin()), gram[-1, -1] + gram[-2, -2] - 2 * gram[-1, -2]
    if rows * np.log(walk) + 2 <= scores[order]:
        return np.array(_WALK), 0.0, float(np.sqrt(walk / (2 * rows)))
    taps = np.append(1.0, -linalg.solve_triangular(r[:order, :order], r[:order, -1]))
    return taps, float(taps @ means[: order + 1]), float(np.sqrt(rss[order] / (2 * rows)))
