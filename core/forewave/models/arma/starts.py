"""Where the searches for an ARMA optimum begin."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats
from forewave.linalg.products import lag_products, weighted_lags
from forewave.models.arma.pem import delayed
from forewave.models.arma.spec import ArmaSpec, reflections


def starting_points(values: Floats, spec: ArmaSpec, seed: int) -> Iterator[Floats]:
    """A first guess from the data, white noise, and then random models without end."""
    yield first_guess(values, spec)
    yield np.zeros(spec.size)
    random = np.random.default_rng(seed)
    while True:
        point = np.sin(random.uniform(-np.pi / 2, np.pi / 2, spec.size))
        point[0] = 0.0
        yield point


def first_guess(values: Floats, spec: ArmaSpec) -> Floats:
    """Regress on past values, and on the errors of a long AR model (Hannan and Rissanen, 1982)."""
    point, period = np.zeros(spec.size), spec.seasonal[2]
    if spec.size == 1:
        return point
    errors = _long_ar_errors(values, spec) if spec.reach else values
    factors = zip(spec.factors, (-values, -values, errors, errors), (1, period, 1, period), strict=True)
    rows = np.concatenate(
        [delayed(source, gap * np.arange(1, part.stop - part.start + 1)) for part, source, gap in factors]
    )[:, spec.memory :]
    coefficients = np.append(0.0, _solve(rows @ rows.T, rows @ values[spec.memory :]))
    for part in spec.factors:
        point[part] = reflections(coefficients[part])
    return point


def _long_ar_errors(values: Floats, spec: ArmaSpec) -> Floats:
    order = max(1, min(len(values) // 3, spec.memory + spec.reach + round(2 * math.log(len(values)))))
    padded = np.concatenate([np.zeros(order), values])
    products, lags = lag_products(values, padded, order + 1), np.arange(order)
    ar = _solve(products[np.abs(lags[:, None] - lags)], products[1:])
    return weighted_lags(padded, np.append(1.0, -ar))


def _solve(gram: Floats, right: Floats) -> Floats:
    """Normal equations, with a ridge that makes them regular."""
    solved: Floats = lapack.dposv(gram + (1e-10 * gram.trace() + 1e-200) * np.eye(len(gram)), right)[1]
    return solved
