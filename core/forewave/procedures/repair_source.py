"""The table that a repair came from, so that it can be given back with only the repaired cells changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, Ints, XValues
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.sampling import Even
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.io.infer.columns import choose
from forewave.io.infer.dataset import dataset_from
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.stamps import stamps

_FEW = 10  # a column with no more distinct values holds flags or codes


@dataclass(frozen=True, eq=False)
class Source:
    """`channels` and `x` are the indices of the columns that the channels and the axis came from.

    `rows` has the table's row for each point of the axis, or -1 where that is absent. It is None if they are the same.
    """

    table: Table
    channels: tuple[int, ...]
    x: int | None
    rows: Ints | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Source":
        """For data that came from no table."""
        axis, columns = data.axis, (Column(channel.name, channel.y, channel.unit) for channel in data.channels)
        x = Column(axis.name, axis.x, axis.unit, zone=axis.zone)
        table = Table((x, *columns), data.name, encoding=data.series.encoding)
        return cls(table, tuple(range(1, len(table.columns))), 0)

    def patched(self, axis: Axis, patches: Sequence[tuple[Ints, Floats]], more: Sequence[Column] = ()) -> Table:
        """The table with new values at some points of each channel, and with `more` columns along the axis.

        A point that was absent from the table gets a row of its own.
        """
        columns, rows = list(self.table.columns), self.rows
        if rows is not None:
            points = np.unique(np.concatenate([at for at, _ in patches]))
            columns, rows = self._with_rows(axis, points[rows[points] < 0], rows)
            on_axis = np.full(len(columns[0].values), -1)
            on_axis[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
            more = [_taken(column, on_axis) for column in more]
        for index, (at, new) in zip(self.channels, patches, strict=True):
            if len(at):
                values = columns[index].values.copy()
                values[at if rows is None else rows[at]] = new
                columns[index] = replace(columns[index], values=values, notes=())
        return replace(self.table, columns=(*columns, *more), notes=())

    def others(self) -> list[Column]:
        """The columns that are neither x nor a channel, along the axis."""
        columns = [column for at, column in enumerate(self.table.columns) if at not in (self.x, *self.channels)]
        return columns if self.rows is None else [_taken(column, self.rows) for column in columns]

    def _with_rows(self, axis: Axis, points: Ints, rows: Ints) -> tuple[list[Column], Ints]:
        """The columns with a row for each of `points`, and the row of every point among them."""
        if self.x is None or not len(points):
            return list(self.table.columns), rows
        count, present = len(self.table), np.flatnonzero(rows >= 0)
        rows = rows.copy()
        rows[points] = count + np.arange(len(points))
        order = np.argsort(np.append(np.arange(count), np.interp(points, present, rows[present])), kind="stable")
        old = np.where(order < count, order, -1)
        columns = [_taken(column, old) for column in self.table.columns]
        # Where a date and a time stand in columns of their own, the first now holds both, as the new rows need.
        x = stamps(self.table, self.x)[0]
        columns[self.x] = replace(x, values=np.append(x.values, axis.x[points])[order])
        return columns, np.where(rows >= 0, np.argsort(order)[rows], -1)


def every_channel(table: Table, pick: ReadOptions) -> ReadOptions:
    """Unless some are named: all the channels of a recording, or all the measured columns of a table."""
    pick = pick.changed(regressors=None)
    if pick.y is not None:
        return pick
    if table.encoding:
        return pick.changed(x=1 if pick.x is None and not pick.is_typed else pick.x, y=range(2, len(table.columns) + 1))
    choice = choose(table, pick)
    usable = {index: table.columns[index].values for index in choice.values if not table.columns[index].problem}
    varied = (index for index, y in usable.items() if len(np.unique(y[:: 1 + len(y) // 50_000])) > _FEW)
    indices = sorted({*choice.channels, *choice.imag, *varied})
    x = pick.x if choice.x is None else choice.x + 1
    return pick.changed(x=x, y=[index + 1 for index in indices], imag=NO_COLUMN)


def read_channels(table: Table, pick: ReadOptions) -> tuple[Dataset, Source | None]:
    """The channels, with the gaps at their ends. Resampled values have no rows in the table to go back to."""
    choice = choose(table, pick)
    indices = (*choice.channels, *choice.imag)
    if table.encoding and choice.x == 0 and len(table) > 1:
        return _recording(table, indices), Source(table, indices, 0)
    x = NO_COLUMN if choice.x is None else choice.x + 1
    pick = pick.changed(x=x, y=[index + 1 for index in indices], imag=NO_COLUMN)
    data = dataset_from(table, pick, trim=False)
    if pick.resample or np.iscomplexobj(data.series.y):
        return data, None
    if np.array_equal(data.series.y, table.columns[indices[0]].values, equal_nan=True):
        return data, Source(table, indices, choice.x)
    # The rows' numbers go through the same placing as their values.
    numbered = replace(table, columns=(*table.columns, Column("Row", np.arange(len(table), dtype=float))))
    placed = dataset_from(numbered, pick.changed(regressors=len(numbered.columns)), trim=False).regressors[0]
    return data, Source(table, indices, choice.x, np.nan_to_num(placed.on(data.axis), nan=-1).astype(int))


class _Times(Axis):
    """The axis of a recording, which shares its table's times. A copy would take as much memory as a channel."""

    @cached_property
    def x(self) -> XValues:
        rows = self.rows
        return self.known if rows == range(len(self.known)) else Axis(self.known, self.sampling, rows).x


def _recording(table: Table, indices: Sequence[int]) -> Dataset:
    """A recording's steps are even and it has no marks for gaps. Looking for either would double its memory."""
    time, columns = table.columns[0], [table.columns[index] for index in indices]
    step = float(time.values[-1] - time.values[0]) / (len(table) - 1)
    axis = _Times(time.values, Even(step), range(len(table)), time.name, time.unit)
    channels = (Series(axis, each.values, each.name, each.unit, encoding=table.encoding) for each in columns)
    return Dataset(tuple(channels)).noted(*table.notes)


def _taken(column: Column, rows: Ints) -> Column:
    """Those rows of a column, with an empty cell for -1."""

    def take(values: XValues, empty: object) -> XValues:
        return np.append(values, np.array(empty, values.dtype))[rows]

    empty = "NaT" if column.is_dates else "" if column.is_text else np.nan
    codes = None if column.codes is None else take(column.codes, -1)
    return replace(column, values=take(column.values, empty), codes=codes)
