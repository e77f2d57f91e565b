"""Where the searches for an ARMA optimum begin."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats
from forewave.linear.products import lag_products, weighted_lags
from forewave.models.arma_form import Form, reflections
from forewave.models.arma_pem import delayed


def starting_points(values: Floats, form: Form, seed: int) -> Iterator[Floats]:
    """A first guess from the data, white noise, and then random models without end."""
    yield first_guess(values, form)
    yield np.zeros(form.size)
    random = np.random.default_rng(seed)
    while True:
        point = np.sin(random.uniform(-np.pi / 2, np.pi / 2, form.size))
        point[0] = 0.0
        yield point


def first_guess(values: Floats, form: Form) -> Floats:
    """Regress on past values, and on the errors of a long AR model (Hannan and Rissanen, 1982)."""
    point, period = np.zeros(form.size), form.seasonal[2]
    if form.size == 1:
        return point
    errors = _long_ar_errors(values, form) if form.reach else values
    factors = zip(form.factors, (-values, -values, errors, errors), (1, period, 1, period), strict=True)
    rows = np.concatenate(
        [delayed(source, gap * np.arange(1, part.stop - part.start + 1)) for part, source, gap in factors]
    )[:, form.memory :]
    coefficients = np.append(0.0, _solve(rows @ rows.T, rows @ values[form.memory :]))
    for part in form.factors:
        point[part] = reflections(coefficients[part])
    return point


def _long_ar_errors(values: Floats, form: Form) -> Floats:
    order = max(1, min(len(values) // 3, form.memory + form.reach + round(2 * math.log(len(values)))))
    padded = np.concatenate([np.zeros(order), values])
    products, lags = lag_products(values, padded, order + 1), np.arange(order)
    ar = _solve(products[np.abs(lags[:, None] - lags)], products[1:])
    return weighted_lags(padded, np.append(1.0, -ar))


def _solve(gram: Floats, right: Floats) -> Floats:
    """Normal equations, with a ridge that makes them regular."""
    solved: Floats = lapack.dposv(gram + (1e-10 * gram.trace() + 1e-200) * np.eye(len(gram)), right)[1]
    return solved
