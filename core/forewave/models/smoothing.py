"""Exponential smoothing with a damped trend (Gardner and McKenzie, 1985), in its ARIMA(1,1,2) form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, rms, standardize
from forewave.data.history import History
from forewave.models.linear import LinearModel
from forewave.models.model import Blend

LEVEL_GAINS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
_DAMPINGS = (0.8, 0.9, 0.96, 1.0)
_SLOPE_GAINS = (0.0, 0.02, 0.1)  # as shares of the level's gain
_GRID = np.array(list(product(_DAMPINGS, _SLOPE_GAINS, LEVEL_GAINS[1::2])))
RECENT = 300  # values; the state has forgotten earlier ones
_FORGETTING = 3.0  # e-foldings over those values
_TEMPER = 2.0


@dataclass(frozen=True, eq=False)
class Smoothing(LinearModel):
    """Its errors run from the starting state that fits best."""

    @property
    def label(self) -> str:
        return "Exponential smoothing"

    def errors(self, values: Floats) -> Floats:
        z, _, scale = standardize(values)
        return np.asarray(scale * one_step_errors(z, self.ar[None], self.ma[None], self.constant / scale)[0])

    def residuals(self, history: History) -> Floats:
        return self.errors(history.values)[len(self.ar) :]

    def fitted(self, history: History) -> Floats:
        return history.values - self.errors(history.values)

    def forecast(self, history: History, n: int) -> Floats:
        return super().forecast(history.since(max(0, len(history) - RECENT)), n)

    def parameter_errors(self, history: History, n: int, differences: Sequence[int]) -> Floats:
        """A wrong slope acts as a steady bias in the shocks, which the data pins down as it would a mean."""
        return np.asarray(np.abs(np.cumsum(self.response(n, differences))) / np.sqrt(self.df_resid))


def fit_damped(history: History) -> Blend:
    """A model for each damping, weighted by its likelihood: a short series cannot single one out."""
    z, _, scale = standardize(history.values[-RECENT:])
    errors = one_step_errors(z, *_damped(_GRID), 0.0)
    weights = likelihoods(errors).reshape(len(_DAMPINGS), -1) + 1e-300
    totals = weights.sum(axis=1)
    kept = totals > 0.1 * totals.max()
    constants = np.einsum("ij,ijk->ik", weights, _GRID.reshape(*weights.shape, -1))[kept] / totals[kept, None]
    sigma = scale * sigma_of(errors[weights.argmax()], 4)
    models = (Smoothing(ar, ma, 0.0, sigma, 4, len(z)) for ar, ma in zip(*_damped(constants), strict=True))
    return Blend(tuple(models), totals[kept] / totals[kept].sum())


def _damped(constants: Floats) -> tuple[Floats, Floats]:
    """The rows of ar and ma that rows of smoothing constants stand for."""
    phi, share, alpha = constants.T
    ma = [alpha * (1 + phi * share) - 1 - phi, phi * (1 - alpha)]
    return np.column_stack([1 + phi, -phi]), np.column_stack(ma)


def likelihoods(errors: Floats) -> Floats:
    """A weight for each row of errors. Late errors count most, and the odds are tempered, since no row is the truth."""
    count = errors.shape[1]
    misfit = count * np.log(errors**2 @ np.exp(np.linspace(-_FORGETTING, 0, count)) + 1e-26)
    weights = np.exp((misfit.min() - misfit) / (2 * _TEMPER))
    return np.asarray(weights / weights.sum())


def sigma_of(errors: Floats, parameters: int) -> float:
    return rms(errors) * math.sqrt(len(errors) / max(1, len(errors) - parameters))


def one_step_errors(values: Floats, ar: Floats, ma: Floats, drift: float) -> Floats:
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
