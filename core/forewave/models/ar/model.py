"""The autoregressive model, and the average of several orders."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forewave.arrays import Floats
from forewave.linalg.products import weighted_lags
from forewave.linalg.roots import Roots
from forewave.models.ar.band import ArBand
from forewave.models.linear import LinearModel
from forewave.models.model import Blend
from forewave.models.uncertainty import ar_gradient, delta_method, lagged_at


@dataclass(frozen=True, eq=False)
class Covariance:
    """`root()` is L, with sigma^2 L L' the covariance of (constant, *ar) for (values - offset) / scale."""

    root: Callable[[], Floats]
    offset: float
    scale: float


@dataclass(frozen=True, eq=False)
class ArModel(LinearModel):
    """`mirrored` says that the values are reversed; `truncated` that singular values were dropped by choice."""

    mirrored: bool = False
    truncated: bool = False
    covariance: Covariance | None = None
    unstabilized_roots: Roots | None = None  # set where stabilization moved any

    @property
    def order(self) -> int:
        return len(self.ar)

    @property
    def label(self) -> str:
        return f"Order {self.order}"

    @cached_property
    def fitted(self) -> Floats:
        return _two_way_fit([self], np.ones(1))

    @property
    def against(self) -> slice:
        return slice(0, len(self.values) - self.order if self.mirrored and self.order else self.order)

    @property
    def coefficient_errors(self) -> Floats | None:
        if self.covariance is None or self.truncated or self.unstabilized_roots is not None:
            return None
        root, offset, scale = self.covariance.root(), self.covariance.offset, self.covariance.scale
        if root.shape[1] - 1 < np.count_nonzero(self.ar):  # rank deficient
            return None
        root[0] -= offset / scale * root[1:].sum(axis=0)
        units = np.append(self.sigma, np.full(self.order, self.sigma / scale))
        return np.asarray(np.linalg.norm(root, axis=1) * units)

    def parameter_errors(self, n: int, differences: Sequence[int]) -> Floats:
        if self.covariance is None:
            return np.zeros(n)
        offset, scale = self.covariance.offset, self.covariance.scale
        history = (self.values[len(self.values) - self.order :] - offset) / scale
        gradient = ar_gradient(self.ar, history, (self.extend(n) - offset) / scale, differences)
        return delta_method(gradient, self.covariance.root(), n)


class ArAverage(Blend):
    """Orders of one AR algorithm, ascending."""

    @property
    def orders(self) -> tuple[ArModel, ...]:
        return cast(tuple[ArModel, ...], self.models)

    @cached_property
    def fitted(self) -> Floats:
        return _two_way_fit(self.orders, self.weights)

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        band = ArBand(self.orders, self.weights, n, differences)
        # A truncated model's residuals are not white, so its impulse response says little about its errors.
        return band.by_record() if any(model.truncated for model in self.orders) else band.calibrated()


def _two_way_fit(models: Sequence[ArModel], weights: Floats) -> Floats:
    """The weighted fit of ascending orders: forward in time from each one's order on, and backward before it.

    Past the highest order the average of the filters is one filter, so many orders cost no more than one.
    """
    highest = models[-1]
    in_time = slice(None, None, -1 if highest.mirrored else 1)
    y, order = np.ascontiguousarray(highest.values[in_time]), highest.order
    fit = np.full(len(y), weights @ [model.constant for model in models])
    if order:
        ar = np.zeros((len(models), order))
        for row, model in zip(ar, models, strict=True):
            row[: model.order] = model.ar
        start = np.arange(order)
        forward = lagged_at(y[:order], start, order + 1)[:, 1:] @ ar.T
        backward = sliding_window_view(y[1 : 2 * order], order) @ ar.T
        fit[:order] += np.where(start[:, None] < [model.order for model in models], backward, forward) @ weights
        fit[order:] += weighted_lags(y[:-1], weights @ ar)
    return fit[in_time]
