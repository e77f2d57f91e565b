"""A model's spectrum beside the periodogram. Densities are one-sided and in dB, so that they hold at any scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats, deviation, standardize
from forewave.models.model import Model
from forewave.models.sinusoids.model import Sinusoids
from forewave.models.system.fir import FirModel
from forewave.progress import tracked

Curve = tuple[Floats, Floats]  # frequencies, and dB

_MOST_PEAKS = 8
_PROMINENT = 3.0  # dB above the valleys on either side
_STRONG = 6.0  # dB above the median
_NEPER = 10 / math.log(10)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Frequencies are in cycles for each unit of x. `peaks` are the model's, highest first."""

    model: Curve
    measured: Curve
    peaks: Curve


def decibels(amplitudes: Floats) -> Floats:
    return np.asarray(20 * np.log10(np.maximum(np.abs(amplitudes), EPS)))


def periodogram(values: Floats) -> Curve:
    """With the mean removed and a Hann window, for a step of 1. Frequency zero is left out."""
    z, _, scale = standardize(values)
    window = np.hanning(len(z) + 1)[:-1]
    amplitudes = np.abs(np.fft.rfft(z * window)[1:]) * math.sqrt(2 / (window @ window))
    return np.arange(1.0, len(amplitudes) + 1) / len(z), decibels(amplitudes) + 20 * math.log10(scale)


def spectrum(model: Model, step: float = 1.0) -> Spectrum:
    """Of the values that the model's equation saw. Several orders are averaged in dB.

    For a FIR model the curves are gains: its own, and the output's periodogram over the input's.
    """
    unit = 10 * math.log10(step)
    if isinstance(model, FirModel):
        (f, output), (_, source) = periodogram(model.values), periodogram(model.estimator.u)
        measured, unit, size = (f, output - source), 0.0, np.abs(model.taps).max() or 1.0
        curve, peaks = _response([(1.0, model.taps / size)], 20 * math.log10(size), len(model.values))
    else:
        parts = model.linear_parts()
        values = model.values if isinstance(model, Sinusoids) else parts[0][1].values
        least = EPS * standardize(values)[2]
        level = sum(weight * 20 * math.log10(math.sqrt(2) * max(part.sigma, least)) for weight, part in parts)
        factors = [(-weight, np.append(1.0, -part.ar)) for weight, part in parts]
        factors += [(weight, np.append(1.0, part.ma)) for weight, part in parts if len(part.ma)]
        measured, (curve, peaks) = periodogram(values), _response(factors, level, len(values))
        if isinstance(model, Sinusoids):
            curve, peaks = _with_lines(model, curve)
        if not deviation(values):
            peaks = np.zeros(0), np.zeros(0)
    return Spectrum(*((f / step, db + unit) for f, db in (curve, measured, peaks)))


def _response(factors: list[tuple[float, Floats]], level: float, count: int) -> tuple[Curve, Curve]:
    """`level` plus the weighted gains of filters, and the peaks of that which `count` values can tell apart."""
    size = max(4096, 2 ** (16 * max(len(taps) for _, taps in factors)).bit_length())

    def at(f: Floats) -> Floats:
        delays = np.exp(-2j * np.pi * np.outer(f, np.arange(max(len(taps) for _, taps in factors))))
        return np.asarray(level + sum(power * decibels(delays[:, : len(taps)] @ taps) for power, taps in factors))

    f, db = np.fft.rfftfreq(size), np.full(size // 2 + 1, level)
    for power, taps in tracked(factors):
        db += power * decibels(np.abs(np.fft.rfft(taps, size)))
    tops: list[tuple[float, float]] = []
    for index in _prominent(db):
        if len(tops) < _MOST_PEAKS and all(abs(f[index] - other) > 1 / count for other, _ in tops):
            tops.append(_summit(at, f[index], 1 / size))
    top_f, top_db = np.array(sorted(tops, key=lambda top: -top[1])).reshape(-1, 2).T
    places = np.searchsorted(f, np.sort(top_f))
    curve = np.insert(f, places, np.sort(top_f)), np.insert(db, places, top_db[np.argsort(top_f)])
    # A root at 1 makes the density at zero endless.
    return (curve[0][1:], curve[1][1:]), (top_f, top_db)


def _prominent(db: Floats) -> list[int]:
    """The inner maxima that stand out, highest first."""
    inner = db[1:-1]
    maxima = 1 + np.flatnonzero((inner > db[:-2]) & (inner >= db[2:]) & (inner > np.median(db) + _STRONG))

    def valley(side: Floats) -> float:
        return float(side[np.maximum.accumulate(side) <= side[0]].min())

    highest = maxima[np.argsort(-db[maxima])][: 8 * _MOST_PEAKS].tolist()
    return [i for i in highest if db[i] - max(valley(db[i:]), valley(db[i::-1])) >= _PROMINENT]


def _summit(at: Callable[[Floats], Floats], f: float, width: float) -> tuple[float, float]:
    """A root near the circle makes a peak far narrower than any grid."""
    for _ in range(4):
        near = np.linspace(f - width, f + width, 17)
        db = at(near)
        f, width = float(near[db.argmax()]), width / 8
    return f, float(db.max())


def _with_lines(model: Sinusoids, noise: Curve) -> tuple[Curve, Curve]:
    """A line has no density of its own, so the sinusoids are shown as the periodogram sees them."""
    f, lines = periodogram(model.values - model.noise.values)
    db = _NEPER * np.logaddexp(lines / _NEPER, np.interp(f, *noise) / _NEPER)
    top_f = np.array([abs(part.frequency) for part in model.components[:_MOST_PEAKS]])
    bins = np.searchsorted(f, top_f).tolist()
    return (f, db), (top_f, np.array([db[max(0, index - 1) : index + 1].max() for index in bins]))
