"""A model of transformed values, as a model of the values themselves."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Self, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from forewave.arrays import Floats, centre
from forewave.data.history import History
from forewave.errors import ForewaveError
from forewave.linalg.recursion import integrate
from forewave.models.coefficient import Coefficient
from forewave.models.linear import LinearModel
from forewave.models.model import Model
from forewave.models.modes.component import Component

Method = Callable[[History], Model]
F = TypeVar("F", bound=Callable[..., Any])


def remembered(function: F) -> F:
    """Keeps each answer for as long as its history lives, since many models ask the same. The other arguments hash."""
    answers: WeakKeyDictionary[History, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def recalled(*arguments: Any) -> Any:
        history = next(each for each in arguments if isinstance(each, History))
        known, key = answers.setdefault(history, {}), tuple(each for each in arguments if each is not history)
        if key not in known:
            known[key] = function(*arguments)
        return known[key]

    return cast(F, recalled)


@dataclass(frozen=True)
class Transform:
    """What a model sees of a history, and the way back. Whatever it takes from the values is state, found anew in each.

    This one changes nothing.
    """

    def inner(self, history: History) -> History:
        return history

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        return model.forecast(self.inner(history), n)

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        return model.standard_errors(self.inner(history), n, differences)

    def outer_errors(self, errors: Floats, history: History) -> Floats:
        """One-step errors of the last values, from those of the last inner values."""
        return errors

    def fit(self, method: Method, history: History) -> "TransformedModel":
        return TransformedModel(self, method(self.inner(history)))


@dataclass(frozen=True, eq=False)
class TransformedModel(Model):
    transform: Transform
    model: Model
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or self.model.label

    @property
    def df_resid(self) -> float:
        return self.model.df_resid

    def forecast(self, history: History, n: int) -> Floats:
        return self.transform.forecast(self.model, history, n)

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        return self.transform.standard_errors(self.model, history, n, differences)

    def residuals(self, history: History) -> Floats:
        return self.transform.outer_errors(self.model.residuals(self.transform.inner(history)), history)

    def fitted(self, history: History) -> Floats:
        inner = self.transform.inner(history)
        errors = self.transform.outer_errors(inner.values - self.model.fitted(inner), history)
        return history.values - np.pad(errors, (len(history) - len(errors), 0))

    def adapted(self, history: History) -> Self:
        return replace(self, model=self.model.adapted(self.transform.inner(history)))

    def coefficients(self) -> tuple[Coefficient, ...]:
        return self.model.coefficients()

    def linear_parts(self) -> list[tuple[float, LinearModel]]:
        return self.model.linear_parts()

    def modes(self, history: History) -> tuple[Component, ...]:
        return self.model.modes(self.transform.inner(history))

    def baseline(self, history: History) -> tuple[Coefficient, ...]:
        return self.model.baseline(self.transform.inner(history))


@dataclass(frozen=True)
class Logarithm(Transform):
    @remembered
    def inner(self, history: History) -> History:
        if history.values.min() <= 0:
            raise ForewaveError("This model works on the log of the values, so it needs them all above zero.")
        return history.with_values(np.log(history.values))

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        return np.exp(super().forecast(model, history, n))

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        return self.forecast(model, history, n) * super().standard_errors(model, history, n, differences)

    def outer_errors(self, errors: Floats, history: History) -> Floats:
        return np.asarray(-history.values[len(history) - len(errors) :] * np.expm1(-errors))


@dataclass(frozen=True)
class Differences(Transform):
    lags: tuple[int, ...] = (1,)

    def _stages(self, history: History) -> list[Floats]:
        """The values, and what each difference in turn leaves of them."""
        if len(history) < sum(self.lags) + 2:
            raise ForewaveError(f"The differences of this model need {sum(self.lags) + 2:,} points.")
        stages = [history.values]
        for lag in self.lags:
            stages.append(stages[-1][lag:] - stages[-1][:-lag])
        return stages

    @remembered
    def inner(self, history: History) -> History:
        return history.with_values(self._stages(history)[-1])

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        path = super().forecast(model, history, n)
        for lag, values in zip(self.lags[::-1], self._stages(history)[-2::-1], strict=True):
            path = integrate(np.append(values[-lag:], path), [lag])[lag:]
        return path

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        return super().standard_errors(model, history, n, (*self.lags, *differences))


@dataclass(frozen=True)
class Line(Transform):
    """A straight line of so much a sample, through the mean."""

    slope: float

    @classmethod
    def of(cls, values: Floats) -> "Line":
        times = np.arange(len(values)) - (len(values) - 1) / 2
        return cls(float((times / (times @ times)) @ (values - centre(values))))

    @remembered
    def inner(self, history: History) -> History:
        times = np.arange(len(history)) - (len(history) - 1) / 2
        return history.with_values(history.values - centre(history.values) - self.slope * times)

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        times = (len(history) + 1) / 2 + np.arange(n)
        return np.asarray(centre(history.values) + (self.slope * times + super().forecast(model, history, n)))

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        """`model` is AR. A wrong slope biases its shocks, by more the further they lie from the middle of the data."""
        count, noise = len(history), model.linear_parts()[0][1]
        # A fitted line takes up part of any wandering, so the noise seems less persistent than it is (Kendall, 1954).
        total = float(noise.ar.sum())
        missed = np.clip((2 + 4 * total) / count, 0, max(0, 1 - total))
        noise = replace(noise, ar=noise.ar + missed * np.eye(1, len(noise.ar))[0])
        bias = np.abs(np.cumsum(noise.response(n, differences))) * (0.5 + np.arange(n) / count) * np.sqrt(12 / count)
        return np.asarray(np.hypot(noise.standard_errors(self.inner(history), n, differences), noise.sigma * bias))
