"""Weighing the candidates, by how well they fit for their size and by how well they forecast the recent past."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from forewave.arrays import EPS, Bools, Floats, deviation, rms
from forewave.diagnostics.backtest import forecast_misses, origins
from forewave.ensemble.candidates import LAST_VALUE, MEAN, SHORT, Candidate, parameters
from forewave.errors import ForewaveError
from forewave.models.growth import explodes
from forewave.models.model import Model
from forewave.models.sinusoids.model import MENDED, Sinusoids
from forewave.models.sinusoids.projection import DAMPING
from forewave.progress import tracked

_ORIGINS = 3
_OVERTONES = 8
_LONG = 100_000  # values; one origin then gives errors enough
_CLEAR_GAP = 40.0  # in MDL; it quarters a weight
_NEAR_TIE = 4.0
_POINTS_A_VOTE = 100
_MOST_VOTES = 20.0
_FEWEST_WHITE = 60  # points; fewer may hide a trend
_SLIGHT = 0.03  # of the largest weight
_BEYOND_LUCK = 0.4  # a back-test error this much smaller than another refutes it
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
    """For each trial: its back-test error over the naive one, its MDL above the lowest, and its weight.

    One that is not `tame` explodes.
    """

    trials: Sequence[Trial]
    errors: Floats
    criteria: Floats
    weights: Floats
    tame: Bools


def try_all(candidates: Iterable[Candidate], values: Floats, n: int) -> list[Trial]:
    starts = origins(len(values), _ORIGINS if len(values) < _LONG else 1)
    waveforms: dict[tuple[str, int], Model] = {}  # their search is costly, and mending the values does not change it

    def fit(candidate: Candidate, count: int, earlier: Model | None) -> Model:
        key = candidate.label.removesuffix(MENDED), count
        model = candidate.fit(values[:count], waveforms.get(key, earlier))
        if isinstance(model, Sinusoids) and len(model.shape.lines) > len(model.shape.tones) + _OVERTONES:
            waveforms[key] = model
        return model

    with np.errstate(over="ignore", invalid="ignore"):
        trials = [_trial(each, partial(fit, each), values, starts, n) for each in tracked(list(candidates))]
    return [trial for trial in trials if trial]


def _trial(
    candidate: Candidate, fit: Callable[[int, Model | None], Model], values: Floats, starts: Sequence[int], n: int
) -> Trial | None:
    try:
        model = fit(len(values), None)
    except ForewaveError:  # too few values for this method
        return None
    if isinstance(model, Sinusoids) and model.idle:
        return None
    earlier: Model | None = None

    def forecast(origin: int, steps: int) -> Floats:
        nonlocal earlier
        earlier = fit(origin, earlier)
        return earlier.extend(steps)

    misses = forecast_misses(forecast, values, starts, n)
    return Trial(candidate, model, model.extend(n), misses)


def weigh(trials: Sequence[Trial]) -> Verdict:
    """The first trial is the naive forecast."""
    values = trials[0].model.values
    rounding = max(1e-12 * deviation(values), 4 * EPS * rms(values)) or 1.0
    errors = np.array([_relative_error(trial.misses, trials[0].misses, rounding) for trial in trials])
    criteria = _criteria([trial.model for trial in trials], rounding)
    # Growth beyond a straight line is believed only where the back-test has borne it out.
    believed = (errors < _VINDICATED) | [not explodes(values, trial.path) for trial in trials]
    tame = believed & np.isfinite(errors + criteria) & [np.isfinite(trial.path).all() for trial in trials]
    weights = np.zeros(len(trials))
    weights[tame] = _weights(
        list(compress(trials, tame)), errors[tame], criteria[tame] - criteria[tame].min(), rounding
    )
    return Verdict(trials, errors, criteria, weights, tame)


def _weights(trials: Sequence[Trial], errors: Floats, gaps: Floats, rounding: float) -> Floats:
    """`gaps` are the criteria above the lowest."""
    unrefuted = np.flatnonzero((_BEYOND_LUCK * errors < errors.min()) | _unrivalled(trials, gaps)).tolist()
    near_tie = bool(np.count_nonzero(gaps < _NEAR_TIE) > 1)
    for index in sorted(unrefuted, key=lambda index: (not isinstance(trials[index].model, Sinusoids), gaps[index])):
        if _leaves_nothing(trials[index], errors[index], gaps[index], rounding, near_tie=near_tie):
            return np.asarray(np.eye(1, len(trials), index)[0])

    count, scored = len(trials[0].model.values), trials[0].misses[~np.isnan(trials[0].misses)]
    # The criterion judges one step ahead. That counts for as much as one step's error is of the whole horizon's.
    one_step = max(rms(trials[int(gaps.argmin())].model.residuals), rounding)
    relevance = min(1.0, one_step / errors.min() / max(rms(scored), rounding))
    # No candidate is the truth, so a weight falls as a power of the gap, where MDL's own odds fall exponentially.
    merit = np.log([trial.candidate.prior for trial in trials]) - 2 * np.log1p(relevance * gaps / _CLEAR_GAP)
    merit -= np.maximum(0, gaps / count - 1)  # no record excuses a far worse fit, whose forecast begins with a jump
    # A back-test on a short series is mostly luck, unless a much worse fit confirms it.
    votes = min(count / _POINTS_A_VOTE * (count >= SHORT), len(scored) / 3, _MOST_VOTES) + np.minimum(gaps / count, 3)
    merit -= votes * np.log(errors / errors.min())
    weights = np.exp(merit - merit.max())
    weights[weights < _SLIGHT] = 0.0
    return np.asarray(weights / weights.sum())


def _unrivalled(trials: Sequence[Trial], gaps: Floats) -> Bools:
    """Steady sinusoids that fit far better than all else. A back-test has less data, and may not resolve them."""
    steady = [isinstance(t.model, Sinusoids) and not t.model.shape.lines[:, DAMPING].any() for t in trials]
    count = len(trials[0].model.values)
    return np.asarray(steady & (gaps == 0) & (count >= SHORT and np.count_nonzero(gaps < count / 4) == 1))


def _leaves_nothing(trial: Trial, error: float, gap: float, rounding: float, *, near_tie: bool) -> bool:
    """It is exact, or it leaves white noise and no other fits better. A blend would only add the others' errors."""
    model, count = trial.model, len(trial.model.values)
    if model.df_resid > count / 3 and rms(model.residuals) <= rounding:
        return True
    if near_tie and trial.label == LAST_VALUE:  # the series may revert slowly
        return False
    if not isinstance(model, Sinusoids):
        return trial.candidate.plain and gap == 0 and count >= (_FEWEST_WHITE if trial.label == MEAN else SHORT)
    if count < SHORT:  # a curved trend and a slow wave fit any short record
        return not model.noise.order and gap == 0 and model.shape.terms <= 1 and error < _BEYOND_LUCK
    return not model.noise.order and gap < _CLEAR_GAP / 2  # frequencies are charged dearly, so they need not lead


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
        return parameters(model) * math.log(count) * count / model.df_resid

    whole = [model for model in models if len(model.residuals) >= count - 2]
    reference = min(whole, key=lambda model: misfit(model.residuals) + charge(model)).residuals
    criteria = np.array(
        [
            misfit(model.residuals[-len(reference) :]) - misfit(reference[-len(model.residuals) :]) + charge(model)
            for model in models
        ]
    )
    return np.asarray(criteria - criteria.min())
