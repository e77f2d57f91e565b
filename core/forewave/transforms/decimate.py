"""Fewer points for an oversampled trace."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forewave.arrays import Floats, standardize
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Integer
from forewave.transforms.padding import padded
from forewave.transforms.segment import FEWEST_POINTS
from forewave.transforms.step import Inverse, Step

# Flat to 0.8 of the new Nyquist frequency, and about 100 dB down from that frequency on.
_CUTOFF = 0.9
_KAISER_BETA = 10.0
_REACH = 33  # new samples on each side


@documented
@dataclass(frozen=True)
class Decimate(Step):
    """Lower the sampling rate, behind an anti-alias filter.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.Decimate(2)], order=9)
    """

    keyword = "decimate"
    title = "Decimate"
    filters = True
    learns = True
    follows_differences = False

    factor: int = option(
        2,
        Integer(2, 100_000),
        "Factor",
        "Keep one point in this many, after removing the frequencies that would alias. "
        "The forecast has the new spacing.",
    )

    def kernel(self) -> Floats:
        """The anti-alias filter: a sinc under a Kaiser window."""
        t = np.arange(-_REACH * self.factor, _REACH * self.factor + 1)
        kernel = np.sinc(_CUTOFF * t / self.factor) * np.kaiser(len(t), _KAISER_BETA)
        return np.asarray(kernel / kernel.sum())

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        if self.factor > (most := (len(series) - 1) // (FEWEST_POINTS - 1)):
            cure = f"use a factor of {most:,} at most" if most > 1 else "remove it"
            raise ForewaveError(f"{self.describe()} leaves too few of {len(series):,} points: {cure}.", "factor")
        # The point that the forecast starts from is always kept.
        kept = slice(0 if backward else (len(series) - 1) % self.factor, None, self.factor)
        z, offset, scale = standardize(series.y)
        kernel = self.kernel()
        windows = sliding_window_view(padded(z, len(kernel) // 2), len(kernel))[kept]
        return series[kept].with_y(offset + scale * np.einsum("ij,j->i", windows, kernel)), Inverse()

    def describe(self) -> str:
        return f"Decimate by {self.factor:,}"
