"""Keeps a view in step with the analysis while it is visible, and veils it while it is not up to date."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from forewave.errors import ForewaveError
from forewave.result import Result
from forewave_app import theme
from forewave_app.analysis import Analysis
from forewave_app.views.view import View
from forewave_app.widgets import column

_PATIENCE = 250  # ms before a picture that is being replaced is veiled


class Veil(QWidget):
    """Dims what lies under it, or hides it, and says why. The mouse passes through."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.text, self._opacity = "", 1.0
        self.hide()

    @property
    def hides(self) -> bool:
        return bool(self.text) and self._opacity == 1

    def say(self, text: str, opacity: float = 0.8) -> None:
        self.text, self._opacity = text, opacity
        self.setVisible(bool(text))
        self.raise_()
        self.update()

    def paintEvent(self, event: Any) -> None:
        colours = theme.current()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.faded(colours.paper, self._opacity))
            painter.setPen(colours.text)
            margin = self.width() // 6
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(margin, 0, -margin, 0), flags, self.text)


class LiveView(QWidget):
    """The view itself is made when it is first shown, and again when the theme changes."""

    drawn = Signal()

    def __init__(self, kind: type[View], analysis: Analysis) -> None:
        super().__init__()
        self.kind, self._analysis = kind, analysis
        self._view: View | None = None
        self._asked: tuple[Result, Any] | None = None
        self._answer: tuple[Result, str] | None = None  # what is drawn, or why nothing is
        self._box = column()
        self.setLayout(self._box)
        self.veil = Veil(self)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(lambda: self.veil.say("Computing…", 0.6))
        analysis.changed.connect(self.refresh)
        analysis.runner.cancelled.connect(self._cancelled)

    @property
    def view(self) -> View:
        if self._view is None or self._view.theme != theme.current():
            old, self._view = self._view, self.kind(theme.current(), self._view and self._view.options)
            if old:
                old.hide()
                old.deleteLater()
            self._asked = None
            self._view.edited.connect(self._analysis.document.set_options)
            self._view.options_changed.connect(self.refresh)
            self._box.addWidget(self._view)
        return self._view

    @property
    def current(self) -> bool:
        """Whether what is shown matches the controls."""
        waiting = any(job.lane is self for job in self._analysis.runner.jobs)
        return self._answer is not None and self._answer[0] is self._analysis.current and not waiting

    def refresh(self) -> None:
        if not self.isVisible():
            return
        view, result = self.view, self._analysis.result
        options = view.options if self._answer else view.first_options()
        if result is not None and self._asked != (result, options):
            self._asked = result, options
            work = partial(self.kind.compute, result, options)
            done, failed = partial(self._draw, result), partial(self._explain, result)
            self._analysis.runner.submit(self, f"Drawing: {self.kind.title}", work, done, failed)
        self._update_veil()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def hideEvent(self, event: Any) -> None:
        if not self.current:
            self._asked = None
            self._analysis.runner.drop(self)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self.refresh)

    def resizeEvent(self, event: Any) -> None:
        self.veil.setGeometry(self.rect().adjusted(0, self._view.bar.sizeHint().height() if self._view else 0, 0, 0))

    def _draw(self, result: Result, data: Any) -> None:
        self.view.draw(data)
        self._answer = result, ""
        self.refresh()
        self.drawn.emit()

    def _explain(self, result: Result, error: ForewaveError) -> None:
        self._answer = result, str(error)
        self._update_veil()

    def _cancelled(self) -> None:
        if self._asked and not (self._answer and self._answer[0] is self._asked[0]):
            self._explain(self._asked[0], ForewaveError("Cancelled. Change an option to draw this again."))

    def _update_veil(self) -> None:
        self.resizeEvent(None)
        if problem := self._analysis.problem:
            self._patience.stop()
            self.veil.say(str(problem), 0.85 if self._analysis.result else 1.0)
        elif self._answer and self.current:
            self._patience.stop()
            self.veil.say(self._answer[1], 1.0)
        elif not self._patience.isActive():
            self._patience.start()
        if self._view:  # what is hidden belongs to an earlier result, and must neither speak nor take clicks
            self._view.canvas.setEnabled(not self.veil.hides)
            if self.veil.hides:
                self._view.readout.clear()
