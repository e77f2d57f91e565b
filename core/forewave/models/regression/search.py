"""Finding how regressors act: their lags, their bends and their products with the time of day.

All candidate features enter one Bayesian regression, beside a trend and the seasons and with AR noise. Each group of
features has its own prior variance, set by maximising the evidence (MacKay, 1992; Tipping, 2001). A group that does not
earn its place in that evidence is left out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, Ints, deviation, standardize
from forewave.data.history import History
from forewave.linalg.products import lag_products, weighted_lags
from forewave.models.ar.burg import Burg
from forewave.models.ar.order import best_fit
from forewave.models.regression.features import DAY, WEEK, YEAR, Cycle, Feature, columns, wave
from forewave.models.regression.model import Regression
from forewave.models.seasons.periods import find_periods
from forewave.progress import tracked

RECENT = 20_000  # points; more would not improve the weights enough to wait for
_LONGEST_LAG = 200
_LAGS = 3  # the most promising, beside the first two
_KNOTS = (0.15, 0.4, 0.65, 0.85, 0.95)  # quantiles
_OCTAVES = ((1, 2), (3, 4, 5), tuple(range(6, 13)))  # harmonics that share a prior
_SOME = 150  # points; fewer cannot show more than lags and one bend
_MOST_FEATURES = 700
_ROUNDS, _UPDATES = 3, 12
_EVIDENT = 3.0  # the log of the Bayes factor that keeps a group: "strong" for Kass and Raftery (1995)
_NOISE_ORDER = 2
_WHITEN = 1.0
_HALF = 1e9
_BENDS = 8


def _cycles(history: History, periods: Sequence[int] | None) -> list[Cycle]:
    """The seasons to allow for, shortest first: the calendar's that the data spans, or else the given or found ones."""
    axis, count = history.axis, len(history)
    if axis.is_dates and not periods:
        step = float(np.median(np.diff(axis[:100].numbers)))
        cycles = [Cycle(seconds / step, seconds) for seconds in (DAY, WEEK, YEAR)]
        if found := [cycle for cycle in cycles if 3.5 < cycle.points < count / 1.8]:
            return found
    return [Cycle(points) for points in sorted(periods or find_periods(history.values)) if 2 <= points < count / 1.8]


def find_regression(whole: History, periods: Sequence[int] | None = None) -> Regression:
    """`periods` are those of the seasons, if the user gave any."""
    history = whole.since(max(0, len(whole) - RECENT))
    cycles = _cycles(history, periods)
    count, (y, _, scale) = len(history), standardize(history.values)
    inputs, angles = history.inputs[:, :count], [cycle.angles(history, count) for cycle in cycles]
    controls = list(_controls(count, cycles, angles))
    cycle = cycles[0] if cycles and count >= max(_SOME, 10 * cycles[0].points) else None
    taps = np.append(1.0, -best_fit(y, _NOISE_ORDER, Burg).ar)
    groups = _affordable([list(_groups(index, u, y, taps, cycle)) for index, u in enumerate(inputs) if np.ptp(u)])
    features = [feature for group in groups for feature in group]
    means = columns([replace(feature, harmonic=0) for feature in features], inputs).mean(axis=1)
    features = [replace(feature, mean=mean) for feature, mean in zip(features, means.tolist(), strict=True)]
    x = np.vstack([columns(features, inputs, angles[0] if cycle else None), *controls])
    sizes = np.array([deviation(row) or 1.0 for row in x])
    x /= sizes[:, None]
    group_of = np.repeat(np.arange(len(groups) + len(controls)), [*map(len, groups), *map(len, controls)])
    input_of = np.append([feature.input for feature in features], np.full(len(x) - len(features), -1))

    fit = _Posterior(np.arange(len(x)), np.full(len(x), 0.01))
    for round in tracked(range(_ROUNDS)):
        white = np.array([weighted_lags(row, taps) for row in (*x[fit.kept], y)])
        trust = history.measured[len(taps) - 1 :] * 0.5 ** (np.arange(white.shape[1])[::-1] / (2 * _HALF * count))
        white = (white - (white @ trust**2 / (trust @ trust))[:, None]) * trust
        fit = fit.maximised(white @ white.T, float(trust @ trust) - 1, group_of, input_of, prunes=round > 0)
        taps = np.append(1.0, -best_fit(y - fit.mean @ x[fit.kept], _NOISE_ORDER, Burg).ar)
        taps *= _WHITEN ** np.arange(len(taps))
    own = fit.kept < len(features)
    units, kept = scale / sizes[fit.kept[own]], tuple(features[index] for index in fit.kept[own])
    cycle = cycle if any(feature.harmonic for feature in kept) else None
    return Regression(whole.names, kept, fit.mean[own] * units, fit.root[own] * units[:, None], fit.df_resid, cycle)


def _controls(count: int, cycles: Sequence[Cycle], angles: Sequence[Floats]) -> Iterator[Floats]:
    """Groups of rows for a trend that may bend, and for the seasons. A regressor gets no credit for those."""
    t = np.linspace(-1, 1, count)
    yield t[None]
    yield np.cos(np.pi / 2 * np.outer(np.arange(2, 2 + min(_BENDS, count // 12 + 1)), t + 1))
    for index, (cycle, own) in enumerate(zip(cycles, angles, strict=True)):
        # A week's harmonics go on to the first few of its days; every seventh is the day's own.
        within = round(cycle.points / cycles[index - 1].points) if index else 0
        within *= within == 7
        octaves = (range(1, within), range(within + 1, 3 * within)) if within else _OCTAVES
        for octave in octaves:
            harmonics = [h for h in _signed(octave, cycle) if not within or h % within]
            if harmonics:
                yield np.array([wave(own, harmonic) for harmonic in harmonics])


def _signed(harmonics: Sequence[int], cycle: Cycle) -> list[int]:
    return [sign * h for h in harmonics if h <= cycle.points / 2 + 0.1 for sign in (1, -1)]


def _groups(index: int, u: Floats, y: Floats, taps: Floats, cycle: Cycle | None) -> Iterator[list[Feature]]:
    """One regressor's candidates, the most basic first."""
    count, plain = len(u), Feature(index)
    yield [plain]
    source, target = (weighted_lags(standardize(values)[0], taps) for values in (u, y))
    longest = min(_LONGEST_LAG, count // 10)
    matches = np.abs(lag_products(target[longest:], source, longest + 1))
    for lag in sorted({1, 2, *np.argsort(-matches)[:_LAGS].tolist()} & set(range(1, longest + 1))):
        yield [replace(plain, lag=lag)]
    quantiles = _KNOTS if count >= _SOME else (0.5,)
    memories = [memory for memory in (2.0, 6.0, 18.0, 54.0, 162.0) if memory < count / 15]
    bent = {}
    for memory in (0.0, *memories):
        smoothed = replace(plain, memory=memory)
        values = columns([smoothed], u[None].repeat(index + 1, axis=0))[0]
        knots = np.unique(np.quantile(values, quantiles)) if len(np.unique(u[:1000])) > 2 else np.zeros(0)
        bent[memory] = [replace(smoothed, knot=knot) for knot in knots.tolist() if values.min() < knot < values.max()]
        yield from filter(None, ([smoothed] * bool(memory), bent[memory] * (count >= _SOME or not memory)))
    if cycle:
        for octave in _OCTAVES[: 1 if bent[0.0] else 3]:
            for memory in (0.0, *memories[1:2]) if bent[0.0] else (0.0,):
                shapes = [replace(plain, memory=memory), *bent[memory][1::2]]
                if harmonics := _signed(octave, cycle):
                    yield [replace(shape, harmonic=harmonic) for shape in shapes for harmonic in harmonics]


def _affordable(candidates: list[list[list[Feature]]]) -> list[list[Feature]]:
    """Each regressor's first groups, as far as the work allows."""
    share = _MOST_FEATURES / max(1, len(candidates))
    return [
        group
        for groups in candidates
        for group, before in zip(groups, np.cumsum([0, *map(len, groups)]), strict=False)
        if before < share
    ]


@dataclass(frozen=True, eq=False)
class _Posterior:
    """For the columns that are `kept`: their prior `variances`, and their weights' `mean` and covariance `root`."""

    kept: Ints
    variances: Floats
    mean: Floats = None  # type: ignore[assignment]
    root: Floats = None  # type: ignore[assignment]
    df_resid: float = 1.0

    def maximised(self, gram: Floats, rows: float, group_of: Ints, input_of: Ints, prunes: bool) -> "_Posterior":
        """`gram` has the products of the kept columns, and last of the target."""
        at, variances = np.arange(len(self.kept)), self.variances
        total = max(float(gram[-1, -1]), 1e-300)
        noise, update = total / rows / 2, 0
        while True:
            own, target, groups = gram[np.ix_(at, at)], gram[at, -1], group_of[self.kept[at]]
            sizes = np.sqrt(variances)
            factor = lapack.dpotrf(own * np.outer(sizes, sizes) / noise + np.eye(len(at)))[0]
            root = lapack.dtrtri(factor)[0]  # of the covariance, in units of the priors
            scaled = root @ (root.T @ (sizes * target)) / noise
            used, mean = 1 - np.einsum("ij,ij->i", root, root), sizes * scaled
            noise = max(total - 2 * mean @ target + mean @ own @ mean, 1e-12 * total) / max(rows - used.sum(), 1.0)
            idle = np.zeros(len(at), bool)
            if (update := update + 1) >= _UPDATES:
                idle = _idle(scaled, root, groups, input_of[self.kept[at]]) if prunes else idle
                if not idle.any():
                    return _Posterior(self.kept[at], variances, mean, sizes[:, None] * root, max(1, rows - used.sum()))
                update -= 2
            ratios = np.bincount(groups, mean**2)[groups] / np.maximum(np.bincount(groups, used)[groups], 1e-12)
            at, variances = at[~idle], np.clip(ratios, 1e-14, 1e4)[~idle]


def _idle(mean: Floats, root: Floats, groups: Ints, inputs: Ints) -> Floats:
    """The columns to drop next, by the Savage-Dickey ratio: those of no account, and the weakest of the rest."""

    def evidence(own: Floats) -> float:
        factor = np.linalg.cholesky(root[own] @ root[own].T + 1e-14 * np.eye(int(own.sum())))
        return float(np.sum(np.linalg.solve(factor, mean[own]) ** 2) / 2 + np.log(factor.diagonal()).sum())

    candidates = [groups == group for group in np.unique(groups[inputs >= 0])]
    found = np.array([evidence(own) for own in candidates])
    idle = np.zeros(len(mean), bool)
    if len(found) and found.min() < _EVIDENT:
        for own, value in zip(candidates, found, strict=True):
            idle |= own & (value <= max(found.min(), 0.05 * math.e))
    return idle
