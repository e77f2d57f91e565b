"""Damped modes with known parameters, and their Cramér-Rao bounds, computed without Forewave."""

import math

import numpy as np
from scipy import linalg, signal

COLOURS = {"white": [1.0], "red": [1.0, -0.9], "resonant": [1.0, -1.2, 0.6], "blue": [1.0, 0.7]}
NAMES = ("frequency", "damping", "amplitude", "phase")


def ringing(rows, count, is_complex=False):
    """The sum of modes, each a row of `NAMES` in cycles and samples."""
    t = np.arange(count)
    y = sum(a * np.exp((2j * np.pi * f - d) * t + 1j * phase) for f, d, a, phase in rows)
    return y if is_complex else y.real


def noise(rng, count, colour="white", is_complex=False):
    """Each real part has innovations of unit variance."""
    drive = rng.standard_normal(2 * count + 400).view(complex) if is_complex else rng.standard_normal(count + 200)
    return signal.lfilter([1.0], COLOURS[colour], drive)[200:]


def bounds(rows, count, sigma, colour="white", is_complex=False):
    """The least standard deviations of `rows`, from the Fisher information."""
    t, slopes = np.arange(count), []
    for f, d, a, phase in rows:
        wave = a * np.exp((2j * np.pi * f - d) * t + 1j * phase)
        slopes += [2j * np.pi * t * wave, -t * wave, wave / a, 1j * wave]
    slopes = np.array(slopes) if is_complex else np.real(slopes)
    response = signal.lfilter([1.0], COLOURS[colour], np.eye(1, 500)[0])
    first = linalg.cholesky(linalg.toeplitz([response @ response, response[1:] @ response[:-1]]), lower=True)
    white = signal.lfilter(COLOURS[colour], [1.0], slopes)
    white[:, :2] = np.linalg.solve(first, slopes[:, :2].T).T
    return sigma * np.sqrt(np.linalg.inv((white @ white.conj().T).real).diagonal()).reshape(-1, 4)


def trial(seed, count, is_complex, colour="white"):
    """2 to 5 modes, two of them 1.5 to 4 bins apart, at 20 to 40 dB: the values, the modes and their bounds."""
    rng = np.random.default_rng(seed)
    modes, low = rng.integers(2, 6), -0.45 if is_complex else 0.03
    while np.diff(frequencies := np.sort(rng.uniform(low, 0.45, modes - 1))).min(initial=1) < 12 / count:
        pass
    frequencies = np.sort(np.append(frequencies, rng.choice(frequencies) + rng.uniform(1.5, 4) / count))
    others = rng.uniform([0.5 / count, 0.3, -np.pi], [8 / count, 1.0, np.pi], (modes, 3))
    rows = np.column_stack([frequencies, others])
    clean, added = ringing(rows, count, is_complex), noise(rng, count, colour, is_complex)
    sigma = math.sqrt(np.mean(np.abs(clean) ** 2) / added.var()) * 10 ** (-rng.uniform(20, 40) / 20)
    return clean + sigma * added, rows, bounds(rows, count, sigma, colour, is_complex)


def misses(components, rows):
    """The estimates less the truth, and the stated errors."""
    found = np.array([[getattr(part, name) for name in NAMES] for part in components]) - rows
    found[:, 3] = np.angle(np.exp(1j * found[:, 3]))
    return found, np.array([[getattr(part, f"{name}_error") for name in NAMES] for part in components])
