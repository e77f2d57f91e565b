"""A run: sets go from the source to the workers a few at a time, and whatever is finished is written."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, suppress
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from forewave.automation.child import cause_of
from forewave.automation.jobs import DataJob, Job
from forewave.automation.outcome import Batch, Outcome
from forewave.automation.outputs import Contents, Output, dump, rescuing
from forewave.automation.pool import Pool, cores
from forewave.automation.sources import Entry, Source, Stream
from forewave.automation.work import Attach, Task
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats.atomic import discard_drafts
from forewave.io.formats.sheet import distinct
from forewave.linalg.threads import one_thread
from forewave.options.declarations import Option
from forewave.options.kinds import Integer
from forewave.procedures.procedure import Procedure
from forewave.progress import report, watched
from forewave.wording import counted, listed

WORKERS = Option("workers", None, Integer(1, 4096), "Workers", "How many data sets are worked on at once.", "All cores")
STOPPED = "The run was stopped."
_SAVING = "Saving"
_GRACE = 0.2  # seconds in which a save that is abandoned may still end
_SLICE = 0.1  # seconds of work in one message to a worker, and between two looks at the user's wishes
_MOST_IN_A_MESSAGE = 200_000  # points
_REMOTE_WORKERS = 32  # assumed of an executor, which does not tell
_LARGE = 2_000_000  # bytes of input: reading them takes long enough for a worker to start meanwhile

Part = list[tuple[int, Job]]


@dataclass(frozen=True)
class Report:
    """A second file. The workers make an attachment for each set, and `write` puts them together."""

    path: Path
    attach: Attach | None
    write: Callable[[Batch, Path], None]


@dataclass(frozen=True)
class Plan:
    """`apart` keeps all the fitting out of this process. `protected` are inputs besides the source's own."""

    source: Source
    settings: Procedure
    contents: Contents
    output: Output | None = None
    report: Report | None = None
    workers: int | None = None
    executor: Executor | None = None
    apart: bool = False
    protected: Sequence[Path] = ()

    @property
    def targets(self) -> list[Path]:
        return [*self.source.targets(), *self._files]

    @property
    def _files(self) -> list[Path]:
        return [*(self.output.paths if self.output else ()), *([self.report.path] if self.report else ())]

    def saved(self, batch: Batch) -> str:
        """A sentence on the files that the run left."""
        if not self.targets:
            return ""
        names = [path.name for path in batch.saved]
        if copies := [outcome.saved for outcome in batch if outcome.saved]:
            names.insert(0, f"{counted(len(copies), 'file')} in {copies[0].parent}")
        return f"Saved {listed(names)}." if names else "No output file was written."

    def check(self) -> None:
        """All that can be refused without reading any data."""
        WORKERS.check(self.workers)
        self.source.check(self._files, [*self.source.files(), *self.protected])
        if self.output:
            self.output.capacity(self.settings, None)


class Run:
    """`go` works once. A progress watcher that raises Cancelled, or Ctrl-C, stops it and keeps what is finished.

    `each` hears of every set as it ends, with its input if that could be read. Other threads may read `status`.
    """

    def __init__(self, plan: Plan, each: Callable[[Outcome, Series | None], None] | None = None) -> None:
        self.plan, self._each = plan, each
        self.total: int | None = None
        self.unsaved: Batch | None = None  # the results, until all their files are written
        self._stage = "Reading the data"
        self._outcomes: dict[int, Outcome] = {}
        self._pending: dict[Future[Any], Part] = {}
        self._workers = WORKERS.check(plan.workers) or (_REMOTE_WORKERS if plan.executor else cores())
        self._seconds_each = _SLICE
        self._first: tuple[float, int] | None = None
        self._last_x: deque[Any] = deque(maxlen=8)
        self._skipped: tuple[str, ...] = ()
        self._fraction_saved, self._save_until = 0.0, math.inf

    @property
    def done(self) -> int:
        return len(self._outcomes)

    @property
    def is_saving(self) -> bool:
        return self._stage == _SAVING

    def abandon_saving(self) -> None:
        """Give up a save that is under way, unless it is about to end. Older files of the same names stay whole.

        The results then go to a temporary folder, in a form that is quick to write.
        """
        if self.is_saving:
            self._save_until = min(self._save_until, time.monotonic() + _GRACE)

    @property
    def fraction(self) -> float:
        if self.is_saving:
            return self._fraction_saved
        return min(1.0, self.done / self.total) if self.total else 0.0

    @property
    def status(self) -> str:
        """As in "120 of 1,000 data sets, 2 min 5 s left"."""
        if self._stage or not self.total:
            return self._stage or counted(self.done, "data set")
        text = f"{self.done:,} of {counted(self.total, 'data set')}"
        if self._first and self._first[1] < self.done < self.total:
            sampling = (time.monotonic() - self._first[0]) / (self.done - self._first[1])
            text += f", {_duration(sampling * (self.total - self.done))} left"
        return text

    def go(self) -> Batch:
        plan = self.plan
        plan.check()
        attach = plan.report.attach if plan.report else None
        self._task = Task(plan.settings, plan.contents, plan.output.format.key if plan.output else "csv", attach)
        with ExitStack() as stack:
            stack.enter_context(one_thread())
            # Pictures are drawn on a main thread, which only another process can offer.
            here = not (plan.apart or attach)
            self._executor = plan.executor or stack.enter_context(Pool(self._workers, here=here))
            if isinstance(self._executor, Pool) and (not here or _size(plan.source.files()) > _LARGE):
                self._executor.grow()
            stopped = self._work()
            if stopped:
                stack.close()
            finished = {outcome.saved for outcome in self._outcomes.values()}
            discard_drafts(path for path in plan.source.targets() if path not in finished)  # of workers that were ended
            names = distinct((self._outcomes[at].name for at in sorted(self._outcomes)), lambda name, _: name)
            ordered = zip(names, sorted(self._outcomes), strict=True)
            outcomes = tuple(replace(self._outcomes[at], name=name) for name, at in ordered)
            batch = Batch(outcomes, plan.settings, stopped, sources=tuple(plan.source.files()), skipped=self._skipped)
            if batch.outcomes:  # else older files are worth more
                self.unsaved = batch
                batch = self._write(batch, shared=not (stopped or plan.executor))
        return batch

    def _work(self) -> str:
        """Returns why it ended early, if it did."""
        output, settings = self.plan.output, self.plan.settings
        inspect = partial(output.check_rows, settings=settings) if output else lambda _: None
        try:
            with self.plan.source.open(inspect) as stream:
                self.total, self._stage, self._skipped = stream.count, "", stream.skipped
                stopped = self._feed(stream, output.capacity(settings, stream.count) if output else None)
            while self._pending:
                self._collect(_SLICE)
        except (Cancelled, KeyboardInterrupt):
            stopped = STOPPED
        except Exception as error:
            if not self._outcomes:
                raise
            stopped = f"The run broke off. {cause_of(error)}"
        for future, part in self._pending.items():
            if not future.cancel() and future.done() and not future.exception():
                self._outcomes |= zip((index for index, _ in part), future.result()[0], strict=True)
        if not (stopped or self._outcomes):
            raise ForewaveError("The source holds no data sets. Give at least one.")
        return stopped

    def _feed(self, stream: Stream, capacity: int | None) -> str:
        part: Part = []
        index, points, since = 0, 0, time.monotonic()
        for entry in stream.entries:
            if entry and index == capacity:
                self._submit(part)
                return f"The output holds no more than {counted(index, 'data set')}: save as csv for more."
            if entry:
                if job := entry if isinstance(entry, Job) else self._load(index, entry):
                    part.append((index, job))
                    points += job.points
                index += 1
            is_full = len(part) >= self._part_size(index) or points > _MOST_IN_A_MESSAGE
            if is_full or not entry or time.monotonic() - since > _SLICE:
                self._submit(part)
                self._collect(0)
                while len(self._pending) >= 2 * self._workers:
                    self._collect(_SLICE)
                part, points, since = [], 0, time.monotonic()
        self._submit(part)
        return ""

    def _part_size(self, sent: int) -> float:
        """Parts shrink towards the end, so that the workers finish together."""
        size = min(_SLICE / self._seconds_each, 2 * self.done + 1)
        return min(size, (self.total - sent) / self._workers) if self.total and sent <= self.total else size

    def _load(self, index: int, entry: Entry) -> Job | None:
        blank = Outcome(entry.name, source=entry.source)
        try:
            data = entry.load()
            data = replace(data, channels=(replace(data.series, name=entry.name), *data.channels[1:]))
            if entry.shared and (placed := entry.shared.placed(data)) is not None:
                return DataJob(replace(blank, group=entry.shared.number), placed, entry.shared.axis)
            return DataJob(blank, data)
        except Cancelled:
            raise
        except Exception as error:
            self._keep(index, replace(blank, error=cause_of(error)), None)
            return None

    def _submit(self, part: Part) -> None:
        if part:
            self._pending[self._executor.submit(self._task, [job for _, job in part])] = part

    def _collect(self, timeout: float) -> None:
        report(self.fraction)
        done = wait(self._pending, timeout, FIRST_COMPLETED).done
        for future, part in [entry for entry in self._pending.items() if entry[0] in done]:
            if not (error := future.exception()):
                outcomes, seconds = future.result()
                self._seconds_each = max(seconds, 1e-6)
                for (index, job), outcome in zip(part, outcomes, strict=True):
                    self._keep(index, outcome, job.shown)
            elif len(part) > 1:  # a worker died: find the set that killed it
                for one in part:
                    self._submit([one])
            else:
                ((index, job),) = part
                self._keep(index, replace(job.blank, error=cause_of(error)), job.shown)
            del self._pending[future]
        if self.done and not self._first:  # the time to start the workers says nothing of the time left
            self._first = time.monotonic(), self.done

    def _keep(self, index: int, outcome: Outcome, series: Series | None) -> None:
        outcome = replace(outcome, table=self._sharing_x(outcome.table), curve=self._sharing_x(outcome.curve))
        self._outcomes[index] = outcome
        if self._each:
            self._each(outcome, series)

    def _sharing_x(self, table: Table) -> Table:
        """Sets on the same x keep one copy of it."""
        if not table.columns:
            return table
        x, *rest = table.columns
        for values in self._last_x:
            if values.dtype == x.values.dtype and np.array_equal(values, x.values):
                return replace(table, columns=(replace(x, values=values), *rest))
        self._last_x.appendleft(x.values)
        return table

    def _write(self, batch: Batch, *, shared: bool) -> Batch:
        self._stage = _SAVING
        output, second, caller = self.plan.output, self.plan.report, copy_context()
        writers: list[tuple[Callable[[Path], None], list[Path]]] = []
        if output:
            mapper = partial(self._texts, shared=shared)
            writers.append((lambda path: replace(output, path=path).write(batch, mapper), output.paths))
        if second:
            writers.append((partial(second.write, batch), [second.path]))

        def watch(fraction: float) -> None:
            self._fraction_saved = fraction
            with suppress(Cancelled):  # the wish to stop the run must not also lose what is finished
                caller.run(report, fraction)
            if time.monotonic() > self._save_until:
                raise Cancelled

        problems, saved, stopped = [], list[Path](), batch.stopped
        for write, paths in writers:
            try:
                with watched(watch):
                    rescuing(write, paths[0])
                saved += paths
            except ForewaveError as error:
                problems.append(str(error))
            except (Cancelled, KeyboardInterrupt):
                stopped = f"{stopped} The saving was stopped.{'' if saved else self._kept(batch, paths[0])}".strip()
                break
        if problems:
            raise ForewaveError(" ".join(problems))
        if stopped == batch.stopped:
            self.unsaved = None
        return replace(batch, saved=tuple(saved), stopped=stopped)

    def _kept(self, batch: Batch, path: Path) -> str:
        """Hours of work must outlive an impatient Ctrl-C. Returns a sentence on where they went."""
        if not any(outcome.table.columns for outcome in batch):
            return ""
        try:
            return f" The results are kept in {dump(batch, self.plan.contents, path.stem)}, beside their summary."
        except (ForewaveError, OSError) as error:
            return f" The results could not be kept: {error}"

    def save_again(self) -> Batch:
        """Write the files of a run whose saving failed or was stopped."""
        assert self.unsaved is not None
        self._save_until = math.inf
        return self._write(self.unsaved, shared=False)

    def _texts(self, function: Callable[..., str], calls: Iterable[tuple[Any, ...]], *, shared: bool) -> Iterator[str]:
        """In order, a few at a time. What no worker can do is done here."""

        def text(call: tuple[Any, ...], future: Future[str] | None) -> str:
            return future.result() if future and not future.exception() else function(*call)

        queue: deque[tuple[tuple[Any, ...], Future[str] | None]] = deque()
        for call in calls:
            future = None
            with suppress(RuntimeError):  # Python is closing
                future = self._executor.submit(function, *call) if shared else None
            queue.append((call, future))
            if len(queue) > 2 * self._workers:
                yield text(*queue.popleft())
        yield from (text(*entry) for entry in queue)


def _size(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())


def _duration(seconds: float) -> str:
    minutes, seconds = divmod(max(1, round(seconds)), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
