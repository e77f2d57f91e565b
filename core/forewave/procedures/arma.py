"""ARMA identification."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from forewave.arrays import Floats
from forewave.data.dataset import Dataset
from forewave.diagnostics.selection import Selection
from forewave.diagnostics.stationarity import needed_differences
from forewave.errors import ForewaveError
from forewave.intervals.correction import refit_calibration
from forewave.linalg.threads import one_thread
from forewave.models.arma.fit import fit_arma, spec_of
from forewave.models.arma.model import ArmaModel
from forewave.models.arma.order import Candidates, all_orders, balanced_orders
from forewave.models.arma.spec import NO_SEASON, ArmaSpec
from forewave.models.model import Blend
from forewave.models.regression.gls import autoregressive, fit_regression
from forewave.models.runaway import runs_away
from forewave.notes import Note, Remedy
from forewave.options.declarations import option
from forewave.options.kinds import Choice, Flag, Integer, Integers, Number, require
from forewave.procedures.api import Data, Direction, Floor, Numbers, Position, Steps, declared, given
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.result.checks import horizon
from forewave.settings import LinearSettings
from forewave.transforms.difference import Difference
from forewave.transforms.pipeline import Prepared, prepare
from forewave.wording import counted

HIGHEST_ORDER = 30
MOST_SEASONS = 3
_MOST_DIFFERENCES = 3
LONGEST_PERIOD = 400
_CRITERIA = {"validation": "Cross-validation", "aic": "AIC", "mdl": "MDL"}
_CANCELLING = Note(
    "A pole and a zero nearly cancel, so the coefficients are uncertain: a lower order may do.", "cancelling"
)


@dataclass(frozen=True)
class Order(Integers):
    each: Integer = Integer(0, HIGHEST_ORDER)  # noqa: RUF009

    @property
    def wanted(self) -> str:
        return f"p,q or p,d,q such as 2,1: p and q up to {HIGHEST_ORDER}, and d up to {_MOST_DIFFERENCES}"

    def check(self, value: Any) -> tuple[int, ...]:
        checked = super().check(value)
        require(len(checked) == 2 or (len(checked) == 3 and checked[1] <= _MOST_DIFFERENCES))
        return checked


@dataclass(frozen=True)
class Seasonal(Integers):
    each: Integer = Integer(0, LONGEST_PERIOD)  # noqa: RUF009

    @property
    def wanted(self) -> str:
        return (
            f"P,Q,period or P,D,Q,period such as 0,1,12: P, D and Q up to {MOST_SEASONS}, "
            f"the period from 2 to {LONGEST_PERIOD}"
        )

    def check(self, value: Any) -> tuple[int, ...]:
        *seasons, period = checked = super().check(value)
        require(len(seasons) in (2, 3) and max(seasons) <= MOST_SEASONS and (period > 1 or not any(seasons)))
        return checked


@dataclass(frozen=True, kw_only=True)
class Arma(Procedure, LinearSettings):
    keyword = "arma"
    title = "ARMA"
    summary = "ARMA identification and prediction"

    order: tuple[int, int] | None = option(
        None,
        Order(),
        "Order p,q",
        "How many past values and past errors predict the next, as in 2,1. With three numbers, as in 0,1,1, the "
        "middle one is d, which becomes a Difference step. Left out, it is selected.",
        unset="Select",
    )
    max_order: int = option(5, Integer(1, 12), "Highest order", "The candidates go up to this p and q.")
    select: str = option(
        "validation",
        Choice(_CRITERIA),
        "Select by",
        "Cross-validation scores each candidate on data that it was not fitted to. "
        "AIC and MDL charge for each coefficient, MDL the more.",
    )
    grid: bool = option(
        False, Flag(), "Full grid", "Try every p with every q, not only (1,0), (1,1), (2,1), (2,2) and so on."
    )
    split: float = option(
        66.7,
        Number(10, 95),
        "Training %",
        "The share of the processed points that trains the candidates. The rest validates them.",
    )
    seasonal: tuple[int, int, int] | None = option(
        None,
        Seasonal(),
        "Seasonal P,Q,period",
        "Seasonal AR and MA terms that multiply the others, as in 0,1,12. With four numbers, as in 0,1,1,12, the "
        "second is D, which becomes a Difference step.",
        unset="None",
    )
    choose_differences: bool | None = option(
        None,
        Flag(),
        "Choose d and D",
        "Difference the data as far as a unit-root test and the strength of its season call for. Left out, "
        "it is on where there are regressors, and neither an order nor a difference is given.",
        unset="Auto",
    )
    method: str = option(
        "pem",
        Choice({"pem": "Prediction error", "ml": "Exact likelihood"}),
        "Method",
        "Minimise the squared one-step errors, or go on to the exact Gaussian likelihood, "
        "which is better on short series.",
    )
    starts: int | None = option(
        None,
        Integer(1, 1000),
        "Starts",
        "How many starting points the search tries. Left out, it stops early when they agree.",
        unset="Auto",
    )

    def __post_init__(self) -> None:
        """A typed d or D takes the place of the steps' differences of that kind."""
        super().__post_init__()
        order, seasonal = list(self.order or ()), list(self.seasonal or ())
        d, seasonal_d = order.pop(1) if len(order) == 3 else None, seasonal.pop(1) if len(seasonal) == 4 else None
        if d is None and seasonal_d is None:
            return
        given = [lag for step in self.steps if isinstance(step, Difference) for lag in step.lags]
        lags = [lag for lag in given if lag == 1] if d is None else [1] * d
        lags += [lag for lag in given if lag > 1] if seasonal_d is None else seasonal[-1:] * seasonal_d
        steps = [step for step in self.steps if not isinstance(step, Difference)]
        steps += [Difference(tuple(lags))] if lags else []
        for name, value in ("order", order), ("seasonal", seasonal):
            object.__setattr__(self, name, tuple(value) or None)
        object.__setattr__(self, "steps", self.options()["steps"].check(steps))

    def changed(self, **changes: Any) -> Self:
        """`difference="auto"` is short for `choose_differences`."""
        if str(changes.get("difference")) == "auto":
            changes |= {"difference": None, "choose_differences": True}
        return super().changed(**changes)

    @property
    def chooses_model(self) -> bool:
        return self.order is None

    @property
    def season(self) -> int | None:
        return self.seasonal[2] if self.seasonal else None

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.order:
            unused["select"] = "The order is given. Leave it out to have it selected."
        return unused

    @one_thread()
    def run(self, data: Dataset) -> Result:
        if np.iscomplexobj(data.only_channel.y):
            raise ForewaveError(
                "ARMA cannot take complex data: use AR, Auto or Modes.", remedy=Remedy("Use AR", procedure="predict")
            )
        prepared = prepare(data, self)
        constant = self.has_constant(len(prepared.differences))
        n = horizon(prepared, self)
        # The order and the differences are chosen on what the regressors leave under AR noise.
        rough, tested = prepared, self.choose_differences
        if tested is None:  # a trend or a season that is left in the errors would pass for the regressors' effect
            tested = bool(prepared.inputs and not (self.order or prepared.differences))
        if prepared.inputs and (tested or not self.order):
            rough = prepared.less(fit_regression(prepared.history, autoregressive(), constant))
        if tested:
            settings, note = self._differenced(rough)
            result: Result = settings.run(data)
            return replace(result, settings=self, select=partial(_with_tests, result.select)).noted(note)

        whole, notes = prepared, []
        if self.order:
            spec = self._spec_that_fits(self.order, constant, len(prepared.values))
            prepared, model = self._fitted(whole, rough, spec, [])
            if (spec.p, spec.q) != self.order:
                most = f"the most that {counted(len(prepared.values), 'point')} can fit"
                notes.append(Note(f"The order was reduced to ({spec.p},{spec.q}), {most}.", "order-reduced"))
        else:
            candidates = self._candidates(rough, constant)
            ranked = candidates.ranked(self.select)
            # The best that does not run away; the best of all if every one does.
            for spec, guess in (*ranked, ranked[0]):
                prepared, model = self._fitted(whole, rough, spec, [guess])
                path = model.forecast(prepared.history, n)
                if not (model.errors_run_away(prepared.history, n) or runs_away(*prepared.judged(path))):
                    break
            notes.append(Note(self._choice_note(spec, candidates), "order", "routine"))
        notes.append(Note(model.status, "search", "routine" if model.converged and not model.on_boundary else "info"))
        refit = partial(_refitted, model, self.seasonal, constant)
        return Result(
            settings=self,
            title=self._title(spec, prepared),
            notes=(*notes, *[_CANCELLING] * model.cancelling),
            prepared=prepared,
            blend=(blend := Blend.equal([model])),
            n=n,
            calibrate=partial(refit_calibration, prepared, blend, n, refit),
            select=partial(
                _table, self._candidates(prepared, constant) if self.order else candidates, spec, self.select
            ),
        ).checked()

    def _fitted(
        self, prepared: Prepared, rough: Prepared, spec: ArmaSpec, guesses: list[Floats]
    ) -> tuple[Prepared, ArmaModel]:
        """The model, and the data less the effects of any regressors."""
        constant = spec.constant

        def fit(values: Floats, starts: int | None, method: str = self.method) -> ArmaModel:
            return fit_arma(
                values,
                (spec.p, spec.q),
                self.seasonal,
                constant=constant,
                method=method,
                starts=starts,
                seed=self.seed,
                guesses=guesses,
            )

        def noise(left: Floats) -> tuple[Callable[[Floats], Floats], int]:
            model = fit(left, 0) if guesses else fit(left, 1, "pem")  # the first round only has to come near
            guesses[:] = [model.estimate.point]
            return model.whitened, spec.size - 1

        if prepared.inputs:
            start = rough.effects.regression if rough.effects else None
            prepared = prepared.less(fit_regression(prepared.history, noise, constant, start))
        return prepared, fit(prepared.values, self.starts)

    def _differenced(self, prepared: Prepared) -> tuple["Arma", Note]:
        """The settings with the differences that the tests call for. A seasonal one comes with a seasonal MA term."""
        period = self.season or prepared.series.axis.season or 1
        d, seasonal_d = needed_differences(prepared.values, period if period <= LONGEST_PERIOD else 1)
        lags = (1,) * d + (period,) * seasonal_d
        seasonal = self.seasonal or ((0, 1, period) if seasonal_d else None)
        steps = (*self.steps, Difference(lags)) if lags else self.steps
        text = f"The tests for a unit root and a season chose d = {d} and D = {seasonal_d}."
        return replace(self, choose_differences=False, seasonal=seasonal, steps=steps), Note(text, "order", "routine")

    def _title(self, spec: ArmaSpec, prepared: Prepared) -> str:
        """With differences, in Box and Jenkins' notation."""
        name, lags = spec.label, prepared.differences
        period = self.season or max(lags, default=1)
        if lags and set(lags) <= {1, period}:
            name = f"ARIMA({spec.p},{lags.count(1)},{spec.q})"
            big_p, big_q, _ = self.seasonal or NO_SEASON
            name += f"({big_p},{lags.count(period)},{big_q})[{period}]" * (period > 1)
        name += f" with {counted(len(prepared.inputs), 'regressor')}" * bool(prepared.inputs)
        return f"{name}, {'exact likelihood' if self.method == 'ml' else 'prediction error'}"

    def _spec(self, order: tuple[int, int], constant: bool) -> ArmaSpec:
        return spec_of(*order, self.seasonal or NO_SEASON, constant)

    def _spec_that_fits(self, order: tuple[int, int], constant: bool, count: int) -> ArmaSpec:
        p, q = order
        while (p or q) and self._spec((p, q), constant).fewest_values > count:
            p, q = (p - 1, q) if p > q else (p, q - 1)
        return self._spec((p, q), constant)

    def _candidates(self, prepared: Prepared, constant: bool) -> Candidates:
        """Those that leave three training rows for each parameter. A typed order joins them."""
        count, lowest = len(prepared.values), self._spec((0, 0), constant)
        lowest.check_fits(count)
        split = min(count - 1, max(round(count * self.split / 100), lowest.fewest_values))
        orders = (all_orders if self.grid else balanced_orders)(self.max_order)
        specs = [self._spec(order, constant) for order in orders]
        specs = [lowest, *(spec for spec in specs[1:] if spec.memory + 3 * spec.parameters <= split)]
        if self.order and (typed := self._spec(self.order, constant)).fewest_values <= split:
            specs += [] if typed in specs else [typed]
        specs.sort(key=lambda spec: (spec.size, spec.q))
        return Candidates(prepared.values, specs, split, self.starts, self.seed, prepared.history.filled)

    def _choice_note(self, spec: ArmaSpec, candidates: Candidates) -> str:
        by = _CRITERIA[self.select]
        if self.select == "validation":
            by = f"cross-validation on {counted(len(candidates.values) - candidates.split, 'point')}"
        count = len(candidates.specs)
        asked = len((all_orders if self.grid else balanced_orders)(self.max_order))
        few = " Higher orders need more points." if count < asked else ""
        return f"{spec.label} was chosen from {counted(count, 'candidate')} by {by}.{few}"


def _refitted(model: ArmaModel, seasonal: Any, constant: bool, values: Floats) -> Blend:
    """The same orders on other values, started from the model."""
    guesses = [model.estimate.point]
    return Blend.equal([fit_arma(values, model.order, seasonal, constant=constant, starts=0, guesses=guesses)])


def _with_tests(select: Callable[[], Selection]) -> Selection:
    """An order that is picked keeps the differences on which it was scored."""
    table = select()
    return replace(table, choices=tuple({**choice, "choose_differences": True} for choice in table.choices))


def _table(candidates: Candidates, chosen: ArmaSpec, select: str) -> Selection:
    """The score that selects comes first."""
    specs = candidates.specs
    scores = {
        "Validation loss": candidates.validation_loss,
        "Training loss": candidates.training_loss,
        "AIC": candidates.criterion("aic"),
        "MDL": candidates.criterion("mdl"),
    }
    return Selection(
        title="p + q",
        labels=tuple(spec.label for spec in specs),
        positions=np.array([spec.p + spec.q for spec in specs], dtype=float),
        scores=dict(sorted(scores.items(), key=lambda score: score[0] != _CRITERIA[select])),
        choices=tuple({"order": (spec.p, spec.q)} for spec in specs),
        chosen=tuple(index for index, spec in enumerate(specs) if spec == chosen),
    )


@declared(Arma)
def arma(
    data: Data,
    *,
    order: Numbers | None = None,
    seasonal: Numbers | None = None,
    choose_differences: bool | None = None,
    max_order: int = 5,
    select: Literal["validation", "aic", "mdl"] = "validation",
    grid: bool = False,
    split: float = 66.7,
    method: Literal["pem", "ml"] = "pem",
    starts: int | None = None,
    constant: bool | None = None,
    n: int | None = None,
    x_start: Position = None,
    x_end: Position = None,
    holdout: int = 0,
    direction: Direction = "forward",
    level: float = 95.0,
    floor: Floor = "auto",
    regressors: Data = None,
    snr: float = 300.0,
    seed: int = 0,
    steps: Steps = (),
    detrend: str | bool | None = None,
    difference: Numbers | None = None,
) -> Result:
    """Identify an ARMA model of a signal, and extend the signal with it.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    Result

    Examples
    --------
    >>> import forewave as fw
    >>> fw.arma(fw.sample("sunspots"), order=(2, 1)).models[0].ar.round(1)
    array([ 1.5, -0.8])
    """
    result: Result = Arma.call(data, given(arma, locals()))
    return result
