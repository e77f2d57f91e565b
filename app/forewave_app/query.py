"""The newest question put to a worker thread, and the newest answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from forewave.errors import ForewaveError
from forewave_app.runner import Role, Runner

Q = TypeVar("Q")
A = TypeVar("A")

# A drag asks faster than it can be answered. If each question cancelled the one before, nothing would be drawn.
_PATIENCE = 100  # ms


@dataclass(frozen=True, eq=False)
class Answer(Generic[Q, A]):
    """A `value`, or the `error` that says why there is none."""

    question: Q
    value: A | None = None
    error: ForewaveError | None = None


class Query(QObject, Generic[Q, A]):
    """Computes `work(question)` off the GUI thread, once for equal questions. Its work ends with its parent.

    `answered` is also sent for a question that has been overtaken, so that a drag shows its progress.
    """

    answered = Signal()

    def __init__(
        self, parent: QObject, runner: Runner, label: str, work: Callable[[Q], A], role: Role = "shown"
    ) -> None:
        super().__init__(parent)
        self._runner, self._label, self._work, self._role = runner, label, work, role
        self.asked: Q | None = None
        self.answer: Answer[Q, A] | None = None
        self._running: Q | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(self._start)
        if role != "background":
            runner.cancelled.connect(self._cancelled)

    @property
    def current(self) -> Answer[Q, A] | None:
        """The answer, if it is to the newest question."""
        return self.answer if self.answer and self.answer.question == self.asked else None

    def ask(self, question: Q | None) -> None:
        """None withdraws the question."""
        if question != self.asked:
            self.asked = question
            if question is None or self.current or not self._patience.isActive():
                self._start()

    def forget(self) -> None:
        """Withdraw the question and drop the answer, so that the same one is computed again."""
        self.answer = None
        self.ask(None)

    def _start(self) -> None:
        if (question := self.asked) is None or self.current:
            self._running = None
            self._patience.stop()
            self._runner.drop(self)
        elif question != self._running:
            self._running = question
            self._patience.start()
            self._runner.submit(
                self,
                self._label,
                partial(self._work, question),
                lambda value: self._deliver(Answer(question, value)),
                lambda error: self._deliver(Answer(question, error=error)),
                self._role,
            )

    def _deliver(self, answer: Answer[Q, A]) -> None:
        self.answer, self._running = answer, None
        self._start()
        self.answered.emit()

    def _cancelled(self) -> None:
        if self.asked is not None and not self.current:
            self._deliver(Answer(self.asked, error=ForewaveError("Cancelled. Change an option to try again.")))
