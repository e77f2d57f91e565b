"""The forecasting methods that Auto weighs. To add one, add its line to `CANDIDATES`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, cast

import numpy as np

from forewave.arrays import centre, rms
from forewave.data.history import History
from forewave.models.analogues import Analogues
from forewave.models.ar.quick import BurgPass, QuickAr, fit_burg, fit_forward_backward
from forewave.models.arma.fit import fit_arma
from forewave.models.model import Model
from forewave.models.naive import Naive
from forewave.models.rate import Rate, is_intermittent
from forewave.models.seasons.cycles import Cycle
from forewave.models.seasons.profile import Seasons
from forewave.models.sinusoids.model import Sinusoids, fit_sinusoids
from forewave.models.smoothing import fit_damped
from forewave.models.theta import fit_theta
from forewave.models.transformed import Differences, Line, Logarithm, Method, TransformedModel, remembered
from forewave.transforms.difference import Difference
from forewave.transforms.log import Log

_AMPLE = 150  # values; fewer may hide a trend or a memory
_LONGEST = 0.4, 1500  # the highest order, as a share of the values and outright


@dataclass(frozen=True, eq=False)
class Context:
    """What is known of the whole history before any candidate is fitted. `logs` allows the log of its values.

    `calendar` is the length of the longest cycle of the calendar that plainly acts on it.
    """

    history: History
    cycles: tuple[Cycle, ...]
    logs: bool
    calendar: int = 0

    @property
    def period(self) -> int:
        """The length of the shortest cycle; 1 for none."""
        return self.cycles[0].length if self.cycles else 1

    @cached_property
    def real(self) -> bool:
        return not np.iscomplexobj(self.history.values)

    @cached_property
    def positive(self) -> bool:
        return self.logs and self.real and bool(self.history.values.min() > 0)


Fit = Callable[[History, Context], Model]
Test = Callable[[Context], bool]


@dataclass(frozen=True, eq=False)
class Candidate:
    """`name` is its value of the option `member`. It is tried where it `suits` the data, and `fit` does not refuse.

    `finding` says in a few words what it forecasts from, and `seasons` which of the cycles it knows. `prior` is its
    weight before any back-test. Where a fit is costly, `every` origins share one, or `refit` starts from the last.
    `exact` tells from a fit, its history and its back-test error over the least whether it leaves nothing to explain,
    and `idle` whether it found nothing. `options` gives those that repeat a fit in the AR or ARMA procedure.
    """

    name: str
    label: str
    fit: Fit
    suits: Test
    finding: str
    prior: float = 1.0
    seasons: Literal["none", "shortest", "all"] = "none"
    every: int = 1
    refit: Callable[[History, Any], Model] | None = None
    exact: Callable[[Any, History, float], bool] | None = None
    idle: Callable[[Any], bool] = lambda model: False
    options: Callable[[Any, Context], Mapping[str, Any]] | None = None

    def method(self, context: Context) -> Callable[[History, Model | None], Model]:
        return lambda past, last: self.refit(past, last) if self.refit and last else self.fit(past, context)


def at_least(count: int, *, real: bool = True, most: float = np.inf) -> Test:
    return lambda context: count <= len(context.history) <= most and (context.real or not real)


def seasonal(context: Context) -> bool:
    return bool(context.cycles)


def _order(count: int, share: float, most: int) -> int:
    return max(1, min(int(share * count), most))


def _burg(share: float, most: int, *, latest: float = 1.0, best: bool = False, centred: bool = True) -> Fit:
    """Its order is a `share` of the `latest` share of the values; or the `best` up to that, by AICc."""

    def fit(history: History, _: Context) -> QuickAr:
        values = history.values[-round(latest * len(history)) :]
        return fit_burg(values, _order(len(values), share, most), penalty=2 if best else None, centred=centred)

    return fit


@remembered
def _long_pass(history: History) -> BurgPass:
    return BurgPass.of(history.values, _order(len(history), *_LONGEST))


def _from_long_pass(share: float, most: int, penalty: float | None = None) -> Fit:
    return lambda history, _: _long_pass(history).model(_order(len(history), share, most), penalty)


def _forward_backward(share: float, most: int, latest: float = 1.0) -> Fit:
    def fit(history: History, _: Context) -> QuickAr:
        values = history.values[-round(latest * len(history)) :]
        return fit_forward_backward(values, _order(len(values), share, most))

    return fit


def _bound(fit: Fit, context: Context) -> Method:
    return lambda history: fit(history, context)


def _of_differences(fit: Fit) -> Fit:
    return lambda history, context: Differences().fit(_bound(fit, context), history)


def _of_logs(fit: Fit) -> Fit:
    """On the log of the values, if they are all positive."""
    return lambda h, context: Logarithm().fit(_bound(fit, context), h) if context.positive else fit(h, context)


def _on_a_line(fit: Fit) -> Fit:
    return lambda history, context: Line.of(history.values).fit(_bound(fit, context), history)


def _adjusted(fit: Fit, memory: float = 6, *, relative: bool = True, clip: float = 1.5, most: int | None = None) -> Fit:
    """On the seasonally adjusted values, if there are seasons: the `most` shortest of them."""

    def adjusted(history: History, context: Context) -> Model:
        if not context.cycles:
            return fit(history, context)
        seasons = Seasons(context.cycles[:most], memory, relative and context.logs, clip)
        return seasons.fit(_bound(fit, context), history)

    return adjusted


def _rest(cycles: int, reach: float) -> Fit:
    """AR that may `reach` so many cycles back, and returns to the mean of the latest `cycles`."""

    def fit(history: History, context: Context) -> QuickAr:
        highest = _order(len(history), 1 / 3, min(200, max(3, int(reach * context.period))))
        return fit_burg(history.values, highest, penalty=2).about(centre(history.values[-cycles * context.period :]))

    return fit


def _seasonal_arma(history: History, context: Context) -> Model:
    fit = partial(fit_arma, order=(1, 1), seasonal=(0, 1, context.period), starts=1)
    return Differences((context.period,)).fit(lambda changes: fit(changes.values), history)


def _suits_arma(context: Context) -> bool:
    return 1 < context.period <= 52 and 3 * context.period <= len(context.history) <= 500


def _arma_options(_: Model, context: Context) -> Mapping[str, Any]:
    steps = (*[Log()] * context.positive, Difference((context.period,)))
    shape = {"order": (1, 1), "seasonal": (0, 1, context.period), "constant": True}
    return {"procedure": "arma", **shape, "method": "pem", "starts": 1, "steps": steps}


def _burg_options(model: QuickAr, _: Context) -> Mapping[str, Any]:
    fixed = {"procedure": "predict", "algorithm": "burg", "signal": None, "lags": None, "stabilize": "none"}
    return {**fixed, "order": (model.order,), "constant": model.parameters > model.order} if model.order else {}


def _difference_options(model: TransformedModel, context: Context) -> Mapping[str, Any]:
    options = _burg_options(cast(QuickAr, model.model), context)
    return {**options, "steps": (Difference((1,)),)} if options else {}


def _shortest_description(history: History) -> QuickAr:
    return _long_pass(history).model(_order(len(history), *_LONGEST), math.log(len(history)))


def _is_white(_: Model, history: History, handicap: float) -> bool:
    """Whether MDL finds no AR term, in enough values to show one."""
    varied = len(history) >= _AMPLE and 2 * np.count_nonzero(np.diff(history.values)) > len(history)
    return varied and handicap < 1.1 and not _shortest_description(history).order


def _is_a_walk(_: Model, history: History, handicap: float) -> bool:
    """Whether MDL finds no drift and no AR term in the changes, and no return to a mean in the values."""
    count, changes = len(history), np.diff(history.values)
    # Among many forecasts of a walk, one wins by half through luck.
    if count < _AMPLE or handicap > 1.5 or 2 * np.count_nonzero(changes) < count:
        return False
    rivals = _shortest_description(history), fit_burg(changes, _order(count, 1 / 3, 100), penalty=math.log(count))
    return all(rms(changes) < rival.sigma * count ** (rival.parameters / count / 2) for rival in rivals)


def _constant(model: Model) -> Fit:
    return lambda history, context: model


_ANY, _AR, _LONG = at_least(1, real=False), at_least(8, real=False), at_least(100, real=False)
_SHORT_SERIES, _REPEATS = at_least(4, most=20_000), at_least(100)
_LAGS, _CHANGES, _ALIKE = "its own recent values", "its recent changes", "similar stretches of its past"
_TREND, _SEASONS, _CYCLE, _RATE = "its level and trend", "its recent level", "its last cycle", "its rate of demand"

# tests/benchmarks/ablation.py learns the priors, and shows what each line is worth.
# fmt: off
CANDIDATES = (
    Candidate("last-value", "Last value", lambda h, _: Naive.of(h), _ANY, "its last value", 0.6, exact=_is_a_walk),
    Candidate("mean", "Mean", lambda h, _: fit_burg(h.values, 0), _ANY, "its mean", exact=_is_white),
    Candidate("last-cycle", "Last cycle", lambda h, c: Naive.of(h, c.period), seasonal, _CYCLE, seasons="shortest"),
    Candidate("ar", "AR, order by AIC", _from_long_pass(1 / 3, 600, penalty=2), _AR, _LAGS, 2, options=_burg_options),
    Candidate("short-ar", "Short AR", _from_long_pass(0.02, 100), _AR, _LAGS, 1.6, options=_burg_options),
    Candidate("medium-ar", "Medium AR", _from_long_pass(0.15, 500), _AR, _LAGS, 2.7, options=_burg_options),
    Candidate("long-ar", "Long AR", _from_long_pass(*_LONGEST), _AR, _LAGS, 1.6, options=_burg_options),
    Candidate("recent-ar", "AR of the last sixth", _burg(0.25, 300, latest=1 / 6), _LONG, _LAGS),
    Candidate("medium-fb", "Medium AR, forward-backward", _forward_backward(0.12, 200), _LONG, _LAGS),
    Candidate("long-fb", "Long AR, forward-backward", _forward_backward(0.3, 500), _AR, _LAGS),
    Candidate("recent-fb", "AR of the last quarter", _forward_backward(0.3, 250, 1 / 4), _LONG, _LAGS),
    Candidate("differences", "AR of differences", _of_differences(_burg(1 / 3, 600, best=True, centred=False)), _AR, _CHANGES, options=_difference_options),
    Candidate("long-differences", "Long AR of differences", _of_differences(_burg(0.3, 600)), _AR, _CHANGES, every=2, options=_difference_options),
    Candidate("analogues-10", "Analogues of 10 points", _constant(Analogues(10, levelled=False)), _REPEATS, _ALIKE, 0.4),
    Candidate("analogues-20", "Analogues of 20 points", _constant(Analogues(20)), _REPEATS, _ALIKE, 0.4),
    Candidate("analogues-40", "Analogues of 40 points", _constant(Analogues(40, ridge=1.0)), _REPEATS, _ALIKE, 0.4),
    Candidate("analogues-60", "Analogues of 60 points", _constant(Analogues(60, levelled=False)), _REPEATS, _ALIKE, 0.4),
    Candidate("analogues-160", "Analogues of 160 points", _constant(Analogues(160, ridge=0.2)), _REPEATS, _ALIKE, 0.6),
    Candidate("profile", "Seasonal profile", _adjusted(_rest(7, 2.2), 12, relative=False), seasonal, _SEASONS, seasons="all"),
    Candidate("recent-profile", "Recent seasonal profile", _adjusted(_rest(3, 0), 3, relative=False, clip=0.5), seasonal, _SEASONS, seasons="all"),
    Candidate("relative-profile", "Relative seasonal profile", _adjusted(_rest(3, 0)), seasonal, _SEASONS, seasons="all"),
    Candidate("shortest-profile", "Profile of the shortest season", _adjusted(_rest(7, 2.2), 12, most=1), seasonal, _SEASONS, seasons="shortest"),
    Candidate("seasonal-arma", "Seasonal ARMA", _of_logs(_seasonal_arma), _suits_arma, _TREND, 10, options=_arma_options, seasons="shortest"),
    Candidate("theta", "Theta", _adjusted(_of_logs(lambda h, _: fit_theta(h))), _SHORT_SERIES, _TREND, 20, seasons="all"),
    Candidate("damped-trend", "Damped trend", _adjusted(lambda h, _: fit_damped(h)), _SHORT_SERIES, _TREND, every=2, seasons="all"),
    Candidate("growth", "AR of growth", _adjusted(_of_logs(_of_differences(_burg(0.1, 30)))), _SHORT_SERIES, _TREND, seasons="all"),
    Candidate("trend", "Trend and AR", _adjusted(_on_a_line(_burg(0.25, 100, best=True))), at_least(4), _TREND, 1.3, seasons="all"),
    Candidate("rate", "Rate of demand", _adjusted(lambda h, _: Rate.of(h)), lambda c: c.real and is_intermittent(c.history.values), _RATE, 50, seasons="all"),
    Candidate("sinusoids", "Sinusoids", lambda h, _: fit_sinusoids(h), at_least(18), "its sinusoids", every=2, refit=fit_sinusoids, exact=Sinusoids.is_complete, idle=lambda model: not model.shape.tones),
)
# fmt: on
