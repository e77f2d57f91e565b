"""Intermittent demand as a chance of any demand times its size, each smoothed (Teunter, Syntetos and Babai, 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, rms
from forewave.data.history import History
from forewave.linalg.recursion import impulse, integrate, recurse
from forewave.models.model import Model

_GAINS = (0.0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.7)
_SIZE_GAIN = 0.1
_RECENT = 500
_INTERMITTENT = 0.25  # the share of zeros at a mean interval of 1.32 (Syntetos, Boylan and Croston, 2005)


def is_intermittent(values: Floats) -> bool:
    return bool(values.min() == 0 and _INTERMITTENT < np.mean(values == 0) < 1)


@dataclass(frozen=True, eq=False)
class Rate(Model):
    """The chance moves by `gain` of each surprise."""

    gain: float
    count: int

    @classmethod
    def of(cls, history: History) -> "Rate":
        """The gains' mean, weighted by their likelihood."""
        demanded = history.values[-_RECENT:] > 0
        chances = np.array([_smoothed(demanded.astype(float), gain)[:-1] for gain in _GAINS]).clip(0.01, 0.99)
        likelihoods = np.log(np.where(demanded, chances, 1 - chances)).sum(axis=1)
        return cls(float(np.average(_GAINS, weights=np.exp(likelihoods - likelihoods.max()))), len(demanded))

    @property
    def label(self) -> str:
        return "Rate of demand"

    @property
    def df_resid(self) -> float:
        return max(1, self.count - 2)

    def _rates(self, values: Floats) -> Floats:
        """The expected demand before each value, and after the last."""
        demanded = values > 0
        sizes = _smoothed(values[demanded], _SIZE_GAIN) if demanded.any() else np.zeros(1)
        return np.asarray(_smoothed(demanded.astype(float), self.gain) * sizes[np.append(0, np.cumsum(demanded))])

    def residuals(self, history: History) -> Floats:
        return history.values - self._rates(history.values)[:-1]

    def forecast(self, history: History, n: int) -> Floats:
        return np.full(n, self._rates(history.values)[-1])

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        response = integrate(self.gain + (1 - self.gain) * impulse(n), differences)
        return np.asarray(rms(self.residuals(history)[-_RECENT:]) * np.hypot.accumulate(response))


def _smoothed(values: Floats, gain: float) -> Floats:
    """Simple exponential smoothing from the mean: the level before each value, and after the last."""
    start = values.mean(keepdims=True)
    return np.append(start, recurse(np.array([1 - gain]), gain * values, start))
