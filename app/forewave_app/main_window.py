"""The window with its menus, and its answers to drops and to closing."""

from pathlib import Path
from typing import cast

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu

from forewave_app import actions, menus
from forewave_app.document import State
from forewave_app.window import Window


class MainWindow(Window):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        menus.build(self)
        self.pane.copy_wanted.connect(lambda live: actions.pictures.copy(self, live))
        self.pane.export_wanted.connect(lambda live: actions.pictures.export(self, live))
        self.panel.local_options.edit_wanted.connect(lambda index: actions.local.edit_step(self, index))
        self.panel.columns.apply_wanted.connect(lambda: actions.files.toggle_applied(self))
        recent = cast(QMenu, self.commands["recent"].menu())
        recent.aboutToShow.connect(lambda: actions.files.list_recent(self, recent))
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        actions.files.open_file(self, Path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish_typing()
        if not actions.projects.may_close(self):
            event.ignore()
            return
        self.pane.dock_all()
        self.remember_layout()
        self.runner.stop()
