"""The standard streams: results on standard output, and notes and progress on standard error."""

import errno
import io
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from forewave.errors import ForewaveError
from forewave.progress import watched

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows reports the second


class ReaderLeft(Exception):
    """The reader of standard output, such as `head`, has seen enough."""


class _Guarded:
    """A stream that is silent after its first failure. That failure is an error only if the stream is `needed`."""

    def __init__(self, stream: TextIO, *, needed: bool) -> None:
        self._stream, self._needed = stream, needed

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guard():
            self._stream.write(text)
        return len(text)

    def writelines(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.write(text)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            with suppress(OSError):  # else Python meets the same failure when it flushes the stream at exit
                descriptor = self._stream.fileno()
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            if not self._needed:
                return
            if error.errno in _CLOSED_PIPE:
                tell(["forewave: Standard output was closed, so the rest was not written."])
                raise ReaderLeft from None
            raise ForewaveError(f"Could not write to standard output: {error.strerror or error}.") from None


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Results are UTF-8 under any code page, and a failure to print them is told. Lost notes stop no work."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    results, notes = (
        cast(TextIO, _Guarded(stream, needed=stream is sys.stdout)) for stream in (sys.stdout, sys.stderr)
    )
    with redirect_stdout(results), redirect_stderr(notes):
        try:
            yield
        finally:
            results.flush()


@contextmanager
def tidy_exit() -> Iterator[None]:
    """SIGTERM and a closed terminal unwind the stack as Ctrl-C does, so that no half-written draft stays."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # nohup ignores one
    for number in numbers:
        signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


@contextmanager
def progress(label: str) -> Iterator[None]:
    """A bar for work that takes over a second, when someone is watching."""
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm

    with (
        tqdm(desc=label, total=1.0, delay=1, leave=False, miniters=0, bar_format="{l_bar}{bar}|") as bar,
        watched(lambda fraction: bar.update(fraction - bar.n)),
    ):
        yield
