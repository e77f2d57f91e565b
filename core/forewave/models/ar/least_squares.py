"""AR models by least squares over all N - p rows, plain or within a signal space (Kumaresan and Tufts, 1982)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from forewave.arrays import Floats, standardize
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
    mirrored: bool = False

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
        return [self._model(factor.solve(signal), signal) for factor in self.system.sweep(orders)][::-1]

    def fit_lags(self, lags: Sequence[int], signal: int | None = None) -> ArModel:
        """The model whose only coefficients are at `lags`, the last of which is `highest`."""
        columns = np.array(lags) - 1
        factor = self.factor.only(columns.tolist())
        dense = self._model(self.system.only(columns.tolist()).solve(signal), signal)
        spread = np.eye(self.highest + 1)[:, [0, *lags]]
        covariance = Covariance(lambda: spread @ factor.covariance_root(), *self.standardized[1:])
        return replace(dense, ar=spread[1:, 1:] @ dense.ar, covariance=covariance)

    def mean(self) -> ArModel:
        """Order 0."""
        _, offset, scale = self.standardized
        covariance = Covariance(lambda: np.full((1, 1), self.constant / np.sqrt(len(self.values))), offset, scale)
        return ArModel(self.values, _NO_MA, _NO_MA, offset, int(self.constant), covariance=covariance)

    def singular_values(self, order: int) -> Floats:
        """Those of the lag matrix, in the data's units."""
        return np.asarray(linalg.svdvals(self.system.lowered(order).block) * self.standardized[2])

    def stabilize(self, model: ArModel, method: str) -> ArModel:
        """Move the roots that lie outside the circle, and refit the constant."""
        if method == "none" or not outside(model.roots).any():
            return model
        ar = coefficients_of(stabilized(model.roots, method))
        constant = self._in_data_units(self.factor.lowered(model.order).constant_for(ar), ar)
        return replace(model, ar=ar, constant=constant, unstabilized_roots=model.roots)

    def _model(self, solution: Solution, signal: int | None) -> ArModel:
        order = len(solution.weights)
        return ArModel(
            self.values,
            solution.weights,
            _NO_MA,
            self._in_data_units(solution.constant, solution.weights),
            solution.rank + self.constant,
            mirrored=self.mirrored,
            truncated=solution.rank == signal and signal < order,
            # Rebuilt on demand: the factors of a long sweep would fill the memory.
            covariance=Covariance(lambda: self.factor.lowered(order).covariance_root(), *self.standardized[1:]),
        )

    def _in_data_units(self, constant: float, ar: Floats) -> float:
        _, offset, scale = self.standardized
        return float(scale * constant + offset * (1 - ar.sum()))
