"""Work off the GUI thread. In each lane only the newest request is computed and delivered."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from forewave.errors import Cancelled, ForewaveError
from forewave.progress import watched

T = TypeVar("T")
# The window waits for work that is "saving" before it closes. "background" work shows no progress, and ignores Cancel.
Role = Literal["shown", "saving", "background"]

_STACK = 16 * 2**20  # OpenBLAS needs more than the 512 kB that threads get on macOS


@dataclass(eq=False)
class Job:
    lane: Hashable
    label: str
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[ForewaveError], None]
    role: Role
    asked: float = field(default_factory=time.monotonic)
    fraction: float = 0.0
    dropped: bool = False

    @property
    def wanted(self) -> bool:
        """A lane that is a Qt object takes its work with it when it is deleted."""
        return not self.dropped and isValid(self.lane)

    def watch(self, fraction: float) -> None:
        if not self.wanted:
            raise Cancelled
        self.fraction = fraction


class Runner(QObject):
    """`problem` reports the bad input of jobs that have no `failed` of their own."""

    changed = Signal()
    cancelled = Signal()
    problem = Signal(str)
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._newest: dict[Hashable, Job] = {}
        self._threads: dict[Hashable, threading.Thread] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def jobs(self) -> list[Job]:
        """The requests that are still wanted, oldest first."""
        return list(self._newest.values())

    @property
    def idle(self) -> bool:
        return not self._threads

    def submit(
        self,
        lane: Hashable,
        label: str,
        work: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[ForewaveError], None] | None = None,
        role: Role = "shown",
    ) -> None:
        """Run `work`, which must touch no widget, and then `done` or `failed` on the GUI thread."""
        self.drop(lane)
        failed = failed or (lambda error: self.problem.emit(str(error)))
        self._newest[lane] = Job(lane, label, work, done, failed, role)
        self._start(lane)
        self.changed.emit()

    def drop(self, lane: Hashable) -> None:
        if job := self._newest.pop(lane, None):
            job.dropped = True
            self.changed.emit()

    def cancel(self) -> None:
        """Drop all that the user is waiting for."""
        for job in self.jobs:
            if job.role != "background":
                self.drop(job.lane)
            if job.role == "saving":
                job.failed(ForewaveError("The save was cancelled."))
        self.cancelled.emit()

    def stop(self, wait: float = 0.0) -> None:
        for lane in list(self._newest):
            self.drop(lane)
        for thread in self._threads.values():
            thread.join(wait)

    def _start(self, lane: Hashable) -> None:
        if lane in self._newest and lane not in self._threads:
            threading.stack_size(_STACK)
            self._threads[lane] = threading.Thread(target=self._run, args=[self._newest[lane]], daemon=True)
            self._threads[lane].start()

    def _run(self, job: Job) -> None:
        value = error = None
        try:
            with watched(job.watch):
                value = job.work()
        except MemoryError:
            error = ForewaveError("There is not enough memory for this: use fewer points or orders.")
        except Exception as raised:
            error = raised  # type: ignore[assignment]
        self._finished.emit(job, value, error)

    def _deliver(self, job: Job, value: object, error: Exception | None) -> None:
        self._threads.pop(job.lane).join()
        if job.dropped:
            self._start(job.lane)
            return
        del self._newest[job.lane]
        self.changed.emit()
        if not job.wanted:
            return
        if error is None:
            job.done(value)
        elif isinstance(error, ForewaveError):
            job.failed(error)
        else:
            job.failed(ForewaveError(f"An unexpected error stopped this: {error}"))
            raise error
