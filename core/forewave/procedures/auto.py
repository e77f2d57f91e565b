"""Automatic forecasting: try many methods, and blend those that the data supports."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy

from forewave.arrays import Floats
from forewave.data.dataset import Dataset
from forewave.diagnostics.selection import Selection
from forewave.ensemble.candidate import Context
from forewave.ensemble.candidates import CANDIDATES
from forewave.ensemble.contest import Contest, Entry
from forewave.ensemble.scale import log_is_likelier, needs_log
from forewave.ensemble.summary import outlier_notes, sentence
from forewave.ensemble.survey import Survey
from forewave.errors import ForewaveError
from forewave.intervals.correction import trial_calibration
from forewave.linalg.recursion import integrate
from forewave.linalg.threads import one_thread
from forewave.models.model import Blend
from forewave.models.regression.search import RECENT, find_regression
from forewave.notes import Note
from forewave.options.declarations import option
from forewave.options.kinds import Choice, Integer, Integers
from forewave.procedures.api import Data, Direction, Floor, Numbers, Position, Steps, declared, given
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.result.checks import horizon
from forewave.settings import MOST_POINTS
from forewave.transforms.catalog import MOST_STEPS
from forewave.transforms.log import Log
from forewave.transforms.pipeline import Prepared, prepare
from forewave.wording import counted

BACKTEST_ERROR = "Back-test error"
BLEND = "blend"
_MOST_PERIODS = 8
_NOTABLE, _STRONG = 0.25, 0.7  # the SD of a calendar's effect, over that of what the seasons leave


@dataclass(frozen=True, eq=False)
class CandidateTable(Selection):
    """`members` has each candidate's value of the option `member`, and `alone` says that one of them is in use."""

    members: tuple[str, ...] = ()
    alone: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoResult(Result):
    """`title` is the finding as a sentence, and `models` come heaviest first.

    `periods` has the length of each season in points, and `period` the first of them, or 1 for none.
    """

    periods: tuple[int, ...] = ()

    @property
    def period(self) -> int:
        return self.periods[0] if self.periods else 1

    @cached_property
    def standard_errors(self) -> Floats:
        """With the members' disagreement; but not far beyond all that the data has done, however unsure one is."""
        values, middle = self.prepared.values, self.blend.average(self.paths)
        errors = super().standard_errors
        for weight, path in zip(self.blend.weights, self.paths, strict=True):
            errors = np.hypot(errors, np.sqrt(weight) * np.abs(integrate(path - middle, self.prepared.differences)))
        if self.prepared.differences or self.prepared.inputs or np.iscomplexobj(values):
            return np.asarray(errors)
        ranges = (1.5 + 8 / len(values)) * np.sqrt(1 + np.arange(self.n) / len(values))
        reach = np.ptp(values) * ranges + np.abs(middle - values[-1])
        if _is_logged(self.prepared):  # the same limit in the data's own units
            reach = np.minimum(reach, np.logaddexp(0, np.maximum(values.max() - middle, 0) + np.log(ranges)))
        quantile = scipy.special.stdtrit(self.calibration.df(self.blend.df_resid), 0.975)
        return np.asarray(np.fmin(errors, reach / quantile))

    def outlook(self) -> list[Note]:
        """Beside an outlier, any forecast looks flat."""
        spiked = any(note.kind in ("outliers", "suspect-end") for note in self.notes)
        return [note for note in super().outlook() if not (spiked and note.kind == "flat")]

    def as_data(self) -> dict[str, Any]:
        return {**super().as_data(), "period": self.period, "periods": self.periods}


def _is_logged(prepared: Prepared) -> bool:
    return bool(prepared.steps) and isinstance(prepared.steps[-1], Log) and not prepared.differences


@dataclass(frozen=True, kw_only=True)
class Auto(Procedure):
    keyword = "auto"
    title = "Auto"
    summary = "Automatic forecasting: the best blend of many methods"
    origins = 5

    period: tuple[int, ...] | None = option(
        None,
        Integers(Integer(1, MOST_POINTS)),
        "Period",
        "The points in a seasonal cycle, such as 12 for months, or in each of several, as in 24,168; 1 for none. "
        "Left out, the seasons are found from the data and its dates.",
        unset="Auto",
    )
    member: str = option(
        BLEND,
        Choice({BLEND: "Blend"} | {candidate.name: candidate.label for candidate in CANDIDATES}),
        "Member",
        "Use one candidate alone, in place of the blend.",
    )

    @property
    def season(self) -> int | None:
        return min(self.period) if self.period else None

    def contest(self, prepared: Prepared) -> tuple[Survey, Contest]:
        """What the data shows before any fit, and the candidates' back-test."""
        survey = Survey.of(prepared.history, self._periods(len(prepared.values))[0])
        logs = not prepared.differences and not any(isinstance(step, Log) for step in prepared.steps)
        calendar = max((cycle.length for cycle in survey.above(_STRONG) if cycle.dated), default=0)
        context, alone = Context(survey.history, survey.cycles, logs, calendar), self.member != BLEND
        contest = Contest.of(CANDIDATES, context, horizon(prepared, self), self.member if alone else None)
        return survey, replace(contest, logged=_is_logged(prepared))

    @one_thread()
    @np.errstate(over="ignore", invalid="ignore")
    def run(self, data: Dataset) -> AutoResult:
        prepared = self.prepared(data)
        survey, contest = self.contest(prepared)
        cycles, period, notes = survey.above(_NOTABLE), contest.context.period, self._periods(len(prepared.values))[1]
        # The rows keep the blend's order while one member is used alone.
        blended = replace(contest, alone=None) if contest.alone else contest
        order = np.lexsort((contest.evidence.errors, -blended.weights)).tolist()
        kept = [index for index in order if contest.weights[index]]
        used = [contest.entries[index] for index in kept]
        inner = Blend(tuple(entry.model for entry in used), contest.weights[kept])
        driven = f", beside the effect of {counted(len(prepared.inputs), 'known input')}" * bool(prepared.inputs)
        scale = ", on a log scale" if prepared.steps != self.steps else ""
        return AutoResult(
            settings=self,
            title=sentence(contest, cycles) + driven + scale,
            notes=(*notes, *outlier_notes(survey.outliers, survey.on_clock, prepared.series.axis)),
            prepared=prepared,
            blend=replace(inner, models=tuple(survey.restored(e.model, e.candidate.label) for e in used)),
            n=horizon(prepared, self, len(used)),
            select=partial(replace, self._table(contest, order, prepared, survey)),
            calibrate=partial(
                trial_calibration, contest.rolling, contest.blend_trial(), inner, prepared.differences, period
            ),
            periods=tuple(dict.fromkeys(cycle.length for cycle in cycles)),
        ).checked()

    def prepared(self, data: Dataset) -> Prepared:
        """With a log as the last step, if the data needs one, and less the effect of any regressors."""
        prepared = prepare(data, self)
        free = len(self.steps) < MOST_STEPS and not any(isinstance(step, Log) for step in self.steps)
        free = free and not prepared.differences
        regression = find_regression(prepared.history, self.period) if prepared.inputs else None
        if free and (prepared.values.min() > 0 if regression else needs_log(prepared.values)):
            logged = prepare(data, replace(self, steps=(*self.steps, Log())))
            if not regression:
                return logged
            proportional = find_regression(logged.history, self.period)
            if log_is_likelier(regression.sigma, proportional.sigma, logged.values[-RECENT:]):
                return logged.less(proportional)
        return prepared.less(regression) if regression else prepared

    def _periods(self, count: int) -> tuple[tuple[int, ...] | None, list[Note]]:
        if self.period is None:
            return None, []
        if len(self.period) > _MOST_PERIODS:
            raise ForewaveError(f"Give {_MOST_PERIODS} periods at most, not {len(self.period):,}.", "period")
        texts = (
            f"The period was not used: {counted(count, 'point')} do not go beyond one cycle of {period:,}."
            for period in self.period
            if period >= count
        )
        return tuple(sorted({m for m in self.period if 1 < m < count})), [Note(text, "period") for text in texts]

    def _table(self, contest: Contest, order: list[int], prepared: Prepared, survey: Survey) -> CandidateTable:
        entries = [contest.entries[index] for index in order]
        as_given = np.array_equal(survey.history.values, prepared.values)  # the other procedures know no outliers
        return CandidateTable(
            title="Candidate",
            labels=tuple(entry.candidate.label for entry in entries),
            positions=np.arange(1.0, len(entries) + 1),
            scores={BACKTEST_ERROR: contest.evidence.errors[order]},
            choices=tuple(self._carried(entry, contest.context, prepared) if as_given else {} for entry in entries),
            chosen=tuple(np.flatnonzero(contest.weights[order]).tolist()),
            weights=contest.weights[order],
            members=tuple(entry.candidate.name for entry in entries),
            alone=bool(contest.alone),
        )

    def _carried(self, entry: Entry, context: Context, prepared: Prepared) -> dict[str, Any]:
        """The options that repeat a candidate in its own procedure, beside the range and n that all share."""
        if not (options := entry.candidate.options and entry.candidate.options(entry.model, context)):
            return {}
        return {**options, "direction": self.direction, "steps": prepared.steps + options.get("steps", ())}


@declared(Auto)
def auto(
    data: Data,
    *,
    period: Numbers | None = None,
    member: str = BLEND,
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
) -> AutoResult:
    """Extend a signal by the methods that suit it best.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    AutoResult

    Examples
    --------
    >>> import forewave as fw
    >>> fw.auto([3, 1, 4, 1] * 10, n=4).predicted.round(6)
    array([3., 1., 4., 1.])
    """
    result: AutoResult = Auto.call(data, given(auto, locals()))
    return result
