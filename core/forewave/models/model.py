"""What every fitted model offers, and the weighted average of models, which is a model too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.models.coefficient import Coefficient
from forewave.progress import tracked
from forewave.wording import listed

if TYPE_CHECKING:
    from forewave.models.linear import LinearModel
    from forewave.models.modes.component import Component


class Model:
    """Parameters and their uncertainty, as a frozen dataclass that pickles. The data is handed to each method.

    A model always runs forward over a history; to predict the past it is given a reversed one.
    """

    if TYPE_CHECKING:  # each may be a field or a property

        @property
        def label(self) -> str: ...

        @property
        def df_resid(self) -> float:
            """The degrees of freedom that the fit left."""

    def forecast(self, history: History, n: int) -> Floats:
        """The next n values."""
        raise NotImplementedError

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        """The SD of the forecast's errors, once differences at the given lags are undone."""
        raise NotImplementedError

    def residuals(self, history: History) -> Floats:
        """The one-step errors of the last values. The first values may have none."""
        raise NotImplementedError

    def fitted(self, history: History) -> Floats:
        """One estimate for each value. By default, a value that has no residual stands for itself."""
        residuals = self.residuals(history)
        return history.values - np.pad(residuals, (len(history) - len(residuals), 0))

    def against(self, history: History) -> slice:
        """The fitted values that were estimated against the model's direction, or not at all."""
        return slice(0, len(history) - len(self.residuals(history)))

    def adapted(self, history: History) -> Self:
        """The same parameters for another record, with any state that the model keeps taken from that record."""
        return self

    # A model describes itself through the methods below, so that no view or export needs to know its class.

    def coefficients(self) -> tuple[Coefficient, ...]:
        return ()

    def linear_parts(self) -> list[tuple[float, "LinearModel"]]:
        """The difference equations inside it, each with its weight. They give its poles, zeros and spectrum."""
        return []

    def modes(self, history: History) -> tuple["Component", ...]:
        """The sinusoids that it fits as such, in the axis' units and with t from the oldest value."""
        return ()

    def baseline(self, history: History) -> tuple[Coefficient, ...]:
        """The terms in t that its `modes` lie on."""
        return ()

    def remarks(self) -> tuple[str, ...]:
        """Sentences on how the fit went."""
        return ()

    def as_data(self) -> dict[str, Any]:
        """What `--json` gives for it, beside its label, weight, coefficients and forecast."""
        return {}


@dataclass(frozen=True, eq=False)
class Blend(Model):
    """Models of the same values, with weights that sum to 1."""

    models: tuple[Model, ...]
    weights: Floats

    @classmethod
    def equal(cls, models: Sequence[Model]) -> Self:
        return cls(tuple(models), np.full(len(models), 1 / len(models)))

    @property
    def label(self) -> str:
        return self.models[0].label if len(self.models) == 1 else "Average"

    @property
    def df_resid(self) -> float:
        return float(self.weights @ [model.df_resid for model in self.models])

    @property
    def orders(self) -> tuple[int, ...]:
        """Those of its models, if they are one method's at ascending orders."""
        return ()

    def named(self, models: Sequence[Model]) -> str:
        """Some of its models, as the subject of a sentence."""
        return listed([model.label for model in models])

    def paths(self, history: History, n: int) -> Floats:
        """Each model's forecast, one a row."""
        paths = np.empty((len(self.models), n), np.result_type(history.values, float))
        for path, model in zip(paths, tracked(self.models), strict=True):
            path[:] = model.forecast(history, n)
        return paths

    def forecast(self, history: History, n: int) -> Floats:
        return self.average(self.paths(history, n))

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        # The models meet the same future, so their errors are fully correlated and averaging does not shrink them.
        return self.average([model.standard_errors(history, n, differences) for model in tracked(self.models)])

    def residuals(self, history: History) -> Floats:
        each = [model.residuals(history) for model in tracked(self.models)]
        count = min(map(len, each))
        return self.average([residuals[len(residuals) - count :] for residuals in each])

    def fitted(self, history: History) -> Floats:
        return self.average([model.fitted(history) for model in tracked(self.models)])

    def against(self, history: History) -> slice:
        return max((model.against(history) for model in self.models), key=lambda part: len(history.values[part]))

    def adapted(self, history: History) -> Self:
        return replace(self, models=tuple(model.adapted(history) for model in self.models))

    def linear_parts(self) -> list[tuple[float, "LinearModel"]]:
        members = zip(self.weights.tolist(), self.models, strict=True)
        return [(share * weight, part) for share, model in members for weight, part in model.linear_parts()]

    def modes(self, history: History) -> tuple["Component", ...]:
        """Those of the first model that has any."""
        return next(filter(None, (model.modes(history) for model in self.models)), ())

    def average(self, rows: Sequence[Floats] | Floats) -> Floats:
        """The weighted mean of one row a model; exact where they agree."""
        first = rows[0]
        total = np.zeros_like(first)
        for weight, row in zip(self.weights[1:].tolist(), rows[1:], strict=True):
            total += weight * (row - first)
        return first + total
