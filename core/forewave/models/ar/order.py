"""Choosing an AR order and a signal space from the data."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import scipy
from scipy.linalg import get_blas_funcs

from forewave.arrays import Floats, rms
from forewave.data.history import History
from forewave.linalg.factor import Factor
from forewave.linalg.recursion import recurse
from forewave.linalg.routines import Numbers, squared
from forewave.models.ar.burg import reflections
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.models.runaway import outruns_a_line
from forewave.progress import tracked

HIGHEST = 100  # that criteria choose among
LONGEST = 1000
_SHORT = 8  # the highest order that may be a process's true one
_RUNG = 1.3  # the ratio of neighbouring orders on the ladder
_FALSE_ALARM = 0.002  # the chance, at each rung, that a true short process is taken for a long one
_RECENT = 30_000  # points that the test for long memory reads
_ORIGINS = 8
_CUTS = (0.76, 0.88)  # shares of the data that the ladder is fitted to again, to be tested on the rest
_REACH = 4096  # the most steps that a back-test runs
_OPTIMISM = 3.0  # how fast a fit's own errors understate its future ones: tests/benchmarks/order.py shows the gain
_FORETOLD = 0.25  # the largest error, as a share of the signal, that still counts as foretelling it
_QR_WORK = 2e10  # rows times order squared: about a second
_DECISIVE = 10.0  # an AIC gap that leaves the other model essentially no support (Burnham and Anderson, 2002)


def automatic(
    estimator: LeastSquares, n: int, signal: int | None, runs_away: Callable[[Numbers], bool]
) -> tuple[LeastSquares, ArModel]:
    """The best model for n points ahead whose forecast does not run away, and the estimator that fitted it.

    `estimator` reaches the orders that criteria choose among. If all are unstable and run away, order 1 with its root
    moved to the circle goes on from the last value. The last resort is the mean.
    """
    order = best_order(estimator.factor, estimator.nested_rss())
    # Truncation parts signal from noise best at a high order, where the noise has most room.
    start = estimator.highest if signal and order and 2 * signal <= estimator.highest else order
    shorter = ((estimator, estimator.fit([lower], signal)[0]) for lower in tracked(range(start, 0, -1)))
    walk = ((estimator, estimator.stabilize(estimator.fit([1])[0], "unit-circle")) for _ in range(min(start, 1)))
    # A slightly unstable fit shows itself only further on, so the forecast is judged beyond its end.
    reach = min(2 * n, n + _REACH)
    with np.errstate(over="ignore", invalid="ignore"):
        for fitted_by, model in chain(() if signal else _longer(estimator, order, n), shorter, walk):
            path = _forecast(model, estimator.values, reach)
            tame = not runs_away(path) and _is_borne_out(fitted_by, model, path[:n], signal)
            if tame or (np.isfinite(path).all() and model.is_exact(estimator.values)):
                return fitted_by, model
    return estimator, estimator.mean()


def _is_borne_out(estimator: LeastSquares, model: ArModel, path: Numbers, signal: int | None) -> bool:
    """Whether the model's errors stay with the data, and any far forecast is one that its order could have foretold.

    The rise to a peak looks like growth, but a fit to the rise alone misses the last values.
    """
    values, history = estimator.values, History.of(estimator.values)
    if model.order <= HIGHEST and model.errors_run_away(history, len(path)):  # longer ones have passed a back-test
        return False
    held = min(len(path), len(values) // 8)
    past, truth = values[: len(values) - held], values[len(values) - held :]
    if not held or not outruns_a_line(values, path):
        return True
    if 2 * model.order >= len(past):
        return False
    if not model.standard_errors(history, len(path)).max() < _FORETOLD * np.abs(path - past.mean()).max():
        return False
    earlier = replace(estimator, values=past, highest=model.order).fit([model.order], signal)[0]
    return rms(_forecast(earlier, past, held) - truth) < _FORETOLD * rms(truth - past.mean())


def _longer(short: LeastSquares, order: int, n: int) -> Iterator[tuple[LeastSquares, ArModel]]:
    """Models on a ladder of orders from `order` up, best first, as far as they back-test better than `order`."""
    z = short.standardized[0]
    top, rss = min(len(z) // 3, LONGEST), short.factor.nested_rss()
    if top <= order or rss[order] < short.factor.floored(rss)[order]:
        return
    if order <= _SHORT and not _remembers(z[-_RECENT:], order, top):
        return
    affordable = max(short.highest, math.isqrt(int(_QR_WORK / len(z))))
    if top > affordable and not replace(short, highest=top, normal=True).factor.regular:
        top = affordable
    long = short if top == short.highest else replace(short, highest=top)
    models = long.fit(sorted({max(1, order), *_ladder(order, top)}))
    for index in np.argsort(_back_test(long, models, n)):
        if models[index].order == order:
            return
        yield long, models[index]


def _ladder(order: int, top: int) -> list[int]:
    rungs = {round(top / _RUNG**step) for step in range(math.ceil(math.log(top + 1, _RUNG)))}
    return sorted(rung for rung in rungs if rung > order)


def _remembers(z: Numbers, order: int, top: int) -> bool:
    """Whether the partial autocorrelations past `order` are too large for chance (Quenouille, 1949)."""
    parts = 2 if np.iscomplexobj(z) else 1
    sums = np.cumsum(parts * squared(reflections(z, top)[order:]) * (len(z) - np.arange(order, top)))
    counts = np.array(_ladder(order, top)) - order
    return bool((sums[counts - 1] > scipy.special.chdtri(parts * counts, _FALSE_ALARM)).any())


def _back_test(estimator: LeastSquares, models: Sequence[ArModel], n: int) -> Floats:
    """Each model's mean log squared error over the horizon.

    Its own errors in the later half, plus the optimism of a fit, are averaged with those of the same order fitted to
    less of the data and tested on the rest. Where the orders are small beside the data, the first suffice.
    """
    values, orders = estimator.values, np.array([model.order for model in models])
    count, n = len(values), min(n, len(values) // 3, _REACH)
    own = _log_errors(models, values, n, max(count // 2, count - _RECENT), count - n + 1)
    scores = [own + _OPTIMISM * orders / (count - orders)]
    for cut in (int(share * count) for share in _CUTS):
        if 2 * estimator.highest < cut < 6 * estimator.highest:
            refitted = replace(estimator, values=values[:cut]).fit(orders.tolist())
            scores.append(_log_errors(refitted, values, n, cut, count))
    return np.asarray(np.mean(scores, axis=0))


def _log_errors(models: Sequence[ArModel], values: Numbers, n: int, first: int, stop: int) -> Floats:
    origins = np.unique(np.linspace(first, stop, _ORIGINS, endpoint=False).astype(int)).tolist()
    trials = [(values[:origin], values[origin : origin + n]) for origin in origins]
    size = get_blas_funcs("nrm2", (values,))
    sizes = [[size(_forecast(m, past, len(truth)) - truth) for past, truth in trials] for m in tracked(models)]
    return np.asarray(2 * np.log(np.maximum(sizes, 1e-300)).mean(axis=1))


def _forecast(model: ArModel, history: Numbers, n: int) -> Numbers:
    return recurse(model.ar, np.full(n, model.constant), history)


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
    explained = squared(factor.r[factor.lead : -1, -1] @ u.conj())
    rss = factor.floored(np.cumsum(np.append(explained[1:], abs(factor.r[-1, -1]) ** 2)[::-1])[::-1])
    penalty = 2 * math.log(factor.rows) * np.arange(len(s))
    return int(np.argmin(factor.rows * np.log(rss) + penalty)) + 1


def best_fit(values: Floats, highest: int = HIGHEST, method: type[LeastSquares] = LeastSquares) -> ArModel:
    """The AR model of the order that the criteria choose."""
    estimator = method(np.ascontiguousarray(values), min(highest_order(len(values)), highest))
    order = best_order(estimator.factor)
    return estimator.fit([order])[0] if order else estimator.mean()
