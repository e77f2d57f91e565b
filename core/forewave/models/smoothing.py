"""Exponential smoothing with a damped trend (Gardner and McKenzie, 1985), in its ARIMA(1,1,2) form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, standardize
from forewave.models.linear import LinearModel
from forewave.models.model import Blend

# A function from rows of smoothing constants to the rows of ar and ma that they stand for.
Equation = Callable[[Floats], tuple[Floats, Floats]]

LEVEL_GAINS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_DAMPINGS = (0.8, 0.9, 0.96, 1.0)
_SLOPE_GAINS = (0.0, 0.02, 0.1)  # as shares of the level's gain
_GRID = np.array(list(product(_DAMPINGS, _SLOPE_GAINS, LEVEL_GAINS)))
_RECENT = 300  # values that choose the constants
_TEMPER = 2.0


@dataclass(frozen=True, eq=False)
class Smoothing(LinearModel):
    """`errors` are the one-step errors of all the values, from the best starting state."""

    errors: Floats = field(kw_only=True)

    @property
    def label(self) -> str:
        return "Exponential smoothing"

    @cached_property
    def residuals(self) -> Floats:
        return self.errors[len(self.ar) :]

    @cached_property
    def fitted(self) -> Floats:
        return self.values - self.errors

    @property
    def against(self) -> slice:
        return slice(0, len(self.ar))

    def parameter_errors(self, n: int, differences: Sequence[int]) -> Floats:
        """A wrong slope acts as a steady bias in the shocks, which the data pins down as it would a mean."""
        return np.asarray(np.abs(np.cumsum(self.response(n, differences))) / np.sqrt(self.df_resid))


def fit_damped(values: Floats) -> Blend:
    """A model for each kind of trend, weighted by its likelihood: a short series cannot single one out."""
    weights = likelihoods(values, _GRID, _damped).reshape(-1, len(LEVEL_GAINS))
    grids, totals = _GRID.reshape(*weights.shape, -1), weights.sum(axis=1)
    kept = np.flatnonzero(totals > 0.02 * totals.max())
    constants = np.array([weights[row] @ grids[row] / totals[row] for row in kept])
    return Blend(smoothed(values, constants, _damped, 0.0, 4), totals[kept] / totals[kept].sum())


def _damped(constants: Floats) -> tuple[Floats, Floats]:
    phi, share, alpha = constants.T
    ma = [alpha * (1 + phi * share) - 1 - phi, phi * (1 - alpha)]
    return np.column_stack([1 + phi, -phi]), np.column_stack(ma)


def likelihoods(values: Floats, grid: Floats, equation: Equation, drift: float = 0.0) -> Floats:
    """A weight for each row of constants. They are tempered, since no row is the truth."""
    z, _, scale = standardize(values[-_RECENT:])
    errors = _errors(z, *equation(grid), drift / scale)
    misfit = len(z) * np.log(np.einsum("ij,ij->i", errors, errors) + 1e-26)
    weights = np.exp((misfit.min() - misfit) / (2 * _TEMPER))
    return np.asarray(weights / weights.sum())


def smoothed(
    values: Floats, constants: Floats, equation: Equation, drift: float, parameters: int
) -> tuple[Smoothing, ...]:
    """A model for each row of constants."""
    z, _, scale = standardize(values)
    ar, ma = equation(constants)
    rows = zip(ar, ma, scale * _errors(z, ar, ma, drift / scale), strict=True)
    return tuple(Smoothing(values, poles, zeros, drift, parameters, errors) for poles, zeros, errors in rows)


def _errors(values: Floats, ar: Floats, ma: Floats, drift: float) -> Floats:
    """A row of one-step errors for each row of coefficients. One banded solve runs all the recursions."""
    (rows, order), count = ar.shape, len(values)
    drives = np.zeros((1 + order, rows, count))
    drives[0] = values - drift
    band = np.zeros((rows, count, order + 1))
    for lag in range(1, order + 1):
        drives[0, :, lag:] -= ar[:, lag - 1, None] * values[:-lag]
        drives[lag, :, lag - 1] = 1.0  # the starting state acts as a drive on the first samples
        drives[lag] += 1e-100  # its echo would otherwise die into subnormal numbers, which are slow
        band[:, lag:, order - lag] = ma[:, lag - 1, None]
    solved = lapack.dtbtrs(band.reshape(-1, order + 1).T, drives.reshape(1 + order, -1).T, "U", "T", "U")[0]
    errors, *echoes = solved.T.reshape(drives.shape)
    starts = np.stack(echoes, axis=1)
    state = np.linalg.solve(starts @ starts.mT, starts @ errors[..., None])
    return np.asarray(errors - (state.mT @ starts)[:, 0])
