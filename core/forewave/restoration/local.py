"""Improving a fill with long Burg models of its neighbourhood, averaged over several lengths of context."""

import numpy as np
from scipy import fft

from forewave.arrays import EPS, Bools, Floats, Ints
from forewave.models.ar.burg import reflections, step_up
from forewave.restoration.interpolation import interpolate
from forewave.restoration.runs import around, lengths, rows_of, runs_of

CONTEXTS = (512, 1024, 2048)  # samples on each side
SPAN = 1024  # gaps this near each other share their models
LONG = 256  # a gap of this length needs more context than that, and is modelled in bands at a lower rate
BANDS = 4
_WEAK = 0.05  # a band with less than this share of the energy keeps its first fill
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
    part = around(runs, context, len(z))
    gaps, level = rows_of(runs) - part.start, z[part].mean()
    near = z[part] - level
    interpolate(near, gaps, local_model(near, max(1, min(len(near) - len(gaps), 2 * context) // 3)))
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
            # The first fill counts as one more model: its low order suits rough signals.
            z[rows_of(runs)] = (z[rows_of(runs)] + len(CONTEXTS) * _mean_fill(z, runs)) / (len(CONTEXTS) + 1)


def _mean_fill(z: Floats, runs: Ints) -> Floats:
    contexts = {min(context, len(z) // 2) for context in CONTEXTS}
    return np.asarray(np.mean([refill(z, runs, context) for context in sorted(contexts)], axis=0))


def _change_in_bands(z: Floats, runs: Ints) -> Floats:
    """Each strong band is shifted down and decimated, which makes the same order reach `BANDS` times as far."""
    part = around(runs, BANDS * CONTEXTS[-1], len(z))
    near, gaps = z[part] - z[part].mean(), rows_of(runs) - part.start
    half = fft.next_fast_len(-(-len(near) // BANDS), real=True)  # the record is mirrored, so that its ends join
    spectrum = fft.rfft(np.pad(near, (0, 2 * half * BANDS - len(near)), mode="symmetric"))
    hidden: Bools = np.zeros(-(-len(near) // BANDS), bool)
    hidden[gaps // BANDS] = True
    energy = np.abs(spectrum[1:].reshape(BANDS, half)) ** 2
    changes = np.zeros_like(spectrum)
    for band in np.flatnonzero(energy.sum(axis=1) > _WEAK * energy.sum()):
        bins = slice(band * half, (band + 1) * half + 1)
        slow, change = fft.irfft(spectrum[bins])[: len(hidden)], np.zeros(2 * half)
        change[np.flatnonzero(hidden)] = _mean_fill(slow, runs_of(hidden)) - slow[hidden]
        changes[bins] += fft.rfft(change)
    return np.asarray(fft.irfft(changes)[gaps])
