"""The strip at the bottom: what the user must know, and the progress of long work."""

import html
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QProgressBar, QPushButton, QSizePolicy, QWidget

from forewave.samples import SAMPLES
from forewave_app.analysis import Analysis
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, holding, row, tool_button

_QUIET = 0.3  # seconds of work before progress is shown
_NEWS = 6000  # ms
_ROUTINE = ("Took ", "The order was chosen", "The signal space was chosen")


class Notes(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._news = analysis, ""
        self.text = Text(wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.text.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.more = tool_button("list", "Read all the notes")
        self.more.clicked.connect(self._show_all)
        self.stabilize = QPushButton("Stabilize")
        self.stabilize.setToolTip("Reflect the roots that lie outside the unit circle.")
        self.stabilize.clicked.connect(lambda: analysis.document.set_options({"stabilize": "reflect"}))
        self.task, self.bar, self.cancel = Text(tone="muted"), QProgressBar(textVisible=False), QPushButton("Cancel")
        self.bar.setFixedSize(16 * SPACE, SPACE)
        self.cancel.clicked.connect(analysis.runner.cancel)
        self.cancel.setShortcut("Esc")
        self.progress = holding(row(self.task, self.bar, self.cancel))
        line = row(self.text, self.stabilize, self.more, self.progress)
        line.setStretch(0, 1)
        line.setContentsMargins(SPACE + 4, 2, SPACE, 2)
        self.setLayout(line)
        self.progress.hide()

        self._tick = QTimer(self, interval=100)
        self._tick.timeout.connect(self._show_progress)
        self._fade = QTimer(self, singleShot=True, interval=_NEWS)
        self._fade.timeout.connect(lambda: self.tell(""))
        analysis.runner.changed.connect(self._show_progress)
        analysis.changed.connect(self._display)
        analysis.document.changed.connect(lambda: self.tell(""))
        self._display()

    def tell(self, news: str) -> None:
        """Show `news` for a moment in place of the notes."""
        self._news = news
        if news:
            self._fade.start()
        self._display()

    def _notes(self) -> list[str]:
        """The latest stage's first, and routine ones last."""
        result = self._analysis.result
        notes = list(reversed(result.notes)) if result else []
        notes.sort(key=lambda note: note.startswith(_ROUTINE))
        state = self._analysis.document.state
        if state.source and state.source.sample:
            credit = SAMPLES[state.source.sample].credit
            return [note for note in notes if not note.startswith("Took ")] + [f"Data: {credit}"] * bool(credit)
        return notes

    def _display(self) -> None:
        problem, notes = self._analysis.problem, self._notes()
        diverges = any(" diverge" in note for note in notes)
        runaway = diverges or any(" is unstable" in note for note in notes)
        self.text.setText(self._news or ("" if problem else "  ".join(notes)))
        self.text.set_tone("" if self._news else "warning" if diverges else "muted")
        self.text.setToolTip("".join(f"<p>{html.escape(note)}</p>" for note in notes))
        self.more.setVisible(len(self.text.text()) > 150)
        overflows = problem is not None and "overflows" in str(problem)
        unstabilized = getattr(self._analysis.document.project.settings, "stabilize", "") == "none"
        self.stabilize.setVisible(unstabilized and (overflows or (runaway and not problem)))

    def _show_all(self) -> None:
        QMessageBox.information(self, "Notes", self.text.toolTip())

    def _show_progress(self) -> None:
        jobs = self._analysis.runner.jobs
        slow = [job for job in jobs if time.monotonic() - job.asked > _QUIET]
        self.progress.setVisible(bool(slow))
        if slow:
            self.task.setText(slow[0].label)
            self.bar.setRange(0, 100 if slow[0].fraction else 0)
            self.bar.setValue(round(100 * slow[0].fraction))
        if not jobs:
            self._tick.stop()
        elif not self._tick.isActive():
            self._tick.start()
