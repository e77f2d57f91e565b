"""What a forecasting procedure returns: weighted models on a series. Costly parts wait until they are asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from forewave.arrays import Bools, Floats, XValues, deviation, rms
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.diagnostics.holdout import Holdout, score_holdout
from forewave.diagnostics.selection import Selection
from forewave.diagnostics.subspace import Subspace
from forewave.intervals.prediction import prediction_interval
from forewave.models.growth import FAR, overshoot
from forewave.models.model import Blend, Model
from forewave.settings import Settings
from forewave.transforms.pipeline import Prepared


@dataclass(frozen=True, eq=False)
class Member:
    """One model of a result, in the data's units and oldest first.

    The model's own attributes (`order`, `ar`, `ma`, `constant`, `roots`, `label`) are read through it.
    """

    model: Model
    weight: float
    predicted: Floats
    prepared: Prepared = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "model":  # copy and pickle probe an empty instance
            raise AttributeError(name)
        return getattr(self.model, name)

    def __repr__(self) -> str:
        return f"<{self.model.label}, weight {self.weight:.3g}>"

    @property
    def fitted(self) -> Floats:
        return self.prepared.restore_fit(self.prepared.turned(self.model.fitted))


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """x always ascends. `paths` holds each model's forecast as the model gave it, nearest point first."""

    prepared: Prepared
    settings: Settings
    blend: Blend
    paths: Floats
    title: str
    select: Callable[[], Selection]
    notes: tuple[str, ...] = ()
    subspace: Subspace | None = None

    def __repr__(self) -> str:
        return f"<Result: {self.title}; {self.n} predicted points>"

    @property
    def n(self) -> int:
        return int(self.paths.shape[1])

    @property
    def backward(self) -> bool:
        return self.prepared.backward

    @cached_property
    def models(self) -> tuple[Member, ...]:
        parts = zip(self.blend.models, self.blend.weights.tolist(), self.forecasts, strict=True)
        return tuple(Member(*part, self.prepared) for part in parts)

    @cached_property
    def forecasts(self) -> Floats:
        """Each model's predicted points, one a row."""
        return self.prepared.turned(self.prepared.restore_forecast(self.paths))

    @cached_property
    def predicted(self) -> Floats:
        return self.blend.average(self.forecasts)

    @cached_property
    def predicted_axis(self) -> Axis:
        return self.prepared.data.axis.beyond(self.n, backward=self.backward)

    @property
    def predicted_x(self) -> XValues:
        return self.predicted_axis.x

    @cached_property
    def fitted(self) -> Floats:
        """The averaged fit over the processed points."""
        return self.prepared.restore_fit(self.prepared.turned(self.blend.fitted))

    def stream(self, fitted: Floats, predicted: Floats) -> Floats:
        """Join values over the processed points and over the predicted ones, oldest first."""
        return np.concatenate([predicted, fitted] if self.backward else [fitted, predicted])

    @cached_property
    def output(self) -> Series:
        """The output stream: the fit, and the predicted points after or before it."""
        data = self.prepared.data
        axis = data.axis.extended(before=self.n) if self.backward else data.axis.extended(after=self.n)
        return replace(data, axis=axis, y=self.stream(self.fitted, self.predicted))

    @property
    def x(self) -> XValues:
        return self.output.x

    @property
    def y(self) -> Floats:
        return self.output.y

    @cached_property
    def interval(self) -> Floats:
        """The rows `lower` and `upper`."""
        return prediction_interval(self.prepared, self.blend, self.paths, self.settings.level)

    @property
    def lower(self) -> Floats:
        return np.asarray(self.interval[0])

    @property
    def upper(self) -> Floats:
        return np.asarray(self.interval[1])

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

    @cached_property
    def held_out(self) -> Holdout | None:
        """The forecast's score against the input, where the input has points there."""
        naive = self.prepared.turned(self.prepared.data.y)[-1]
        return score_holdout(self.prepared.input.on(self.predicted_axis), self.predicted, naive)

    @cached_property
    def selection(self) -> Selection:
        return self.select()

    @cached_property
    def overshoot(self) -> Floats:
        return overshoot(self.prepared.values, self.paths)

    @property
    def diverging(self) -> list[int]:
        """The indices of the models whose forecast grows far beyond the data."""
        return np.flatnonzero(self.overshoot > FAR).tolist()

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=self.notes + notes)

    def transformed(self) -> "Result":
        """The same result in the units that the models saw, with no step undone."""
        prepared = self.prepared
        return replace(self, prepared=replace(prepared, input=prepared.series, inverses=()))
