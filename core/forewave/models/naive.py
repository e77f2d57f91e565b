"""The naive forecast: repeat the last value, or the last cycle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, rms
from forewave.linalg.recursion import impulse, integrate


@dataclass(frozen=True, eq=False)
class Naive:
    values: Floats
    period: int = 1

    @property
    def label(self) -> str:
        return "Last value" if self.period == 1 else "Last cycle"

    @cached_property
    def fitted(self) -> Floats:
        """The first cycle is fitted backward, from the second."""
        earlier = self.values[: -self.period]
        return np.append(np.roll(self.values, -self.period)[: self.period], earlier)

    @property
    def against(self) -> slice:
        return slice(0, self.period)

    @cached_property
    def residuals(self) -> Floats:
        return self.values[self.period :] - self.values[: -self.period]

    @property
    def df_resid(self) -> float:
        return len(self.residuals)

    def extend(self, n: int) -> Floats:
        return self.values[-self.period :][np.arange(n) % self.period]

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        response = integrate(impulse(n), [self.period, *differences])
        return np.asarray(rms(self.residuals) * np.hypot.accumulate(response))
