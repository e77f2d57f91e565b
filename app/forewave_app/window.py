"""The window's parts, laid out and connected. `main_window` adds the menus, whose actions work on these parts."""

from typing import cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QStackedWidget

from forewave_app.analysis import Analysis
from forewave_app.document import Document, State
from forewave_app.forms.fields import Entry
from forewave_app.panels.notes import Notes
from forewave_app.panels.options_panel import OptionsPanel
from forewave_app.panels.view_pane import ViewPane
from forewave_app.runner import Runner
from forewave_app.views.catalog import PAGES
from forewave_app.views.links import Links
from forewave_app.views.live import LiveView
from forewave_app.widgets import column, divider, holding, order_focus, row

_SIZE, _FRAME = QSize(1440, 900), QSize(16, 48)  # the system adds a frame, whose size is not yet known


class Window(QMainWindow):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.memory = QSettings()
        self.runner = Runner(self)
        self.document = Document(state, PAGES, self)
        self.analysis = Analysis(self.document, self.runner, PAGES, self)
        self.links = Links(self)
        self.commands: dict[str, QAction] = {}

        self.panel = OptionsPanel(self.analysis)
        self.pane = ViewPane(self.analysis, self.links)
        self.notes = Notes(self.analysis)
        self._graphs: dict[str, LiveView] = {}
        self._upper = QStackedWidget()
        self.splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        for part, share in ((self._upper, 3), (self.pane, 2)):
            self.splitter.addWidget(part)
            self.splitter.setStretchFactor(self.splitter.count() - 1, share)
        self.splitter.setSizes([580, 420])
        right = column(self.splitter, divider(), self.notes, spacing=0)
        right.setStretch(0, 1)
        self.setCentralWidget(holding(row(self.panel, divider(upright=True), right, spacing=0)))

        self.pane.enlarged.connect(self._upper.setHidden)
        self.panel.view_wanted.connect(self.pane.show_view)
        self.runner.problem.connect(self.complain)
        self.document.changed.connect(self._show_state)
        self.document.stack.cleanChanged.connect(self._show_state)
        self._show_state()
        room = self.screen().availableSize() - _FRAME
        self.resize(room.boundedTo(_SIZE))
        self.restoreGeometry(cast(QByteArray, self.memory.value("geometry", QByteArray())))
        self.splitter.restoreState(cast(QByteArray, self.memory.value("splitter", QByteArray())))

    @property
    def graph(self) -> LiveView:
        """The main graph of the procedure in use."""
        key = self.analysis.page.graph
        if key not in self._graphs:
            self._graphs[key] = graph = LiveView(key, self.analysis, self.links)
            graph.drawn.connect(self.pane.wake)
            graph.drawn.connect(self.analysis.note_seen)
            self.pane.offer_pictures(graph)
            self._upper.addWidget(graph)
        return self._graphs[key]

    def tell(self, news: str) -> None:
        self.notes.tell(news)

    def complain(self, message: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Forewave", message, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def finish_typing(self) -> None:
        """Take in a half-typed option, so that a shortcut acts on what the user sees."""
        if isinstance(entry := self.focusWidget(), Entry):
            entry.finish()

    def remember_layout(self) -> None:
        self.memory.setValue("geometry", self.saveGeometry())
        self.memory.setValue("splitter", self.splitter.saveState())

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Forms and views are made when they are first needed, so the order of making is not that of reading."""
        order_focus(self.panel, self.graph, self.pane, self.notes)
        return super().focusNextPrevChild(forward)

    def _show_state(self) -> None:
        state = self.document.state
        name = state.path.stem if state.path else state.project.table.title
        self.setWindowTitle(f"{name.replace('[*]', '')}[*] – Forewave")
        self.setWindowModified(not self.document.stack.isClean())
        self._upper.setCurrentWidget(self.graph)
        self.links.about((state.origin, state.project.active))
