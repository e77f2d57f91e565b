"""The forecasting methods that Auto weighs, with their orders chosen from the data."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.ensemble.outliers import Mend, Upsets
from forewave.ensemble.season import Deseason, Reseason
from forewave.ensemble.stepped import Stepped, after_steps
from forewave.models.ar.burg import Burg
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArAverage
from forewave.models.ar.order import best_order, best_signal, highest_order
from forewave.models.arma.fit import fit_arma, spec_of
from forewave.models.arma.order import Candidates, balanced_orders
from forewave.models.arma.spec import NO_SEASON
from forewave.models.growth import explodes
from forewave.models.model import Model
from forewave.models.naive import Naive
from forewave.models.sinusoids.model import AMPLE, MENDED, Sinusoids, fit_sinusoids
from forewave.models.smoothing import fit_damped
from forewave.models.theta import fit_theta
from forewave.transforms.detrend import Detrend, Retrend
from forewave.transforms.difference import Difference
from forewave.transforms.log import Log
from forewave.transforms.pipeline import Prepared
from forewave.transforms.step import Step

SHORT = 150  # points; too few to tell methods apart, so their record on other series counts
_FEWEST_FOR_AR = 8
_FEW = 12  # points; fewer cannot settle a nonlinear search
_QUICK = 75  # points; a new search of so few is quick, and may well find more
_MANY = 20_000  # points; beyond this a long AR model does all that ARMA and smoothing do
_LONGEST_SEASON = 400
_ORDERS_AVERAGED = 6
LAST_VALUE, MEAN = "Last value", "Mean"
_SEASONAL, _LAST_CYCLE = ", seasonal", "Last cycle"
_DIFFERENCE, _DETREND = (Difference((1,)),), (Detrend("linear"),)


@dataclass(frozen=True, eq=False)
class Candidate:
    """`method` fits what the `steps` leave. `options` repeat it in the AR or ARMA procedure, if it is one of those.

    `prior` is its weight before the data is seen. A `plain` candidate says that there is no pattern to forecast.
    """

    label: str
    method: Callable[[Floats], Model]
    steps: tuple[Step, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    prior: float = 1.0
    plain: bool = False
    upsets: Upsets | None = None  # those that its steps take out

    @property
    def seasonal(self) -> bool:
        return bool(self.options.get("seasonal")) or any(word in self.label for word in (_SEASONAL, _LAST_CYCLE))

    def fit(self, values: Floats, earlier: Model | None = None) -> Model:
        """`earlier` is its model of the first of these values, which spares a second search for sinusoids."""
        prepared = after_steps(values, self.steps)
        if isinstance(earlier, Sinusoids) and earlier.shape.tones and len(values) > _QUICK:
            model: Model = fit_sinusoids(prepared.values, len(values) // 4, earlier)
        else:
            model = self.method(prepared.values)
        if isinstance(model, Sinusoids):
            return replace(model, values=values, mended=_spent(prepared))
        return Stepped(self.label, prepared, model)


def parameters(model: Model) -> float:
    """How many numbers a candidate's model took from the data."""
    if isinstance(model, Sinusoids):
        return model.parameters
    if isinstance(model, Stepped):
        return parameters(model.model) + _spent(model.prepared)
    if isinstance(model, ArAverage):
        # A signal space has few dimensions, but each is itself found in the data, as a sinusoid's frequency is.
        return float(np.mean([order.parameters * (4 if order.truncated else 1) for order in model.orders]))
    return len(model.residuals) - model.df_resid


def _spent(prepared: Prepared) -> float:
    """How many numbers the steps took from the data."""
    return sum(
        inverse.parameters if isinstance(inverse, Reseason | Upsets) else isinstance(inverse, Retrend)
        for inverse in prepared.inverses
    )


def candidates(values: Floats, n: int, period: int, *, logs: bool) -> Iterator[Candidate]:
    """The last value comes first. `logs` allows the log of positive values."""
    count, log, mend = len(values), (Log(),) if logs and values.min() > 0 else (), Mend()
    yield from _methods(values, n, period, log)
    if _FEW <= count <= _MANY:
        yield from _armas(values, period, log)
    # What looks like an upset may be the signal, so the mended values only compete with those as they are.
    if SHORT <= count <= _MANY and (upsets := mend.upsets(values)).found:
        for other in _methods(values - upsets.effects, n, period, ()):
            yield replace(other, label=other.label + MENDED, steps=(mend, *other.steps), options={}, upsets=upsets)


def _methods(values: Floats, n: int, period: int, log: tuple[Step, ...]) -> Iterator[Candidate]:
    count = len(values)
    yield Candidate(LAST_VALUE, Naive, plain=True)
    yield Candidate(MEAN, lambda values: LeastSquares(values, 1).mean(), plain=True)
    if period > 1:
        yield Candidate(_LAST_CYCLE, partial(Naive, period=period))
    if 4 <= count <= _MANY:
        yield from _smoothers(count, period, log)
    if count >= _FEWEST_FOR_AR:
        yield from _autoregressions(values, n, period)
    if count >= _FEW:
        yield Candidate("Sinusoids", partial(fit_sinusoids, n=n), prior=4 if count < SHORT else 10)


def _smoothers(count: int, period: int, log: tuple[Step, ...]) -> Iterator[Candidate]:
    seasons, seasonal = ((Deseason(period, relative=bool(log)),), _SEASONAL) if 1 < period <= count / 2 else ((), "")
    favourite = 10 if count < SHORT else 1
    yield Candidate(f"Theta{seasonal}", fit_theta, seasons, prior=1 if log else favourite)
    if log:
        yield Candidate(f"Theta of the log{seasonal}", fit_theta, seasons + log, prior=favourite)
    yield Candidate(f"Damped trend{seasonal}", fit_damped, seasons)


def _autoregressions(values: Floats, n: int, period: int) -> Iterator[Candidate]:
    values, highest = values[-AMPLE:], highest_order(len(values) * 3 // 4)
    plain, changes = LeastSquares(values, highest), Burg(np.diff(values), highest)
    detrended = LeastSquares(after_steps(values, _DETREND).values, highest)

    def around(estimator: LeastSquares, least: int = 0) -> list[int]:
        """Criteria err either way, and an average over the neighbours forecasts better than their choice."""
        order = min(max(best_order(estimator.factor), least), highest)
        orders = np.linspace(max(1, order - order // 4), min(highest, order * 3 // 2 + 2), _ORDERS_AVERAGED)
        return sorted(set(np.rint(orders).astype(int).tolist()))

    yield _averaged("AR", plain, around(plain), n)
    yield _averaged("Trend and AR,", detrended, around(detrended), n, _DETREND)
    if 2 * (signal := best_signal(plain.factor)) <= highest:
        yield _averaged(f"AR SVD, signal {signal},", plain, [highest * 3 // 4, highest], n, signal=signal)
    # Burg's models are stable, so they can afford to span a season. They return to the mean where others follow a
    # trend, which makes them good company in a blend.
    season = max(4, period * 4 // 3 if period <= highest else 0)
    yield replace(_averaged("Burg AR", Burg(values, highest), around(plain, season), n), prior=2.5)
    yield _averaged("AR of differences,", changes, around(changes, season), n, _DIFFERENCE)


def _averaged(
    name: str,
    estimator: LeastSquares,
    orders: list[int],
    n: int,
    steps: tuple[Step, ...] = (),
    signal: int | None = None,
) -> Candidate:
    """Orders that explode are left out, unless all do: the data itself may grow."""
    kind, values = type(estimator), estimator.values
    models = estimator.fit(orders, signal)
    orders = [model.order for model in models if not explodes(values, model.extend(min(n, len(values))))] or orders

    def method(values: Floats) -> Model:
        fitting = sorted({min(order, highest_order(len(values))) for order in orders})
        models = kind(values[-AMPLE:], fitting[-1]).fit(fitting, signal)
        return ArAverage.equal([replace(model, values=values) for model in models])

    algorithm = "burg" if kind is Burg else "data-svd-fwd" if signal else "data-fwd"
    options = {"procedure": "predict", "algorithm": algorithm, "order": tuple(orders), "signal": signal}
    span = f"orders {orders[0]}–{orders[-1]}" if orders[1:] else f"order {orders[0]}"
    return Candidate(f"{name} {span}", method, steps, options | {"lags": None, "stabilize": "none", "constant": True})


def _armas(values: Floats, period: int, log: tuple[Step, ...]) -> Iterator[Candidate]:
    specs = [spec_of(*order, NO_SEASON, True) for order in balanced_orders(3)[2 : 3 + len(values) // 60]]
    table = Candidates(values, specs, len(values), starts=1)
    for spec in dict.fromkeys(table.best(criterion)[0] for criterion in ("mdl", "aic")):
        yield _arma((spec.p, spec.q))
    if not 1 < period <= min(_LONGEST_SEASON, len(values) / 3):
        yield _arma((0, 1), _DIFFERENCE)
        return
    seasonal = (0, 1, period)
    yield _arma((0, 1), (Difference((1, period)),), seasonal, constant=False)
    yield _arma((1, 1), (*log, Difference((period,))), seasonal)


def _arma(
    order: tuple[int, int],
    steps: tuple[Step, ...] = (),
    seasonal: tuple[int, int, int] | None = None,
    constant: bool = True,
) -> Candidate:
    label = ", ".join([spec_of(*order, seasonal or NO_SEASON, constant).label, *(s.describe().lower() for s in steps)])
    method = partial(fit_arma, order=order, seasonal=seasonal, constant=constant, starts=1)
    options = {"order": order, "seasonal": seasonal, "constant": constant, "method": "pem", "starts": 1}
    return Candidate(label, method, steps, {"procedure": "arma", **options})
