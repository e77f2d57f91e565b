"""The ARMA model, and what is known about its estimate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import linalg

from forewave.arrays import Bools, Floats, rms
from forewave.data.history import History
from forewave.linalg.descent import Optimum
from forewave.linalg.recursion import integrate
from forewave.models.ar.burg import Burg
from forewave.models.ar.order import best_fit
from forewave.models.arma.likelihood import Likelihood
from forewave.models.arma.pem import PredictionError
from forewave.models.arma.spec import ArmaSpec
from forewave.models.linear import LinearModel
from forewave.progress import tracked

_EDGE = 1 - 1e-4
_CANCELLING = 0.1
_SINGULAR = 1e-10


@dataclass(frozen=True, eq=False)
class Estimate:
    """The best optimum for (values - offset) / scale, which `reached` of the `starts` led to."""

    error: PredictionError
    likelihood: Likelihood | None
    optimum: Optimum
    offset: float
    scale: float
    starts: int
    reached: int

    @property
    def spec(self) -> ArmaSpec:
        return self.error.spec

    @cached_property
    def point(self) -> Floats:
        """The optimum with the constant first, where the likelihood has the mean."""
        point = self.optimum.point.copy()
        if self.likelihood:
            point[0] *= self.spec.polynomials(self.spec.terms(point)[0])[0].sum()
        return point

    def errors(self, z: Floats) -> Floats:
        """Those of standardized values from t = p on. The likelihood estimates the earlier ones, which are else 0."""
        if self.likelihood and (exact := Likelihood(z, self.spec).evaluate(self.optimum.point)):
            return exact.shocks[self.spec.memory :]
        return PredictionError(z, self.spec, self.spec.memory).errors(self.point)

    def model_at(self, point: Floats) -> LinearModel:
        """A model of the standardized values."""
        poles, zeros = self.spec.polynomials(self.spec.terms(point)[0])
        return LinearModel(-poles[1:], zeros[1:], float(point[0]))


@dataclass(frozen=True, eq=False)
class ArmaModel(LinearModel):
    """`ar` and `ma` hold the seasonal factors multiplied out."""

    estimate: Estimate = field(repr=False, kw_only=True)

    @classmethod
    def of(cls, estimate: Estimate) -> "ArmaModel":
        model, parameters = estimate.model_at(estimate.point), estimate.spec.parameters
        constant = estimate.scale * model.constant + estimate.offset * (1 - float(model.ar.sum()))
        errors = estimate.errors(estimate.error.values)
        sigma = estimate.scale * rms(errors) * math.sqrt(len(errors) / max(1, len(errors) - parameters))
        return cls(model.ar, model.ma, constant, sigma, parameters, len(errors), estimate=estimate)

    @property
    def order(self) -> tuple[int, int]:
        return self.estimate.spec.p, self.estimate.spec.q

    @property
    def label(self) -> str:
        return self.estimate.spec.label

    @property
    def starts(self) -> int:
        return self.estimate.starts

    @property
    def reached(self) -> int:
        """How many of the starts led to this optimum."""
        return self.estimate.reached

    @property
    def converged(self) -> bool:
        return self.estimate.optimum.converged

    @property
    def on_boundary(self) -> bool:
        """A pole or a zero lies on the unit circle."""
        return bool((np.abs(self.estimate.point[1:]) > _EDGE).any())

    @property
    def cancelling(self) -> bool:
        """A pole and a zero of like factors nearly coincide. Beside the circle, even a close pair makes a peak."""
        roots = self.estimate.spec.factor_roots(self.estimate.point)
        return any(
            abs(pole - zero) < min(_CANCELLING, 1 - abs(pole))
            for poles, zeros in zip(roots[:2], roots[2:], strict=True)
            for pole, zero in product(poles, zeros)
        )

    @property
    def status(self) -> str:
        reached = f"{self.reached} of {self.starts} starts reached the best optimum"
        state = "converged" if self.converged else "did not converge"
        edge = ", and ended on the boundary: a pole or a zero is on the unit circle" if self.on_boundary else ""
        return f"{reached if self.starts > 1 else 'One start was tried'}. The search {state}{edge}."

    def remarks(self) -> tuple[str, ...]:
        return (*super().remarks(), self.status)

    def whitened(self, values: Floats) -> Floats:
        """The linear filter whose sum of squares the fit minimised, without the constant."""
        estimate = self.estimate
        point = np.append(0.0, estimate.point[1:])
        if estimate.likelihood and (exact := Likelihood(values, estimate.spec).evaluate(point)):
            return np.append(exact.start, exact.shocks)
        return PredictionError(values, estimate.spec, estimate.spec.memory).errors(point)

    def residuals(self, history: History) -> Floats:
        estimate = self.estimate
        return estimate.scale * estimate.errors((history.values - estimate.offset) / estimate.scale)

    @cached_property
    def log_likelihood(self) -> float:
        """Exact for "ml"; for "pem", given the first p values."""
        estimate = self.estimate
        count = len(estimate.error.values) if estimate.likelihood else estimate.error.count
        spread = math.log(2 * math.pi * max(estimate.optimum.loss, 1e-32)) + 2 * math.log(estimate.scale)
        return -count / 2 * (spread + 1)

    def fitted(self, history: History) -> Floats:
        """A stationary process looks the same backward, which gives the first p points.

        A drift does not, and an MA root near the circle sums that error over the whole record. So those first errors
        are kept within the model's largest own.
        """
        order, residuals = len(self.ar), self.residuals(history)
        early = super().residuals(History.of(history.values[::-1]))[::-1][:order]
        unreached = history.values[len(early) : order] - self.estimate.offset
        largest = np.abs(residuals).max()
        return history.values - np.append(np.clip(np.append(early, unreached), -largest, largest), residuals)

    @cached_property
    def coefficient_errors(self) -> Floats | None:
        """From the loss's curvature, so only at an isolated optimum inside the boundary."""
        estimate, spec = self.estimate, self.estimate.spec
        if self.on_boundary or not self.converged:
            return None
        point, likelihood = estimate.optimum.point, estimate.likelihood
        hessian = likelihood.hessian(point) if likelihood else estimate.error(point)[1](True)[1]
        if hessian is None or (root := _inverse_root(hessian, spec.bounds > 0)).shape[1] < spec.parameters:
            return None
        count = len(estimate.error.values) if likelihood else estimate.error.count
        terms = spec.jacobian(spec.terms(point)[1]) @ root
        terms *= math.sqrt(2 * estimate.optimum.loss / (count - spec.parameters))
        by_ar = terms[1 : 1 + len(spec.ar_lags)].sum(axis=0)
        if likelihood:
            terms[0] = terms[0] * (1 - self.ar.sum()) - point[0] * by_ar
        terms[0] -= estimate.offset / estimate.scale * by_ar
        errors = np.zeros(1 + len(self.ar) + len(self.ma))
        errors[[0, *spec.ar_lags, *(len(self.ar) + spec.ma_lags)]] = np.linalg.norm(terms, axis=1)
        errors[0] *= estimate.scale
        return errors

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        errors = super().standard_errors(history, n, differences)
        if not (differences and all(self.order) and self.order == (len(self.ar), len(self.ma))):
            return errors
        # A spare pole and zero can notch the spectrum at frequency 0 by chance, and the band of the summed
        # differences would then stop growing. An AR model has no zeros, so its errors are the least allowed.
        return np.maximum(errors, best_fit(history.values, method=Burg).standard_errors(history, n, differences))

    def as_data(self) -> dict[str, Any]:
        names = ("coefficient_errors", "zeros", "starts", "reached", "converged", "on_boundary", "log_likelihood")
        return {"order": self.order, **super().as_data(), **{name: getattr(self, name) for name in names}}

    def parameter_errors(self, history: History, n: int, differences: Sequence[int]) -> Floats:
        """The delta method along each axis of the covariance. Roots on the boundary stay there."""
        estimate, point = self.estimate, self.estimate.point
        root = _inverse_root(estimate.error.information(point), np.abs(point) < _EDGE * estimate.spec.bounds)
        z = History.of((history.values - estimate.offset) / estimate.scale)
        forecast, errors = estimate.model_at(point).forecast(z, n), np.zeros(n)
        for axis in tracked(list(root.T)):
            step = 1e-7 / np.abs(axis).max()
            change = estimate.model_at(point + step * axis).forecast(z, n) - forecast
            errors = np.hypot(errors, integrate(change / step, differences))
        return errors


def _inverse_root(matrix: Floats, free: Bools) -> Floats:
    """L, with L L' the inverse among the free coordinates, less the directions that have no curvature."""
    free = free & (matrix.diagonal() > 0)
    norms = np.sqrt(matrix.diagonal()[free])
    values, vectors = linalg.eigh(matrix[np.ix_(free, free)] / np.outer(norms, norms))
    curved = values > _SINGULAR
    root = np.zeros((len(matrix), int(curved.sum())))
    root[free] = vectors[:, curved] / np.sqrt(values[curved]) / norms[:, None]
    return root
