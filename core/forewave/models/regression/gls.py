"""Regression with autocorrelated errors, by iterated generalized least squares (Cochrane and Orcutt, 1949)."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, deviation, rms
from forewave.data.history import History
from forewave.errors import ForewaveError
from forewave.linalg.products import weighted_lags
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.order import best_fit
from forewave.models.regression.features import Feature, columns
from forewave.models.regression.model import Regression
from forewave.wording import counted

# It fits a model to what the regression leaves, and gives the linear filter that makes that noise white.
NoiseFit = Callable[[Floats], tuple[Callable[[Floats], Floats], int]]

_ROUNDS = 50
_SETTLED = 1e-3  # of a standard error
_DEPENDENT = 1e-8  # a column with no more than this share of its own is a combination of the others


def autoregressive(order: int | None = None) -> NoiseFit:
    """AR noise of that order, or of the one that the criteria choose."""

    def noise(left: Floats) -> tuple[Callable[[Floats], Floats], int]:
        model = LeastSquares(left, order).fit([order])[0] if order else best_fit(left)
        return partial(weighted_lags, weights=np.append(1.0, -model.ar)), model.order

    return noise


def fit_regression(history: History, noise: NoiseFit, constant: bool, start: Regression | None = None) -> Regression:
    """One weight for each regressor, about its mean if there is a `constant`.

    A regressor that is constant, or a combination of earlier ones, is left out. The weights and
    the noise model are fitted in turn, which converges on their joint optimum.
    """
    y, inputs = history.values, history.inputs[:, : len(history)]
    if len(y) < len(inputs) + 4:
        message = f"{counted(len(y), 'point')} are too few for {counted(len(inputs), 'regressor')}: use fewer."
        raise ForewaveError(message, "regressors")
    features = tuple(Feature(index, mean=constant * inputs[index].mean()) for index in _independent(inputs, constant))
    x = columns(features, inputs)
    model = start or _solved(history, features, x, np.asarray, constant, 0)
    last_step = 0.0
    for _ in range(_ROUNDS if features else 0):
        left = y - model.weights @ x
        if deviation(left) <= 1e-12 * rms(y):
            break
        whiten, parameters = noise(left)
        model, before = _solved(history, features, x, whiten, constant, parameters), model
        errors = np.hypot.reduce(model.root, axis=1)
        step = float(np.max(np.abs(model.weights - before.weights) / np.where(errors > 0, errors, np.inf)))
        # The steps shrink by a steady ratio, so the rest of the way is a geometric series (Aitken).
        if step <= _SETTLED or step**2 <= _SETTLED * (last_step - step):
            break
        last_step = step
    return model


def _independent(inputs: Floats, constant: bool) -> list[int]:
    kept: list[int] = []
    basis = np.full((int(constant), inputs.shape[1]), 1 / math.sqrt(inputs.shape[1]))
    for index, u in enumerate(inputs):
        own = u / (rms(u) or 1.0)
        for _ in range(2):  # Gram and Schmidt's method needs a second pass to be accurate
            own = own - (basis @ own) @ basis
        if rms(own) > _DEPENDENT:
            kept.append(index)
            basis = np.vstack([basis, own / np.linalg.norm(own)])
    return kept


def _solved(
    history: History,
    features: tuple[Feature, ...],
    x: Floats,
    whiten: Callable[[Floats], Floats],
    constant: bool,
    parameters: int,
) -> Regression:
    rows = [np.ones(len(history))] * constant + [*x, history.values - constant * history.values.mean()]
    scales = np.array([rms(row) or 1.0 for row in rows])
    white = np.array([whiten(row / scale) for row, scale in zip(rows, scales, strict=True)])
    measured = np.append(np.ones(white.shape[1], bool), history.measured)[-white.shape[1] :]
    if 2 * len(rows) < measured.sum() < len(measured):  # a filled value knows nothing of the regressors
        white = white[:, measured]
    r = np.triu(lapack.dgeqrf(white.T)[0][: len(rows)])
    inverse = np.linalg.pinv(r[:, :-1])
    df_resid = max(1, min(white.shape[1], len(history)) - len(rows) + 1 - parameters)
    solution = inverse @ r[:, -1]
    sigma = math.hypot(*(r[:, -1] - r[:, :-1] @ solution).tolist()) / math.sqrt(df_resid)
    units = scales[-1] / scales[int(constant) : -1]
    weights, root = solution[constant:] * units, sigma * inverse[constant:] * units[:, None]
    return Regression(history.names, features, weights, root, df_resid, sigma * scales[-1])
