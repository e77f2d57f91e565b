"""What a forecasting procedure returns: weighted models on a series. Costly parts wait until they are asked for."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from forewave.arrays import Bools, Floats, XValues, deviation, rms
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.diagnostics.floor import shows_floor
from forewave.diagnostics.holdout import Holdout, score_holdout
from forewave.diagnostics.selection import Selection
from forewave.diagnostics.subspace import Subspace
from forewave.errors import ForewaveError
from forewave.intervals.calibration import Calibration
from forewave.intervals.prediction import forecast_errors, prediction_interval
from forewave.io.infer.memory import as_dataset
from forewave.models.coefficient import Coefficient
from forewave.models.model import Blend
from forewave.models.modes.component import Component
from forewave.models.runaway import excess
from forewave.notes import Note
from forewave.result import checks, tables
from forewave.result.base import BaseResult, Extras
from forewave.result.member import Member
from forewave.result.summary import Block
from forewave.settings import NO_NOISE
from forewave.transforms.pipeline import Prepared, prepare

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(BaseResult):
    """A forecast of `n` points. x always ascends.

    Attributes
    ----------
    x, y : ndarray
        The output stream: the fit, and the predicted points.
    predicted_x, predicted, lower, upper : ndarray
        The predicted points, and their prediction interval.
    extended : Series
        The processed samples themselves, joined to the predicted ones.
    r2 : float or None
        Of the fit.
    held_out : Holdout or None
        The scores against any data under the forecast.
    models : tuple of Member
        Each model with its weight.
    notes : tuple of Note
        What the user should know.
    """

    prepared: Prepared
    blend: Blend
    n: int
    select: Callable[[], Selection]  # a function of a module, or a partial of one, so that the result pickles
    calibrate: Callable[[], Calibration] = Calibration  # likewise; by default the formula stands
    subspace: Subspace | None = None

    def __repr__(self) -> str:
        return f"<Result: {self.title}; {self.n} predicted points>"

    @property
    def backward(self) -> bool:
        return self.prepared.backward

    @cached_property
    def paths(self) -> Floats:
        """Each model's forecast as the model gave it: one a row, nearest point first."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.blend.paths(self.prepared.history, self.n)

    @cached_property
    def unfloored(self) -> Floats:
        """The same in the data's units and oldest first, before any floor."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.prepared.turned(self.prepared.restore_forecast(self.paths))

    @cached_property
    def forecasts(self) -> Floats:
        """Each model's predicted points, one a row."""
        return self._floored(self.unfloored)

    @cached_property
    def predicted(self) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self._floored(self.blend.average(self.unfloored))

    @cached_property
    def models(self) -> tuple[Member, ...]:
        parts = zip(self.blend.models, self.blend.weights.tolist(), self.forecasts, strict=True)
        return tuple(Member(*part, self.prepared) for part in parts)

    @cached_property
    def floor(self) -> float | None:
        """The least value that the forecast and its band may take."""
        if not isinstance(self.settings.floor, str):
            return self.settings.floor
        return 0.0 if self.settings.chooses_model and shows_floor(self.prepared.measured) else None

    def _floored(self, values: Floats) -> Floats:
        # The test for a floor is costly, so it waits for a negative value.
        if np.iscomplexobj(values) or (self.settings.floor == "auto" and not (values < 0).any()):
            return values
        return values if self.floor is None else np.maximum(values, self.floor)

    @cached_property
    def predicted_axis(self) -> Axis:
        return self.prepared.data.axis.beyond(self.n, backward=self.backward)

    @property
    def predicted_x(self) -> XValues:
        return self.predicted_axis.x

    @cached_property
    def fitted(self) -> Floats:
        """The averaged fit over the processed points."""
        return self.prepared.fit_of(self.blend)

    def stream(self, fitted: Floats, predicted: Floats) -> Floats:
        """Join values over the processed points and over the predicted ones, oldest first."""
        return np.concatenate([predicted, fitted] if self.backward else [fitted, predicted])

    @cached_property
    def axis(self) -> Axis:
        """That of the processed and the predicted points."""
        return self.prepared.data.axis.onward(self.n, backward=self.backward)

    @cached_property
    def output(self) -> Series:
        """The output stream: the fit, and the predicted points after or before it."""
        return replace(self.prepared.data, axis=self.axis, y=self.stream(self.fitted, self.predicted))

    @cached_property
    def extended(self) -> Series:
        """The processed samples, joined to the predicted ones."""
        prepared, y = self.prepared, self.prepared.data.y
        if prepared.inverses and not prepared.filtered and self.settings.snr >= NO_NOISE:
            y = np.where(prepared.filled, y, prepared.measured)  # undoing a step rounds
        return replace(prepared.data, axis=self.axis, y=self.stream(y, self.predicted))

    @property
    def x(self) -> XValues:
        return self.axis.x

    @property
    def y(self) -> Floats:
        return self.output.y

    @cached_property
    def calibration(self) -> Calibration:
        """How the models' out-of-sample errors correct their formula. `apply` keeps it."""
        return self.calibrate()

    @cached_property
    def standard_errors(self) -> Floats:
        """Of the forecast, nearest point first: in the units that the models saw, but with differences undone."""
        errors = forecast_errors(self.prepared, self.blend, self.paths, self.calibration)
        effects = self.prepared.effects
        return np.hypot(errors, effects.errors(self.n, self.prepared.differences)) if effects else errors

    @property
    def effects(self) -> tuple[Coefficient, ...]:
        """For each regressor, the change in y for one unit more of it, with its `name`, `error`, `t` and `p`."""
        return self.prepared.effects.slopes if self.prepared.effects else ()

    def interval(self, level: float | None = None) -> tuple[Floats, Floats]:
        """The lower and upper limits that should hold `level` per cent of the true future samples."""
        lower, upper = self.band if level is None else self._band(self.settings.options()["level"].check(level))
        return lower, upper

    @cached_property
    def band(self) -> Floats:
        """The rows `lower` and `upper`."""
        return self._band(self.settings.level)

    def _band(self, level: float) -> Floats:
        if not self.n:
            return np.zeros((2, 0))
        middle, df = self.blend.average(self.paths), self.calibration.df(self.blend.df_resid)
        return self._floored(prediction_interval(self.prepared, middle, self.standard_errors, df, level))

    @property
    def lower(self) -> Floats:
        return np.asarray(self.band[0])

    @property
    def upper(self) -> Floats:
        return np.asarray(self.band[1])

    @property
    def scored(self) -> Bools:
        """The processed points that r2 counts."""
        return self.prepared.scored

    @cached_property
    def r2(self) -> float | None:
        scored = slice(None) if self.scored.all() else self.scored
        observed = self.prepared.data.y[scored]
        spread = deviation(observed)
        ratio = rms(observed - self.fitted[scored]) / spread if spread else None
        return None if ratio is None else 1 - ratio * ratio

    @property
    def season(self) -> int:
        """The points in the cycle that MASE is scaled by; 1 for none."""
        return self.settings.season or self.prepared.data.axis.season or 1

    @cached_property
    def point_scores(self) -> Holdout | None:
        """`held_out` without the coverage, which needs the band and so takes longer."""
        past = self.prepared.turned(self.prepared.data.y)
        return score_holdout(self.prepared.input.on(self.predicted_axis), self.predicted, past, self.season)

    @cached_property
    def held_out(self) -> Holdout | None:
        """The forecast's scores against the input, where the input has points there."""
        scores = self.point_scores
        return scores and scores.with_band(self.prepared.input.on(self.predicted_axis), *self.band)

    def scores(self) -> list[str]:
        fit = [] if self.r2 is None else [f"r² {self.r2:.4f}"]
        held = self.point_scores
        return [*fit, f"hold-out RMSE {held.rmse:.4g}, MAE {held.mae:.4g}"] if held else fit

    @cached_property
    def selection(self) -> Selection:
        return self.select()

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """The sinusoids among the models, if any: t is in the axis' step unit, from the oldest processed point."""
        return self.blend.modes(self.prepared.history)

    @cached_property
    def excess(self) -> Floats:
        """How far each model's forecast leaves the data, as a share of what the data explains."""
        values, paths = self.prepared.judged(self.paths)
        return excess(values, paths if self.prepared.effects else self._floored(paths))

    @property
    def diverging(self) -> list[int]:
        """The indices of the models whose forecast runs away."""
        return np.flatnonzero(self.excess > 1).tolist()

    def outlook(self) -> list[Note]:
        """What the user should know of the forecast's course."""
        return checks.course(self)

    def checked(self) -> Self:
        """With the notes on the data first and those on the forecast last. An overflow is an error."""
        checks.refuse_overflow(self)
        notes = (*self.prepared.series.notes, *self.notes, *checks.limits(self), *self.outlook())
        checked = replace(self, notes=notes)
        vars(checked).update(vars(self), notes=notes)  # keeps what has been computed
        return checked

    def transformed(self) -> Self:
        """The same result in the units that the models saw, with no step undone."""
        prepared = replace(self.prepared, input=self.prepared.series, inverses=(), steps=(), effects=None)
        return replace(self, prepared=prepared, settings=replace(self.settings, floor=None))

    def apply(self, data: Any, n: int | None = None, *, regressors: Any = None) -> Self:
        """Forecast another record with the same fitted steps and parameters. Nothing is fitted again.

        Parameters
        ----------
        data : array_like, pandas.Series, Series or Dataset
            The record, all of which is used: the range, hold-out, noise and sections belonged to the first one.
        n : int, optional
            How many points to predict. Left out, as the settings say.
        regressors : array_like or pandas.DataFrame, optional
            The record's values of the regressors that the models were fitted with.

        Returns
        -------
        Result

        Examples
        --------
        >>> import forewave as fw
        >>> fw.predict([8, 4, 2, 1, 0.5], order=1).apply([64, 32, 16], n=2).predicted.round(6)
        array([8., 4.])
        """
        if regressors is not None and not self.prepared.regressors:
            raise ForewaveError("The model was fitted without regressors, so it cannot use them.", "regressors")
        settings, record = self.settings.for_another_record(n), as_dataset(data, regressors)
        checks.refuse_other_numbers(self.prepared, record.series)
        prepared = prepare(record, settings, like=self.prepared)
        blend, left_out = checks.adapted(self.blend, prepared, optional=settings.chooses_model)
        notes = (*checks.on_applying(self.prepared, prepared), *left_out)
        n = checks.horizon(prepared, settings, len(blend.models))
        return replace(self, settings=settings, prepared=prepared, blend=blend, n=n, notes=notes).checked()

    def table(self, extras: Extras | None = None) -> Table:
        return tables.output_table(self, extras or Extras())

    def to_frame(self) -> "pandas.DataFrame":
        """The columns actual, fit, forecast, lower and upper on x, with NaN where one does not apply."""
        import pandas

        return pandas.DataFrame(tables.side_by_side(self), index=self.axis.to_index())

    def blocks(self) -> list[Block]:
        return tables.summary_blocks(self)

    def as_data(self) -> dict[str, Any]:
        arrays = ("x", "y", "predicted_x", "predicted", "lower", "upper")
        return {
            **super().as_data(),
            **{name: getattr(self, name) for name in arrays},
            "extended": self.extended.y,
            "r2": self.r2,
            "held_out": self.held_out and asdict(self.held_out),
            "effects": [effect.as_data() for effect in self.effects],
            "models": [member.as_data() for member in self.models],
        }
