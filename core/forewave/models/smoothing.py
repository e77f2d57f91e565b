"""Exponential smoothing with a damped trend (Gardner and McKenzie, 1985), in its ARIMA(1,1,2) form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, standardize
from forewave.models.linear import LinearModel

# A function from rows of smoothing constants to the rows of ar and ma that they stand for.
Equation = Callable[[Floats], tuple[Floats, Floats]]

LEVEL_GAINS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_GRID = np.array(list(product(LEVEL_GAINS, (0.0, 0.03, 0.1, 0.3), (0.8, 0.9, 0.95, 0.98, 1.0))))
_RECENT = 300  # values that choose the constants
_TEMPER = 2.0


@dataclass(frozen=True, eq=False)
class Smoothing(LinearModel):
    """`errors` are the one-step errors of all the values, from the best starting state."""

    errors: Floats
    label: str

    @property
    def order(self) -> tuple[int, int]:
        return len(self.ar), len(self.ma)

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
        return np.asarray(np.abs(np.cumsum(self.response(n, differences))) / np.sqrt(self.freedom))


def fit_damped(values: Floats) -> Smoothing:
    return smooth(values, _GRID, _damped, 0.0, 4, "Damped trend")


def _damped(constants: Floats) -> tuple[Floats, Floats]:
    alpha, share, phi = constants.T
    ma = [alpha * (1 + phi * share) - 1 - phi, phi * (1 - alpha)]
    return np.column_stack([1 + phi, -phi]), np.column_stack(ma)


def smooth(values: Floats, grid: Floats, equation: Equation, drift: float, parameters: int, label: str) -> Smoothing:
    """Average the grid's constants by their likelihood: a short series cannot single one row out."""
    z, _, scale = standardize(values)
    errors = _errors(z[-_RECENT:], *equation(grid), drift / scale)
    misfit = errors.shape[1] * np.log(np.einsum("ij,ij->i", errors, errors) + 1e-26)
    weights = np.exp((misfit.min() - misfit) / (2 * _TEMPER))
    ar, ma = equation((weights @ grid)[None] / weights.sum())
    return Smoothing(values, ar[0], ma[0], drift, parameters, scale * _errors(z, ar, ma, drift / scale)[0], label)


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
