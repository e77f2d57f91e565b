"""The history of a table. An edit is kept as the cells that it changed, so that Undo costs little memory."""

import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.data.table import Column, Table

_ARRAYS = ("values", "codes")  # the fields of a column that have an entry for each row


@dataclass(frozen=True, eq=False)
class _Patch:
    column: int
    field: str
    rows: NDArray[np.intp]
    cells: NDArray[Any]


class Revision:
    """A table that can be made again from an `earlier` revision. It is held whole only if it is no edit of that."""

    def __init__(self, table: Table, earlier: "Revision | None" = None) -> None:
        patches = earlier and _patches(earlier.table, table)
        self._patches, self._length = patches or [], len(table)
        self._earlier = None if patches is None else earlier
        self._kept = table if patches is None else replace(table, columns=tuple(map(_emptied, table.columns)))
        self._made = weakref.ref(table)

    @property
    def table(self) -> Table:
        """The very same object for as long as anything else holds it, since tables are compared by identity."""
        if (table := self._made()) is None:
            self._made = weakref.ref(table := self._rebuilt())
        return table

    def _rebuilt(self) -> Table:
        patches, revision = list[_Patch](), self
        while (base := revision._made()) is None:
            patches = revision._patches + patches
            assert revision._earlier is not None  # a revision without one holds its table
            revision = revision._earlier
        arrays: dict[tuple[int, str], Any] = {}
        for patch in patches:
            if (key := (patch.column, patch.field)) not in arrays:
                arrays[key] = np.resize(getattr(base.columns[patch.column], patch.field), self._length)
            arrays[key][patch.rows] = patch.cells
        columns = (
            replace(column, **{name: arrays.get((index, name), getattr(old, name)) for name in _ARRAYS})
            for index, (column, old) in enumerate(zip(self._kept.columns, base.columns, strict=True))
        )
        return replace(self._kept, columns=tuple(columns))


def _emptied(column: Column) -> Column:
    return replace(column, values=np.zeros(0), codes=None)


def _patches(old: Table, new: Table) -> list[_Patch] | None:
    """The cells that were changed or appended; None if they are half of the table, or it has another shape."""
    if len(new) < len(old) or len(new.columns) != len(old.columns):
        return None
    patches = []
    for index, columns in enumerate(zip(old.columns, new.columns, strict=True)):
        for name in _ARRAYS:
            before, after = (getattr(column, name) for column in columns)
            if before is after:
                continue
            if before is None or after is None or before.dtype != after.dtype:
                return None
            common = after[: len(before)]
            changed = (common != before) & ((common == common) | (before == before))  # a gap differs from itself
            rows = np.append(np.flatnonzero(changed), np.arange(len(before), len(after)))
            patches.append(_Patch(index, name, rows, after[rows]))
    return patches if 2 * sum(len(patch.rows) for patch in patches) < len(new) * len(new.columns) else None
