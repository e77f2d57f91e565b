"""AR linear prediction."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

from forewave.arrays import Floats
from forewave.data.dataset import Dataset
from forewave.diagnostics.criteria import order_criteria
from forewave.diagnostics.subspace import Subspace
from forewave.errors import ForewaveError
from forewave.intervals.correction import refit_calibration
from forewave.models.ar.burg import Burg
from forewave.models.ar.forward_backward import ForwardBackward
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArAverage, ArModel
from forewave.models.ar.order import automatic, best_signal, highest_order
from forewave.models.ar.quick import AMPLE
from forewave.models.regression.gls import autoregressive, fit_regression
from forewave.models.runaway import runs_away
from forewave.notes import Note, Remedy
from forewave.options.declarations import option
from forewave.options.kinds import Choice, Integer, Sweep
from forewave.procedures.api import Data, Direction, Floor, Numbers, Position, Steps, declared, given
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.result.checks import horizon
from forewave.settings import LinearSettings
from forewave.transforms.pipeline import Prepared, prepare
from forewave.wording import counted

HIGHEST_ORDER = 2000
_MOST_CUBES = 1e11  # an SVD or a search for roots costs the cube of the order; this many take about half a minute


@dataclass(frozen=True)
class Algorithm:
    label: str
    direction: str | None
    svd: bool = False
    normal: bool = False
    estimator: type[LeastSquares] = LeastSquares


ALGORITHMS = {
    "data-fwd": Algorithm("Data Fwd", "forward"),
    "data-svd-fwd": Algorithm("Data SVD Fwd", "forward", svd=True),
    "nrml-fwd": Algorithm("Nrml Fwd", "forward", normal=True),
    "nrml-svd-fwd": Algorithm("Nrml SVD Fwd", "forward", svd=True, normal=True),
    "data-bwd": Algorithm("Data Bwd", "backward"),
    "data-svd-bwd": Algorithm("Data SVD Bwd", "backward", svd=True),
    "nrml-bwd": Algorithm("Nrml Bwd", "backward", normal=True),
    "nrml-svd-bwd": Algorithm("Nrml SVD Bwd", "backward", svd=True, normal=True),
    "burg": Algorithm("Burg", None, estimator=Burg),
    "fb": Algorithm("FB", None, estimator=ForwardBackward),
    "svd-fb": Algorithm("SVD FB", None, svd=True, estimator=ForwardBackward),
}


@dataclass(frozen=True, kw_only=True)
class Predict(Procedure, LinearSettings):
    keyword = "predict"
    title = "AR"
    summary = "AR linear prediction"

    algorithm: str = option(
        "data-fwd",
        Choice({key: algorithm.label for key, algorithm in ALGORITHMS.items()}),
        "Algorithm",
        "Data is the most accurate, Nrml solves the normal equations, and SVD removes noise. "
        "Fwd predicts the future, Bwd the past. Burg is always stable, and FB fits forward and backward "
        "at once; they predict in either direction.",
    )
    order: tuple[int, ...] | None = option(
        None,
        Sweep(Integer(1, HIGHEST_ORDER)),
        "Order",
        "How many past values predict the next. Several orders, as in 10:50:1, are averaged. "
        "Left out, it is chosen from the data.",
        unset="Auto",
    )
    signal: int | None = option(
        None,
        Integer(1, HIGHEST_ORDER),
        "Signal space",
        "How many singular values an SVD algorithm keeps: two for each sinusoid, or one for each complex line. "
        "Left out, it is chosen from the singular values.",
        unset="Auto",
    )
    stabilize: str = option(
        "none",
        Choice({"none": "None", "reflect": "Reflect Out", "unit-circle": "Unit Circle Out"}),
        "Stabilization",
        "Move the roots that lie outside the unit circle: reflect them inside, or put them on it.",
    )
    lags: tuple[int, ...] | None = option(
        None, Sweep(Integer(1, HIGHEST_ORDER)), "Lags", "Fit only these lags, as in 1,12,13.", unset="All"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "direction", self.method.direction or self.direction)

    @property
    def method(self) -> Algorithm:
        return ALGORITHMS[self.algorithm]

    @property
    def chooses_model(self) -> bool:
        return not (self.order or self.lags)

    def stabilizer(self) -> Remedy | None:
        return Remedy("Stabilize", stabilize="reflect") if self.stabilize == "none" else None

    def changed(self, **changes: Any) -> Self:
        """A new direction alone turns the algorithm round."""
        settings = super().changed(**changes)
        wanted = self.options()["direction"].check(changes.get("direction", settings.direction))
        if wanted == settings.direction:
            return settings
        twin = settings.algorithm[:-3] + ("bwd" if wanted == "backward" else "fwd")
        if "algorithm" in changes:
            message = f"{settings.method.label} predicts {settings.direction}. To predict {wanted}, use {twin}."
            raise ForewaveError(message, "direction")
        return replace(settings, algorithm=twin)

    def given(self) -> dict[str, Any]:
        return {
            name: value for name, value in super().given().items() if name != "direction" or not self.method.direction
        }

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if not self.method.svd:
            unused["signal"] = "Only the SVD algorithms have a signal space."
        if self.method.estimator is Burg:
            unused["lags"] = "Burg's method fits every lag up to the order."
        elif self.lags:
            unused["order"] = "The chosen lags set the order."
        return unused

    def run(self, data: Dataset) -> Result:
        if self.lags and "lags" in self.unused():
            return replace(self, lags=None).run(data)
        prepared = prepare(data, self)
        count, method = len(prepared.values), self.method
        orders, notes = self._orders_that_fit(count)
        n = horizon(prepared, self, len(orders))
        self._refuse_long_work(orders)
        highest = orders[-1] if orders else min(highest_order(count), (count - 1) // 2)
        constant = self.has_constant(len(prepared.differences))
        if prepared.inputs:
            noise = autoregressive(orders[-1] if orders else None)
            prepared = prepared.less(fit_regression(prepared.history, noise, constant))
        estimator = method.estimator(prepared.values, highest, constant, method.normal)
        signal = (self.signal or best_signal(estimator.system)) if method.svd else None

        if self.lags:
            models = [estimator.fit_lags(self.lags, signal)]
        elif orders:
            models = estimator.fit(orders, signal)
        else:
            estimator, chosen = automatic(estimator, n, signal, partial(_runs_away, prepared))
            models, words = [chosen], chosen.order or "0, which forecasts the mean"
            notes.append(Note(f"The order was chosen from the data: {words}.", "order", "routine"))
            if chosen.unstabilized_roots is not None:
                notes.append(Note("Every order ran away, so order 1 was stabilized on the unit circle.", "stabilized"))
        models = [estimator.stabilize(model, self.stabilize) for model in models]
        if signal and not self.signal:
            notes.append(Note(f"The signal space was chosen from the singular values: {signal}.", "signal", "routine"))

        all_orders = method.estimator is LeastSquares and not (method.svd or method.normal or self.lags)
        select = partial(order_criteria, estimator, models, all_orders=all_orders)
        subspace = None
        if signal is not None:
            lowest = max(1, models[0].order)
            values, suggested = partial(estimator.singular_values, lowest), partial(best_signal, estimator.system)
            subspace = Subspace(signal, lowest, values, suggested)
        blend = ArAverage.equal(models)
        refit = partial(self._refitted, type(estimator), constant, blend.orders, signal)
        # A truncated model's residuals are not white, so its impulse response says little about its errors.
        trust = 0.0 if any(model.truncated for model in models) else 1.0
        return Result(
            settings=self,
            title=self._title(models, signal),
            notes=tuple(notes),
            prepared=prepared,
            blend=blend,
            n=n,
            select=select,
            calibrate=partial(refit_calibration, prepared, blend, n, refit, trust),
            subspace=subspace,
        ).checked()

    def _refitted(
        self, kind: type[LeastSquares], constant: bool, orders: tuple[int, ...], signal: int | None, values: Floats
    ) -> ArAverage:
        """The same models of other values. A few orders stand for a long sweep."""
        values = values[-AMPLE:]
        fitting = sorted({min(order, (len(values) - 1) // 2) for order in orders[:: -max(1, len(orders) // 6)]})
        estimator = kind(values, self.lags[-1] if self.lags else max(1, fitting[-1]), constant, self.method.normal)
        if not fitting[-1]:
            return ArAverage.equal([estimator.mean()])
        models = [estimator.fit_lags(self.lags, signal)] if self.lags else estimator.fit(fitting, signal)
        return ArAverage.equal([estimator.stabilize(model, self.stabilize) for model in models])

    def _orders_that_fit(self, count: int) -> tuple[list[int], list[Note]]:
        limit = (count - 1) // 2
        if self.lags:
            if self.lags[-1] > limit:
                message = f"Lag {self.lags[-1]} is too long for {counted(count, 'point')}: use {limit} at most."
                raise ForewaveError(message, "lags")
            return [self.lags[-1]], []
        orders = sorted({min(order, limit) for order in self.order or ()})
        if self.order and self.order[-1] > limit:
            text = f"The order was reduced to {limit}, the most that {counted(count, 'point')} can fit."
            return orders, [Note(text, "order-reduced")]
        return orders, []

    def _refuse_long_work(self, orders: list[int]) -> None:
        decomposes = self.method.svd or self.method.normal or self.stabilize != "none"
        if decomposes and (cubes := sum(order**3 for order in orders)) > _MOST_CUBES:
            most = int(len(orders) * _MOST_CUBES / cubes)
            raise ForewaveError(
                f"{len(orders):,} orders up to {orders[-1]:,} would take too long with SVD, Nrml or stabilization. "
                f"The limit is about {most:,} orders in that range: take a larger step, or lower orders.",
                "order",
            )

    def _title(self, models: list[ArModel], signal: int | None) -> str:
        low, high = models[0].order, models[-1].order
        parts = [self.method.label, f"order {low}" if low == high else f"orders {low}–{high}"]
        if self.lags:
            parts[1] = "lags " + ", ".join(map(str, self.lags))
        if signal:
            parts.append(f"signal {signal}")
        if self.stabilize != "none":
            parts.append(self.stabilize.replace("-", " "))
        return ", ".join(parts)


def _runs_away(prepared: Prepared, path: Floats) -> bool:
    return bool(runs_away(*prepared.judged(path)))


@declared(Predict)
def predict(
    data: Data,
    *,
    algorithm: Literal[
        "data-fwd", "data-svd-fwd", "nrml-fwd", "nrml-svd-fwd", "data-bwd", "data-svd-bwd", "nrml-bwd", "nrml-svd-bwd",
        "burg", "fb", "svd-fb",
    ] | None = None,
    order: Numbers | None = None,
    signal: int | None = None,
    lags: Numbers | None = None,
    stabilize: Literal["none", "reflect", "unit-circle"] = "none",
    constant: bool | None = None,
    n: int | None = None,
    x_start: Position = None,
    x_end: Position = None,
    holdout: int = 0,
    direction: Direction | None = None,
    level: float = 95.0,
    floor: Floor = "auto",
    regressors: Data = None,
    snr: float = 300.0,
    seed: int = 0,
    steps: Steps = (),
    detrend: str | bool | None = None,
    difference: Numbers | None = None,
) -> Result:  # fmt: skip
    """Extend a signal, real or complex, by AR linear prediction.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Result

    Examples
    --------
    >>> import forewave as fw
    >>> fw.predict([1, 2, 4, 8, 16], order=1, n=2).predicted.round(6)
    array([32., 64.])
    """
    result: Result = Predict.call(data, given(predict, locals()))
    return result
