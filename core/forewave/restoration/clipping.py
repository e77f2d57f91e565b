"""Finding clipped samples, and restoring them beyond the level at which they were cut.

Models and values are estimated in turn, as in Janssen's method. A value is its mean under the model, given that it
lies beyond the level, by expectation propagation (Cunningham, Hennig and Lacoste-Julien, 2011).
"""

import numpy as np
import scipy
from scipy import linalg

from forewave.arrays import Floats, Ints, rms, standardize
from forewave.progress import tracked
from forewave.restoration.first_fill import first_fill
from forewave.restoration.interpolation import errors, gradient, normal_matrix
from forewave.restoration.local import local_model
from forewave.restoration.runs import around, grouped, rows_of

LONGEST = 1000  # of a run that is restored
_PILE = 3  # a quantised sinusoid rests on its top value at most 2.4 times as often as on the next
# Context and order. Low orders come first, since a high one would learn the flat tops. The last rounds are averaged.
_ROUNDS = [(512, 32), (512, 128), (1024, 512), (2048, 1024), (2048, 1024), (512, 384)]
_AVERAGED = 3
_SPAN, _MARGIN, _SWEEPS = 2048, 256, 3
_PRIOR = 0.1  # a weak pull to the level. Where every cycle loses the same peak, its height would otherwise drift


def clip_levels(y: Floats) -> tuple[float, float]:
    """The lower and the upper level at which samples pile up, or an infinity. A few spikes may lie beyond them.

    A floor of exactly 0 is the signal's own, as that of sunshine or rain is.
    """
    values, counts = np.unique(y[~np.isnan(y)], return_counts=True)
    return -_top_level(-values[::-1], counts[::-1]) or -np.inf, _top_level(values, counts)


def _top_level(values: Floats, counts: Ints) -> float:
    beyond = counts.sum() - np.cumsum(counts)
    for top in np.flatnonzero((counts >= np.maximum(_PILE, 5 * beyond)) & (beyond < counts.sum() / 100))[::-1]:
        if top >= 3 and counts[top] >= _PILE * counts[top - 3 : top].max():
            return float(values[top])
    return np.inf


def declip(y: Floats, runs: Ints, middle: float) -> Floats:
    """New values for the runs: higher where they lie above `middle`, and otherwise lower. y has no NaN."""
    z, _, scale = standardize(y)
    rows = rows_of(runs)
    sides, levels = np.where(y[rows] > middle, 1.0, -1.0), z[rows]
    groups, rounds = [], []
    # A start from the unclipped stretches alone, whose model cannot have learnt the flat tops.
    for group in tracked(grouped(runs, _SPAN)):
        part, own = around(group, _ROUNDS[0][0], len(z)), slice(*np.searchsorted(rows, [group[0, 0], group[-1, 1]]))
        near, gaps = z[part].copy(), rows[slice(*np.searchsorted(rows, [part.start, part.stop]))] - part.start
        if not first_fill(near, gaps, np.delete(np.arange(len(near)), gaps))[1]:
            groups.append(group)
        z[rows[own]] = levels[own] + sides[own] * np.maximum(
            sides[own] * (near[rows[own] - part.start] - levels[own]), 0
        )
    for context, highest in _ROUNDS:
        for group in tracked(groups):
            # Clipped neighbours are unknown too, but keep the values of their own group.
            start, stop = group[0, 0], group[-1, 1]
            first, start, stop, last = np.searchsorted(rows, [start - _MARGIN, start, stop, stop + _MARGIN])
            part, free, own = around(group, context, len(z)), slice(first, last), slice(start, stop)
            level = z[part].mean()
            near = z[part] - level
            taps = local_model(near, max(1, min(highest, (len(near) - last + first) // 3)))
            excess = _excess(near, rows[free] - part.start, sides[free], levels[free] - level, taps)
            z[rows[own]] = levels[own] + sides[own] * excess[start - first : stop - first]
        rounds.append(z[rows] - levels)
    return np.asarray(y[rows] + scale * np.mean(rounds[-_AVERAGED:], axis=0))


def _excess(z: Floats, gaps: Ints, sides: Floats, levels: Floats, taps: Floats) -> Floats:
    """The mean distance of each value beyond its level. Each bound is replaced by a Gaussian factor that acts alike."""
    spread = rms(z)
    # The gradient counts each error twice, so this is half their variance: bursts inflate it, and that overshoots.
    noise = max(rms(errors(z, taps)), 1e-7 * spread) ** 2
    cut = z.copy()
    cut[gaps] = levels
    pull = -sides * gradient(cut, taps)[gaps] / noise
    band, count = normal_matrix(gaps, taps, len(z)), len(gaps)
    precision = np.zeros((count, count + len(band)))
    np.lib.stride_tricks.as_strided(precision, band.T.shape, (sum(precision.strides), precision.strides[1]))[:] = band.T
    precision = (precision[:, :count] * sides * (sides / noise)[:, None]).T
    diagonal = precision.diagonal() + _PRIOR / spread**2
    sharpness, shift = np.zeros((2, count))
    for sweep in range(_SWEEPS + 1):
        np.fill_diagonal(precision, diagonal + sharpness)
        factor = linalg.cholesky(precision, lower=True, check_finite=False)
        mean = linalg.cho_solve((factor, True), pull + shift, check_finite=False)
        if sweep == _SWEEPS:
            break
        inverse = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
        variance = np.einsum("ij,ij->j", inverse, inverse)
        # Each value's distribution without its own bound, and then the moments of that, cut off at 0.
        free = 1 / np.maximum(1 / variance - sharpness, 1e-3 / variance)
        centre = free * (mean / variance - shift)
        depth = np.clip(-centre / np.sqrt(free), -20, 30)
        hazard = np.sqrt(2 / np.pi) / scipy.special.erfcx(depth / np.sqrt(2))
        bounded = free * np.clip(1 - hazard * (hazard - depth), 1e-4, 1)
        moved = np.maximum(centre + np.sqrt(free) * hazard, 0)
        sharpness += 0.8 * (1 / bounded - 1 / free - sharpness)
        shift += 0.8 * (moved / bounded - centre / free - shift)
    return np.asarray(np.maximum(mean, 0))
