"""Named columns: all that a file reader or writer knows."""

from dataclasses import dataclass

from forewave.arrays import XValues


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers (float64, NaN where missing) or dates (datetime64[us], NaT where missing)."""

    name: str
    values: XValues
    unit: str = ""

    @property
    def is_dates(self) -> bool:
        return self.values.dtype.kind == "M"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with what their reader wants the user to know."""

    columns: tuple[Column, ...]
    name: str = ""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0
