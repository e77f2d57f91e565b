"""From a table, an array or a file to a series."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from forewave.axis import Axis
from forewave.formats import read_tables
from forewave.formats.atomic import PathLike
from forewave.pace import Even
from forewave.reading.pick import NO_COLUMN, Pick
from forewave.series import Series
from forewave.table import Table

__all__ = ["NO_COLUMN", "Pick", "as_series", "guess", "has_choice", "read", "series_from", "sheet_of"]


def sheet_of(tables: Sequence[Table], pick: Pick) -> Table:
    """The table that `pick.sheet` names."""
    return tables[0]


def has_choice(tables: Sequence[Table], pick: Pick) -> bool:
    """Whether the user should be asked which data to take."""
    return len(tables) > 1 or len(tables[0].columns) > 2


def guess(table: Table, pick: Pick) -> Pick:
    """`pick` with x and y as column numbers."""
    names = [column.name for column in table.columns]
    x, y = (names.index(c) + 1 if c in names else c for c in (pick.x, pick.y))
    return pick.changed(x=int(len(names) > 1) if x is None else int(x), y=int(y or min(2, len(names))))


def series_from(table: Table, pick: Pick) -> Series:
    pick = guess(table, pick)
    y = table.columns[int(pick.y or 1) - 1]
    if not pick.x:
        return Series(Axis.even(len(table)), y.values, y.name)
    x = table.columns[int(pick.x) - 1]
    step = float(x.values[-1] - x.values[0]) / (len(table) - 1)
    return Series(Axis(x.values, Even(step), range(len(table)), x.name), y.values, y.name)


def read(path: PathLike, **options: Any) -> Series:
    pick = Pick().changed(**options)
    return series_from(sheet_of(read_tables(path, pick), pick), pick)


def as_series(data: Any) -> Series:
    return data if isinstance(data, Series) else Series(Axis.even(len(data)), np.array(data, dtype=float))
