"""The main window: it lays the parts out and connects them."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QMessageBox, QSplitter

from forewave_app import menus
from forewave_app.analysis import Analysis
from forewave_app.document import Document, State
from forewave_app.forms.fields import Entry
from forewave_app.panels.notes import Notes
from forewave_app.panels.options_panel import OptionsPanel
from forewave_app.panels.view_pane import ViewPane
from forewave_app.runner import Runner
from forewave_app.views.live import LiveView
from forewave_app.views.prediction import PredictionView
from forewave_app.widgets import column, holding, order_focus, row

_SIZE, _FRAME = QSize(1440, 900), QSize(16, 48)  # the system adds a frame, whose size is not yet known


class Window(QMainWindow):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.memory = QSettings()
        self.runner = Runner(self)
        self.document = Document(state, self)
        self.analysis = Analysis(self.document, self.runner, self)
        self.commands = menus.build(self)

        self.panel = OptionsPanel(self.analysis)
        self.graph = LiveView(PredictionView, self.analysis)
        self.pane = ViewPane(self.analysis)
        self.notes = Notes(self.analysis)
        self.splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        for part, share in ((self.graph, 3), (self.pane, 2)):
            self.splitter.addWidget(part)
            self.splitter.setStretchFactor(self.splitter.count() - 1, share)
        self.splitter.setSizes([580, 420])
        edge = QFrame(frameShape=QFrame.Shape.VLine, frameShadow=QFrame.Shadow.Sunken)
        self.setCentralWidget(holding(row(self.panel, edge, column(self.splitter, self.notes, spacing=0), spacing=0)))

        self.graph.drawn.connect(self.pane.wake)
        self.graph.drawn.connect(self.analysis.note_seen)
        self.pane.offer_pictures(self.graph)
        self.pane.enlarged.connect(self.graph.setHidden)
        self.pane.picture_wanted.connect(lambda action, live: menus.perform(self, f"pictures.{action}", live))
        self.panel.local_options.edit_wanted.connect(lambda index: menus.perform(self, "local.edit_step", index))
        self.panel.pick_signal.connect(lambda: self.pane.show_view("subspace"))
        self.panel.columns.test.clicked.connect(lambda: menus.perform(self, "files.toggle_test_file"))
        recent = cast(QMenu, self.commands["recent"].menu())
        recent.aboutToShow.connect(lambda: menus.perform(self, "files.list_recent", recent))
        self.runner.problem.connect(self.complain)
        self.document.changed.connect(self._show_state)
        self.document.stack.cleanChanged.connect(self._show_state)
        self._show_state()
        self.setAcceptDrops(True)
        room = self.screen().availableSize() - _FRAME
        self.resize(room.boundedTo(_SIZE))
        self.restoreGeometry(cast(QByteArray, self.memory.value("geometry", QByteArray())))
        self.splitter.restoreState(cast(QByteArray, self.memory.value("splitter", QByteArray())))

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

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Forms and views are made when they are first needed, so the order of making is not that of reading."""
        order_focus(self.panel, self.graph, self.pane, self.notes)
        return super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        menus.perform(self, "files.open_file", Path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not menus.perform(self, "projects.may_close"):
            event.ignore()
            return
        self.pane.dock_all()
        self.memory.setValue("geometry", self.saveGeometry())
        self.memory.setValue("splitter", self.splitter.saveState())
        self.runner.stop()

    def _show_state(self) -> None:
        state = self.document.state
        name = state.path.stem if state.path else state.project.table.name
        self.setWindowTitle(f"{name.replace('[*]', '')}[*] – Forewave")
        self.setWindowModified(not self.document.stack.isClean())
        self.commands[state.project.active].setChecked(True)
