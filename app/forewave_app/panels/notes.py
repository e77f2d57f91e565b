"""The strip at the bottom: the note that matters most, with its button, and the progress of long work."""

import html
import time

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from forewave.notes import SEVERITIES, Note, Remedy
from forewave.samples import SAMPLES
from forewave_app.analysis import Analysis
from forewave_app.document import Document
from forewave_app.theme import ICON, SPACE, icon
from forewave_app.widgets import Text, column, holding, menu_text, row, tool_button

_QUIET = 0.3  # seconds of work before progress is shown
_NEWS = 6000  # ms
_TONES = {"routine": "muted", "info": "", "warning": "warning"}


class NoteLine(QWidget):
    """A note, with a button for its remedy."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._remedy: Remedy | None = None
        self.mark, self.text, self.button = QLabel(), Text(wrap=True), QPushButton()
        self.mark.setFixedSize(ICON)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button.clicked.connect(lambda: document.set_options(self._remedy or {}))
        line = row(self.mark, self.text, self.button)
        line.setStretch(1, 1)
        self.setLayout(line)

    def display(self, note: Note) -> None:
        self._remedy = note.remedy
        self.text.setText(note)
        self.text.set_tone(_TONES[note.severity])
        self.text.setToolTip(note and f"<p>{html.escape(note)}</p>")
        self.mark.setVisible(note.severity != "routine")
        if note.severity != "routine":
            self.mark.setPixmap(icon(note.severity).pixmap(ICON, self.devicePixelRatio()))
        self.button.setVisible(bool(note.remedy) and self._document.would_change(note.remedy or {}))
        self.button.setText(menu_text(note.remedy.label or "Apply") if note.remedy else "")


class Notes(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._news = analysis, ""
        self._advice: Note | None = None
        self.first = NoteLine(analysis.document)
        self.first.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.more = tool_button("up", "Read all the notes", "Notes")
        self.more.clicked.connect(self._show_all)
        self.task, self.bar, self.cancel = Text(tone="muted"), QProgressBar(textVisible=False), QPushButton("Cancel")
        self.bar.setFixedSize(16 * SPACE, SPACE)
        self.cancel.clicked.connect(analysis.runner.cancel)
        self.cancel.setShortcut("Esc")
        self.progress = holding(row(self.task, self.bar, self.cancel))
        line = row(self.first, self.more, self.progress)
        line.setStretch(0, 1)
        line.setContentsMargins(SPACE + 4, 2, SPACE, 2)
        self.setLayout(line)
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + SPACE)
        self.progress.hide()

        self._tick = QTimer(self, interval=100)
        self._tick.timeout.connect(self._show_progress)
        self._fade = QTimer(self, singleShot=True, interval=_NEWS)
        self._fade.timeout.connect(lambda: self.tell(""))
        analysis.runner.changed.connect(self._show_progress)
        analysis.changed.connect(self._display)
        analysis.document.changed.connect(lambda: self.tell(""))
        self._display()

    @property
    def notes(self) -> list[Note]:
        """The gravest first. Among equals, those with a remedy lead, and then those of the latest stage."""
        analysis = self._analysis
        if problem := analysis.problem:
            return [Note(str(problem), "problem", "warning", problem.remedy)] if problem.remedy else []
        notes = list(reversed(analysis.result.notes)) if analysis.result else []
        notes = [note for note in notes if analysis.page.inputs or "regressors" not in (note.remedy or {})]
        notes += [self._advice] if self._advice else []
        source = analysis.document.state.source
        if source and source.sample:  # the user did not choose its file, so how it was read is of no interest
            credit = SAMPLES[source.sample].credit
            notes = [note for note in notes if note.kind != "columns"]
            notes += [Note(f"Data: {credit}", "credit", "routine")] if credit else []
        return sorted(notes, key=lambda note: (-SEVERITIES.index(note.severity), not note.remedy))

    def advise(self, note: Note | None) -> None:
        """Add a note that was worked out after the result."""
        self._advice = note
        self._display()

    def tell(self, news: str) -> None:
        """Show `news` for a moment in place of the notes."""
        self._news = news
        if news:
            self._fade.start()
        self._display()

    def _display(self) -> None:
        notes = self.notes
        self.first.display(Note(self._news) if self._news else notes[0] if notes else Note("", severity="routine"))
        self.more.setText(f"{len(notes) - 1} more" if notes[1:] else "Read")
        # The strip has room for two lines.
        long = self.fontMetrics().horizontalAdvance(self.first.text.text()) > 1.8 * self.first.text.width()
        self.more.setVisible(len(notes) > 1 or (long and bool(notes)))

    def _show_all(self) -> None:
        popup = QScrollArea(self, widgetResizable=True)
        popup.setWindowFlag(Qt.WindowType.Popup)
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        popup.setFrameShape(QFrame.Shape.StyledPanel)
        lines = column(margin=SPACE + 4, spacing=SPACE + 4)
        for note in self.notes:
            lines.addWidget(line := NoteLine(self._analysis.document))
            line.display(note)
            line.button.clicked.connect(popup.close)
        popup.setWidget(holding(lines))
        width = min(self.width(), 90 * SPACE)
        popup.resize(width, min(lines.totalHeightForWidth(width - SPACE) + 4, self.window().height() * 2 // 3))
        popup.move(self.mapToGlobal(QPoint(self.width() - width, -popup.height())))
        popup.show()

    def _show_progress(self) -> None:
        jobs = [job for job in self._analysis.runner.jobs if job.role != "background"]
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
