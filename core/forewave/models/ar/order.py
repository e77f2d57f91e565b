"""Choosing an AR order and a signal space from the data."""

import math
from collections.abc import Callable

import numpy as np

from forewave.arrays import EPS, Floats, deviation, rms
from forewave.linalg.factor import Factor
from forewave.linalg.roots import moduli
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.models.growth import overshoot
from forewave.models.linear import LinearModel
from forewave.progress import tracked

HIGHEST = 100
_DECISIVE = 10.0  # an AIC gap that leaves the other model essentially no support (Burnham and Anderson, 2002)
_SLIGHT_GROWTH = 1.5


def highest_order(count: int) -> int:
    return max(1, min(count // 3, HIGHEST))


def best_order(factor: Factor, rss: Floats | None = None) -> int:
    """MDL finds the order of a true AR process. Sinusoids in noise have none, and there AIC gains decisively."""
    rows, orders = factor.rows, np.arange(factor.taps + 1)
    misfit = rows * np.log(factor.floored(factor.nested_rss() if rss is None else rss))
    count = orders + factor.lead + 1
    spare = rows - count - 1
    small_sample = np.where(spare >= 0, 2 * count * (count + 1) / np.maximum(spare, 0.25), 1e9 * count)
    mdl = misfit + orders * math.log(rows) + small_sample
    aic = misfit + orders * 2 + small_sample
    by_mdl, by_aic = int(mdl.argmin()), int(aic.argmin())
    return by_aic if aic[by_mdl] - aic[by_aic] > _DECISIVE else by_mdl


def best_signal(factor: Factor) -> int:
    """The number of leading singular values that earn their place in the fit.

    That is the step above the noise floor where there is one. Under coloured noise it is nearly all of them,
    as dropping any would harm the forecast.
    """
    u, s, _ = factor.decompose()
    if len(s) < factor.taps:
        return max(1, len(s))
    explained = (factor.r[factor.lead : -1, -1] @ u) ** 2
    rss = factor.floored(np.cumsum(np.append(explained[1:], factor.r[-1, -1] ** 2)[::-1])[::-1])
    penalty = 2 * math.log(factor.rows) * np.arange(len(s))
    return int(np.argmin(factor.rows * np.log(rss) + penalty)) + 1


def safest(estimator: LeastSquares, order: int, fit: Callable[[int], ArModel], n: int) -> ArModel:
    """The fit at `order`, or at the next lower one that does not diverge, down to the mean."""
    models = (fit(lower) for lower in tracked(range(order, 0, -1)))
    return next((model for model in models if is_safe(model, n)), None) or estimator.mean()


def is_safe(model: ArModel, n: int) -> bool:
    """Over the forecast, and a quarter of the data at least, it grows no faster than the data clearly does."""
    y, rate = model.values, _growth_rate(model)
    if grows_with_the_data(model, n):
        return True
    if model.sigma > 0.1 * deviation(y) and not overshoot(y, model.extend(len(y) // 4 + 1)) < 2:
        return False
    steady = _growth_seen(np.diff(y), len(y) // 3) if model.sigma < 0.2 * rms(np.diff(y)) else 0.0
    return max(n, len(y) // 4) * (rate - max(0.0, steady)) <= math.log(_SLIGHT_GROWTH)


def grows_with_the_data(model: LinearModel, n: int) -> bool:
    """Whether the last values bear out the model's growth, and n points more take it no further than they have.

    They are as many as it takes to grow e-fold, so that an earlier noise floor does not hide the growth.
    """
    y, rate = model.values, _growth_rate(model)
    span = min(len(y) // 3, max(8, round(1 / max(rate, EPS))))
    if rate * span < math.log(_SLIGHT_GROWTH) or not _growth_seen(y, span) > rate / 2:
        return False
    late = y[-span:]
    foretold = len(y) - span >= len(model.ar) and rms(late - model.extend(span, len(y) - span)) < 0.5 * deviation(late)
    return foretold and model.sigma < deviation(late) * math.exp(-rate * n)


def _growth_rate(model: LinearModel) -> float:
    return math.log(moduli(model.roots).max(initial=EPS))


def _growth_seen(y: Floats, span: int) -> float:
    """The rate at which the last `span` values outgrew those before them."""
    early, late = deviation(y[-2 * span : -span]), deviation(y[-span:])
    return math.log(late / early) / span if early and late else 0.0
