import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

from driving import settle
from forewave.project import Project
from forewave.reproduce import Source
from forewave_app import theme
from forewave_app.document import State
from forewave_app.main_window import MainWindow


@pytest.fixture(scope="session")
def themed(qapp):
    qapp.setOrganizationName("Forewave tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    theme.apply(qapp, theme.LIGHT)
    return qapp


@pytest.fixture
def window(qtbot, themed, tmp_path):
    """The real window on the first sample, with its own memory. No thread may outlive it."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    gc.disable()  # as in the program: only the GUI thread collects
    threads = set(threading.enumerate())
    window = MainWindow(State(Project.of_sample("three-sinusoids"), Source(sample="three-sinusoids")))
    window.resize(1366, 740)
    window.show()
    settle(qtbot, window)
    yield window
    window.runner.stop()
    qtbot.waitUntil(lambda: window.runner.idle, timeout=30_000)
    window.document.stack.setClean()
    window.close()
    window.deleteLater()
    themed.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    assert not [thread for thread in set(threading.enumerate()) - threads if "_run" in thread.name]


@pytest.fixture
def show(qtbot, window):
    """Bring a view to the front, on other data if it is given, and wait until it is drawn."""

    def show(key, project=None):
        if project:
            window.document.open("Open", State(project))
        settle(qtbot, window)
        window.pane.show_view(key)
        live = window.pane.live(key)
        qtbot.waitUntil(lambda: live.current, timeout=30_000)
        for _ in range(2):  # axes find their width as they are painted
            live.grab()
            QApplication.processEvents()
        return live.view

    return show
