"""The smooth parts of clicks: rounded pulses, and the tails that sharp clicks leave.

Their errors are spread thinly, so a search sample by sample misses them. Most of their energy lies between the
harmonics of the signal, which only a long model resolves. A pulse of known shape has just its height to fit, so a
matched filter gathers all its errors.
"""

import numpy as np
from scipy import linalg

from forewave.arrays import Floats, Ints, standardize
from forewave.restoration.interpolation import RIDGE, autocorrelation, errors, gradient, interpolate, spread
from forewave.restoration.local import CONTEXTS, local_model
from forewave.restoration.runs import around, rows_of

WIDEST = 16
NEAR = 48  # errors on each side of a click that show whether the signal is rough there anyway
_ORDER = 192
_FAINT = 0.25  # of the signal's SD. A lower pulse or tail is not worth the risk of changing good samples
_TAIL, _TAIL_PENALTY = 10, 5.0  # its most samples, and the error variances that each must explain
_TAIL_PROOF = 5.0  # and what they must explain beyond that, or a lone spike would at times get a tail by chance
_LAGS = np.abs(np.arange(WIDEST)[:, None] - np.arange(WIDEST))


def _shapes(widths: range, powers: tuple[int, ...]) -> Floats:
    """Half a sine to each power, centred in a row of its own."""
    shapes = [np.sin(np.pi * np.arange(1, n + 1) / (n + 1)) ** power for n in widths for power in powers]
    return np.array([np.roll(np.pad(shape, (0, WIDEST - len(shape))), (WIDEST - len(shape)) // 2) for shape in shapes])


_FEW, _ALL = _shapes(range(6, 12, 5), (2,)), _shapes(range(2, WIDEST + 1), (1, 2))


def _matched(pulls: Floats, products: Floats, shapes: Floats) -> tuple[Floats, Floats]:
    """The root of what each shape, at each start, takes off the squared errors; and the same for a height of 1."""
    sizes = np.sqrt(np.sum(shapes @ products.take(_LAGS, mode="clip") * shapes, axis=1))
    return np.abs([np.correlate(pulls, shape) for shape in shapes / sizes[:, None]]), sizes


def suspects(pulls: Floats, products: Floats, deviation: float, threshold: float) -> list[int]:
    """Where a short model sees a sign of a pulse. `deviation` is the signal's SD, in units of that of the errors."""
    scores, sizes = _matched(pulls, products, _FEW)
    stands_out = scores > np.maximum(0.85 * threshold, _FAINT * deviation * sizes)[:, None]
    if not stands_out.any():
        return []
    scores, peaks = (scores * stands_out).max(axis=0), []
    for _ in range(3):
        peaks.append((peak := int(scores.argmax()), scores[peak]))
        scores[max(0, peak - 2 * WIDEST) : peak + 2 * WIDEST] = 0
    # Three alike in one frame are the signal's own.
    return [peak for peak, score in peaks if score > 1.3 * peaks[-1][1]]


def remove_pulse(y: Floats, at: int, threshold: float) -> Ints:
    """Fill the pulse near row `at` in place, and give its rows; none if the signal could have made it."""
    first = max(0, at - CONTEXTS[1])
    z, offset, scale = standardize(y[first : at + CONTEXTS[1]])
    start = at - first - WIDEST // 2
    if not NEAR < start < len(z) - NEAR - 2 * WIDEST:
        return np.zeros(0, int)
    taps = local_model(z, min(_ORDER, len(z) // 8, start - NEAR))
    products = autocorrelation(taps)
    scores = _matched(gradient(z, taps)[start : start + 2 * WIDEST] / 2, products, _ALL)[0]
    which, shift = divmod(int(scores.argmax()), scores.shape[1])
    rows: Ints = start + shift + np.flatnonzero(_ALL[which])
    proof = scores.max() / (np.sqrt(2) * threshold)
    near = slice(start + shift - NEAR - len(taps) + 1, start + shift + NEAR)
    # A beat or a level shift is one large error, which explains more than the pulse does.
    if np.abs(errors(z[near], taps)).max() > scores.max():
        return rows[:0]
    interpolate(z, rows, taps)
    if proof <= spread(errors(z[near], taps).reshape(2, -1), 0.9).max():
        return rows[:0]
    # Pulses that keep coming, as those of a voice or a heart do, are the signal's own. One other may be a click too.
    # The peaks of noise reach about three SDs.
    others = _matched(gradient(z, taps) / 2, products, np.vstack([_ALL[which], _FEW]))[0].max(axis=0)
    usual = np.sort(np.maximum.reduceat(others, np.arange(0, len(others), 4 * WIDEST)))[-2] / 3
    if proof <= usual:
        return rows[:0]
    y[first + rows] = offset + scale * z[rows]
    return first + rows


def with_tails(given: Floats, y: Floats, runs: Ints) -> tuple[Ints, Floats]:
    """The rows of neighbouring clicks and of their tails, and new values. y has the clicks roughly filled."""
    part = around(runs, CONTEXTS[0], len(y))
    z, offset, scale = standardize(y[part])
    runs, changes = runs - part.start, np.abs(given[part] - y[part]) / scale
    rows, least = rows_of(runs), _FAINT * z.std()
    is_faint = changes[rows].max() <= least  # most are, in a long recording, and a short model is enough for them
    taps = local_model(z, max(1, min(len(z) - len(rows), CONTEXTS[0] // 2 if is_faint else 2 * CONTEXTS[0]) // 3))
    interpolate(z, rows, taps)
    if is_faint:
        return rows + part.start, offset + scale * z[rows]
    pulls, products, left = gradient(z, taps) / 2, autocorrelation(taps), errors(z, taps)
    products[0] *= 1 + RIDGE
    order, count = len(taps) - 1, len(rows)
    for index, (start, stop) in enumerate(runs.tolist()):
        first, end = start - _TAIL, stop + _TAIL
        if order + NEAR <= first and end + order + NEAR <= len(z) and changes[start:stop].max() > least:
            noise = spread(np.array([left[: start - order][-NEAR:], left[stop - order :][:NEAR]]), 0.8).max()
            runs[index] = first + _widened(pulls[first:end] / noise, products, start - first, stop - first)
    if len(rows := np.unique(rows_of(runs))) > count:
        interpolate(z, rows, taps)
    return rows + part.start, offset + scale * z[rows]


def _widened(pulls: Floats, products: Floats, start: int, stop: int) -> Ints:
    """The bounds, these or wider, whose interpolation lowers the errors most, less a penalty for each sample."""
    factor = linalg.cholesky(linalg.toeplitz(products.take(np.arange(len(pulls)), mode="clip")), lower=True)
    ends = np.arange(start + 1)[:, None] + np.arange(1, len(pulls) + 1)  # a row for each start
    parts = linalg.solve_triangular(factor, pulls.take(ends.T - 1, mode="clip"), lower=True).T
    gains = np.where((stop <= ends) & (ends <= len(pulls)), np.cumsum(parts**2 - _TAIL_PENALTY, axis=1), -np.inf)
    gains[start, stop - start - 1] += _TAIL_PROOF
    return np.array([gains.argmax() // len(pulls), ends.flat[gains.argmax()]])
