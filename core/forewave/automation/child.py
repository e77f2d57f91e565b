"""A fresh Python process that runs functions on request. Its crash or hang cannot harm the caller."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from forewave.errors import ForewaveError

# Ctrl-C and the closing of a terminal reach all of its processes. Only the parent heeds them, so that it can save.
TERMINAL_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_starting = threading.Lock()


class Crashed(ForewaveError):
    """The process ended before it answered, or is unfit for more work."""


class Child:
    """Spawned, never forked: a fork of a process that has threads or Qt may hang."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far = context.Pipe()
        self._process = context.Process(target=_serve, args=[far], daemon=True)
        with far, _starting, _without_main(), _without_interrupts():
            self._process.start()

    def ask(self, function: Callable[..., Any], *arguments: Any) -> None:
        with suppress(OSError):  # `answer` reports it
            self._pipe.send((function, arguments))

    def has_answer(self, wait: float) -> bool:
        try:
            return self._pipe.poll(wait) or not self._process.is_alive()
        except OSError:
            return True

    def answer(self) -> Any:
        # A process that the child started may hold the pipe open after the child's end.
        while not self.has_answer(1.0):
            pass
        with suppress(EOFError, OSError):
            if self._pipe.poll():
                value, error = self._pipe.recv()
                if error:
                    raise error
                return value
        self._process.join(1.0)
        code = self._process.exitcode or 0
        cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        raise Crashed(f"Its process ended suddenly ({cause}).")

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self.ask(function, *arguments)
        return self.answer()

    def end(self) -> None:
        self._process.kill()
        self._process.join(2.0)  # one that is stuck in a driver may never end


@contextmanager
def _without_main() -> Iterator[None]:
    """A spawned process runs its parent's script again, unless it finds none. So scripts need no guard."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _without_interrupts() -> Iterator[None]:
    """A child inherits this mask, and so is deaf to the signals while it starts."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, TERMINAL_SIGNALS)
    try:
        resource_tracker.ensure_running()  # it must outlive a hang-up too, but its start clears part of the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, TERMINAL_SIGNALS)
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(pipe: Connection) -> None:
    for number in TERMINAL_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            try:
                reply: tuple[Any, ForewaveError | None] = function(*arguments), None
            except Exception as error:
                reply = None, error if isinstance(error, Crashed) else ForewaveError(cause_of(error))
            pipe.send(reply)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def cause_of(error: BaseException) -> str:
    """Any error, as a sentence for the user."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this: use fewer points, orders or workers."
    return str(error) if isinstance(error, ForewaveError) else f"{type(error).__name__}: {error}"
