"""Lining up the series of one table, so that a row of the output is one date for them all."""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.procedures.procedure import Procedure
from forewave.result.checks import horizon
from forewave.transforms.pipeline import Prepared, prepare

_numbers = itertools.count()


class SharedAxis:
    """The axis of a table, from the first to the last row in which any of its series has a value."""

    def __init__(self, outline: Callable[[], Dataset]) -> None:
        self._outline = outline
        self.number = next(_numbers)  # tells tables apart, in any process

    @cached_property
    def axis(self) -> Axis | None:
        try:
            return self._outline().axis
        except ForewaveError:  # each series may still be even on its own rows
            return None

    def placed(self, data: Dataset) -> Dataset | None:
        """The data on this axis, whose calendar it then continues; None if it has another step."""
        if (axis := self.axis) is None:
            return None
        start = int(np.searchsorted(axis.x, data.x[0]))
        if not np.array_equal(axis.x[start : start + len(data)], data.x):
            return None
        shift = axis.rows[start] - data.axis.rows.start

        def moved(series: Series) -> Series:
            rows = series.axis.rows
            return replace(series, axis=replace(axis, rows=range(rows.start + shift, rows.stop + shift)))

        return Dataset(tuple(map(moved, data.channels)), tuple(map(moved, data.regressors)))


def reach(own: Prepared, regressors: tuple[Series, ...], table: Axis, settings: Procedure) -> int:
    """The n at which a forecast from `own` ends where that of a series as long as the `table` would."""
    series = own.input
    stand_in = replace(series, axis=table, y=np.resize(series.y[~np.isnan(series.y)], len(table)))
    # The range, the hold-out, the local options and the regressors all move the end.
    whole = prepare(Dataset((stand_in,), regressors), settings)
    rows, own_rows = whole.data.axis.rows, own.data.axis.rows
    behind = own_rows[0] - rows[0] if settings.backward else rows[-1] - own_rows[-1]
    return max(1, math.ceil((behind + horizon(whole, settings) * rows.step) / own_rows.step))
