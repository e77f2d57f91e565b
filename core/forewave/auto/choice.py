"""Weighing the candidates, by how well they fit for their size and by how well they forecast the recent past."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats, deviation, rms
from forewave.auto.candidates import Candidate, parameters
from forewave.diagnose.backtest import forecast_misses, origins
from forewave.diagnose.growth import explodes
from forewave.errors import ForewaveError
from forewave.models.model import Model
from forewave.models.sinusoids import Sinusoids
from forewave.progress import tracked

_ORIGINS = 3
_LONG = 100_000  # values; one origin then gives errors enough
_TEMPER = 10.0
_BACKTEST_POWER = 2.0
_SLIGHT = 0.05  # of the largest weight
_VINDICATED = 0.05  # of the naive error


@dataclass(frozen=True, eq=False)
class Trial:
    """A candidate's model of all the values, its forecast, and its misses in the back-test."""

    candidate: Candidate
    model: Model
    path: Floats
    misses: Floats

    @property
    def label(self) -> str:
        return self.model.label


@dataclass(frozen=True, eq=False)
class Verdict:
    """For each trial: its back-test error over the naive one, its MDL above the lowest, and its weight."""

    trials: Sequence[Trial]
    errors: Floats
    criteria: Floats
    weights: Floats


def try_all(candidates: Iterable[Candidate], values: Floats, n: int) -> list[Trial]:
    starts = origins(len(values), _ORIGINS if len(values) < _LONG else 1)
    with np.errstate(over="ignore", invalid="ignore"):
        trials = [_trial(candidate, values, starts, n) for candidate in tracked(list(candidates))]
    return [trial for trial in trials if trial]


def _trial(candidate: Candidate, values: Floats, starts: Sequence[int], n: int) -> Trial | None:
    try:
        model = candidate.fit(values)
    except ForewaveError:  # too few values for this method
        return None
    if isinstance(model, Sinusoids) and not model.shape.tones:
        return None
    misses = forecast_misses(lambda origin, steps: candidate.fit(values[:origin]).extend(steps), values, starts, n)
    return Trial(candidate, model, model.extend(n), misses)


def weigh(trials: Sequence[Trial]) -> Verdict:
    """The first trial is the naive forecast."""
    values = trials[0].model.values
    rounding = max(1e-12 * deviation(values), 4 * EPS * rms(values)) or 1.0
    errors = np.array([_relative_error(trial.misses, trials[0].misses, rounding) for trial in trials])
    criteria = _criteria([trial.model for trial in trials], rounding)
    # Growth beyond a straight line is believed only where the back-test has borne it out.
    tame = [
        np.isfinite(trial.path).all() and (error < _VINDICATED or not explodes(values, trial.path))
        for trial, error in zip(trials, errors, strict=True)
    ]
    merit = np.where(tame, -criteria / (2 * _TEMPER) - _BACKTEST_POWER * np.log(errors), -np.inf)
    weights = np.exp(merit - merit.max())
    weights[weights < _SLIGHT] = 0.0
    return Verdict(trials, errors, criteria, weights / weights.sum())


def _relative_error(misses: Floats, naive: Floats, rounding: float) -> float:
    """1 for a method that none of the origins could fit."""
    scored = ~np.isnan(misses)
    if np.isinf(misses).any():
        return math.inf
    return max(rms(misses[scored]), rounding) / max(rms(naive[scored]), rounding)


def _criteria(models: Sequence[Model], rounding: float) -> Floats:
    """Models predict different rows, and the noise may vary. So each is held against one model on its own rows."""
    count = len(models[0].values)

    def misfit(residuals: Floats) -> float:
        size = rms(residuals)
        return 2 * count * math.log(max(size, rounding) / rounding) if math.isfinite(size) else math.inf

    def charge(model: Model) -> float:
        size, rows = parameters(model), len(model.residuals)
        return size * math.log(count) * count / max(rows - size, 1)

    whole = [model for model in models if len(model.residuals) >= count - 2]
    reference = min(whole, key=lambda model: misfit(model.residuals) + charge(model)).residuals
    criteria = np.array(
        [
            misfit(model.residuals[-len(reference) :]) - misfit(reference[-len(model.residuals) :]) + charge(model)
            for model in models
        ]
    )
    return np.asarray(criteria - criteria.min())
