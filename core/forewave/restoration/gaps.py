"""Filling gaps by prediction from both sides (Janssen, Veldhuis and Vries, 1986).

The missing values are those that make an autoregression's forward and backward errors least. The model comes
from the unbroken stretches, and where those are too short, from the filled series in turn.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import linalg

from forewave.arrays import Floats, Ints, rms, standardize
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.linalg.products import weighted_lags
from forewave.progress import tracked
from forewave.wording import counted

_HIGHEST = 100
_HIGHEST_FOR_LONG_GAPS = 300
_MOST_WINDOWS = 20_000  # enough to fit any of these orders
_MOST_ENTRIES = 10_000_000  # of the banded system
_RIDGE = 1e-12  # just above rounding; picks the minimum-norm model of a clean signal
_ROUNDS = 6
_SUDDEN = 8  # times the median slope; for Gaussian noise, over five SDs
_NEIGHBOURS = 10
_WALK = (1.0, -1.0)  # the error filter of a random walk


def filled(series: Series, *, in_logs: bool = False) -> Series:
    """The series without gaps, and a note on them. Its first and last values must be known."""
    missing = np.isnan(series.y)
    if not (count := int(np.count_nonzero(missing))):
        return series
    starts, stops = np.flatnonzero(np.diff(missing, prepend=False, append=False)).reshape(-1, 2).T
    longest = int((stops - starts).argmax())
    first, last = series.axis.text(int(starts[longest])), series.axis.text(int(stops[longest]) - 1)
    where = f"at {first}" if first == last else f"from {first} to {last}"
    if 2 * count > len(series):
        raise ForewaveError(
            f"There are too many gaps: {count:,} of {len(series):,} values are missing, and half at most can be "
            f"filled. The longest gap is {where}. Choose a range with fewer gaps, or a longer x step."
        )
    if len(starts) == 1:
        what = "a gap of one value" if count == 1 else f"a gap of {count:,} values"
        note = f"Filled {what} {where} by prediction from both sides."
    else:
        which = "first" if count == len(starts) else "longest"
        note = (
            f"Filled {counted(count, 'missing value')} in {len(starts):,} gaps by prediction from both sides. "
            f"The {which} gap is {where}."
        )
    y = np.where(missing, np.exp(fill_gaps(np.log(series.y))), series.y) if in_logs else fill_gaps(series.y)
    return series.with_y(y).noted(note)


def fill_gaps(y: Floats) -> Floats:
    missing = np.isnan(y)
    gaps, known = np.flatnonzero(missing), np.flatnonzero(~missing)
    z = np.full(len(y), np.nan)
    z[known], offset, scale = standardize(y[known])
    z[gaps] = straight = np.interp(gaps, known, z[known])
    if peak := np.abs(z).max():
        lined = z.copy()
        if (jumps := _unforeseen_jumps(lined, known, _predict(z, gaps, known))) is not None:
            z = lined - jumps
            _predict(z, gaps, known)
            z += jumps
    if not np.abs(z[gaps]).max(initial=0) <= 4 * peak:  # too little data to tell what the gaps hold
        z[gaps] = straight
    y = y.copy()
    y[gaps] = offset + scale * z[gaps]
    return y


def _unforeseen_jumps(z: Floats, known: Ints, taps: Floats) -> Floats | None:
    """The running sum of the level shifts and spikes, which would make the model ring, unless it predicts them."""
    spans = np.diff(known)
    slopes = np.diff(z[known]) / spans
    steep = np.flatnonzero(np.abs(slopes) > _SUDDEN * np.median(np.abs(slopes)) + _RIDGE)
    if not 0 < len(steep) < len(slopes) / 5:
        return None
    around = sliding_window_view(np.pad(slopes, _NEIGHBOURS, mode="reflect"), 2 * _NEIGHBOURS + 1)[steep]
    sudden = np.abs(slopes[steep]) > _SUDDEN * np.median(np.abs(around), axis=1)
    at, usual = steep[sudden], np.median(around[sudden, _NEIGHBOURS - 2 : _NEIGHBOURS + 3], axis=1)
    sizes = np.zeros(len(known))
    sizes[at + 1] = (slopes[at] - usual) * spans[at]
    errors = np.cumsum(np.abs(weighted_lags(np.pad(z - z.mean(), (len(taps) - 1, 0), mode="edge"), taps)))
    if np.sum(errors[known[at + 1]] - errors[known[at]]) <= np.abs(sizes).sum() / 2:
        return None
    return np.asarray(np.interp(np.arange(len(z)), known, np.cumsum(sizes)))


def _predict(z: Floats, gaps: Ints, known: Ints) -> Floats:
    """Improve z at the gaps, in place, and give the model's error filter."""
    taps = np.array(_WALK)
    longest = int(np.diff(known).max())
    highest = min(int(np.clip(2 * longest, _HIGHEST, _HIGHEST_FOR_LONG_GAPS)), len(known) // 3)
    highest = min(highest, max(8, _MOST_ENTRIES // max(1, len(gaps))))
    # How many known values lie unbroken before each known value.
    run = known - np.append(-1, gaps)[np.searchsorted(gaps, known)] - 1
    windows = np.cumsum(np.bincount(np.minimum(run, highest), minlength=highest + 1)[::-1])[::-1]
    unbroken = int(np.count_nonzero(windows[1:] >= 2 * np.arange(1, highest + 1)))
    if unbroken:
        taps, constant, error = _fit(z, known[run >= unbroken], unbroken)
        exact = error < 1e-5 * rms(z)
        _solve(z, gaps, taps, constant, passes=3 if exact else 1)
        if exact or (unbroken == highest and windows[-1] > len(known) / 2):
            return taps
    # Filled values confirm the model that made them, so high orders cost more where gaps are frequent.
    caution = float(np.mean(run == 0)) / 4
    for _ in tracked(range(_ROUNDS if highest else 0)):
        before = z[gaps]
        taps, constant, error = _fit(z, known[known >= highest], highest, caution)
        _solve(z, gaps, taps, constant)
        if rms(z[gaps] - before) < 0.05 * error:
            break
    return taps


def _fit(z: Floats, ends: Ints, highest: int, caution: float = 0.0) -> tuple[Floats, float, float]:
    """The error filter (1, -a1, ...), constant and RMS error, from the windows that end at `ends`, both ways.

    The order is chosen by AIC, corrected for small samples. A random walk, which fills in straight lines, competes too.
    """
    if len(ends) > _MOST_WINDOWS:
        ends = np.random.default_rng(0).choice(ends, _MOST_WINDOWS, replace=False)  # a stride could alias
    windows = sliding_window_view(z, highest + 1)[ends - highest]
    rows, means = len(windows), windows.mean(axis=0)
    means = (means + means[::-1]) / 2
    windows -= means
    gram = windows.T @ windows
    gram = gram + gram[::-1, ::-1]
    gram += (_RIDGE * gram.diagonal().max() + 1e-100) * np.eye(highest + 1)
    r = linalg.cholesky(np.roll(gram, (-1, -1), (0, 1)))  # the lags, and then the target
    rss = np.cumsum(r[::-1, -1] ** 2)[::-1]
    count = np.arange(highest + 1) + 2
    scores = rows * np.log(rss) + (2 + caution * count) * count * rows / np.maximum(rows - count, 0.5)
    order, walk = int(scores.argmin()), gram[-1, -1] + gram[-2, -2] - 2 * gram[-1, -2]
    if rows * np.log(walk) + 2 <= scores[order]:
        return np.array(_WALK), 0.0, float(np.sqrt(walk / (2 * rows)))
    taps = np.append(1.0, -linalg.solve_triangular(r[:order, :order], r[:order, -1]))
    return taps, float(taps @ means[: order + 1]), float(np.sqrt(rss[order] / (2 * rows)))


def _solve(z: Floats, gaps: Ints, taps: Floats, constant: float, passes: int = 1) -> None:
    """Set z at the gaps to make the errors least. More passes remove the rounding of the normal equations."""
    band = _normal_matrix(gaps, taps, len(z))
    band[0] += _RIDGE * (taps @ taps)
    factor = linalg.cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False)
    for _ in range(passes):
        slope = _slope(z, taps, constant) + _slope(z[::-1].copy(), taps, constant)[::-1]
        z[gaps] -= linalg.cho_solve_banded((factor, True), slope[gaps], check_finite=False)


def _slope(z: Floats, taps: Floats, constant: float) -> Floats:
    """The derivative of half the forward errors' sum of squares by each value."""
    return weighted_lags(np.pad(weighted_lags(z, taps) - constant, len(taps) - 1), taps[::-1])


def _normal_matrix(gaps: Ints, taps: Floats, length: int) -> Floats:
    """In LAPACK's lower band form: two missing values interact only within the model's order."""
    order = len(taps) - 1
    # sums[d, k] adds taps[j] taps[j + d] over j < k. Near the ends of the series, some of those errors are absent.
    products = taps * linalg.hankel(taps)
    sums = np.pad(np.cumsum(products, axis=1), ((0, 1), (1, 0)))
    width = int((np.searchsorted(gaps, gaps + order, side="right") - np.arange(len(gaps))).max())
    band = np.zeros((width, len(gaps)))
    for step in tracked(range(width)):
        early, late = gaps[: len(gaps) - step], gaps[step:]
        apart = np.minimum(late - early, order + 1)
        row = band[step, : len(early)]
        row[:] = 2 * sums[apart, -1]
        near = np.flatnonzero((early < order) | (late >= length - order))
        row[near] = sum(
            sums[apart[near], np.minimum(length - t, order + 1)] - sums[apart[near], np.maximum(order - t, 0)]
            for t in (late[near], length - 1 - early[near])
        )
    return band
