"""The workers of one machine. Unlike the standard process pool, it can be stopped at once, and outlives a crash."""

import multiprocessing
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from forewave.automation.child import Child, Crashed
from forewave.errors import Cancelled
from forewave.progress import watched

_PATIENCE = 0.1  # seconds that a task waits before a process is started for it


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool(ThreadPoolExecutor):
    """With `here`, this process is one of the workers, so that a small job starts no other."""

    def __init__(self, workers: int, *, here: bool) -> None:
        if multiprocessing.current_process().daemon:  # which may have no children
            workers, here = 1, True
        super().__init__(workers, "forewave-worker")
        self._most = workers - here
        self._children: list[Child] = []
        self._free: queue.SimpleQueue[Child | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._closed = False
        if here:
            self._free.put(None)

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return super().submit(self._call, function, *arguments)

    def grow(self) -> None:
        """Start one more process, if there is a core for it. It takes tasks once it has loaded."""
        with self._lock:
            if not self._closed and len(self._children) < self._most:
                self._children.append(child := Child())
                threading.Thread(target=self._admit, args=[child], daemon=True).start()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Abandon all work."""
        with self._lock:
            self._closed = True
        super().shutdown(wait=False, cancel_futures=True)
        for child in list(self._children):
            child.end()

    def _admit(self, child: Child) -> None:
        with suppress(Crashed):  # its first task reports it
            child.call(int)
        self._free.put(child)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        worker = self._take()
        try:
            with watched(self._check):
                return worker.call(function, *arguments) if worker else function(*arguments)
        except Crashed:
            with self._lock:
                self._children = [child for child in self._children if child is not worker]
            raise
        finally:
            if worker is None or worker in self._children:
                self._free.put(worker)

    def _take(self) -> Child | None:
        while True:
            self._check()
            with suppress(queue.Empty):
                return self._free.get(timeout=_PATIENCE)
            if len(self._children) < len(self._threads):  # there is a thread for each task in hand
                self.grow()

    def _check(self, _fraction: float = 0.0) -> None:
        if self._closed:
            raise Cancelled
