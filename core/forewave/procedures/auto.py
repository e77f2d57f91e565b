"""Automatic forecasting: try many methods, and blend those that the data supports."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from forewave.data.series import Series
from forewave.diagnostics.selection import Selection
from forewave.ensemble.candidates import Candidate, candidates
from forewave.ensemble.choice import Verdict, try_all, weigh
from forewave.ensemble.mixture import Mixture
from forewave.ensemble.scale import needs_log
from forewave.ensemble.season import find_period
from forewave.ensemble.summary import components_on, sentence
from forewave.linalg.threads import one_thread
from forewave.models.growth import flattens
from forewave.models.modes.component import Component
from forewave.models.sinusoids.model import Sinusoids
from forewave.options.declarations import option
from forewave.options.kinds import Integer
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.result.checks import horizon
from forewave.settings import MOST_POINTS
from forewave.transforms.catalog import MOST_STEPS
from forewave.transforms.log import Log
from forewave.transforms.pipeline import Prepared, prepare
from forewave.transforms.step import Step
from forewave.wording import counted, listed

BACKTEST_ERROR = "Back-test error"
_FLAT = "The forecast ends as a nearly flat line: no pattern in the data lasts that far ahead."


@dataclass(frozen=True, eq=False, repr=False)
class AutoResult(Result):
    """`title` is the finding as a sentence, and `models` come heaviest first. A `period` of 1 is none."""

    period: int = 1

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """The sinusoids in the blend, if any: t is in the axis' step unit, from the oldest processed point."""
        found = [model for model in self.blend.models if isinstance(model, Sinusoids)]
        return components_on(found[0], self.prepared.series.axis, self.backward) if found else ()

    @property
    def diverging(self) -> list[int]:
        """A candidate that explodes has no weight."""
        return []


@dataclass(frozen=True, kw_only=True)
class Auto(Procedure):
    keyword = "auto"
    title = "Auto"
    summary = "Automatic forecasting: the best blend of many methods"

    period: int | None = option(
        None,
        Integer(1, MOST_POINTS),
        "Period",
        "The points in one seasonal cycle, such as 12 for months; 1 for none. Left out, it is found from the data.",
        unset="Auto",
    )

    @one_thread()
    def run(self, series: Series) -> AutoResult:
        prepared = prepare(series, self)
        steps, logs = self.steps, not prepared.differences and not any(isinstance(step, Log) for step in self.steps)
        if logs and len(steps) < MOST_STEPS and needs_log(prepared.values):
            steps, logs = (*steps, Log()), False
            prepared = prepare(series, replace(self, steps=steps))
        values, n = prepared.values, horizon(prepared, self)
        period, notes = self._period(prepared)
        verdict = weigh(try_all(candidates(values, n, period, logs=logs), values, n))
        order = np.lexsort((verdict.errors, -verdict.weights))
        used = order[: np.count_nonzero(verdict.weights)]
        blend = Mixture(tuple(verdict.trials[index].model for index in used), verdict.weights[used])
        seasonal = verdict.weights @ [trial.candidate.seasonal for trial in verdict.trials] > 1 / 3
        title = sentence(blend, prepared.series.axis, self.backward, period if seasonal else 1)
        table = self._table(verdict, order.tolist(), steps)
        if steps != self.steps:
            title = f"On a log scale: {title}"
        result = forecast(prepared, self, blend, title, lambda: table)
        if not verdict.tame[fittest := int(verdict.criteria.argmin())]:
            notes.append(f"The closest fit, {verdict.trials[fittest].label}, was left out: its forecast explodes.")
        if upsets := next(filter(None, (verdict.trials[index].candidate.upsets for index in used)), None):
            notes.append(f"The mended candidates set aside {listed(upsets.describe())}.")
        notes += [_FLAT] if flattens(prepared.data.y, result.predicted) else []
        notes = [*prepared.series.notes, *notes]
        return AutoResult(prepared, self, blend, result.paths, title, result.select, tuple(notes), period=period)

    def _period(self, prepared: Prepared) -> tuple[int, list[str]]:
        axis, count = prepared.series.axis, len(prepared.values)
        if self.period is None:
            return find_period(prepared.values, axis.sampling.season if axis.rows.step == 1 else None), []
        if self.period < count:
            return self.period, []
        return 1, [f"The period was not used: {counted(count, 'point')} do not go beyond one cycle of {self.period:,}."]

    def _table(self, verdict: Verdict, order: list[int], steps: tuple[Step, ...]) -> Selection:
        trials = [verdict.trials[index] for index in order]
        return Selection(
            title="Candidate",
            labels=tuple(trial.label for trial in trials),
            positions=np.arange(1.0, len(trials) + 1),
            scores={BACKTEST_ERROR: verdict.errors[order], "MDL": verdict.criteria[order]},
            choices=tuple(self._carried(trial.candidate, steps) for trial in trials),
            chosen=tuple(range(np.count_nonzero(verdict.weights))),
            weights=verdict.weights[order],
        )

    def _carried(self, candidate: Candidate, steps: tuple[Step, ...]) -> dict[str, Any]:
        """The options that repeat a candidate in its own procedure, beside the range and n that all share."""
        if not candidate.options:
            return {}
        options = {**candidate.options, "direction": self.direction, "steps": steps + candidate.steps}
        if self.backward and "algorithm" in options:
            options["algorithm"] = options["algorithm"].replace("fwd", "bwd")
        return options


def auto(data: Any, **options: Any) -> AutoResult:
    """Extend a signal by the methods that suit it best.

    `data` is a Series, anything array-like or a pandas Series. The options are the fields of `Auto`.
    """
    return cast(AutoResult, Auto.call(data, options))
