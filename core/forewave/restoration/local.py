"""Improving a fill with long Burg models of its neighbourhood, averaged over several lengths of context."""

import numpy as np
import scipy

from forewave.arrays import EPS, Bools, Floats, Ints, rms
from forewave.models.ar.burg import reflections, step_up
from forewave.restoration.interpolation import errors, interpolate, variances
from forewave.restoration.runs import around, lengths, rows_of, runs_of
from forewave.restoration.warp import steadied, unsteadied

CONTEXTS = (512, 1024, 2048)  # samples on each side
SPAN = 1024  # gaps this near each other share their models
LONG = 256  # a gap of this length needs more context than that, and is modelled in bands at a lower rate
BANDS = 4
_BAND_CONTEXTS = (256, *CONTEXTS)
_WEAK = 0.05  # a band with less than this share of the energy keeps its first fill
_LOUDER = 2.0  # times the error variance of the shortest context
_SURE = 20.0  # a reflection that gains this many times what noise would is kept nearly whole


def local_model(z: Floats, highest: int) -> Floats:
    """The error filter of a Burg model of z, which has no mean.

    Cutting a model off at one order makes its spectrum ripple. So it runs on to five times the order that AIC
    chooses, or to `highest`, and its reflections taper to 0 from a fifth of the way, like a lag window.
    """
    found = reflections(z, highest)
    left = np.cumprod(np.append(1.0, 1 - found**2)) + EPS**2  # the error variance of each order
    gains = -np.diff(left) / left[-1] * (len(z) - np.arange(highest))
    order = min(highest, 5 * int(np.cumsum(np.append(0.0, gains - 2)).argmax()))
    if not order:
        return np.ones(1)
    taper = np.minimum(1.25 * (1 - np.arange(order) / order), 1.0)
    kept = np.maximum(taper, 1 - _SURE / np.maximum(gains[:order], _SURE))
    return np.append(1.0, -step_up(found[:order] * kept, [order])[0])


def refill(z: Floats, runs: Ints, context: int) -> Floats:
    """New values for the runs, from a model of them and of `context` samples on each side."""
    near, gaps, level = _neighbourhood(z, runs, context)
    _refit(near, gaps, context)
    return np.asarray(near[gaps] + level)


def refine(z: Floats, groups: list[Ints]) -> None:
    """Improve z in each group of runs, in place."""
    # The first fill of a long gap fades away, and would mislead the models of its neighbours too.
    for context in CONTEXTS[1:]:
        for runs in groups:
            if lengths(runs).max() >= LONG:
                z[rows_of(runs)] = refill(z, runs, context)
    for runs in groups:
        long = runs[lengths(runs) >= LONG]
        if len(long) and len(z) - lengths(runs).sum() > 2 * CONTEXTS[-1]:
            z[rows_of(long)] += _change_in_bands(z, long)
        else:
            z[rows_of(runs)] = _short_fill(z, runs)


def _neighbourhood(z: Floats, runs: Ints, context: int) -> tuple[Floats, Ints, float]:
    """The samples around the runs less their mean, the runs' rows among them, and that mean."""
    part = around(runs, context, len(z))
    level = float(z[part].mean())
    return z[part] - level, rows_of(runs) - part.start, level


def _refit(near: Floats, gaps: Ints, context: int) -> Floats:
    """One round of Janssen's method, in place. Returns the model's error filter."""
    taps = local_model(near, max(1, min(len(near) - len(gaps), 2 * context) // 3))
    interpolate(near, gaps, taps)
    return taps


def _short_fill(z: Floats, runs: Ints) -> Floats:
    """The mean over the contexts. One that takes in something far louder than the gap's surroundings counts less."""
    fills, noises = [], []
    for context in sorted({min(each, len(z) // 2) for each in CONTEXTS}):
        near, gaps, level = _neighbourhood(z, runs, context)
        taps = _refit(near, gaps, context)
        fills.append(near[gaps] + level)
        noises.append(rms(errors(near, taps)) ** 2 + EPS**2)
    # The first fill counts as one more model of the widest context, since its low order suits rough signals.
    weights = 1 / np.maximum([*noises, noises[-1]], _LOUDER * noises[0])
    return np.asarray(np.average([*fills, z[rows_of(runs)]], axis=0, weights=weights))


def _long_fill(z: Floats, runs: Ints) -> Floats:
    """The mean over the contexts, each weighted by the precision that its model expects."""
    fills, spreads = [], []
    for context in _BAND_CONTEXTS:
        near, gaps, level = _neighbourhood(z, runs, context)
        glides = len(runs) == 1 and context < _BAND_CONTEXTS[-1]  # over the longest, no one glide fits
        times, steady = steadied(near, gaps[0], gaps[-1]) if glides else (None, near)
        filled = steady.copy()
        taps = _refit(filled, gaps, context)
        change = filled - steady if times is None else unsteadied(filled - steady, times)
        fills.append((near + change)[gaps] + level)
        spreads.append(rms(errors(filled, taps)) ** 2 * variances(gaps, taps, len(near)).mean() + EPS**2)
    return np.asarray(np.average(fills, axis=0, weights=1 / np.array(spreads)))


def _change_in_bands(z: Floats, runs: Ints) -> Floats:
    """Each strong band is shifted down and decimated, which makes the same order reach `BANDS` times as far."""
    near, gaps, _ = _neighbourhood(z, runs, BANDS * CONTEXTS[-1])
    half = scipy.fft.next_fast_len(-(-len(near) // BANDS), real=True)  # the record is mirrored, so that its ends join
    spectrum = scipy.fft.rfft(np.pad(near, (0, 2 * half * BANDS - len(near)), mode="symmetric"))
    hidden: Bools = np.zeros(-(-len(near) // BANDS), bool)
    hidden[gaps // BANDS] = True
    energy = np.abs(spectrum[1:].reshape(BANDS, half)) ** 2
    changes = np.zeros_like(spectrum)
    for band in np.flatnonzero(energy.sum(axis=1) > _WEAK * energy.sum()):
        bins = slice(band * half, (band + 1) * half + 1)
        slow, change = scipy.fft.irfft(spectrum[bins])[: len(hidden)], np.zeros(2 * half)
        change[np.flatnonzero(hidden)] = _long_fill(slow, runs_of(hidden)) - slow[hidden]
        changes[bins] += scipy.fft.rfft(change)
    return np.asarray(scipy.fft.irfft(changes)[gaps])
