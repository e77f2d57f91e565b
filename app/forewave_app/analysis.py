"""The result of the document, kept up to date."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.progress import report
from forewave.project import Project
from forewave.result import Extras
from forewave_app.document import Document
from forewave_app.page import Page, Readout
from forewave_app.query import Answer, Query
from forewave_app.runner import Runner


@dataclass(frozen=True, eq=False)
class Outcome:
    """A result, with what the side panel shows of it, so that the GUI thread finds that ready."""

    project: Project
    result: Any
    readouts: Sequence[Readout]
    resolved: Mapping[str, Any]
    data: Series  # the first channel

    def table(self, content: str, extras: Extras | None = None) -> Table:
        """What List, Copy, Save and OK give. The stream is headed as a fit, or it would pass for measured data."""
        table: Table = self.result.table(replace(extras or Extras(), content=content) if content else None)
        if content != "stream":
            return table
        x, stream, *others = table.columns
        return replace(table, columns=(x, replace(stream, name=f"{stream.name.removesuffix(' fit')} fit"), *others))


@dataclass
class Fit:
    """The fit of one project, which threads share. If the one that is at it gets cancelled, the next takes over."""

    project: Project
    page: Page = field(compare=False)
    _outcome: Outcome | None = field(default=None, compare=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def outcome(self) -> Outcome:
        while not self._lock.acquire(timeout=0.1):
            report(0)
        try:
            if self._outcome is None:
                project, result = self.project, self.project.run()
                readouts, resolved = self.page.readouts(result), self.page.resolved(result)
                self._outcome = Outcome(project, result, readouts, resolved, project.dataset.series)
            return self._outcome
        finally:
            self._lock.release()


class Analysis(QObject):
    """`outcome` is the newest one for the present data and procedure, though the settings may have moved on."""

    changed = Signal()

    def __init__(self, document: Document, runner: Runner, pages: Mapping[str, Page], parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.runner, self._pages = document, runner, pages
        self._newest: Outcome | None = None
        self._seen: Outcome | None = None
        runner.cancelled.connect(self._go_back)  # before the query hears of it
        self._query = Query(self, runner, "Fitting", Fit.outcome)
        self._query.answered.connect(self._take)
        document.changed.connect(self._follow)
        self._follow()

    @property
    def page(self) -> Page:
        return self._pages[self.document.project.active]

    @property
    def content(self) -> str:
        chosen = self.document.project.content
        return chosen if chosen and chosen in self.page.contents else self.page.content

    @property
    def outcome(self) -> Outcome | None:
        newest = self._newest
        return newest if newest and newest.project.active == self.document.project.active else None

    @property
    def result(self) -> Any:
        return self.outcome.result if self.outcome else None

    @property
    def current(self) -> Any:
        """The result, if it matches the settings."""
        answer = self._query.current
        return answer.value.result if answer and answer.value else None

    @property
    def problem(self) -> ForewaveError | None:
        """Why the present settings give no result."""
        return answer.error if (answer := self._query.current) else None

    @property
    def fit(self) -> Fit:
        """That of the present settings, for work that must have their result whatever the user does next."""
        answer = self._query.current
        return answer.question if answer else self._query.asked or Fit(self.document.project.for_fitting, self.page)

    def note_seen(self) -> None:
        """The graph shows the result, so Cancel may come back to it."""
        self._seen = self._newest

    def _is_of_the_data(self, outcome: Outcome) -> bool:
        return (
            outcome.project.table is self.document.project.table and outcome.project.pick == self.document.project.pick
        )

    def _follow(self) -> None:
        fit = Fit(self.document.project.for_fitting, self.page)
        if fit != self._query.asked:
            if self._newest and not self._is_of_the_data(self._newest):
                self._newest = self._seen = None
            self._query.ask(fit)
        self._take()

    def _take(self) -> None:
        answer = self._query.answer
        if answer and answer.value and self._is_of_the_data(answer.value):
            self._newest = answer.value
        self.changed.emit()

    def _go_back(self) -> None:
        """To the settings that the graph shows, so that the two match."""
        if (seen := self._seen or self._newest) and not self.problem:
            self._query.answer = Answer(Fit(seen.project, self._pages[seen.project.active], seen), seen)
            project = self.document.project
            self.document.edit("Cancel", replace(seen.project, content=project.content, pins=project.pins))
