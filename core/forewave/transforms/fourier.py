"""Fourier filtration: keep or drop components by frequency and by amplitude."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from forewave.arrays import Bools, Floats, standardize
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Choice, Integer, Kind, Number
from forewave.transforms.padding import Unsettled, filtered
from forewave.transforms.section import within
from forewave.transforms.step import KEEP_OR_DROP, Inverse, Step, span
from forewave.wording import counted

_WINDOWS: dict[str, Callable[[int], Any]] = {
    "none": np.ones,
    "hann": np.hanning,
    "hamming": np.hamming,
    "blackman": np.blackman,
}


class Frequencies(Kind):
    @property
    def wanted(self) -> str:
        return "a list of frequencies, such as 0.05,0.1"

    def check(self, value: Any) -> tuple[float, ...]:
        items = value.replace(",", " ").split() if isinstance(value, str) else np.ravel(value)
        return tuple(sorted({Number().check(item) for item in items}))

    def text(self, value: Any) -> str:
        return ",".join(map(Number().text, value))


@dataclass(frozen=True, eq=False)
class Bins:
    """One-sided for real data. Frequencies ascend, in cycles for each `axis.step_unit`; amplitudes are in y's unit."""

    frequencies: Floats
    amplitudes: Floats
    kept: Bools


@documented
@dataclass(frozen=True)
class FourierFilter(Step):
    """Keep or drop Fourier components, chosen by frequency and amplitude.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.FourierFilter(high=0.2)], order=9)
    """

    keyword = "fourier"
    title = "Fourier Filtration"
    filters = True
    learns = True

    low: float | None = option(
        None,
        Number(),
        "Lowest frequency",
        "In cycles for each unit of x, or each step of a calendar. Those of complex data are signed.",
        "Lowest",
    )
    high: float | None = option(None, Number(), "Highest frequency", "The band's upper edge.", "Nyquist")
    mode: str = option("keep", KEEP_OR_DROP, "Selection", "Keep only the selected components, or drop them.")
    weakest: float | None = option(
        None, Number(0), "Least amplitude", "Select only components at least this strong.", "No limit"
    )
    strongest: float | None = option(
        None, Number(0), "Greatest amplitude", "Select only components at most this strong.", "No limit"
    )
    flip: tuple[float, ...] = option(
        (), Frequencies(), "Single bins", "The bins at these frequencies go the other way: dropped if kept."
    )
    taper: str = option(
        "none",
        Choice({key: key.capitalize() for key in _WINDOWS}),
        "Taper",
        "The window through which amplitudes are measured. It stops strong components from hiding weak ones.",
    )
    soften: int = option(
        0,
        Integer(0, 100_000),
        "Soft edges",
        "Let the gain fall gently over this many bins on each side of an edge, which lessens ringing.",
    )

    def bins(self, series: Series) -> Bins:
        """The spectrum, and which of its bins this filter keeps."""
        count = len(series)
        z, offset, scale = standardize(series.y)
        window = _WINDOWS[self.taper](count + 2)[1:-1]
        if zero := _negative_bins(series):
            amplitudes = np.abs(np.fft.fftshift(np.fft.fft(z * window))) / window.sum() * scale
        else:
            amplitudes = np.abs(np.fft.rfft(z * window)) * (2 / window.sum()) * scale
            amplitudes[-1] /= 1 if count % 2 else 2
        amplitudes[zero] = abs(offset)
        frequencies = (np.arange(len(amplitudes)) - zero) / (count * series.axis.step)
        # A typed edge must include the bin that it names, however that was rounded.
        low, high = self.low and self.low - 1e-12 * abs(self.low), self.high and self.high + 1e-12 * abs(self.high)
        kept = within(frequencies, low, high) & within(amplitudes, self.weakest, self.strongest)
        kept ^= self.mode == "drop"
        kept[[index for f in self.flip if 0 <= (index := zero + _bin_at(series, f)) < len(kept)]] ^= True
        return Bins(frequencies, amplitudes, kept)

    def toggled(self, series: Series, frequency: float) -> Self:
        """This filter, with the bin nearest to `frequency` switched."""
        lowest = -_negative_bins(series)
        index = min(max(_bin_at(series, frequency), lowest), len(series) - 1 + lowest if lowest else len(series) // 2)
        others = [f for f in self.flip if _bin_at(series, f) != index]
        own = float(f"{index / (len(series) * series.axis.step):.10g}")
        return self.changed(flip=others if len(others) < len(self.flip) else [*others, own])

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        bins, count = self.bins(series), len(series)
        if bins.kept.all():
            return series, Inverse()
        if not bins.kept.any():
            raise ForewaveError(
                "The Fourier filter keeps nothing. Widen the selection: the frequencies run to "
                f"{bins.frequencies[-1]:.4g} in steps of {1 / (count * series.axis.step):.4g}, "
                f"and the amplitudes to {bins.amplitudes.max():.4g}."
            )
        gain = partial(_gain, _softened(bins.kept.astype(float), self.soften), count, _negative_bins(series))
        # Pads several times the data's length confine a steady sinusoid to its own bin.
        y = filtered(series.y, gain, min(4 * count, max(count, 2**16)))
        return series.with_y(y), Unsettled(series, series.axis, backward, gain)

    def describe(self) -> str:
        box = span("frequencies", self.low, self.high) + span("amplitudes", self.weakest, self.strongest)
        single = f", switch {counted(len(self.flip), 'bin')}" if self.flip else ""
        return f"Fourier: {self.mode} {', '.join(box) or 'all'}{single}"


def _bin_at(series: Series, frequency: float) -> int:
    return round(min(max(frequency * series.axis.step, -1.0), 1.0) * len(series))


def _negative_bins(series: Series) -> int:
    return len(series) // 2 if np.iscomplexobj(series.y) else 0


def _gain(gains: Floats, count: int, zero: int, frequencies: Floats) -> Floats:
    """That of the nearest bin, for frequencies in cycles a sample. `zero` is the place of frequency 0."""
    return np.asarray(gains.take(zero + np.rint(frequencies * count).astype(int), mode="clip"))


def _softened(gains: Floats, bins: int) -> Floats:
    """Two running means make each step an S curve."""
    if not bins:
        return gains
    gains = np.pad(gains, bins, mode="reflect")
    for _ in range(2):
        sums = np.append(0.0, np.cumsum(gains))
        gains = (sums[bins + 1 :] - sums[: -bins - 1]) / (bins + 1)
    return gains
