"""Tries Auto in the background, and says so when it would plainly do better."""

from PySide6.QtCore import QObject, QTimer, Signal

from forewave.notes import Note
from forewave.project.compare import auto_advice
from forewave_app.analysis import Analysis, Outcome
from forewave_app.query import Query

_REST = 800  # ms without a change, so that the trial takes no time from the pictures


class Adviser(QObject):
    advised = Signal(object)  # a Note, or None

    def __init__(self, analysis: Analysis, parent: QObject) -> None:
        super().__init__(parent)
        self._analysis = analysis
        self._query = Query(self, analysis.runner, "Trying Auto", _advice, "background")
        self._query.answered.connect(self._advise)
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._rest.timeout.connect(lambda: self._query.ask(self._subject))
        analysis.changed.connect(self._follow)

    @property
    def _subject(self) -> Outcome | None:
        analysis = self._analysis
        is_wanted = analysis.page.advises_auto and analysis.current and not analysis.document.project.is_applied
        return analysis.outcome if is_wanted else None

    def _follow(self) -> None:
        if self._subject is not self._query.asked:
            self._query.forget()
            self._advise()
            self._rest.start()

    def _advise(self) -> None:
        self.advised.emit(answer.value if (answer := self._query.current) else None)


def _advice(outcome: Outcome) -> Note | None:
    return auto_advice(outcome.project, outcome.result)
