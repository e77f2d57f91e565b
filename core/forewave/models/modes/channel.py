"""Modes as a forecasting model of one channel."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.models.linear import LinearModel
from forewave.models.model import Model
from forewave.models.modes.component import Component
from forewave.models.modes.model import Decay, Modal


@dataclass(frozen=True, eq=False)
class ChannelModes(Model):
    """The amplitudes and the baseline are state, and come from the history, `start` samples after its oldest.

    A decay has a direction of its own, so a backward history is fitted in the order of time and then traced back.
    """

    modal: Modal
    start: int
    df_resid: float
    noise: LinearModel

    @property
    def label(self) -> str:
        return self.modal.label

    def _decay(self, history: History, start: int | None) -> Decay:
        return self.modal.on(history.values[None, :: -1 if history.backward else 1], start)

    def forecast(self, history: History, n: int) -> Floats:
        return np.asarray(self._decay(history, self.start).extend(n, backward=history.backward)[0])

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        """Those of both parts together, in complex data. There are no `differences`: the procedure refuses them."""
        decay = self._decay(history, self.start)
        return np.asarray(decay.standard_errors(n, backward=history.backward)[0] * math.sqrt(decay.fit.parts))

    def residuals(self, history: History) -> Floats:
        residuals = self._decay(history, self.start).residuals[0]
        if not history.backward:
            return np.asarray(residuals)
        return np.append(residuals[::-1], (history.values - self.fitted(history))[len(residuals) :])

    def fitted(self, history: History) -> Floats:
        return np.asarray(self._decay(history, self.start).fitted[0, :: -1 if history.backward else 1])

    def against(self, history: History) -> slice:
        return slice(len(history) - self.start, len(history)) if history.backward else slice(0, self.start)

    def adapted(self, history: History) -> Self:
        return replace(self, start=self._decay(history, None).start)

    def linear_parts(self) -> list[tuple[float, LinearModel]]:
        return [(1.0, self.noise)]

    def modes(self, history: History) -> tuple[Component, ...]:
        return tuple(part.per(history.axis.step) for part in self._decay(history, self.start).components)
