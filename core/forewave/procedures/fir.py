"""The FIR input-output model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from forewave.arrays import Floats, rms
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.io.infer.pair import pair_from
from forewave.io.infer.pick import NameOrNumber, ReadOptions
from forewave.models.model import Blend
from forewave.models.system.fir import FirEstimator, FirModel
from forewave.options.declarations import option
from forewave.options.kinds import Integer, Sweep
from forewave.procedures.fir_result import FirResult, as_pair, mean_error
from forewave.procedures.procedure import Procedure
from forewave.progress import tracked
from forewave.result import Result
from forewave.settings import Settings
from forewave.transforms.paired import OnTest, Paired, continued, prepare_pair
from forewave.transforms.pipeline import Prepared
from forewave.transforms.section import Section
from forewave.transforms.segment import FEWEST_POINTS, segment, trimmed
from forewave.wording import counted

MOST_TAPS = 2000
_USUAL_TAPS = 100

Pair = tuple[Series, Series]


@dataclass(frozen=True, kw_only=True)
class Fir(Procedure):
    keyword = "fir"
    title = "FIR"
    summary = "The response of an output to an input"

    u: int | str | None = option(
        None, NameOrNumber(), "Input column", "The column of inputs, by name or number from 1.", "From the file"
    )
    taps: tuple[int, ...] | None = option(
        None,
        Sweep(Integer(1, MOST_TAPS)),
        "Taps",
        "How many inputs, the present one included, make an output. Of several, as in 1:100, "
        f"the one with the least test MAE is taken. Left out, up to {_USUAL_TAPS} are tried.",
        unset="Auto",
    )

    def unused(self) -> dict[str, str]:
        return super().unused() | {
            "direction": "An output follows its input, so FIR always runs forward.",
            "n": "FIR predicts every point of the held-out part or the test file.",
        }

    def run(self, series: Series) -> Result:
        raise ForewaveError("FIR needs an input and an output: open data with two columns.", "u")

    def run_on(self, table: Table, pick: ReadOptions, test: Table | None = None) -> Result:
        u, y = pair_from(table, pick, self.u)
        return self.run_pair(u, y, None if test is None else _test_pair(test, pick, self.u, u, y))

    def run_pair(self, u: Series, y: Series, test: Pair | None = None) -> FirResult:
        notes, settings = [], replace(self, direction="forward")
        if test and self.holdout:
            settings = replace(settings, holdout=0)
            notes.append("The test data takes the place of the hold-out, so all processed points were fitted.")
        elif not (test or self.holdout or (self.taps and len(self.taps) == 1)):
            settings = settings._with_holdout(y)
            notes.append(f"With no test data, the last {counted(settings.holdout, 'point')} served as the test.")
        trial = _Trial.of(u, y, test, settings)
        counts = sorted({min(count, trial.most) for count in self.taps or ()}) or trial.usual(1)
        if counts[0] <= trial.comparable < counts[-1]:
            counts = [count for count in counts if count <= trial.comparable]
            notes.append(f"The taps stop at {counts[-1]:,}: more would leave too few test outputs to compare them on.")
        elif self.taps and self.taps[-1] > trial.most:
            notes.append(f"The taps were reduced to {trial.most:,}: more would leave no valid output.")
        sweep = _Sweep(trial, counts)
        model = sweep.best if len(counts) > 1 else sweep.models[0]
        if len(counts) > 1:
            notes.append(f"The least test MAE, {sweep.errors[sweep.models.index(model)]:.4g}, is at {model.label}.")
        if model.rank < len(model.taps):
            notes.append(
                f"The input has rank {model.rank} for {model.label}: of all the taps that fit equally well, "
                "these are the smallest."
            )
        if test:
            units = " It took the local options on its own." if self.steps else ""
            notes.append(f"The predicted points are the valid outputs of the test data.{units}")

        def select() -> Selection:
            if len(counts) > 1:
                return sweep.table(model)
            wider = trial if test or self.holdout else _Trial.of(u, y, None, self._with_holdout(y))
            return _Sweep(wider, wider.usual(counts[0])).table(model)

        prepared, n = trial.shown(model), len(trial.actual_for(model))
        title = f"FIR, {model.label}, rank {model.rank}"
        result = FirResult(prepared, settings, Blend.equal([model]), model.extend(n)[None], title, select)
        return result.noted(*prepared.series.notes, *notes)

    def _with_holdout(self, y: Series) -> "Fir":
        inside = segment(y, self.x_start, self.x_end)
        known = trimmed(inside)
        third = min(len(known) // 3, len(known) - FEWEST_POINTS)
        return replace(self, holdout=third + inside.axis.rows.stop - known.axis.rows.stop)


@dataclass(frozen=True, eq=False)
class _Trial:
    """Training data, and the input `ahead` with the `actual` outputs at its end, to test against."""

    training: Paired
    prepared: Prepared
    ahead: Floats
    actual: Floats
    apart: Prepared | None  # the test, if it is a record of its own and does not follow on
    holdout: int

    @classmethod
    def of(cls, u: Series, y: Series, test: Pair | None, settings: Fir) -> "_Trial":
        training = prepare_pair(u, y, settings)
        prepared = training.output
        if test is None:
            actual = y.on(prepared.series.axis.beyond(training.following))
            return cls(training, prepared, training.u, actual, None, settings.holdout)
        steps = tuple(step for step in settings.steps if not isinstance(step, Section))
        other = prepare_pair(*test, Settings(steps=steps))
        actual = np.where(other.measured(1), test[1].on(other.output.series.axis), np.nan)
        return cls(training, prepared, other.u[: len(actual)], actual, other.output, settings.holdout)

    @property
    def most(self) -> int:
        return min(len(self.prepared.values), len(self.ahead))

    @property
    def comparable(self) -> int:
        """With more taps than this, so few outputs of a test record are valid that luck would choose."""
        return len(self.ahead) // 2 if self.apart else self.most

    def usual(self, typed: int) -> list[int]:
        """The numbers of taps that are worth comparing."""
        highest = min(_USUAL_TAPS, len(self.prepared.values) // 3, len(self.ahead) // 2)
        return list(range(1, min(max(highest, typed), self.most) + 1))

    def actual_for(self, model: FirModel) -> Floats:
        return self.actual[len(model.taps) - 1 :] if self.apart else self.actual

    def undoing(self, model: FirModel) -> Prepared:
        """With the inverses that take this model's predictions back to the data's units."""
        if not (self.apart and self.prepared.inverses):
            return self.prepared
        return replace(self.prepared, inverses=(OnTest(self.prepared, self.apart, len(model.taps) - 1),))

    def shown(self, model: FirModel) -> Prepared:
        """A test record is drawn after the training data."""
        if not self.apart:
            return self.prepared
        return replace(self.undoing(model), input=continued(self.prepared.data, self.actual_for(model)))


@dataclass(frozen=True, eq=False)
class _Sweep:
    trial: _Trial
    counts: Sequence[int]

    @cached_property
    def models(self) -> list[FirModel]:
        training, y, highest = self.trial.training, self.trial.prepared.values, self.counts[-1]
        estimator = FirEstimator(training.u[: len(y)], y, training.measured(highest), highest)
        return estimator.fit(self.counts, self.trial.ahead)

    @cached_property
    def errors(self) -> Floats:
        errors = []
        for model in tracked(self.models):
            actual = self.trial.actual_for(model)
            errors.append(mean_error(actual, self.trial.undoing(model).restore_forecast(model.extend(len(actual)))))
        return np.array(errors)

    @property
    def best(self) -> FirModel:
        """The shortest of those that differ from the best by rounding alone."""
        if np.isinf(least := self.errors.min()):
            raise ForewaveError(
                "There are no outputs to test the taps on: hold out more, or give one number of taps.", "taps"
            )
        return self.models[int(np.argmax(self.errors <= least + 1e-12 * rms(self.trial.prepared.data.y)))]

    def table(self, chosen: FirModel) -> Selection:
        tested_by = {} if self.trial.apart else {"holdout": self.trial.holdout}
        return Selection(
            title="Taps",
            labels=tuple(model.label for model in self.models),
            positions=np.array(self.counts, dtype=float),
            scores={"Test MAE": self.errors},
            choices=tuple({"taps": (count,)} | tested_by for count in self.counts),
            chosen=tuple(index for index, count in enumerate(self.counts) if count == len(chosen.taps)),
        )


def _test_pair(test: Table, pick: ReadOptions, column: int | str | None, u: Series, y: Series) -> Pair:
    """The test table's columns of the same names, or else those that the same choices give there."""
    names = [column.name for column in test.columns]
    if u.name != y.name and u.name in names and y.name in names:
        pick, column = pick.changed(y=names.index(y.name) + 1), names.index(u.name) + 1
    try:
        return pair_from(test, pick, column)
    except ForewaveError as error:
        raise ForewaveError(f"In the test data: {error}", error.option) from None


def fir(u: Any, y: Any, taps: Any = None, *, test: tuple[Any, Any] | None = None, **options: Any) -> FirResult:
    """Fit y[t] = h0 u[t] + h1 u[t-1] + ... by least squares. `test` is a second input and output.

    Of a range of `taps`, the number with the least test MAE is taken. The options are the fields of `Fir`.
    """
    settings = Fir().changed(taps=taps, **options)
    if test is not None and len(test) != 2:
        raise ForewaveError("test must be a pair: (input, output).")
    result = settings.run_pair(*as_pair(u, y), None if test is None else as_pair(*test))
    return result.noted(*settings.ignored())
