"""Fitting an ARMA model of a given order, from many starts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice

import numpy as np

from forewave.arrays import Floats, standardize
from forewave.linalg.descent import Optimum, descend
from forewave.models.arma.likelihood import Likelihood, check_size
from forewave.models.arma.model import ArmaModel, Estimate
from forewave.models.arma.pem import PredictionError, liveliest
from forewave.models.arma.spec import NO_SEASON, ArmaSpec
from forewave.models.arma.starts import first_guess, starting_points

_TOLERANCE = 1e-10
_ROUGH = 1e-5
_SAME = 1e-7  # losses within this share of each other belong to one optimum
_SAMPLE = 1000  # on a long series, a blind start takes its first steps on so many values
_STRETCH = 8000  # on a far longer one, all starts run their course on so many
_CLOSE = 1.02  # and those that end within this factor of the best go on to all the values
_PATIENCE = 15  # steps there, unless they take the lead
_HOPELESS = 50  # a gap in log likelihood that the first values cannot make up

spec_of = lru_cache(maxsize=256)(ArmaSpec)  # a spec's tables cost as much as a short fit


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
    spec = spec_of(*order, seasonal or NO_SEASON, constant)
    spec.check_fits(len(values))
    if method == "ml":
        check_size(spec, len(values))
    z, offset, scale = standardize(values, centred=constant)
    error = PredictionError(z, spec, spec.memory)
    optima = search(error, _usual_starts(spec, len(values)) if starts is None else starts, seed, guesses)
    likelihood = Likelihood(z, spec) if method == "ml" and min(o.loss for o in optima) > 0 else None
    if likelihood:
        optima = _most_likely(likelihood, error, optima, seed)
    best = min(optima, key=lambda optimum: optimum.loss)
    reached = sum(optimum.loss <= best.loss * (1 + _SAME) + 1e-24 for optimum in optima)
    best = replace(best, point=spec.drawn_in(best.point))
    return ArmaModel.of(Estimate(error, likelihood, best, offset, scale, len(optima), reached))


def search(
    error: PredictionError, starts: int, seed: int, guesses: Sequence[Floats], tolerance: float = _TOLERANCE
) -> list[Optimum]:
    """The optimum that each start leads to."""
    spec, count = error.spec, len(guesses) + starts
    optima: list[Optimum] = []
    run_up = 4 * (error.first + spec.reach)
    if error.count > 8 * (_STRETCH + run_up):
        trial = replace(error, values=liveliest(error.values, _STRETCH + run_up))
        points = [*guesses, first_guess(error.values, spec)] if starts else list(guesses)
        return _finish(error, search(trial, starts, seed, guesses, _ROUGH), points, tolerance)
    sample = _SAMPLE + run_up
    short = replace(error, values=error.values[:sample]) if error.count > 4 * sample else None
    for point in islice(chain(guesses, starting_points(error.values, spec, seed)), count):
        if short and len(optima) > len(guesses):
            point = descend(short, point, spec.bounds, 1e-4).point
        optima.append(descend(error, point, spec.bounds, tolerance, _distinct(optima), len(optima) / count))
    return optima


def _finish(
    error: PredictionError, trials: Sequence[Optimum], points: Sequence[Floats], tolerance: float
) -> list[Optimum]:
    """Go on from the optima of a stretch. The first starts keep their own `points` where those do better."""
    scored = {trial: Optimum(trial.point, error(trial.point)[0], False) for trial in dict.fromkeys(trials)}
    rivals = [scored[trial] for trial in trials]
    for index, point in enumerate(points):
        if not rivals[index].loss < (loss := error(point)[0]):
            rivals[index] = Optimum(point, loss, False)
    found: dict[Optimum, Optimum] = {}
    ranked = sorted(dict.fromkeys(rivals), key=lambda rival: rival.loss)
    for rival in ranked:
        if rival.loss <= _CLOSE * ranked[0].loss:
            known, progress = _distinct(list(found.values())), len(found) / len(ranked)
            go_on = partial(
                descend, error, bounds=error.spec.bounds, tolerance=tolerance, known=known, progress=progress
            )
            found[rival] = reached = go_on(rival.point, trials=_PATIENCE)
            if not reached.converged and reached.loss <= min(other.loss for other in found.values()):
                found[rival] = go_on(reached.point)
    return [found.get(rival, rival) for rival in rivals]


def _usual_starts(spec: ArmaSpec, count: int) -> int:
    """Rival optima are a trouble of short series, where starts are cheap, and of MA terms."""
    return min(max(8000 // count, 4), 12) if spec.reach else 4


def _distinct(optima: Sequence[Optimum]) -> list[Optimum]:
    return [optimum for optimum in dict.fromkeys(optima) if optimum.converged and optimum.loss < math.inf]


def _most_likely(likelihood: Likelihood, error: PredictionError, optima: Sequence[Optimum], seed: int) -> list[Optimum]:
    """Go on from each optimum of the prediction error.

    On a short series the likelihood has optima that those do not lead to, so some starts also go straight there.
    """
    found: dict[Optimum, Optimum] = {}
    least = min(optimum.loss for optimum in optima)
    for optimum in dict.fromkeys(optima):
        if error.count * math.log(optimum.loss / least) / 2 < _HOPELESS:
            progress = len(found) / len(optima)
            found[optimum] = _climb(likelihood, error, optimum.point, list(found.values()), progress)
    climbed = [found.get(optimum, replace(optimum, loss=math.inf)) for optimum in optima]
    some = len(optima) // 3 if error.count < 4 * _SAMPLE else 0
    for index, point in enumerate(islice(starting_points(error.values, error.spec, seed), some)):
        direct = _climb(likelihood, error, point, climbed, index / some)
        climbed[index] = min(climbed[index], direct, key=lambda optimum: optimum.loss)
    return climbed


def _climb(
    likelihood: Likelihood, error: PredictionError, start: Floats, found: Sequence[Optimum], progress: float
) -> Optimum:
    # The likelihood is flat across an MA root on the circle, and has no value at an AR root there.
    spec, edge = error.spec, 1 - 1 / max(error.count, 20)
    point = np.clip(start, -edge, edge)
    point[0] = 0.0
    while point.any() and not likelihood.evaluate(point):
        point = np.trunc(90 * point) / 100
    hessian = 2 / error.count * error.information(point)
    gain = spec.polynomials(spec.terms(point)[0])[0].sum()  # from the mean to the constant
    hessian[0] *= gain
    hessian[:, 0] *= gain
    return descend(likelihood.objective(hessian), point, spec.bounds, _TOLERANCE, _distinct(found), progress)
