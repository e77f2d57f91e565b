import gc
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings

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
