"""The result of the document, kept up to date."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from forewave.errors import ForewaveError
from forewave.project import Project
from forewave.result import Result
from forewave_app.document import Document
from forewave_app.runner import Runner

# A drag sends changes faster than they can be drawn, and each would cancel the one before.
_REST = 70  # ms


class Analysis(QObject):
    """`result` is the newest one for the present data, and `current` is it only while it matches the settings."""

    changed = Signal()

    def __init__(self, document: Document, runner: Runner, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document, self.runner = document, runner
        self.result: Result | None = None
        self.problem: ForewaveError | None = None
        self.columns = (0, 0)  # the numbers of the input and output columns in use
        self._made_from: Project | None = None
        self._asked: Project | None = None
        self._seen: tuple[Result | None, tuple[int, int], Project | None] = None, self.columns, None
        self._waiting: list[Callable[[Result], None]] = []
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(self._ask)
        document.changed.connect(self._follow)
        runner.cancelled.connect(self._cancelled)
        self._ask()

    @property
    def current(self) -> Result | None:
        return self.result if self._made_from == self.document.project else None

    def when_current(self, use: Callable[[Result], None]) -> None:
        """Call `use` with the result that matches the settings, now or once it is there."""
        if self.current:
            use(self.current)
        elif self.problem:
            self.runner.problem.emit(f"There is no result yet. {self.problem}")
        else:
            self._waiting.append(use)

    def note_seen(self) -> None:
        """The graph shows the result, so Cancel may come back to it."""
        self._seen = self.result, self.columns, self._made_from

    def _follow(self) -> None:
        project, old = self.document.project, self._made_from
        if project == self._asked:
            return
        if old and (old.table is not project.table or old.pick != project.pick):
            self.result = self._made_from = None
            self.note_seen()
        self.problem = self._asked = None  # so that going straight back asks again
        if not self._rest.isActive():
            self._ask()
        self.changed.emit()

    def _ask(self) -> None:
        project = self.document.project
        if project == self._asked:
            return
        self._asked = project
        if project == self._made_from:
            self.runner.drop(self)
            return
        self._rest.start()
        self.runner.submit(self, "Fitting", partial(_scored, project), partial(self._done, project), self._failed)

    def _done(self, project: Project, outcome: tuple[Result, tuple[int, int]]) -> None:
        result, columns = outcome
        if project.table is self.document.project.table:
            self.result, self.columns, self._made_from = result, columns, project
            self.changed.emit()
        while self.current and self._waiting:
            self._waiting.pop(0)(result)

    def _failed(self, error: ForewaveError) -> None:
        if self._asked == self.document.project:
            self.problem = error
            self.changed.emit()
            while self._waiting:
                self.when_current(self._waiting.pop())

    def _cancelled(self) -> None:
        """Go back to the settings that the graph shows, so that the two match."""
        self._waiting.clear()
        if self.problem:
            return
        if self._seen[0]:
            self.result, self.columns, self._made_from = self._seen
        if self._made_from:
            self.document.edit("Cancel", self._made_from)
        else:
            self._asked = self.document.project
            self._failed(ForewaveError("Cancelled. Change an option to fit again."))


def _scored(project: Project) -> tuple[Result, tuple[int, int]]:
    """The read-outs are computed here, so that the GUI thread finds them ready."""
    result = project.run()
    _ = result.r2, result.held_out, result.models, result.n and result.diverging
    return result, project.columns
