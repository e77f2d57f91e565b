"""Resampling a note whose pitch glides so that it is steady, as in the fan-chirp transform."""

import numpy as np
import scipy

from forewave.arrays import Floats

_FINE = 8  # at this many times the rate, straight lines interpolate well
_STEPS = (0.027, 0.009, 0.003, 0.001, 0.0003)  # of the search, each in half the relative change of pitch to an end


def steadied(z: Floats, start: int, stop: int) -> tuple[Floats, Floats]:
    """The times at which z has the sharpest spectrum, and z at those times. They leave `start` and `stop` in place."""
    times, fine, window = np.arange(len(z)), _upsampled(z), np.hanning(len(z))
    bend, rate = (times - start) * (times - stop) / (len(z) / 2), 0.0
    size = scipy.fft.next_fast_len(2 * len(z), real=True)
    for step in _STEPS:
        rates = rate + np.array([0.0, step, -step])
        spectra = np.abs(scipy.fft.rfft(_at(fine, times + rates[:, None] * bend) * window, size))
        rate = rates[(spectra.sum(axis=1) / (np.linalg.norm(spectra, axis=1) + 1e-300)).argmin()]
    return times + rate * bend, _at(fine, times + rate * bend)


def unsteadied(z: Floats, times: Floats) -> Floats:
    """Values at `times`, back on the even grid."""
    even = np.arange(len(z))
    return _at(_upsampled(z), np.interp(even, times, even))


def _upsampled(z: Floats) -> Floats:
    half = scipy.fft.next_fast_len(len(z), real=True)
    mirrored = np.pad(z, (0, 2 * half - len(z)), mode="symmetric")
    return np.asarray(scipy.fft.irfft(scipy.fft.rfft(mirrored), 2 * half * _FINE)[: len(z) * _FINE] * _FINE)


def _at(fine: Floats, times: Floats) -> Floats:
    return np.asarray(np.interp(times * _FINE, np.arange(len(fine)), fine))
