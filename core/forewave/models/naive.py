"""The naive forecast: repeat the last value, or the last cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, rms
from forewave.data.history import History
from forewave.errors import ForewaveError
from forewave.linalg.recursion import impulse, integrate
from forewave.models.model import Model


@dataclass(frozen=True, eq=False)
class Naive(Model):
    """`sigma` is the RMS change over one `period`, of which there were `changes`."""

    period: int
    sigma: float
    changes: int

    @classmethod
    def of(cls, history: History, period: int = 1) -> "Naive":
        changes = cls(period, 0.0, 0).residuals(history)
        return cls(period, rms(changes), len(changes))

    @property
    def label(self) -> str:
        return "Last value" if self.period == 1 else "Last cycle"

    @property
    def df_resid(self) -> float:
        return max(1, self.changes)

    def residuals(self, history: History) -> Floats:
        if len(history) <= self.period:
            raise ForewaveError(f"{self.label} needs more than {self.period:,} points.")
        return history.values[self.period :] - history.values[: -self.period]

    def forecast(self, history: History, n: int) -> Floats:
        return np.resize(history.values[-self.period :], n)

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        return np.asarray(self.sigma * np.hypot.accumulate(integrate(impulse(n), [self.period, *differences])))
