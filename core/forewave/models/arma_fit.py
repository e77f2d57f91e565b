"""Fitting an ARMA model of a given order, from many starts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.linear.descent import Optimum, descend
from forewave.models.arma import ArmaModel, Estimate
from forewave.models.arma_form import NO_SEASON, Form
from forewave.models.arma_likelihood import Likelihood
from forewave.models.arma_pem import PredictionError
from forewave.models.arma_starts import starting_points
from forewave.progress import report

_TOLERANCE = 1e-10
_SAME = 1e-6  # losses within this share of each other belong to one optimum

form_of = lru_cache(maxsize=256)(Form)  # a form's tables cost as much as a short fit


def fit_arma(
    values: Floats,
    order: tuple[int, int],
    seasonal: tuple[int, int, int] | None = None,
    *,
    constant: bool = True,
    method: str = "pem",
    starts: int | None = None,
    seed: int = 0,
    guesses: Sequence[Floats] = (),
) -> ArmaModel:
    """The stable and invertible model of order (p, q), times a `seasonal` one (P, Q, period).

    "pem" minimises the squared one-step errors from t = p on; "ml" goes on to the exact likelihood.
    `guesses` are further starts, such as the `estimate.point` of an earlier fit.
    """
    form = form_of(*order, seasonal or NO_SEASON, constant)
    form.check_fits(len(values))
    z, offset, scale = standardize(values, centred=constant)
    error = PredictionError(z, form, form.memory)
    optima = search(error, starts, seed, guesses)
    likelihood = Likelihood(z, form) if method == "ml" else None
    if likelihood:
        optima = [_most_likely(likelihood, error, optimum.point) for optimum in optima]
    best = min(optima, key=lambda optimum: optimum.loss)
    reached = sum(_same(optimum, best) for optimum in optima)
    return ArmaModel.of(values, Estimate(error, likelihood, best, offset, scale, len(optima), reached))


def search(
    error: PredictionError, starts: int | None, seed: int, guesses: Sequence[Floats], *, roughly: bool = False
) -> list[Optimum]:
    """The optimum that each start leads to."""
    form, optima = error.form, []
    count = len(guesses) + (8 if starts is None else starts)
    for point in islice(chain(guesses, starting_points(error.values, form, seed)), count):
        report(len(optima) / count)
        optima.append(descend(error, point, form.bounds, _TOLERANCE))
    return optima


def _same(optimum: Optimum, best: Optimum) -> bool:
    return optimum.loss <= best.loss * (1 + _SAME) + 1e-24


def _most_likely(likelihood: Likelihood, error: PredictionError, point: Floats) -> Optimum:
    # The likelihood is flat across an MA root on the circle, and has no value at an AR root there.
    point = np.clip(point, -0.99, 0.99)
    point[0] = 0.0
    hessian = 2 / error.count * error.information(point)
    poles = error.form.polynomials(error.form.terms(point)[0])[0]
    hessian[0] *= poles.sum()
    hessian[:, 0] *= poles.sum()
    return descend(likelihood.objective(hessian), point, error.form.bounds, _TOLERANCE)
