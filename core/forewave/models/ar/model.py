"""The autoregressive model, and the average of several orders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.linalg.products import weighted_lags
from forewave.linalg.roots import Roots
from forewave.models.linear import LinearModel
from forewave.models.model import Blend, Model
from forewave.models.uncertainty import ar_gradient, delta_method, lagged_at
from forewave.progress import tracked
from forewave.wording import listed

_GROUPS = 6


@dataclass(frozen=True, eq=False)
class Covariance:
    """`root()` is L, with sigma^2 L L^H the covariance of (constant, *ar) for (values - offset) / scale.

    L is rebuilt on demand, since those of a long sweep would fill the memory. `root` must pickle.
    """

    root: Callable[[], Floats]
    offset: float
    scale: float


@dataclass(frozen=True, eq=False)
class ArModel(LinearModel):
    """`truncated` says that singular values were dropped by choice. `moved` has the roots before stabilization."""

    truncated: bool = False
    covariance: Covariance | None = None
    moved: Roots | None = None

    @property
    def order(self) -> int:
        return len(self.ar)

    @property
    def label(self) -> str:
        return f"Order {self.order}"

    @property
    def unstabilized_roots(self) -> Roots | None:
        return self.moved

    def fitted(self, history: History) -> Floats:
        return _two_way_fit([self], np.ones(1), history)

    def against(self, history: History) -> slice:
        return slice(0, len(history) - self.order if history.backward and self.order else self.order)

    @property
    def coefficient_errors(self) -> Floats | None:
        if self.covariance is None or self.truncated or self.moved is not None:
            return None
        root, offset, scale = self.covariance.root(), self.covariance.offset, self.covariance.scale
        if root.shape[1] - 1 < np.count_nonzero(self.ar):  # rank deficient
            return None
        root[0] -= offset / scale * root[1:].sum(axis=0)
        units = np.append(self.sigma, np.full(self.order, self.sigma / scale))
        return np.asarray(np.linalg.norm(root, axis=1) * units)

    @property
    def ar_covariance_root(self) -> Floats | None:
        if self.covariance is None or self.coefficient_errors is None:
            return None
        return np.asarray(self.covariance.root()[1:] * (self.sigma / self.covariance.scale))

    def parameter_errors(self, history: History, n: int, differences: Sequence[int]) -> Floats:
        if self.covariance is None:
            return np.zeros(n)
        offset, scale = self.covariance.offset, self.covariance.scale
        recent = (history.values[len(history) - self.order :] - offset) / scale
        gradient = ar_gradient(self.ar, recent, (self.forecast(history, n) - offset) / scale, differences)
        return delta_method(gradient, self.covariance.root(), n)

    def as_data(self) -> dict[str, Any]:
        return {"order": self.order, **super().as_data()}


class ArAverage(Blend):
    """Orders of one AR algorithm, ascending."""

    @property
    def _models(self) -> tuple[ArModel, ...]:
        return cast(tuple[ArModel, ...], self.models)

    @property
    def orders(self) -> tuple[int, ...]:
        return tuple(model.order for model in self._models)

    def named(self, models: Sequence[Model]) -> str:
        return f"Order{'s' * (len(models) > 1)} {listed([cast(ArModel, model).order for model in models])}"

    def fitted(self, history: History) -> Floats:
        return _two_way_fit(self._models, self.weights, history)

    def residuals(self, history: History) -> Floats:
        """Those of the average of the filters, which is one filter."""
        constant = np.dot(self.weights, [model.constant for model in self._models]).item()
        return LinearModel(self.weights @ _padded(self._models), np.zeros(0), constant).residuals(history)

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        """The impulse response, and the delta method for the parameters.

        Both change slowly with the order, so the middle order of each of a few groups stands for its group.
        """
        errors = np.zeros(n)
        for group in tracked(np.array_split(np.arange(len(self.models)), min(len(self.models), _GROUPS))):
            middle = self._models[group[len(group) // 2]]
            sigma = self.weights[group] @ [self._models[index].sigma for index in group]
            errors += sigma * middle.error_growth(history, n, differences)
        return errors


def _padded(models: Sequence[ArModel]) -> Floats:
    """A row of coefficients for each of ascending orders."""
    ar = np.zeros((len(models), models[-1].order), models[-1].ar.dtype)
    for row, model in zip(ar, models, strict=True):
        row[: model.order] = model.ar
    return ar


def _two_way_fit(models: Sequence[ArModel], weights: Floats, history: History) -> Floats:
    """The weighted fit of ascending orders: forward in time from each one's order on, and backward before it.

    Past the highest order the average of the filters is one filter, so many orders cost no more than one.
    A complex model that runs against its own direction is conjugated, about the same level.
    """
    in_time = slice(None, None, -1 if history.backward else 1)
    y, order = np.ascontiguousarray(history.values[in_time]), models[-1].order
    ar, constants = _padded(models), np.array([model.constant for model in models])
    # 1 - sum(ar) takes the level to the constant, so conjugating it turns the constant by twice its angle.
    turn = np.exp(-2j * np.angle(1 - ar.sum(axis=1))) if np.iscomplexobj(ar) else 1.0
    (onward, constant), (back, back_constant) = [(ar, constants), (ar.conj(), constants * turn)][in_time]
    fit = np.full(len(y), weights @ constant, np.result_type(y, ar))
    if order:
        start, later = np.arange(order), np.pad(y[: 2 * order], (0, order), "edge")[1 : 2 * order]
        forward = lagged_at(y[:order], start, order + 1)[:, 1:] @ onward.T + constant
        backward = sliding_window_view(later, order) @ back.T + back_constant
        fit[:order] = np.where(start[:, None] < [model.order for model in models], backward, forward) @ weights
        fit[order:] += weighted_lags(y[:-1], weights @ onward)
    return fit[in_time]
