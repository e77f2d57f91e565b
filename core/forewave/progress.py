"""Progress and cancelling: long work calls `report`, and its caller may listen with `watched`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(fraction: float) -> None:
    """Tell the watcher how much of the present stage is done. It may raise `Cancelled`."""
    if watcher := _watcher.get():
        watcher(fraction)


def tracked(items: Sequence[T]) -> Iterator[T]:
    """Iterate, and report before each item."""
    for index, item in enumerate(items):
        report(index / len(items))
        yield item


@contextmanager
def watched(watcher: Watcher | None) -> Iterator[None]:
    """Send this thread's reports to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
