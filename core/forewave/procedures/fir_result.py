"""The result of the FIR procedure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.io.infer.memory import as_series
from forewave.models.system.fir import FirModel
from forewave.result import Result
from forewave.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class FirResult(Result):
    """The predicted points are the outputs for held-out or test inputs; there may be none."""

    @property
    def model(self) -> FirModel:
        return cast(FirModel, self.blend.models[0])

    @property
    def taps(self) -> Floats:
        """Lag 0 first."""
        return self.model.taps

    @property
    def rank(self) -> int:
        return self.model.rank

    @property
    def scored(self) -> Bools:
        """The valid outputs only."""
        scored = self.prepared.scored.copy()
        scored[: len(scored) - len(self.model.residuals)] = False
        return scored

    @cached_property
    def overshoot(self) -> Floats:
        """A filter without feedback cannot diverge."""
        return np.zeros(1)

    def predict(self, u: Any) -> Floats:
        """The taps applied to another input: its len(u) - len(taps) + 1 valid outputs, NaN near a gap."""
        values = as_series(u).y
        if len(values) < len(self.taps):
            raise ForewaveError(
                f"The input has {counted(len(values), 'point')}, and {self.model.label} need {len(self.taps)}."
            )
        return np.convolve(values, self.taps, "valid") if np.isnan(values).any() else self.model.outputs(values)

    def mae(self, u: Any, y: Any) -> float:
        """The mean absolute error over the valid outputs of another input and output."""
        u, y = as_pair(u, y)
        error = mean_error(y.y[len(self.taps) - 1 :], self.predict(u))
        if np.isinf(error):
            raise ForewaveError("Every valid output is missing, or follows a gap in the input.")
        return error


def as_pair(u: Any, y: Any) -> tuple[Series, Series]:
    u, y = as_series(u), as_series(y)
    if len(u) != len(y):
        raise ForewaveError(
            f"The input has {counted(len(u), 'point')} and the output {len(y):,}: give one output for each input."
        )
    return u, y


def mean_error(actual: Floats, predicted: Floats) -> float:
    """Gaps are left out; infinite where there is nothing else."""
    errors = actual - predicted
    np.abs(errors, out=errors)
    if len(errors) and not np.isnan(mean := float(errors.mean())):
        return mean
    known = errors[~np.isnan(errors)]
    return float(known.mean()) if len(known) else np.inf
