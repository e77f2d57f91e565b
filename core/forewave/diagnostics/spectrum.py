"""The Fourier transform of a signal, and a model's spectrum to set beside it.

Real data has one side, and complex data signed frequencies. A density is kept as its square root, in y's unit for each
root of the unit of frequency, so that it holds at any scale.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewave.arrays import EPS, Floats, rms
from forewave.data.history import History
from forewave.linalg.routines import Numbers
from forewave.models.linear import LinearModel
from forewave.models.model import Model
from forewave.options.declarations import Options, option
from forewave.options.kinds import Choice, Integer, Number
from forewave.progress import tracked

Curve = tuple[Floats, Floats]  # frequencies, and levels

QUANTITIES = {"density": "Density", "amplitude": "Amplitude", "real": "Real part", "imaginary": "Imaginary part"}
WINDOWS = {"none": "No window", "half-cosine": "Half cosine", "hann": "Hann", "flat-top": "Flat top"}
# Each window is a sum of cosines of 0, 1, 2, ... turns over the record; the half cosine makes a quarter of one.
_COSINES = {
    "none": (1.0,),
    "hann": (0.5, -0.5),
    "flat-top": (0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368),
}

_MOST_POINTS = 2**23  # that zero filling may lead to
_DYING = 4.0  # the variance of the first half over that of the second
_MOST_PEAKS = 8
_PROMINENT = 3.0  # dB above the valleys on either side
_STRONG = 6.0  # dB above the median


def decays(values: Numbers) -> bool:
    z, half = values / (np.abs(values).max() or 1.0), len(values) // 2
    return bool(z[:half].var() > _DYING * z[half:].var())


@dataclass(frozen=True)
class Fourier(Options):
    """How a signal is transformed."""

    quantity: str | None = option(
        None,
        Choice(QUANTITIES),
        "Quantity",
        "The density suits noise, and the amplitude is a steady sinusoid's own. The real part of a phased decay is its "
        "absorption spectrum. Left out, it is the density of real data and the amplitude of complex data.",
        unset="Auto",
    )
    window: str | None = option(
        None,
        Choice(WINDOWS),
        "Window",
        "Left out, it is Hann, or none for a decay or complex data. The half cosine tapers only the end of a decay.",
        unset="Auto",
    )
    zero_fill: int | None = option(
        None,
        Integer(1, 64),
        "Zero filling",
        "Pad with zeros to so many times the length. Left out, it is 4 for complex data and 1 for real.",
        unset="Auto",
    )
    broadening: float = option(
        0.0,
        Number(0, 1e30),
        "Broadening",
        "Multiply by the exponential that widens each line by this much, in the unit of frequency. It trades "
        "resolution for less noise, and the lines' own width is the best trade.",
    )
    phase: float | None = option(
        None,
        Number(-3600, 3600),
        "Phase (°)",
        "The zero-order correction, added at every frequency. Left out, it makes the first point real.",
        unset="Auto",
    )
    phase_slope: float = option(
        0.0,
        Number(-1e6, 1e6),
        "Phase slope (°)",
        "The first-order correction over the whole width, with its pivot at frequency 0. A delay of one sample is 360.",
    )

    def suited(self, measured: Numbers, first: complex) -> Self:
        """With what was left out chosen for these values. `first` is the first point of the whole signal."""
        is_complex = np.iscomplexobj(measured)
        return replace(
            self,
            quantity=self.quantity or ("amplitude" if is_complex else "density"),
            window=self.window or ("none" if is_complex or decays(measured) else "hann"),
            zero_fill=self.zero_fill or (4 if is_complex else 1),
            phase=-float(np.angle(first, deg=True)) * is_complex + 0.0 if self.phase is None else self.phase,
        )

    @property
    def signed(self) -> bool:
        """Whether the levels have a sign."""
        return self.quantity in ("real", "imaginary")

    def taper(self, count: int) -> Floats:
        turns = math.tau * np.arange(count) / count
        if self.window == "half-cosine":
            return np.asarray(np.cos(turns / 4))
        return np.asarray(sum(size * np.cos(k * turns) for k, size in enumerate(_COSINES[self.window or "none"])))

    def of(self, values: Numbers, step: float = 1.0, *, longest: int = 0, measured: int = 0) -> Curve:
        """The transform, on the frequencies of the `longest` signal that it is to be compared with.

        A decay gains next to no energy by being extended, so it is scaled as its `measured` points are. Its baseline is
        the level at which it ends; complex data has none, as a line may lie at frequency 0.
        """
        real, dying, count = not np.iscomplexobj(values), decays(values), len(values)
        scale = float(np.abs(values).max()) or 1.0
        z = values / scale
        z = (z - real * z[3 * count // 4 if dying else 0 :].mean()) * self.taper(count)
        z = z * np.exp(-math.pi * self.broadening * step * np.arange(count))
        if self.signed:  # the trapezium rule; a whole first point would lift the baseline
            z[0] /= 2
        size = max(longest, count)
        size *= max(1, min(self.zero_fill or 1, _MOST_POINTS // size))
        if real:
            f, sums = np.fft.rfftfreq(size)[1:], np.fft.rfft(z, size)[1:]
        else:
            f, sums = np.fft.fftshift(np.fft.fftfreq(size)), np.fft.fftshift(np.fft.fft(z, size))
        taper = self.taper(measured if dying and measured else count)
        if self.quantity == "density":
            return f / step, scale * math.sqrt((1 + real) * step / (taper @ taper)) * np.abs(sums)
        sums *= scale * (1 + real) / taper.sum()
        if not self.signed:
            return f / step, np.abs(sums)
        sums *= np.exp(1j * np.radians((self.phase or 0.0) + self.phase_slope * f))
        return f / step, sums.real if self.quantity == "real" else sums.imag


def decibels(amplitudes: Numbers) -> Floats:
    sizes = np.abs(amplitudes)
    return np.asarray(20 * np.log10(np.maximum(sizes, max(EPS * sizes.max(initial=0.0), np.finfo(float).tiny))))


def model_density(model: Model, history: History, fourier: Fourier, longest: int = 0) -> tuple[Curve, Floats] | None:
    """The density and the frequencies of its peaks, highest first; None for a model that implies none.

    Several equations are averaged in dB. A line has no density of its own, so modes are shown as `fourier` sees them.
    """
    values, step, real = history.values, history.axis.step, not np.iscomplexobj(history.values)
    parts, lines = model.linear_parts(), model.modes(history)
    if not parts and not lines:
        return None
    parts = parts or [(1.0, LinearModel(np.zeros(0), np.zeros(0), 0.0, rms(model.residuals(history))))]
    least, total = EPS * (np.abs(values).max() or 1.0), sum(weight for weight, _ in parts)
    level = sum(weight / total * 20 * math.log10(max(part.sigma, least)) for weight, part in parts)
    factors = [(-weight / total, np.append(1.0, -part.ar)) for weight, part in parts]
    factors += [(weight / total, np.append(1.0, part.ma)) for weight, part in parts if len(part.ma)]
    if history.backward:  # a reversed signal turns the other way
        factors = [(power, taps.conj()) for power, taps in factors]
    (f, db), tops = _response(factors, len(values), real=real)
    f, density = f / step, 10 ** ((db + level) / 20) * math.sqrt((1 + real) * step)
    if not lines:
        return (f, density), tops / step if np.ptp(np.abs(values - values[0])) else tops[:0]
    grid, seen = fourier.of(model.fitted(history)[:: -1 if history.backward else 1], step, longest=longest)
    curve = grid, np.maximum(seen, np.interp(grid, f, density))
    return curve, highest(curve, np.array([abs(line.frequency) if real else line.frequency for line in lines]))


def highest(curve: Curve, frequencies: Floats) -> Floats:
    """A few of the frequencies within the curve: those at which it is highest, in that order."""
    inside = frequencies[(curve[0][0] <= frequencies) & (frequencies <= curve[0][-1])]
    return np.asarray(inside[np.argsort(-np.abs(np.interp(inside, *curve)))][:_MOST_PEAKS])


def peaks_of(curve: Curve, resolution: float) -> Floats:
    """The frequencies of a transform's peaks that stand clear of noise and of each other's side lobes."""
    (f, _), db = curve, decibels(curve[1])
    tops: list[int] = []
    for index in _prominent(db, 2 * _STRONG):
        # The side lobes of a record that is cut off fall as 1 / (pi bins).
        lobes = (db[top] - 20 * math.log10(abs(f[index] - f[top]) / resolution) for top in tops)
        tops += [index] * all(db[index] > lobe for lobe in lobes)
    return np.asarray(f[tops[:_MOST_PEAKS]])


def _response(factors: list[tuple[float, Numbers]], count: int, *, real: bool) -> tuple[Curve, Floats]:
    """The weighted sum of filters' gains in dB, and the peaks of that which `count` values can tell apart."""
    longest = max(len(taps) for _, taps in factors)
    size = max(4096, 2 ** (16 * longest).bit_length())

    def gain(sums: Numbers) -> Floats:
        return np.asarray(20 * np.log10(np.maximum(np.abs(sums), EPS)))

    def at(f: Floats) -> Floats:
        delays = np.exp(-2j * np.pi * np.outer(f, np.arange(longest)))
        return np.asarray(sum(power * gain(delays[:, : len(taps)] @ taps) for power, taps in factors))

    f = np.fft.rfftfreq(size) if real else np.fft.fftshift(np.fft.fftfreq(size))
    db = np.zeros(len(f))
    for power, taps in tracked(factors):
        db += power * gain(np.fft.rfft(taps, size) if real else np.fft.fftshift(np.fft.fft(taps, size)))
    tops: list[tuple[float, float]] = []
    for index in _prominent(db, _STRONG):
        if len(tops) < _MOST_PEAKS and all(abs(f[index] - other) > 1 / count for other, _ in tops):
            tops.append(_summit(at, f[index], 1 / size))
    top_f, top_db = np.array(sorted(tops, key=lambda top: -top[1])).reshape(-1, 2).T
    places = np.searchsorted(f, np.sort(top_f))
    curve = np.insert(f, places, np.sort(top_f)), np.insert(db, places, top_db[np.argsort(top_f)])
    # A root at 1 makes the density at zero endless.
    return (curve[0][int(real) :], curve[1][int(real) :]), top_f


def _prominent(db: Floats, above: float) -> list[int]:
    """The inner maxima that stand out, and lie so far `above` the median; highest first."""
    inner = db[1:-1]
    maxima = 1 + np.flatnonzero((inner > db[:-2]) & (inner >= db[2:]) & (inner > np.median(db) + above))

    def valley(side: Floats) -> float:
        return float(side[np.maximum.accumulate(side) <= side[0]].min())

    tallest = maxima[np.argsort(-db[maxima])][: 8 * _MOST_PEAKS].tolist()
    return [i for i in tallest if db[i] - max(valley(db[i:]), valley(db[i::-1])) >= _PROMINENT]


def _summit(at: Callable[[Floats], Floats], f: float, width: float) -> tuple[float, float]:
    """A root near the circle makes a peak far narrower than any grid."""
    for _ in range(4):
        near = np.linspace(f - width, f + width, 17)
        db = at(near)
        f, width = float(near[db.argmax()]), width / 8
    return f, float(db.max())
