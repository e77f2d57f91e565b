"""AR models by least squares over all N - p rows, plain or within a signal space (Kumaresan and Tufts, 1982)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import linalg

from forewave.arrays import Floats, rms, standardize
from forewave.linalg.factor import Factor, Solution, factorize
from forewave.linalg.lagged import Lagged
from forewave.linalg.roots import coefficients_of, outside, stabilized
from forewave.models.ar.model import ArModel, Covariance

_NO_MA = np.zeros(0)


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """Fits any order up to `highest` from one factorisation. `normal` solves the normal equations."""

    values: Floats
    highest: int
    constant: bool = True
    normal: bool = False

    @cached_property
    def standardized(self) -> tuple[Floats, float, float]:
        return standardize(self.values, centred=self.constant)

    @cached_property
    def factor(self) -> Factor:
        problem = Lagged.autoregression(self.standardized[0], self.constant)
        return factorize([problem], self.highest, normal=self.normal)

    @property
    def system(self) -> Factor:
        """The equations that the coefficients solve."""
        return self.factor

    def nested_rss(self) -> Floats:
        """How well the orders 0, 1, ... fit, for choosing among them."""
        return self.factor.nested_rss()

    def fit(self, orders: Sequence[int], signal: int | None = None) -> list[ArModel]:
        """One model for each order, ascending."""
        own = None if self.system is self.factor else self.factor.sweep(orders)
        models = []
        for system in self.system.sweep(orders):
            solution, factor = system.solve(signal), next(own) if own else system
            root = partial(_covariance_root, self._head, factor.taps)
            solved = factor is system and solution.rank == factor.taps  # the factor's corner is then the residual
            rss = abs(factor.r.item(-1)) ** 2 if solved else _rss(factor, solution.constant, solution.weights)
            models.append(self._model(solution, signal, rss, root))
        return models[::-1]

    def fit_lags(self, lags: Sequence[int], signal: int | None = None) -> ArModel:
        """The model whose only coefficients are at `lags`, the last of which is `highest`."""
        columns = [lag - 1 for lag in lags]
        factor, solution = self.factor.only(columns), self.system.only(columns).solve(signal)
        spread = np.eye(self.highest + 1)[:, [0, *lags]]
        root = partial(np.matmul, spread, factor.covariance_root())
        dense = self._model(solution, signal, _rss(factor, solution.constant, solution.weights), root, self.highest)
        return replace(dense, ar=spread[1:, 1:] @ dense.ar)

    def mean(self) -> ArModel:
        """Order 0."""
        z = self.standardized[0]
        root = partial(np.full, (1, 1), self.constant / math.sqrt(len(z)))
        return self._model(Solution(z[:0], 0.0, 0), None, len(z) * rms(z) ** 2, root)

    def singular_values(self, order: int) -> Floats:
        """Those of the lag matrix, in the data's units."""
        return np.asarray(linalg.svdvals(self.system.lowered(order).block) * self.standardized[2])

    def stabilize(self, model: ArModel, method: str) -> ArModel:
        """Move the roots that lie outside the circle, and refit the constant."""
        if method == "none" or not outside(model.roots).any():
            return model
        ar = coefficients_of(stabilized(model.roots, method), real=np.isrealobj(model.ar))
        factor = self.factor.lowered(model.order)
        constant = factor.constant_for(ar)
        sigma = self.standardized[2] * math.sqrt(_rss(factor, constant, ar) / model.df_resid)
        return replace(model, ar=ar, constant=self._in_data_units(constant, ar), sigma=sigma, moved=model.roots)

    @cached_property
    def _head(self) -> Factor:
        """The factor with only the first values, which are all that it needs to be lowered."""
        first = self.standardized[0][: self.highest + 1].copy()
        return replace(self.factor, problems=[Lagged.autoregression(first, self.constant)])

    def _model(
        self, solution: Solution, signal: int | None, rss: float, root: Callable[[], Floats], order: int | None = None
    ) -> ArModel:
        """`rss` and `root` are those of the standardized values."""
        count, (_, offset, scale) = len(solution.weights), self.standardized
        parameters, rows = solution.rank + self.constant, len(self.values) - (order or count)
        return ArModel(
            solution.weights,
            _NO_MA,
            self._in_data_units(solution.constant, solution.weights),
            scale * math.sqrt(rss / max(1, rows - parameters)),
            parameters,
            rows,
            truncated=solution.rank == signal and signal < count,
            covariance=Covariance(root, offset, scale),
        )

    def _in_data_units(self, constant: float, ar: Floats) -> Any:
        _, offset, scale = self.standardized
        return scale * constant + offset * (1 - sum(ar.tolist()))


def _rss(factor: Factor, constant: float, weights: Floats) -> float:
    errors = factor.r[:, factor.lead : -1] @ weights - factor.r[:, -1]
    errors[0] += factor.r[0, 0] * constant
    return float(np.vdot(errors, errors).real)


def _covariance_root(factor: Factor, order: int) -> Floats:
    return factor.lowered(order).covariance_root()
