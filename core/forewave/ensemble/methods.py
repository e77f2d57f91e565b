"""The parts that Auto's candidates are made of: fits, wrappers round them, and tests of the data."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import numpy as np

from forewave.arrays import centre, rms
from forewave.data.history import History
from forewave.ensemble.candidate import Context, Fit, Test
from forewave.models.analogues import Analogues
from forewave.models.ar.quick import BurgPass, QuickAr, fit_burg, fit_forward, fit_forward_backward
from forewave.models.arma.fit import fit_arma
from forewave.models.model import Model
from forewave.models.rate import Rate
from forewave.models.seasons.profile import Seasons
from forewave.models.sinusoids.model import Sinusoids
from forewave.models.transformed import Differences, Line, Logarithm, Method, TransformedModel, remembered
from forewave.transforms.difference import Difference
from forewave.transforms.log import Log

_AMPLE = 150  # values; fewer may hide a trend or a memory
_LUCK, _LUCK_OF_A_WALK = 1.25, 1.35  # among many forecasts, one beats the true model in a back-test by up to this
LONGEST = 0.4, 1500  # the highest order, as a share of the values and outright


def at_least(count: int, *, real: bool = True, most: float = np.inf) -> Test:
    return lambda context: count <= len(context.history) <= most and (context.real or not real)


def seasonal(context: Context) -> bool:
    return bool(context.cycles)


def _order(count: int, share: float, most: int) -> int:
    return max(1, min(int(share * count), most))


def burg(share: float, most: int, *, latest: float = 1.0, best: bool = False) -> Fit:
    """Its order is a `share` of the `latest` share of the values; or the `best` up to that, by AICc."""

    def fit(history: History, _: Context) -> QuickAr:
        values = history.values[-round(latest * len(history)) :]
        return fit_burg(values, _order(len(values), share, most), penalty=2 if best else None)

    return fit


@remembered
def _long_pass(history: History) -> BurgPass:
    return BurgPass.of(history.values, _order(len(history), *LONGEST))


def from_long_pass(share: float, most: int, penalty: float | None = None) -> Fit:
    """As `burg` on all the values, from one pass that these candidates share."""
    return lambda history, _: _long_pass(history).model(_order(len(history), share, most), penalty)


def forward_backward(share: float, most: int, latest: float = 1.0) -> Fit:
    def fit(history: History, _: Context) -> QuickAr:
        values = history.values[-round(latest * len(history)) :]
        return fit_forward_backward(values, _order(len(values), share, most))

    return fit


def forward(share: float, most: int, penalty: float) -> Fit:
    return lambda history, _: fit_forward(history.values, _order(len(history), share, most), penalty)


def is_complex(context: Context) -> bool:
    """Real decays have the sinusoids."""
    return not context.real and len(context.history) >= 4


def _bound(fit: Fit, context: Context) -> Method:
    return lambda history: fit(history, context)


def of_differences(fit: Fit) -> Fit:
    return lambda history, context: Differences().fit(_bound(fit, context), history)


def of_logs(fit: Fit) -> Fit:
    """On the log of the values, if they are all positive."""
    return lambda h, context: Logarithm().fit(_bound(fit, context), h) if context.positive else fit(h, context)


def on_a_line(fit: Fit) -> Fit:
    return lambda history, context: Line.of(history.values).fit(_bound(fit, context), history)


def adjusted(fit: Fit, memory: float = 6, *, relative: bool = True, clip: float = 1.5, most: int | None = None) -> Fit:
    """On the seasonally adjusted values, if there are seasons: the `most` shortest of them."""

    def of_adjusted(history: History, context: Context) -> Model:
        if not context.cycles:
            return fit(history, context)
        seasons = Seasons(context.cycles[:most], memory, relative and context.logs, clip)
        return seasons.fit(_bound(fit, context), history)

    return of_adjusted


def rest(cycles: int, reach: float) -> Fit:
    """AR that may `reach` so many cycles back, and returns to the mean of the latest `cycles`."""

    def fit(history: History, context: Context) -> QuickAr:
        highest = _order(len(history), 1 / 3, min(200, max(3, int(reach * context.period))))
        return fit_burg(history.values, highest, penalty=2).about(centre(history.values[-cycles * context.period :]))

    return fit


def seasonal_arma(history: History, context: Context) -> Model:
    fit = partial(fit_arma, order=(1, 1), seasonal=(0, 1, context.period), starts=1)
    return Differences((context.period,)).fit(lambda changes: fit(changes.values), history)


def suits_arma(context: Context) -> bool:
    return 1 < context.period <= 52 and 3 * context.period <= len(context.history) <= 500


def arma_options(_: Model, context: Context) -> Mapping[str, Any]:
    steps = (*[Log()] * context.positive, Difference((context.period,)))
    shape = {"order": (1, 1), "seasonal": (0, 1, context.period), "constant": True}
    return {"procedure": "arma", **shape, "method": "pem", "starts": 1, "steps": steps}


def burg_options(model: QuickAr, _: Context) -> Mapping[str, Any]:
    fixed = {"procedure": "predict", "algorithm": "burg", "signal": None, "lags": None, "stabilize": "none"}
    return {**fixed, "order": (model.order,), "constant": model.parameters > model.order} if model.order else {}


def difference_options(model: TransformedModel, context: Context) -> Mapping[str, Any]:
    options = burg_options(cast(QuickAr, model.model), context)
    return {**options, "steps": (Difference((1,)),)} if options else {}


def shortest_description(history: History, strictness: float = 1.0) -> QuickAr:
    return _long_pass(history).model(_order(len(history), *LONGEST), strictness * math.log(len(history)))


def _could_be_plain(context: Context) -> bool:
    """Whether there are no seasons, and enough changing values to show a trend or a memory."""
    values = context.history.values
    return len(values) >= _AMPLE and not context.cycles and bool(2 * np.count_nonzero(np.diff(values)) > len(values))


def is_white(_: Model, context: Context, handicap: float) -> bool:
    """Whether no AR term clearly pays for itself."""
    return _could_be_plain(context) and handicap < _LUCK and not shortest_description(context.history, 2).order


def is_low_order(model: QuickAr, context: Context, handicap: float) -> bool:
    """Whether even AIC, which takes any term that helps, stops at a low order that clearly returns to the mean."""
    if not _could_be_plain(context) or handicap >= _LUCK or model.order > 24:
        return False
    # A root near 1 is a wandering level. In complex data a root near any point of the circle is a steady tone.
    pull = 1 - model.ar.sum() if context.real else np.abs(np.fft.fft(np.append(1, -model.ar), 1024)).min()
    return bool(pull > 0.07)


def is_a_walk(_: Model, context: Context, handicap: float) -> bool:
    """Whether MDL finds no drift and no AR term in the changes, and no return to a mean in the values."""
    if not _could_be_plain(context) or handicap > _LUCK_OF_A_WALK:
        return False
    count, changes = len(context.history), np.diff(context.history.values)
    of_changes = fit_burg(changes, _order(count, 1 / 3, 100), penalty=math.log(count))
    rivals = shortest_description(context.history), of_changes
    return all(rms(changes) < rival.sigma * count ** (rival.parameters / count / 2) for rival in rivals)


def are_pure_tones(model: Sinusoids, context: Context, handicap: float) -> bool:
    """A run of zeros is no ring-down, however closely many damped tones fit it."""
    if context.sparse and any(part.damping for part in model.modes(context.history)):
        return False
    return model.is_complete(context.history, handicap)


def analogues(memory: int, ridge: float = 0.0, *, levelled: bool = True) -> Fit:
    return lambda history, context: Analogues(memory, ridge, levelled)


def demand_rate(history: History, context: Context) -> Model:
    """A few lumps of demand make a profile of any cycle, so it takes only those that plainly act.

    The lumps are no outliers, and every turn is needed to average them.
    """
    if not context.plain_cycles:
        return Rate.of(history)
    return Seasons(context.plain_cycles, 1000, clip=100).fit(lambda rest: fit_burg(rest.values, 0), history)


def is_random_demand(model: Model, context: Context, handicap: float) -> bool:
    """Whether the rate leaves nothing for which an AR term clearly pays."""
    left = model.residuals(context.history)
    return handicap < _LUCK and not fit_burg(left, _order(len(left), 1 / 3, 100), penalty=2 * math.log(len(left))).order
