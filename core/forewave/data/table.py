"""Named columns: all that a file reader or writer knows."""

from dataclasses import dataclass

from forewave.arrays import XValues
from forewave.errors import ForewaveError


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers (float64, NaN where missing) or dates (datetime64[us], NaT where missing).

    A column that cannot be read, such as one of text, keeps its place: it is NaN as a rule, and `problem` says why,
    naming an option if the column holds values that another setting might read.
    Its `problem` and `notes` reach the user only if it is used. A table for saving may also hold arrays of text.
    """

    name: str
    values: XValues
    unit: str = ""
    notes: tuple[str, ...] = ()
    problem: ForewaveError | None = None
    is_clock: bool = False  # times of day, as seconds

    @property
    def is_dates(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "UOT"

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with what their reader wants the user to know."""

    columns: tuple[Column, ...]
    name: str = ""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0
