"""A second record, on which a fitted plant is simulated. Nothing is learnt from its output."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forewave.arrays import Floats, centre
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.settings import Settings
from forewave.transforms.inputs import matched
from forewave.transforms.pipeline import Prepared, prepare


@dataclass(frozen=True, eq=False)
class Trial:
    """`prepared` has been through the steps of the `training` record. `actual` is its output, NaN where unknown."""

    training: Prepared
    prepared: Prepared
    actual: Series

    @classmethod
    def of(cls, record: Dataset, training: Prepared, settings: Settings) -> Self:
        inputs = matched(record.regressors, [each.name for each in training.regressors])
        axis, like = max((record.axis, inputs[0].axis), key=len), training.input
        columns = [each.on(axis) for each in inputs]
        if np.isnan(columns).all(axis=1).any():
            raise ForewaveError("An input of the second record has no values.")
        actual = np.where(np.isnan(columns).any(axis=0), np.nan, record.only_channel.on(axis))
        # The steps are undone round the output, so an unknown one has a stand-in.
        output = np.full(len(axis), centre(training.data.y)) if np.isnan(actual).all() else _bridged(actual)
        whole = tuple(replace(each, axis=axis, y=_bridged(u)) for each, u in zip(inputs, columns, strict=True))
        data = Dataset((Series(axis, output, like.name, like.unit),), whole)
        prepared = prepare(data, settings.for_another_record(), like=training, fewest=1)
        return cls(training, prepared, Series(axis, actual, like.name, like.unit))

    @property
    def inputs(self) -> Floats:
        return self.prepared.history.inputs

    @property
    def has_output(self) -> bool:
        return not np.isnan(self.actual.y).all()

    @property
    def summed(self) -> tuple[int, ...]:
        """The lags of the differences that are summed. With an output they are added to it instead, as in a fit."""
        return () if self.has_output else self.prepared.differences

    def last(self, n: int) -> Series:
        """The output at the last n processed points."""
        axis = self.prepared.series.axis[len(self.prepared.series) - n :]
        return replace(self.actual, axis=axis, y=self.actual.on(axis))

    def restored(self, outputs: Floats) -> Floats:
        """The last outputs of a simulation, with any `summed` differences summed already, in the data's units."""
        if not self.prepared.inverses:
            return outputs
        before = self.prepared.series.y[: len(self.prepared.series) - len(outputs)]
        return self.prepared.restore_fit(np.append(before, outputs))[-len(outputs) :]


def _bridged(values: Floats) -> Floats:
    """With straight lines across the gaps."""
    known = np.flatnonzero(~np.isnan(values))
    return values if len(known) == len(values) else np.asarray(np.interp(np.arange(len(values)), known, values[known]))
