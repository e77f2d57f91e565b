"""Weighing the candidates, by how well they fit for their size and by how well they forecast the recent past."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats, deviation, rms
from forewave.auto.candidates import SHORT, Candidate, parameters
from forewave.diagnose.backtest import forecast_misses, origins
from forewave.diagnose.growth import explodes
from forewave.errors import ForewaveError
from forewave.models.model import Model
from forewave.models.sinusoids import Sinusoids
from forewave.progress import tracked

_ORIGINS = 3
_LONG = 100_000  # values; one origin then gives errors enough
_TEMPER = 10.0  # no candidate is the truth, so the criterion's odds are taken to this root
_POINTS_A_VOTE = 100
_MOST_VOTES = 10.0
_SLIGHT = 0.03  # of the largest weight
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
    values, naive = trials[0].model.values, trials[0].misses
    rounding = max(1e-12 * deviation(values), 4 * EPS * rms(values)) or 1.0
    errors = np.array([_relative_error(trial.misses, naive, rounding) for trial in trials])
    criteria = _criteria([trial.model for trial in trials], rounding)
    # Growth beyond a straight line is believed only where the back-test has borne it out.
    tame = [
        np.isfinite(trial.path).all() and (error < _VINDICATED or not explodes(values, trial.path))
        for trial, error in zip(trials, errors, strict=True)
    ]
    fittest = int(np.where(tame, criteria, np.inf).argmin())
    if len(values) >= SHORT and trials[fittest].candidate.plain:
        return Verdict(trials, errors, criteria, np.eye(1, len(trials), fittest)[0])

    # The criterion judges one step ahead. That counts for as much as one step's error is of the whole horizon's.
    scored = naive[~np.isnan(naive)]
    whole = errors[tame].min() * max(rms(scored), rounding)
    relevance = min(1.0, max(rms(trials[fittest].model.residuals), rounding) / whole)
    # A back-test on a short series is mostly luck.
    votes = min(len(values) / _POINTS_A_VOTE, len(scored) / 3, _MOST_VOTES)
    merit = np.log([trial.candidate.prior for trial in trials]) - relevance * criteria / (2 * _TEMPER)
    merit = np.where(tame, merit - votes * np.log(errors), -np.inf)
    weights = np.exp(merit - merit.max())
    weights[weights < _SLIGHT] = 0.0
    return Verdict(trials, errors, criteria, weights / weights.sum())


def _relative_error(misses: Floats, naive: Floats, rounding: float) -> float:
    """The geometric mean over the origins of the RMS error over the naive one; 1 if no origin could be fitted."""
    if np.isinf(misses).any():
        return math.inf
    scored = ~np.isnan(misses)

    def typical(rows: Floats) -> float:
        # An origin that is hit by chance must not count without limit.
        least = max(0.1 * rms(rows[scored]), rounding)
        return float(
            np.mean([math.log(max(rms(row[at]), least)) for row, at in zip(rows, scored, strict=True) if at[0]])
        )

    return math.exp(min(typical(misses) - typical(naive), 700)) if scored.any() else 1.0


def _criteria(models: Sequence[Model], rounding: float) -> Floats:
    """Models predict different rows, and the noise may vary. So each is held against one model on its own rows."""
    count = len(models[0].values)

    def misfit(residuals: Floats) -> float:
        size = rms(residuals)
        return 2 * count * math.log(max(size, rounding) / rounding) if math.isfinite(size) else math.inf

    def charge(model: Model) -> float:
        return parameters(model) * math.log(count) * count / model.freedom

    whole = [model for model in models if len(model.residuals) >= count - 2]
    reference = min(whole, key=lambda model: misfit(model.residuals) + charge(model)).residuals
    criteria = np.array(
        [
            misfit(model.residuals[-len(reference) :]) - misfit(reference[-len(model.residuals) :]) + charge(model)
            for model in models
        ]
    )
    return np.asarray(criteria - criteria.min())
