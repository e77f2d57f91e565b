"""Data sets from a user's shared library. resources/acquisition/forewave_acquisition.h defines its interface."""

import ctypes
import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.automation.child import Child, Crashed
from forewave.automation.sources import Entry, Inspect, Source, Stream
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.formats.atomic import PathLike
from forewave.io.infer.axes import counted_series, series_on
from forewave.io.infer.memory import as_series
from forewave.options.kinds import Number
from forewave.progress import report
from forewave.settings import MOST_POINTS

VERSION = 1
TIMEOUT = 60.0
_OK, _END, _BAD_SET = 0, 1, 2
_TICK = 0.05
_TIME_TO_CLOSE = 2.0
_ALTERED_SEARCH_PATH = 0x8  # Windows then looks for a DLL's dependencies beside it and along PATH; ctypes does not


@dataclass(frozen=True)
class Acquisition(Source):
    """`argument` is passed to the library's forewave_open. A call that takes over `timeout` seconds has hung."""

    library: PathLike
    argument: str = ""
    timeout: float = TIMEOUT

    def __post_init__(self) -> None:
        try:
            object.__setattr__(self, "timeout", Number(0.01).check(self.timeout))
        except (TypeError, ValueError):
            raise ForewaveError(f"The timeout must be a positive number of seconds, not {self.timeout!r}.") from None

    def files(self) -> list[Path]:
        return [Path(self.library)]

    @contextmanager
    def open(self, inspect: Inspect) -> Iterator[Stream]:
        path = Path(self.library).absolute()  # a bare name would be looked for among the system's libraries
        if not path.is_file():
            raise ForewaveError(f"There is no library {path}. Check its name and folder.")
        child, busy = Child(), [True]
        try:
            try:
                child.call(int)  # the start of Python is not the library's time
                child.ask(_open, str(path), self.argument)
                for _ in self._waiting(child):
                    report(0.0)
                count = child.answer()
            except ForewaveError as error:
                raise ForewaveError(f"Could not open the library {path.name}. {error}") from None
            busy[0] = False
            yield Stream(self._sets(child, busy), count)
        finally:
            with suppress(ForewaveError):
                if not busy[0] or (child.has_answer(_TIME_TO_CLOSE / 4) and [child.answer()]):
                    child.ask(_close)
                    child.has_answer(_TIME_TO_CLOSE)
            child.end()

    def _waiting(self, child: Child) -> Iterator[None]:
        deadline = time.monotonic() + self.timeout
        while not child.has_answer(_TICK):
            if time.monotonic() > deadline:
                child.end()
                raise ForewaveError(f"It gave no answer in {self.timeout:g} s. If it needs longer, raise the timeout.")
            yield

    def _sets(self, child: Child, busy: list[bool]) -> Iterator[Entry | None]:
        for number in itertools.count(1):
            try:
                child.ask(_next)
                busy[0] = True
                yield from self._waiting(child)
                busy[0] = False
                given: _Given | None = child.answer()
            except ForewaveError as error:
                if crashed := isinstance(error, Crashed):
                    child.end()  # so that forewave_close does not run on damaged memory
                verb = "crashed" if crashed else "stopped"
                yield Entry.bad(f"Set {number}", f"The library {verb}, and gave no more sets. {error}")
                return
            if given is None:
                return
            name = given.name or f"Set {number}"
            yield Entry.bad(name, given.problem) if given.problem else Entry(name, partial(_dataset, given))


@dataclass(frozen=True)
class _Given:
    name: str
    problem: str = ""
    y: Floats | None = None
    x: Floats | None = None
    x_first: float = 0.0
    x_step: float = 1.0


def _dataset(given: _Given) -> Dataset:
    return Dataset((_series(given),))


def _series(given: _Given) -> Series:
    y = as_series(given.y).y
    if given.x is not None:
        return series_on(Column("x", given.x), y, resample=False, cure="Give evenly spaced samples.")
    if not (np.isfinite([given.x_first, given.x_step]).all() and given.x_step):
        raise ForewaveError(f"x cannot run from {given.x_first:g} in steps of {given.x_step:g}.")
    return counted_series(y, given.x_first, given.x_step)


# The rest runs in the child process.


class _Set(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("count", ctypes.c_int64),
        ("y", ctypes.POINTER(ctypes.c_double)),
        ("x", ctypes.POINTER(ctypes.c_double)),
        ("x_first", ctypes.c_double),
        ("x_step", ctypes.c_double),
    )


_library: ctypes.CDLL


def _open(path: str, argument: str) -> int | None:
    global _library
    try:
        _library = ctypes.CDLL(path, winmode=_ALTERED_SEARCH_PATH)
    except OSError as error:
        raise ForewaveError(f"It is no shared library for this machine, or needs another: {error}.") from None
    for name in ("forewave_open", "forewave_next", "forewave_close", "forewave_error"):
        if not hasattr(_library, name):
            raise ForewaveError(f"It has no function {name}. Build it with forewave_acquisition.h.")
    _library.forewave_error.restype = ctypes.c_char_p
    count = ctypes.c_int64(-1)
    if _call(_library.forewave_open, VERSION, argument.encode(errors="surrogateescape"), ctypes.byref(count)) != _OK:
        raise ForewaveError(_error())
    return count.value if count.value > 0 else None


def _next() -> _Given | None:
    filled = _Set(x_step=1.0)
    status = _call(_library.forewave_next, ctypes.byref(filled))
    if status == _END:
        return None
    if status not in (_OK, _BAD_SET):
        raise ForewaveError(_error())
    given = _Given(_text(filled.name), x_first=filled.x_first, x_step=filled.x_step)
    if status == _BAD_SET:
        return replace(given, problem=_error())
    if not (filled.y and 0 < filled.count <= MOST_POINTS):
        return replace(given, problem=f"A set needs y, and a count from 1 to {MOST_POINTS:,}: it has {filled.count:,}.")
    y, x = (np.ctypeslib.as_array(at, (filled.count,)).copy() if at else None for at in (filled.y, filled.x))
    return replace(given, y=y, x=x)


def _close() -> None:
    _call(_library.forewave_close)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    """On Windows, ctypes turns an access violation into OSError, and the process lives on."""
    try:
        return function(*arguments)
    except OSError as error:
        raise Crashed(f"The system stopped it ({error}).") from None


def _error() -> str:
    return _text(_call(_library.forewave_error)) or "The library gave no reason."


def _text(data: bytes | None) -> str:
    return (data or b"")[:2000].decode(errors="replace")
