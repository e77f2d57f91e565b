"""Starting values for tones. A guess from a Fourier transform comes with the sum of squares that it explains."""

import math

import numpy as np

from forewave.arrays import Floats, Ints
from forewave.models.modes import starts
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, SWEEP, Phasors, Tone

_DECAYS = (0.0, 5.0, 25.0, -5.0)  # e-foldings over the record
_LONG = 20_000
_WINDOW = 200
_ABOVE_NOISE = 6.0  # times the median eigenvalue
_HIGHEST_MULTIPLE = 40


def strongest(values: Floats, most: int) -> tuple[list[Tone], float]:
    """The highest peaks of the periodograms matched to a few rates of decay, and the gain of the first.

    Those under a third of the first one's height may be its side lobes, and are left for later.
    """
    count, size = len(values), _padded(len(values))
    dampings = np.array(_DECAYS if count < _LONG else _DECAYS[:1]) / max(count, 50)
    windows = np.exp(-dampings[:, None] * np.arange(count))
    # At both ends the sine vanishes, and the fit could not move the frequency.
    spectra = np.abs(np.fft.rfft(values * windows, size))[:, 1:-1] / np.linalg.norm(windows, axis=1)[:, None]
    heights = spectra.max(axis=0)
    tones: list[Tone] = []
    highest = float(heights.max())
    while len(tones) < most and heights[peak := int(heights.argmax())] >= highest / 3:
        damping = float(dampings[spectra[:, peak].argmax()])
        tones.append(Tone((2 * math.pi * (peak + 1) / size, damping, 0.0)))
        width = math.ceil(size * (2 / count + abs(damping)))
        heights[max(0, peak - width) : peak + width + 1] = -1.0
    return tones, 2 * highest**2


def subspace(values: Floats, most: int) -> list[Tone]:
    """The poles of the signal subspace (ESPRIT; Roy and Kailath, 1989), which parts tones that share one peak.

    There are none if it would take more than `most`.
    """
    powers, vectors = starts.subspace(values[None], min(len(values) * 2 // 5, _WINDOW))
    signal = vectors[:, powers > max(_ABOVE_NOISE * np.median(powers), 1e-13 * powers[0])]
    if not 0 < signal.shape[1] <= 2 * most:
        return []
    rates = starts.shift_exponents(signal)
    rates = rates[(rates.imag > 1 / len(values)) & (rates.imag < math.pi) & (rates.real < -_DECAYS[-1] / len(values))]
    return [Tone((rate.imag, -rate.real, 0.0)) for rate in rates.tolist()]


def chirp(values: Floats) -> tuple[Tone, float]:
    """The product of a chirp with its delayed conjugate is a tone, whose frequency gives the sweep."""
    count, delay = len(values), max(1, len(values) // 4)
    size = 1 << (count - 1).bit_length()
    analytic = np.fft.ifft(np.fft.rfft(values, size), size)[:count]
    sweep = _peak(analytic[delay:] * analytic[:-delay].conj())[0] / (2 * delay)
    if abs(sweep) * count**2 < 2 * math.pi:  # it stays within a steady tone's peak
        return Tone((0.0, 0.0, 0.0)), 0.0
    frequency, height = _peak(analytic * np.exp(-1j * sweep * np.arange(count) ** 2))
    return Tone((frequency, 0.0, sweep), (FREQUENCY, DAMPING, SWEEP)), 2 * height**2 / count


def fundamental(frequencies: Floats, count: int) -> tuple[float, Ints]:
    """The frequency whose multiples meet the given ones least by chance, and each one's multiple, or 0."""
    tolerance = math.pi / count
    frequencies = np.abs(frequencies)
    bases = np.concatenate([frequencies, frequencies / 2, frequencies / 3, np.diff(np.sort(frequencies))])
    bases = bases[bases > 4 * tolerance]  # a waveform must be seen to repeat
    if len(frequencies) < 2 or not len(bases):
        return 0.0, np.zeros(len(frequencies), dtype=np.int64)
    multiples = np.rint(frequencies / bases[:, None])
    multiples *= (np.abs(frequencies - multiples * bases[:, None]) < tolerance) & (multiples <= _HIGHEST_MULTIPLE)
    best = int(np.argmax((np.count_nonzero(multiples, axis=1) - 1) * np.log(bases / (2 * tolerance))))
    found = multiples[best]
    return float(found @ frequencies / max(1.0, found @ found)), found.astype(np.int64)


def _padded(count: int) -> int:
    """A transform length that puts a sample within reach of every peak."""
    return 1 << ((3 * count if count < _LONG else count) - 1).bit_length()


def _peak(values: Phasors) -> tuple[float, float]:
    spectrum = np.abs(np.fft.fft(values, _padded(len(values))))
    peak = int(spectrum.argmax())
    return math.remainder(2 * math.pi * peak / len(spectrum), 2 * math.pi), float(spectrum[peak])
