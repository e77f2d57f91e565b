"""What a source of data sets is, and the one that is a Python iterable."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from forewave.automation.child import cause_of
from forewave.data.series import Series
from forewave.errors import Cancelled, ForewaveError
from forewave.io.infer.memory import as_series


@dataclass(frozen=True)
class DataSet:
    """`load` raises ForewaveError if the set is bad. `rows` is about its length, where that is known beforehand."""

    name: str
    load: Callable[[], Series]
    rows: int = 0

    @classmethod
    def bad(cls, name: str, cause: str) -> "DataSet":
        def load() -> Series:
            raise ForewaveError(cause)

        return cls(name, load)


@dataclass(frozen=True)
class Stream:
    """`sets` gives None while it waits for the next one. `count` is None if it is not known."""

    sets: Iterator[DataSet | None]
    count: int | None = None


Inspect = Callable[[DataSet], None]


class Source:
    def files(self) -> list[Path]:
        """Those that it reads, which no output may replace."""
        return []

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        """Show `inspect` each set that is known before the work starts."""
        raise NotImplementedError


@dataclass(frozen=True)
class Items(Source):
    """Any iterable of series, a mapping of names to series, or the columns of a pandas DataFrame."""

    data: Any

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        data, pandas = self.data, sys.modules.get("pandas")
        if isinstance(data, Series) or not isinstance(data, Iterable):
            raise ForewaveError(f"A batch needs files or many series, not one {type(data).__name__}. Give a list.")
        is_frame = bool(pandas and isinstance(data, pandas.DataFrame))
        count = len(data.columns) if is_frame else len(data) if isinstance(data, Sized) else None  # type: ignore[attr-defined]
        sets = partial(self._sets, is_frame or isinstance(data, Mapping))
        for data_set in sets() if is_frame or isinstance(data, list | tuple | dict) or hasattr(data, "ndim") else ():
            inspect(data_set)
        return nullcontext(Stream(sets(), count))

    def _sets(self, named: bool) -> Iterator[DataSet]:
        number = 0
        try:
            for number, entry in enumerate(self.data.items() if named else self.data, 1):
                name, item = entry if named else (getattr(entry, "name", None), entry)
                name = str(name) if named or name not in (None, "y") else f"Set {number}"
                rows = len(item) if isinstance(item, Sized) and getattr(item, "ndim", None) != 0 else 0
                yield DataSet(name, partial(_own_copy, item), rows)
        except Cancelled:
            raise
        except Exception as error:
            yield DataSet.bad(f"Set {number + 1}", f"The source gave no more sets. {cause_of(error)}")


def _own_copy(item: Any) -> Series:
    """A generator may fill the same array again while this set waits for a worker."""
    series = as_series(item)
    return replace(series, y=series.y.copy()) if series is item else series
