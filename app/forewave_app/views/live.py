"""Keeps a view in step with the analysis while it is visible, and veils it while it is not up to date."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from forewave_app import theme
from forewave_app.analysis import Analysis, Outcome
from forewave_app.query import Query
from forewave_app.views.catalog import VIEWS
from forewave_app.views.links import Links
from forewave_app.views.view import ProjectOptions, View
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
    """The view itself is made again when the theme changes."""

    drawn = Signal()

    def __init__(self, key: str, analysis: Analysis, links: Links) -> None:
        super().__init__()
        self.key, self._analysis, self._links = key, analysis, links
        self.kind = kind = VIEWS[key].load()
        self._view: View[Any] | None = None
        self._has_drawn = False
        self._query: Query[tuple[Outcome, Any], Any] = Query(
            self, analysis.runner, f"Drawing: {kind.title}", lambda asked: kind.compute(asked[0].result, asked[1])
        )
        self._query.answered.connect(self._draw)
        self._box = column()
        self.setLayout(self._box)
        self.veil = Veil(self)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(lambda: self.veil.say("Computing…", 0.6))
        analysis.changed.connect(self.refresh)
        links.selection_changed.connect(self._highlight)
        self.view.show()  # it is made now, as Qt does not survive an error inside its show event

    @property
    def view(self) -> View[Any]:
        if self._view is None or self._view.theme != theme.current():
            old, self._view = self._view, self.kind(theme.current(), self._view and self._view.options)
            if old:
                old.hide()
                old.deleteLater()
            self._query.forget()
            self._view.edited.connect(self._analysis.document.set_options)
            self._view.selected.connect(self._links.select)
            self._view.options_changed.connect(self.refresh)
            self._box.addWidget(self._view)
        return self._view

    @property
    def current(self) -> bool:
        """Whether what is shown matches the controls."""
        answer = self._query.current
        return answer is not None and answer.question[0].result is self._analysis.current

    def refresh(self) -> None:
        # The analysis tells of another procedure before the window has put this view away.
        page = self._analysis.page
        if not self.isVisible() or self.key not in (page.graph, *page.tabs):
            return
        view = self.view
        if outcome := self._analysis.outcome:
            if isinstance(view.options, ProjectOptions):
                pinned = replace(outcome.project, pins=self._analysis.document.project.pins)
                view.options = replace(view.options, project=pinned)
            self._query.ask((outcome, view.options if self._has_drawn else view.first_options()))
        self._update_veil()

    def showEvent(self, event: Any) -> None:
        self.refresh()
        if self._view and self._query.current:  # the zoom may have moved while it was hidden
            self._links.join(self._view, leads=self.key == self._analysis.page.graph)

    def hideEvent(self, event: Any) -> None:
        self._query.ask(None)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            QTimer.singleShot(0, self, self.refresh)

    def resizeEvent(self, event: Any) -> None:
        self.veil.setGeometry(self.rect().adjusted(0, self._view.bar.sizeHint().height() if self._view else 0, 0, 0))

    def _draw(self) -> None:
        answer = self._query.answer
        if answer and not answer.error:
            self.view.draw(answer.value)
            self._has_drawn = True
            self._links.join(self.view, leads=self.key == self._analysis.page.graph)
            self._highlight()
            self.view.canvas.scene().prepareForPaint()  # or what moves then is painted a second time
            self.drawn.emit()
        self.refresh()

    def _highlight(self) -> None:
        if self._view and self._query.answer and not self._query.answer.error and self.isVisible():
            self._view.highlight(self._links.selection)

    def _update_veil(self) -> None:
        self.resizeEvent(None)
        if problem := self._analysis.problem:
            self._patience.stop()
            self.veil.say(str(problem), 0.85 if self._analysis.outcome else 1.0)
        elif (answer := self._query.current) and self.current:
            self._patience.stop()
            self.veil.say(str(answer.error or ""), 1.0)
        elif not self._patience.isActive():
            self._patience.start()
        if self._view:  # what is hidden belongs to an earlier result, and must neither speak nor take clicks
            self._view.canvas.setEnabled(not self.veil.hides)
            if self.veil.hides:
                self._view.readout.clear()
