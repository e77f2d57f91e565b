"""The table of components, as every view shows it, and one of its rows as a curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from forewave.data.series import Series
from forewave.io.formats import table_text
from forewave.models.modes.table import ComponentTable
from forewave.result import Result
from forewave_app.views.grid import Rows
from forewave_app.widgets import decimal_mark

DEFINITION = (
    "<p>amplitude × exp(−damping t) × cos(2π frequency t + phase), with t from the first point fitted. Errors are one "
    "standard deviation. Select a row to draw it over the data.</p>"
)


@dataclass(frozen=True)
class ComponentRows(Rows):
    """Shown rounded to the errors, and copied in full, with the errors in columns of their own."""

    table: ComponentTable = field(default_factory=lambda: ComponentTable(()))

    @classmethod
    def of(cls, table: ComponentTable) -> "ComponentRows":
        return cls(table.headings, table.cells(), table=table)

    def text(self, rows: Sequence[int] | None = None) -> str:
        full, picked = self.table.table(), slice(None) if rows is None else list(rows)
        columns = tuple(replace(column, values=column.values[picked]) for column in full.columns)
        return table_text(replace(full, columns=columns), "\t", decimal_mark())

    def curve(self, row: int, result: Result, start: int = 0, channel: int = 0) -> Series:
        """One row's mode from the processed point `start` on, about the level of the data, in the data's units."""
        series = result.prepared.series
        t = np.asarray(np.arange(len(series) - start) * series.axis.step)
        wave = self.table.rows[row].wave(t)[:, channel]
        wave = wave if np.iscomplexobj(series.y) else wave.real + np.mean(series.y[start:] - wave.real)
        y = result.prepared.restore_fit(np.append(np.full(start, np.nan), wave))
        name = self.table.names[row]
        return replace(result.prepared.data, y=y, name=f"Mode {name}" if name.isdigit() else name)
