"""Starting values for modes, as exponents s = i frequency - damping in radians and samples."""

import math
from collections.abc import Iterator

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from forewave.arrays import EPS, Floats
from forewave.models.modes.noise import Samples
from forewave.models.sinusoids.projection import Phasors

_SUBSPACE_ROWS = 4096
_ABOVE_NOISE = 6.0  # times the median eigenvalue
_GAP = 2.5  # one eigenvalue over the next
_RANGE = 1e-10  # of the eigenvalues
_LEAKAGE = 4.0  # a peak must be this many times what stronger ones leak into it, as their dampings are only guessed


def stretch_covariance(values: Samples, window: int) -> Samples:
    """That of all channels' stretches of `window` samples."""
    covariance = np.zeros((window, window), values.dtype)
    for channel in values:
        stretches = np.ascontiguousarray(sliding_window_view(channel[:_SUBSPACE_ROWS], window))
        covariance += stretches.T @ stretches.conj()
    return covariance


def subspace(values: Samples, window: int) -> tuple[Floats, Samples]:
    """The eigenvalues and vectors of that covariance, largest first."""
    powers, vectors = np.linalg.eigh(stretch_covariance(values, window))
    return powers[::-1], vectors[:, ::-1]


def shift_exponents(vectors: Samples) -> Phasors:
    """The exponents that orthonormal `vectors` span (ESPRIT; Roy and Kailath, 1989); one of each conjugate pair."""
    shift, last = vectors[:-1].conj().T @ vectors[1:], vectors[-1]
    # Without its last row the vectors' Gram matrix is the identity less one outer product (Sherman and Morrison).
    shift += np.outer(last.conj(), last @ shift) / max(1 - np.vdot(last, last).real, EPS)
    poles = np.linalg.eigvals(shift).astype(complex)
    return np.asarray(np.log(poles[(np.abs(poles) > EPS) & (np.iscomplexobj(vectors) | (poles.imag >= 0))]))


def esprit(values: Samples, window: int) -> Iterator[Phasors]:
    """The exponents of the subspace that stands above the noise. It parts modes that share one spectral peak.

    Coloured noise has eigenvalues above the floor too, but no gaps between them. So the exponents above the last gap
    come first, if those are fewer.
    """
    powers, vectors = subspace(values, window)
    rank = int(np.count_nonzero(powers > max(_ABOVE_NOISE * powers[2 * window // 3], _RANGE * powers[0])))
    gaps = 1 + np.flatnonzero(powers[:rank] > _GAP * powers[1 : rank + 1])
    for size in sorted({*gaps[-1:].tolist(), rank}):
        yield shift_exponents(vectors[:, :size]) if size else np.zeros(0, complex)


def _filters(count: int) -> Iterator[tuple[float, Floats]]:
    """Decays of unit energy, four times apart in damping, each cut where it has died."""
    damping = 1 / count
    while damping < 1:
        decay = np.exp(-damping * np.arange(min(count, round(4 / damping))))
        yield damping, decay / math.sqrt(decay @ decay)
        damping *= 4


def peaks(white: Samples, least: float, most: int) -> list[complex]:
    """The peaks of the periodograms matched to each decay, highest first, whose chi-square is above `least`.

    `white` has unit variance in each real part. What a stronger peak may have leaked is left for later.
    """
    real, count = not np.iscomplexobj(white), white.shape[1]
    found: list[tuple[float, complex]] = []
    for damping, decay in _filters(count):
        size = 2 * scipy.fft.next_fast_len(len(decay), real=True)
        spectra = (scipy.fft.rfft if real else scipy.fft.fft)(white[:, : len(decay)] * decay, size)
        heights = (1 + real) * (spectra.real**2 + spectra.imag**2).sum(axis=0)
        if heights.max() > least:
            # Errors may die away with the signal, and a short decay then sees more than their average.
            heights /= max(1.0, np.partition(heights, len(heights) // 3)[len(heights) // 3] / (2 * len(white)))
            around = np.concatenate([heights[[1 if real else -1]], heights, heights[[-2 if real else 0]]])
            tops = np.flatnonzero((heights > least) & (heights >= around[:-2]) & (heights >= around[2:]))
            tops = tops[np.argsort(-heights[tops])[: 4 * most]]
            found += [(heights[top], complex(-damping, math.tau * top / size)) for top in tops.tolist()]
    kept: list[tuple[float, complex]] = []
    for height, start in sorted(found, key=lambda peak: -peak[0]):
        if len(kept) < most and height >= _LEAKAGE * sum(size * overlap(line, start, count) for size, line in kept):
            kept.append((height, start))
    return [start for _, start in kept]


def overlap(first: complex, second: complex, count: int) -> float:
    """The squared correlation of two decays. The record's end widens both."""
    one, other = abs(first.real) + 1 / count, abs(second.real) + 1 / count
    return 4 * one * other / ((one + other) ** 2 + math.remainder(first.imag - second.imag, math.tau) ** 2)


def matched(values: Samples, frequency: float) -> complex:
    """The exponent with this frequency whose decay matches the values best."""
    turned = values * np.exp(-1j * frequency * np.arange(values.shape[1]))
    heights = {damping: np.linalg.norm(turned[:, : len(decay)] @ decay) for damping, decay in _filters(values.shape[1])}
    return complex(-max(heights, key=heights.__getitem__), frequency)
