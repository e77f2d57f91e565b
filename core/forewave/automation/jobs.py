"""One data set's work, and what is kept of its result."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from forewave.automation.alignment import reach
from forewave.automation.outcome import Outcome
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.models.linear import LinearModel
from forewave.models.model import Blend
from forewave.notes import Note
from forewave.procedures.procedure import Procedure
from forewave.result import BaseResult, Extras, Result
from forewave.result.checks import horizon
from forewave.settings import Settings
from forewave.transforms.pipeline import prepare

_TWO_POINTS = Note(
    "Two points are too few for a model, so the forecast repeats the nearer one.", "few-points", "warning"
)


@dataclass(frozen=True)
class Job:
    """`blank` is the outcome before the work: the set's name and origin."""

    blank: Outcome

    @property
    def points(self) -> int:
        """How many must be sent to a worker."""
        return 0

    @property
    def shown(self) -> Series | None:
        """The data, for a graph."""
        return None

    def run(self, settings: Procedure, extras: Extras) -> tuple[BaseResult, Outcome]:
        raise NotImplementedError


@dataclass(frozen=True)
class DataJob(Job):
    """`table` is the axis that the data shares with other sets."""

    data: Dataset
    table: Axis | None = None

    @property
    def points(self) -> int:
        return len(self.data)

    @property
    def shown(self) -> Series:
        return self.data.series

    def run(self, settings: Procedure, extras: Extras) -> tuple[BaseResult, Outcome]:
        result = self._forecast(settings) if settings.gives == "forecast" else settings.run(self.data)
        return result, outcome_of(result, settings, extras, self.blank)

    def _forecast(self, settings: Procedure) -> Any:
        data, table = self.data, self.table
        is_pair = np.count_nonzero(~np.isnan(data.series.y)) == 2
        own: Settings = settings
        if is_pair:
            shared = ("x_start", "x_end", "direction", "n", "level", "floor")
            own = Settings(**{name: getattr(settings, name) for name in shared})
        # With regressors and no n, every forecast runs to their last row.
        if table and table.rows != data.axis.rows and (settings.n or is_pair or not data.regressors):
            own = replace(own, n=reach(prepare(data.series, own, fewest=2), data.regressors, table, settings))
        return own.run(data) if isinstance(own, Procedure) else _last_value(data.series, own)


def _last_value(series: Series, settings: Settings) -> Result:
    """A random walk, whose band comes from its one step."""
    prepared = prepare(series, settings, fewest=2)
    walk = LinearModel(np.ones(1), np.zeros(0), 0.0, float(np.abs(np.diff(prepared.values)).sum()), rows=1)
    blend, n = Blend.equal([walk]), horizon(prepared, settings)
    notes = (*prepared.series.notes, _TWO_POINTS)
    return Result(settings=settings, title="Last value", notes=notes, prepared=prepared, blend=blend, n=n, select=_none)


def _none() -> Selection:
    raise ForewaveError("No model was chosen for two points.")


def content_of(settings: Procedure, extras: Extras) -> str | None:
    """As asked for, or else that of a procedure that lists modes."""
    return extras.content or ("modes" if settings.gives == "modes" else None)


def outcome_of(result: Any, settings: Procedure, extras: Extras, blank: Outcome) -> Outcome:
    table, content = replace(result.table(extras), summary=""), content_of(settings, extras)
    outcome = replace(blank, model=result.title, notes=result.notes, table=table)
    if settings.gives == "record":
        return replace(outcome, curve=Table(table.columns[:2]))
    if has_band := extras.interval or content in ("forecast", "table"):
        outcome = replace(outcome, lower=result.lower, upper=result.upper)
    return replace(
        outcome,
        r2=result.r2,
        held_out=result.held_out if has_band else result.point_scores,
        components=result.components if content == "modes" else (),
        curve=(result.extended if content == "extended" else result.output).table(),
        ahead=slice(result.n) if result.backward else slice(len(result.x) - result.n, None),
    )
