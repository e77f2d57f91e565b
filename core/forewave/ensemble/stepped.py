"""Steps and a model together, as one model of the values before the steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.intervals.prediction import forecast_errors
from forewave.models.model import Model
from forewave.settings import Settings
from forewave.transforms.pipeline import Prepared, prepare
from forewave.transforms.step import Step


def after_steps(values: Floats, steps: tuple[Step, ...]) -> Prepared:
    return prepare(Series(Axis.even(len(values)), values), Settings(steps=steps))


@dataclass(frozen=True, eq=False)
class Stepped:
    """`model` was fitted to `prepared.values`."""

    label: str
    prepared: Prepared
    model: Model

    @property
    def values(self) -> Floats:
        return self.prepared.input.y

    @cached_property
    def fitted(self) -> Floats:
        return self.prepared.restore_fit(self.model.fitted)

    @property
    def against(self) -> slice:
        return slice(0, len(self.values) - len(self.model.residuals))

    @cached_property
    def residuals(self) -> Floats:
        return (self.values - self.fitted)[self.against.stop :]

    @property
    def df_resid(self) -> float:
        return self.model.df_resid

    def extend(self, n: int) -> Floats:
        return self.prepared.restore_forecast(self.model.extend(n))

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        """Half the width of the band of one standard error, once the steps are undone."""
        middle, errors = self.model.extend(n), forecast_errors(self.prepared, self.model, n, differences)
        lower, _, upper = self.prepared.restore_band(np.array([middle - errors, middle, middle + errors]))
        return np.asarray((upper - lower) / 2)
