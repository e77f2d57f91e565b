"""FIR filters, with the number of taps chosen by the test MAE. System builds on these settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from forewave.arrays import Floats, rms
from forewave.data.dataset import Dataset
from forewave.data.table import Table
from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import dataset_from
from forewave.io.infer.memory import as_series
from forewave.io.infer.pair import as_record, second_record, with_inputs
from forewave.io.infer.pick import Columns, ReadOptions
from forewave.models.model import Blend
from forewave.models.system.fir import USUAL_TAPS, FirEstimator, FirModel, Taps, fewest_taps
from forewave.notes import Note
from forewave.options.declarations import option
from forewave.options.kinds import Integer, Sweep
from forewave.procedures.api import Data, Direction, Floor, Numbers, Position, Steps, declared, given
from forewave.procedures.procedure import Procedure
from forewave.procedures.system_result import SystemResult
from forewave.procedures.system_trial import Trial
from forewave.progress import tracked
from forewave.transforms.pipeline import Prepared, prepare
from forewave.transforms.segment import FEWEST_POINTS, segment, trimmed
from forewave.transforms.step import Step
from forewave.wording import counted

MOST_TAPS = 2000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FirResult(SystemResult):
    """A plant with a set number of taps. Only its valid outputs count: those with an input for every tap."""

    @property
    def model(self) -> FirModel:
        return cast(FirModel, self.blend.models[0])

    @property
    def taps(self) -> Floats:
        """Lag 0 first."""
        return self.model.taps

    @property
    def rank(self) -> int:
        return self.model.rank

    def predict(self, u: Any) -> Floats:
        """The len(u) - len(taps) + 1 valid outputs for another input, with the offset; NaN near a gap."""
        values = as_series(u).y
        if len(values) < len(self.taps):
            raise ForewaveError(
                f"The input has {counted(len(values), 'point')}, and {self.model.label} need {len(self.taps)}."
            )
        return np.asarray(np.convolve(values, self.taps, "valid") + self.offset)

    def mae(self, u: Any, y: Any) -> float:
        """The mean absolute error over the valid outputs of another input and output."""
        error = _mean_size(as_record(u, y).series.y[len(self.taps) - 1 :] - self.predict(u))
        if np.isinf(error):
            raise ForewaveError("Every valid output is missing, or follows a gap in the input.")
        return error

    def as_data(self) -> dict[str, Any]:
        return super().as_data() | {"taps": self.taps, "rank": self.rank}


@dataclass(frozen=True, kw_only=True)
class Fir(Procedure):
    keyword = "fir"
    title = "FIR"
    summary = "The response of an output to an input"

    u: int | str | tuple[int | str, ...] | None = option(
        None, Columns(), "Input column", "The columns of inputs, by name or number from 1.", "From the file"
    )
    taps: tuple[int, ...] | None = option(
        None,
        Sweep(Integer(1, MOST_TAPS)),
        "Taps",
        "How many inputs, the present one included, make an output of a FIR filter. Of several, as in 1:100, "
        "the fewest within a standard error of the least test MAE are taken.",
        unset="Auto",
    )

    @property
    def backward(self) -> bool:
        return False

    @property
    def chooses_model(self) -> bool:
        """A plant's output follows its input, wherever that leads, so it has no floor of its own."""
        return False

    def acts_on_inputs(self, step: Step) -> bool:
        return True

    def unused(self) -> dict[str, str]:
        return super().unused() | {
            "direction": "An output follows its input, so the model always runs forward.",
            "n": "Every point of the held-out part or the test file is predicted.",
        }

    def columns(self, table: Table, pick: ReadOptions) -> ReadOptions:
        return with_inputs(table, pick, self.u)

    def run_on(self, table: Table, pick: ReadOptions, other: Table | None = None) -> SystemResult:
        data = dataset_from(table, self.columns(table, pick))
        try:
            test = None if other is None else second_record(table, pick, other, self.columns)
        except ForewaveError as error:
            raise ForewaveError(f"In the test data: {error}", error.option) from None
        return self.run(data, test)

    @classmethod
    def call_on(cls, u: Any, y: Any, options: dict[str, Any]) -> Any:
        """Run on a user's arrays and keywords, and say which of those had no effect."""
        test = options.pop("test", None)
        if not (test is None or isinstance(test, Dataset) or (isinstance(test, tuple | list) and len(test) == 2)):
            raise ForewaveError("test must be a pair: (input, output).")
        settings = cls().changed(**options)
        second = test if test is None or isinstance(test, Dataset) else as_record(*test)
        return settings.run(as_record(u, y), second).noted(*settings.ignored())

    def run(self, data: Dataset, test: Dataset | None = None) -> SystemResult:
        """A `test` record takes the place of the hold-out. Without an output it is only simulated."""
        if not data.regressors or np.isnan(data.series.y).all():
            raise ForewaveError("The model needs an input and an output: open data with two columns.", "u")
        settings, notes = self, []
        if test is not None and self.holdout:
            settings = replace(self, holdout=0)
            text = "The test data takes the place of the hold-out, so all processed points were fitted."
            notes.append(Note(text, "holdout"))
        result = settings.fitted(data, test)
        return replace(result, notes=(*result.prepared.series.notes, *notes, *result.notes))

    def fitted(self, data: Dataset, test: Dataset | None) -> SystemResult:
        if data.regressors[1:]:
            raise ForewaveError("A set number of taps is for one input. For several, use System and no taps.", "u")
        settings, notes = self, []
        scored = test is not None and not np.isnan(test.series.y).all()
        if not (scored or self.holdout or (self.taps and len(self.taps) == 1)):
            settings = self.with_last_third(data)
            text = f"With no test outputs, the last {counted(settings.holdout, 'point')} served as the test."
            notes.append(Note(text, "holdout"))
        sweep = _Sweep.of(data, test if scored else None, settings)
        counts = sorted({min(count, sweep.most) for count in self.taps or ()}) or sweep.usual(1)
        if counts[0] <= sweep.comparable < counts[-1]:
            counts = [count for count in counts if count <= sweep.comparable]
            text = f"The taps stop at {counts[-1]:,}: more would leave too few test outputs to compare them on."
            notes.append(Note(text, "order-reduced"))
        elif self.taps and self.taps[-1] > sweep.most:
            text = f"The taps were reduced to {sweep.most:,}: more would leave no valid output."
            notes.append(Note(text, "order-reduced"))
        sweep = replace(sweep, counts=counts)
        index = sweep.chosen if counts[1:] else 0
        select = partial(_selection, data, test if scored else None, self, counts[0])
        if counts[1:]:
            select = partial(replace, sweep.table(counts[index]))
            notes.append(sweep.finding(index))
        if test is not None and settings.holdout:  # the taps are chosen, so all the points can be fitted
            settings, sweep, index = self, replace(_Sweep.of(data, None, self), counts=[counts[index]]), 0
        model = sweep.estimator.model(sweep.solutions[index], data.regressors[0].name)
        if model.rank < len(model.taps):
            text = f"The input has rank {model.rank} for {model.label}: of all the taps that fit equally well, "
            notes.append(Note(f"{text}these are the smallest.", "excitation", "warning"))
        result = FirResult(
            settings=settings,
            title=f"FIR, {model.label}, rank {model.rank}",
            notes=tuple(notes),
            prepared=sweep.prepared,
            blend=Blend.equal([model]),
            n=following(sweep.prepared, settings),
            select=select,
        )
        if test is None:
            return result
        return result.tried(sweep.trial or Trial.of(test, sweep.prepared, settings), apart=not scored)

    def with_last_third(self, data: Dataset) -> "Fir":
        inside = segment(data.series, self.x_start, self.x_end)
        known = trimmed(inside)
        third = min(len(known) // 3, len(known) - FEWEST_POINTS)
        return replace(self, holdout=third + inside.axis.rows.stop - known.axis.rows.stop)


def following(prepared: Prepared, settings: Fir) -> int:
    """How many outputs are predicted: the held-out ones, or without any, one for each input that follows."""
    if not settings.holdout:
        return prepared.following
    rows, last = prepared.series.axis.rows, segment(prepared.input, settings.x_start, settings.x_end).axis.rows[-1]
    return min(prepared.following, (last - rows[-1]) // rows.step)


@dataclass(frozen=True, eq=False)
class _Sweep:
    """Filters of several lengths, each scored on a `trial`, or else on the outputs that follow the `prepared` ones."""

    prepared: Prepared
    trial: Trial | None
    settings: Fir
    counts: Sequence[int] = ()

    @classmethod
    def of(cls, data: Dataset, test: Dataset | None, settings: Fir) -> "_Sweep":
        prepared = prepare(data, settings)
        return cls(prepared, None if test is None else Trial.of(test, prepared, settings), settings)

    @cached_property
    def ahead(self) -> Floats:
        """The input whose last outputs are scored."""
        if self.trial:
            return np.asarray(self.trial.inputs[0])
        return self.prepared.history.inputs[0, : len(self.prepared.series) + following(self.prepared, self.settings)]

    @cached_property
    def actual(self) -> Floats:
        if self.trial:
            return self.trial.last(len(self.ahead)).y
        return self.prepared.input.on(self.prepared.series.axis.beyond(len(self.ahead) - len(self.prepared.series)))

    @property
    def most(self) -> int:
        return min(len(self.prepared.series), len(self.ahead))

    @property
    def comparable(self) -> int:
        """With more taps than this, so few outputs of a test record are valid that luck would choose."""
        return len(self.ahead) // 2 if self.trial else self.most

    def usual(self, typed: int) -> list[int]:
        """The numbers of taps that are worth comparing."""
        highest = min(USUAL_TAPS, len(self.prepared.series) // 3, len(self.ahead) // 2)
        return list(range(1, min(max(highest, typed), self.most) + 1))

    @cached_property
    def estimator(self) -> FirEstimator:
        """It leaves out the outputs that were filled, and those that need a filled input if enough remain."""
        prepared, taps = self.prepared, self.counts[-1]
        y, measured = prepared.values, ~prepared.filled[-len(prepared.series) :]
        if (missing := np.isnan(prepared.regressors[0].on(prepared.series.axis))).any():
            gaps = np.append(np.zeros(taps), np.cumsum(missing))
            clean = measured & (gaps[taps:] == gaps[:-taps])
            measured = clean if np.count_nonzero(clean[taps - 1 :]) > 2 * taps else measured & ~missing
        return FirEstimator(prepared.history.inputs[0, : len(y)], y, measured, taps)

    @cached_property
    def solutions(self) -> list[Taps]:
        return self.estimator.fit(self.counts)

    def errors(self, taps: Taps) -> Floats:
        """In the data's units."""
        if self.trial:
            return self.actual[len(taps.values) - 1 :] - self.trial.restored(taps.outputs(self.ahead))
        if not len(self.actual):
            return self.actual
        outputs = taps.outputs(self.ahead[-(len(self.actual) + len(taps.values) - 1) :])
        return self.actual - self.prepared.restore_forecast(outputs)

    @cached_property
    def maes(self) -> Floats:
        return np.array([_mean_size(self.errors(taps)) for taps in tracked(self.solutions)])

    @property
    def chosen(self) -> int:
        if np.isinf(self.maes.min()):
            raise ForewaveError(
                "There are no outputs to test the taps on: hold out more, or give one number of taps.", "taps"
            )
        errors = self.centred_errors if self.shift else self.errors
        maes = np.array([_mean_size(errors(taps)) for taps in tracked(self.solutions)]) if self.shift else self.maes
        return fewest_taps(maes, errors(self.solutions[maes.argmin()]), rms(self.prepared.data.y))

    def centred_errors(self, taps: Taps) -> Floats:
        errors = self.errors(taps)
        return np.asarray(errors - np.nanmean(errors))

    @cached_property
    def shift(self) -> float:
        """How far a test record lies from the model, if that dwarfs the scatter: its MAE then says nothing of taps."""
        if not self.trial or np.isinf(self.maes[-1]):
            return 0.0
        errors = self.errors(self.solutions[-1])
        mean = float(np.nanmean(errors))
        return mean if abs(mean) > max(3 * np.nanstd(errors), 1e-9 * rms(self.prepared.data.y)) else 0.0

    def finding(self, chosen: int) -> Note:
        least = int(self.maes.argmin())
        text = f"The least test MAE, {self.maes[least]:.4g}, is at {counted(self.counts[least], 'tap')}."
        if self.shift:
            text += f" The test's output is off by a steady {self.shift:.4g}, so the taps were chosen by the scatter."
            return Note(text, "order")
        if chosen != least:
            text += f" The fewest taps within a standard error of it are {self.counts[chosen]:,}."
        return Note(text, "order", "routine")

    def table(self, chosen: int) -> Selection:
        tested_by = {} if self.trial else {"holdout": self.settings.holdout}
        return Selection(
            title="Taps",
            labels=tuple(counted(count, "tap") for count in self.counts),
            positions=np.array(self.counts, dtype=float),
            scores={"Test MAE": self.maes},
            choices=tuple({"taps": (count,)} | tested_by for count in self.counts),
            chosen=(self.counts.index(chosen),) if chosen in self.counts else (),
        )


def _selection(data: Dataset, test: Dataset | None, settings: Fir, typed: int) -> Selection:
    """The usual sweep, round one number of taps that was typed."""
    sweep = _Sweep.of(data, test, settings if test is not None or settings.holdout else settings.with_last_third(data))
    return replace(sweep, counts=sweep.usual(typed)).table(typed)


def _mean_size(errors: Floats) -> float:
    """Gaps are left out; infinite where there is nothing else. The errors are overwritten."""
    np.abs(errors, out=errors)
    if len(errors) and not np.isnan(mean := float(errors.mean())):
        return mean
    known = errors[~np.isnan(errors)]
    return float(known.mean()) if len(known) else np.inf


@declared(Fir)
def fir(
    u: Data,
    y: Data,
    taps: Numbers | None = None,
    *,
    test: Data = None,
    x_start: Position = None,
    x_end: Position = None,
    holdout: int = 0,
    level: float = 95.0,
    floor: Floor = "auto",
    snr: float = 300.0,
    seed: int = 0,
    steps: Steps = (),
    detrend: str | bool | None = None,
    difference: Numbers | None = None,
    direction: Direction = "forward",
    n: int | None = None,
) -> FirResult:
    """Fit y[t] = offset + h0 u[t] + h1 u[t-1] + ... by least squares. Left out, up to 100 taps are tried.

    Parameters
    ----------
    u : array_like or pandas.Series
        The input.
    y : array_like or pandas.Series
        The output, with one value for each input. NaN is a gap.
    test : tuple or Dataset, optional
        A second record, as (input, output). The output may be None. Nothing is fitted to it.
    {parameters}

    Returns
    -------
    FirResult

    Examples
    --------
    >>> import forewave as fw
    >>> fw.fir([1, 0, 2, 1, 0, 3], [3, -2, 6, -1, -2, 9], taps=2).taps.round(6)
    array([ 3., -2.])
    """
    return cast(FirResult, Fir.call_on(u, y, given(fir, locals()) | {"taps": taps}))
