"""ARMA identification."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from forewave.diagnose.selection import Selection
from forewave.kinds import Choice, Flag, Integer, Integers, Number, require
from forewave.linear.threads import one_thread
from forewave.models.arma_choice import Candidates, all_orders, balanced_orders
from forewave.models.arma_fit import fit_arma, form_of
from forewave.models.arma_form import NO_SEASON, Form
from forewave.models.model import Blend
from forewave.options import option
from forewave.prepare.pipeline import Prepared, prepare
from forewave.procedures.forecast import forecast
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.series import Series
from forewave.settings import LinearSettings
from forewave.wording import counted

HIGHEST_ORDER = 30
MOST_SEASONS = 3
LONGEST_PERIOD = 400
_CRITERIA = {"validation": "Cross-validation", "aic": "AIC", "mdl": "MDL"}
_CANCELLING = "A pole and a zero nearly cancel, so the coefficients are uncertain: a lower order may do."


@dataclass(frozen=True)
class Seasonal(Integers):
    each: Integer = Integer(0, LONGEST_PERIOD)  # noqa: RUF009
    length: int | None = 3

    @property
    def wanted(self) -> str:
        return f"P,Q,period such as 0,1,12: P and Q up to {MOST_SEASONS}, the period from 2 to {LONGEST_PERIOD}"

    def check(self, value: Any) -> tuple[int, ...]:
        *seasons, period = checked = super().check(value)
        require(max(seasons) <= MOST_SEASONS and (period > 1 or not any(seasons)))
        return checked


@dataclass(frozen=True, kw_only=True)
class Arma(Procedure, LinearSettings):
    keyword = "arma"
    title = "ARMA"
    summary = "ARMA identification and prediction"

    order: tuple[int, int] | None = option(
        None,
        Integers(Integer(0, HIGHEST_ORDER), 2),
        "Order p,q",
        "How many past values and past errors predict the next, as in 2,1. Left out, it is selected.",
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
        "Seasonal AR and MA terms that multiply the others, as in 0,1,12.",
        unset="None",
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

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.order:
            unused["select"] = "The order is given. Leave it out to have it selected."
        return unused

    @one_thread()
    def run(self, series: Series) -> Result:
        prepared = prepare(series, self)
        values, constant = prepared.values, self.has_constant(len(prepared.differences))
        candidates = self._candidates(prepared, constant)
        if self.order:
            form, guesses, notes = self._form_that_fits(self.order, constant, len(values)), [], []
            if (form.p, form.q) != self.order:
                notes.append(
                    f"The order was reduced to ({form.p},{form.q}), "
                    f"the most that {counted(len(values), 'point')} can fit."
                )
        else:
            form, guess = candidates.best(self.select)
            guesses, notes = [guess], [self._choice_note(form, candidates)]
        model = fit_arma(
            values,
            (form.p, form.q),
            self.seasonal,
            constant=constant,
            method=self.method,
            starts=self.starts,
            seed=self.seed,
            guesses=guesses,
        )
        title = f"{form.label}, {'exact likelihood' if self.method == 'ml' else 'prediction error'}"
        notes += [model.status, _CANCELLING] if model.cancelling else [model.status]
        select = partial(_table, candidates, form, self.select)
        return forecast(prepared, self, Blend.equal([model]), title, select, notes)

    def _form(self, order: tuple[int, int], constant: bool) -> Form:
        return form_of(*order, self.seasonal or NO_SEASON, constant)

    def _form_that_fits(self, order: tuple[int, int], constant: bool, count: int) -> Form:
        p, q = order
        while (p or q) and self._form((p, q), constant).fewest_values > count:
            p, q = (p - 1, q) if p > q else (p, q - 1)
        return self._form((p, q), constant)

    def _candidates(self, prepared: Prepared, constant: bool) -> Candidates:
        """Those that leave three training rows for each parameter. A typed order joins them."""
        count, lowest = len(prepared.values), self._form((0, 0), constant)
        lowest.check_fits(count)
        split = min(count - 1, max(round(count * self.split / 100), lowest.fewest_values))
        orders = (all_orders if self.grid else balanced_orders)(self.max_order)
        forms = [self._form(order, constant) for order in orders]
        forms = [lowest, *(form for form in forms[1:] if form.memory + 3 * form.parameters <= split)]
        if self.order and (typed := self._form(self.order, constant)).fewest_values <= split:
            forms += [] if typed in forms else [typed]
        forms.sort(key=lambda form: (form.size, form.q))
        filled = prepared.filled[-count:][:: -1 if self.backward else 1]
        return Candidates(prepared.values, forms, split, self.starts, self.seed, filled)

    def _choice_note(self, form: Form, candidates: Candidates) -> str:
        by = _CRITERIA[self.select]
        if self.select == "validation":
            by = f"cross-validation on {counted(len(candidates.values) - candidates.split, 'point')}"
        count = len(candidates.forms)
        asked = len((all_orders if self.grid else balanced_orders)(self.max_order))
        few = " Higher orders need more points." if count < asked else ""
        return f"{form.label} was chosen from {counted(count, 'candidate')} by {by}.{few}"


def _table(candidates: Candidates, chosen: Form, select: str) -> Selection:
    """The score that selects comes first."""
    forms = candidates.forms
    scores = {
        "Validation loss": candidates.validation_loss,
        "Training loss": candidates.training_loss,
        "AIC": candidates.criterion("aic"),
        "MDL": candidates.criterion("mdl"),
    }
    return Selection(
        title="p + q",
        labels=tuple(form.label for form in forms),
        positions=np.array([form.p + form.q for form in forms], dtype=float),
        scores=dict(sorted(scores.items(), key=lambda score: score[0] != _CRITERIA[select])),
        choices=tuple({"order": (form.p, form.q)} for form in forms),
        chosen=tuple(index for index, form in enumerate(forms) if form == chosen),
    )


def arma(data: Any, **options: Any) -> Result:
    """Identify an ARMA model of a signal, and extend the signal with it.

    `data` is a Series, anything array-like or a pandas Series. The options are the fields of `Arma`.
    """
    return Arma.call(data, options)
