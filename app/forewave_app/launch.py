"""Opening the window, and what holds for the whole process while it is open."""

import ctypes
import gc
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from forewave import __version__
from forewave.project import Project
from forewave.reproduce import Source
from forewave.resources import resource
from forewave_app import actions, theme
from forewave_app.document import State
from forewave_app.main_window import MainWindow
from forewave_app.panels.adviser import Adviser
from forewave_app.recovery import Recovery, usual_folder

_AFTER_START = 300  # ms
_M_ARENA_MAX = -8  # of glibc's malloc.h


class FileOpener(QObject):
    """macOS hands a double-clicked file to the application as an event, and not on its command line."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            actions.files.open_file(self._window, Path(event.file()))
        return isinstance(event, QFileOpenEvent)


def open_window(app: QApplication, file: str | None, sample: str) -> MainWindow:
    app.setDesktopFileName("forewave")
    app.setWindowIcon(QIcon(str(resource("icons", "forewave.svg"))))
    theme.apply(app, theme.of_system())
    app.styleHints().colorSchemeChanged.connect(lambda: theme.apply(app, theme.of_system()))
    window = MainWindow(State(Project.of_sample(sample), Source(sample=sample)))
    window.show()
    Adviser(window.analysis, window).advised.connect(window.notes.advise)
    if file:
        actions.files.open_file(window, Path(file))
    return window


def launch(app: QApplication, file: str | None, sample: str) -> int:
    # A collection on a worker thread could destroy Qt objects there, so only the GUI thread collects.
    collector = QTimer(app, interval=2000)
    collector.timeout.connect(gc.collect)
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        # glibc keeps freed memory until it is asked for it, and even then keeps the top of each thread's own arena.
        libc.mallopt(_M_ARENA_MAX, 1)
        collector.timeout.connect(lambda: libc.malloc_trim(0))
    collector.start()
    sys.setswitchinterval(0.001)  # the GUI thread waits this long for the interpreter, at every call from Qt
    sys.excepthook = show_unexpected
    window = open_window(app, file, sample)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if sys.platform == "darwin":  # a filter sees every event, which the other systems need not pay for
        app.installEventFilter(FileOpener(window))
    recovery = Recovery(window, usual_folder())
    QTimer.singleShot(_AFTER_START, recovery, recovery.offer)
    gc.freeze()
    status = app.exec()
    window.runner.stop(wait=5)
    if not window.isVisible():  # it was closed, so the user has saved the work or let it go
        recovery.copy.discard()
    return status


def show_unexpected(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    details = f"Forewave {__version__}, Python {sys.version}\n\n" + "".join(traceback.format_exception(error))
    print(details, file=sys.stderr)
    if any(widget.objectName() == "unexpected" and widget.isVisible() for widget in QApplication.topLevelWidgets()):
        return
    message = "Something went wrong that should not have. Your work is still open, and can be saved."
    box = QMessageBox(QMessageBox.Icon.Critical, "Forewave", message, QMessageBox.StandardButton.Close)
    box.setObjectName("unexpected")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    copy = box.addButton("Copy Details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    QTimer.singleShot(0, box.exec)  # not now: the error may have come from inside a paint event
    box.show()
