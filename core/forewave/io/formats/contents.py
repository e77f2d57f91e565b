"""What a reader finds in a file, before anything is guessed about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from forewave.arrays import XValues
from forewave.data.table import Table
from forewave.io.formats.text import TextFile

Cell = Any  # text, a number, or a date or time from the datetime module; "" is an empty cell
Row = Sequence[Cell]


@dataclass(frozen=True)
class Rows:
    """The cells of a sheet, with its titles and totals."""

    rows: Sequence[Row]
    name: str = ""
    is_hidden: bool = False


@dataclass(frozen=True)
class Arrays:
    """Variables of any shape, by name."""

    arrays: Mapping[str, XValues]


# A format that knows its columns gives a Table, in which some may hold text.
Contents = TextFile | Rows | Arrays | Table
