"""One column on an axis."""

from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.axis import Axis
from forewave.data.table import Column, Table
from forewave.notes import Note
from forewave.wording import counted


@dataclass(frozen=True, eq=False)
class Series:
    """Evenly sampled values, oldest first. NaN marks a gap."""

    axis: Axis
    y: Floats
    name: str = "y"
    unit: str = ""
    notes: tuple[Note, ...] = ()
    encoding: str = ""  # of the sound file that it came from, as in a Table

    @property
    def x(self) -> XValues:
        return self.axis.x

    def __repr__(self) -> str:
        span = f" from {self.axis.text(0)} to {self.axis.text(-1)}" if len(self) else ""
        return f"<Series {self.name!r}: {counted(len(self), 'point')}{span}>"

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, part: slice) -> "Series":
        return replace(self, axis=self.axis[part], y=self.y[part])

    def with_y(self, y: Floats) -> "Series":
        return replace(self, y=y)

    def noted(self, *notes: Note) -> "Series":
        return replace(self, notes=self.notes + notes)

    def on(self, axis: Axis) -> Floats:
        """The values on another window of the same grid; NaN where this series has none."""
        own, rows = self.axis.rows, axis.rows
        start, stride = (rows.start - own.start) // own.step, rows.step // own.step
        first = min(max(0, -(start // stride)), len(rows))
        found = self.y[max(0, start + first * stride) :: stride][: len(rows) - first]
        values = np.full(len(rows), np.nan, np.result_type(self.y, float))
        values[first : first + len(found)] = found
        return values

    def table(self) -> Table:
        return Table((Column(self.axis.name, self.x, self.axis.unit), Column(self.name, self.y, self.unit)), self.name)
