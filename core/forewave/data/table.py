"""Named columns: all that a file reader or writer knows."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from forewave.arrays import Ints, XValues
from forewave.data.axis import DATES, Zone, iso_text
from forewave.errors import ForewaveError
from forewave.notes import Note

Role = Literal["", "actual", "fit", "forecast", "lower", "upper"]


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers (float64 or complex, NaN where missing) or dates (datetime64[us], NaT where missing).

    A column that cannot be read, such as one of text, keeps its place: it is NaN as a rule, and `problem` says why,
    naming an option if the column holds values that another setting might read.
    Its `problem` and `notes` reach the user only if it is used. A table for saving may also hold arrays of text.
    """

    name: str
    values: XValues
    unit: str = ""
    notes: tuple[Note, ...] = ()
    problem: ForewaveError | None = None
    is_clock: bool = False  # times of day, as seconds
    zone: Zone | None = None
    labels: tuple[str, ...] = ()  # the distinct cells of a text column
    codes: Ints | None = None  # the index of each row's label, or -1 for an empty cell
    role: Role = ""  # in a forecast's table; a workbook charts the columns that have one against the first
    example: tuple[str, Any] | None = None  # a cell as a text file wrote it, and its value, so that it is saved alike

    @property
    def is_dates(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind in "UOT"

    @property
    def texts(self) -> XValues | None:
        """The cells of a text column that was read from a file."""
        return None if self.codes is None else np.array([*self.labels, ""], object)[self.codes]

    @property
    def is_complex(self) -> bool:
        return self.values.dtype.kind == "c"

    def real_parts(self) -> tuple["Column", ...]:
        """This column, or the real and the imaginary part of a complex one, named so that they pair again."""
        if not self.is_complex:
            return (self,)
        parts = {"real": self.values.real, "imag": np.where(np.isnan(self.values.real), np.nan, self.values.imag)}
        return tuple(replace(self, name=f"{self.name} {part}", values=values) for part, values in parts.items())

    def as_written(self) -> "Column":
        """Text, times of day and dates with an offset from UTC as text again, much as their file had them."""
        if self.texts is not None:
            return Column(self.name, self.texts, self.unit)
        if self.is_dates and self.zone and self.zone.offset is not None and not self.zone.is_guess:
            cells = self.zone.localized(self.values).astype(str).to_numpy(object)
        elif self.is_clock and not np.any((self.values < 0) | (self.values >= 86_400)):
            times = np.rint(np.nan_to_num(self.values) * 1e6).astype(np.int64).astype(DATES)
            cells = np.array([text.partition("T")[2] or "00:00:00" for text in iso_text(times)], object)
        else:
            return self
        return Column(self.name, np.where(np.isnan(self.values), "", cells), example=self.example)

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one length, with what their reader wants the user to know."""

    columns: tuple[Column, ...]
    name: str = ""
    notes: tuple[Note, ...] = ()
    summary: str = ""  # lines of text that a workbook keeps on a sheet of their own
    encoding: str = ""  # of the sound file that it came from, such as "WAV PCM_24"
    origin: str = ""  # the name of its file, and of its sheet if there are several
    is_hidden: bool = False  # a sheet that its workbook does not show

    @property
    def title(self) -> str:
        return self.origin or self.name

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def in_real_parts(self) -> "Table":
        """With two columns for each complex one, since few formats hold complex numbers."""
        return replace(self, columns=tuple(part for column in self.columns for part in column.real_parts()))

    def as_written(self) -> "Table":
        return replace(self, columns=tuple(column.as_written() for column in self.in_real_parts().columns))
