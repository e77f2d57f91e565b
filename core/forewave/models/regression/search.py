"""Finding how regressors act: their lags, their bends and their products with the time of day.

All candidate features enter one Bayesian regression, beside a trend and the seasons and with AR noise. The evidence
decides which stay.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from forewave.arrays import Floats, deviation, standardize
from forewave.data.history import History
from forewave.linalg.products import lag_products, weighted_lags
from forewave.models.ar.burg import Burg
from forewave.models.ar.order import best_fit
from forewave.models.regression.evidence import posterior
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
_MEMORIES = (2.0, 6.0, 18.0, 54.0, 162.0)  # points
_BENDS = 8  # of the trend
_ROUNDS = 3  # in which the weights and the noise are fitted in turn
_NOISE_ORDER = 2  # a longer filter would also take out the slow part of an effect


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

    live, variances = np.arange(len(x)), np.full(len(x), 0.01)
    for round in tracked(range(_ROUNDS)):
        white = np.array([weighted_lags(row, taps) for row in (*x[live], y)])[:, history.measured[len(taps) - 1 :]]
        white -= white.mean(axis=1, keepdims=True)
        # Nothing is left out until the noise has been seen without the effects.
        optional = (live < len(features)) & (round > 0)
        fit = posterior(white @ white.T, max(1, white.shape[1] - 1), variances, group_of[live], optional)
        live, variances = live[fit.kept], fit.variances
        taps = np.append(1.0, -best_fit(y - fit.mean @ x[live], _NOISE_ORDER, Burg).ar)
    own = live < len(features)
    units, kept = scale / sizes[live[own]], tuple(features[index] for index in live[own])
    cycle = cycle if any(feature.harmonic for feature in kept) else None
    weights, root = fit.mean[own] * units, fit.root[own] * units[:, None]
    return Regression(whole.names, kept, weights, root, fit.df_resid, scale * fit.noise**0.5, cycle)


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
    # A smooth response that is spread over many lags, in ever wider steps.
    edges = np.unique(np.rint(np.geomspace(1, longest + 1, 30)).astype(int)).tolist() if count >= _SOME else []
    for reach in ((0, 8), (8, 30), (30, longest + 1)):
        if spread := [replace(plain, lag=a, width=b - a) for a, b in pairwise(edges) if reach[0] < a <= reach[1]]:
            yield spread
    quantiles = _KNOTS if count >= _SOME else (0.5,)
    memories = [memory for memory in _MEMORIES if memory < count / 15]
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
