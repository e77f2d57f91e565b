"""What a source of data sets is, and the one that is in memory."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from forewave.automation.alignment import SharedAxis
from forewave.automation.child import cause_of
from forewave.automation.jobs import Job
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats.atomic import check_targets
from forewave.io.infer.memory import as_dataset


@dataclass(frozen=True)
class Entry:
    """A data set that is yet to be read: `load` raises ForewaveError if it is bad.

    `rows` is about its length, where that is known beforehand. `shared` is the axis of the table that it is one
    column of, and `source` its file.
    """

    name: str
    load: Callable[[], Dataset]
    rows: int = 0
    shared: SharedAxis | None = None
    source: Path | None = None

    @classmethod
    def bad(cls, name: str, cause: str) -> "Entry":
        def load() -> Dataset:
            raise ForewaveError(cause)

        return cls(name, load)


@dataclass(frozen=True)
class Stream:
    """`entries` gives None while it waits, and a job where the worker reads the data.

    `count` is None if it is not known. `skipped` columns hold no numbers."""

    entries: Iterator[Entry | Job | None]
    count: int | None = None
    skipped: tuple[str, ...] = ()


Inspect = Callable[[Entry], None]


class Source:
    def files(self) -> list[Path]:
        """Those that it reads, which no output may replace."""
        return []

    def targets(self) -> list[Path]:
        """The files that its jobs write."""
        return []

    def check(self, others: Sequence[Path], inputs: Sequence[Path]) -> None:
        """Refuse to start unless its own targets and the `others` can be saved, and are none of the `inputs`."""
        check_targets(others, inputs)

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        """Show `inspect` each set that is known before the work starts."""
        raise NotImplementedError


@dataclass(frozen=True)
class Items(Source):
    """Any iterable of series, a mapping of names to series, or the columns of a pandas DataFrame.

    The `regressors` serve every set.
    """

    data: Any
    regressors: Any = None

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        data, pandas = self.data, sys.modules.get("pandas")
        if isinstance(data, Series | Dataset) or not isinstance(data, Iterable):
            raise ForewaveError(f"A batch needs files or many series, not one {type(data).__name__}. Give a list.")
        if pandas and isinstance(data, pandas.DataFrame):
            entries, skipped = self._columns(data)
            for entry in entries:
                inspect(entry)
            return nullcontext(Stream(iter(entries), len(entries), skipped))
        for entry in self._entries() if isinstance(data, list | tuple | dict) or hasattr(data, "ndim") else ():
            inspect(entry)
        return nullcontext(Stream(self._entries(), len(data) if isinstance(data, Sized) else None))

    def _entries(self) -> Iterator[Entry]:
        named, number = isinstance(self.data, Mapping), 0
        try:
            for number, given in enumerate(self.data.items() if named else self.data, 1):
                name, item = given if named else (getattr(given, "name", None), given)
                name = str(name) if named or name not in (None, "y") else f"Set {number}"
                rows = len(item) if isinstance(item, Sized) and getattr(item, "ndim", None) != 0 else 0
                yield Entry(name, partial(self._own_copy, item), rows)
        except Cancelled:
            raise
        except Exception as error:
            yield Entry.bad(f"Set {number + 1}", f"The source gave no more sets. {cause_of(error)}")

    def _own_copy(self, item: Any) -> Dataset:
        """A generator may fill the same array again while this set waits for a worker."""
        data = as_dataset(item, self.regressors)
        return replace(data, channels=tuple(channel.with_y(channel.y.copy()) for channel in data.channels))

    def _columns(self, frame: Any) -> tuple[list[Entry], tuple[str, ...]]:
        """A DataFrame is one table, with its dates in the index or in a column. It may be a long one."""
        columns = [column for _, column in frame.items()]
        sets, others = ([column for column in columns if _holds_numbers(column) == wanted] for wanted in (True, False))
        dates = next((column for column in others if _are_dates(column)), None)
        names = [column for column in others if column is not dates]
        if dates is not None and len(sets) == len(names) == 1 and dates.duplicated().any():
            return self._columns(_widened(frame, dates.name, names[0].name, sets[0].name))

        def read(values: Any) -> Dataset:
            table = (
                values if dates is None else dates.to_frame("x" if dates.name == "y" else dates.name).assign(y=values)
            )
            data = as_dataset(table, self.regressors)
            known = np.flatnonzero(~np.isnan(data.series.y))
            return data[known[0] : known[-1] + 1]

        def outline() -> Dataset:
            measured = np.logical_or.reduce([column.notna().to_numpy() for column in sets])
            return read(sets[0].notna().astype(float).where(measured))

        shared = SharedAxis(outline)
        entries = [Entry(str(column.name), partial(read, column), len(column), shared) for column in sets]
        return entries, tuple(str(column.name) for column in names)


def _widened(frame: Any, date: object, name: object, value: object) -> Any:
    """A column for each name of a long table."""
    if frame.duplicated([date, name]).any():
        raise ForewaveError(f"Some rows have the same {date} and {name}. Add them up, or leave one out.")
    return frame.pivot(index=date, columns=name, values=value)[frame[name].unique()].reset_index()


def _holds_numbers(column: Any) -> bool:
    known = column.dropna()
    return bool(len(known)) and (known.dtype.kind in "fiubc" or isinstance(known.iloc[0], Number))


def _are_dates(column: Any) -> bool:
    """Whether a frame of its first values and of numbers is read as numbers along them."""
    first = column.dropna().drop_duplicates().head(2)
    with suppress(ForewaveError):
        return len(first) > 1 and not as_dataset(first.reset_index(drop=True).to_frame("x").assign(y=0.0)).channels[1:]
    return False
