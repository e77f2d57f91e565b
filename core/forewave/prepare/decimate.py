"""Fewer points for an oversampled trace."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.kinds import Integer
from forewave.options import option
from forewave.prepare.padding import filtered
from forewave.prepare.segment import FEWEST_POINTS
from forewave.prepare.step import Inverse, Step
from forewave.series import Series

_PASSED = 0.8  # of the new Nyquist frequency; the gain falls from 1 there to 0 at the Nyquist frequency
_REACH = 200  # new samples, beyond which that filter's response is negligible


@dataclass(frozen=True)
class Decimate(Step):
    keyword = "decimate"
    title = "Decimate"
    filters = True
    learns = True
    follows_differences = False

    factor: int = option(
        2,
        Integer(2, 1_000_000),
        "Factor",
        "Keep one point in this many, after removing the frequencies that would alias. "
        "The forecast has the new spacing.",
    )

    def gain(self, frequencies: Floats) -> Floats:
        """The anti-alias filter's, at frequencies in cycles a sample."""
        falling = np.clip((2 * self.factor * frequencies - _PASSED) / (1 - _PASSED), 0, 1)
        return np.asarray(0.5 + 0.5 * np.cos(np.pi * falling))

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        if self.factor > (most := (len(series) - 1) // (FEWEST_POINTS - 1)):
            cure = f"use a factor of {most:,} at most" if most > 1 else "remove it"
            raise ForewaveError(f"{self.describe()} leaves too few of {len(series):,} points: {cure}.", "factor")
        reach = min(_REACH * self.factor, max(len(series), 4096))
        smooth = series.with_y(filtered(series.y, self.gain, reach))
        # The point that the forecast starts from is always kept.
        kept = smooth[0 if backward else (len(series) - 1) % self.factor :: self.factor]
        return kept.with_y(kept.y.copy()), Inverse()

    def describe(self) -> str:
        return f"Decimate by {self.factor:,}"
