"""What every model offers, and the weighted average of models, which is a model too."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from forewave.arrays import Floats
from forewave.progress import tracked


class Model(Protocol):
    """A model always runs forward over its `values`; to predict the past it is given them reversed."""

    @property
    def label(self) -> str: ...

    @property
    def values(self) -> Floats: ...

    @property
    def fitted(self) -> Floats:
        """One estimate for each value."""

    @property
    def against(self) -> slice:
        """The fitted values that were estimated against the model's direction, or not at all."""

    @property
    def residuals(self) -> Floats:
        """The one-step errors in the model's direction; they belong to the last values."""

    @property
    def df_resid(self) -> float:
        """The degrees of freedom of `standard_errors`."""

    def extend(self, n: int) -> Floats:
        """The next n values."""

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        """The SD of the errors of `extend`, once differences at the given lags are undone."""


@dataclass(frozen=True, eq=False)
class Blend:
    """Models of the same values, with weights that sum to 1."""

    models: tuple[Model, ...]
    weights: Floats

    @classmethod
    def equal(cls, models: Sequence[Model]) -> "Blend":
        return cls(tuple(models), np.full(len(models), 1 / len(models)))

    @property
    def label(self) -> str:
        return self.models[0].label if len(self.models) == 1 else "Average"

    @property
    def values(self) -> Floats:
        return self.models[0].values

    @cached_property
    def fitted(self) -> Floats:
        return self.average([model.fitted for model in tracked(self.models)])

    @property
    def against(self) -> slice:
        return max((model.against for model in self.models), key=lambda part: len(self.values[part]))

    @cached_property
    def residuals(self) -> Floats:
        count = min(len(model.residuals) for model in self.models)
        return self.average([model.residuals[len(model.residuals) - count :] for model in self.models])

    @property
    def df_resid(self) -> float:
        return float(self.weights @ [model.df_resid for model in self.models])

    def extend(self, n: int) -> Floats:
        return self.average([model.extend(n) for model in self.models])

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        # The models meet the same future, so their errors add in step and averaging does not shrink them.
        return self.average([model.standard_errors(n, differences) for model in tracked(self.models)])

    def average(self, rows: Sequence[Floats] | Floats) -> Floats:
        """The weighted mean of one row a model; exact where they agree."""
        first = rows[0]
        total = np.zeros(len(first))
        for weight, row in zip(self.weights[1:].tolist(), rows[1:], strict=True):
            total += weight * (row - first)
        return first + total
