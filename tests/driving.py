"""Driving the window as a user does."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QMessageBox


def settle(qtbot, window):
    """Wait until the result matches the controls and is drawn, or has failed."""
    analysis = window.analysis
    qtbot.waitUntil(lambda: window.runner.idle and bool(analysis.current or analysis.problem), timeout=60_000)
    return analysis.current


def type_into(qtbot, entry, text):
    entry.selectAll()
    qtbot.keyClick(entry, Qt.Key.Key_Delete)
    qtbot.keyClicks(entry, text)
    qtbot.keyClick(entry, Qt.Key.Key_Return)


def shown(qtbot, window, kind):
    """The open dialog of a class."""
    qtbot.waitUntil(lambda: any(child.isVisible() for child in window.findChildren(kind)), timeout=30_000)
    return next(child for child in window.findChildren(kind) if child.isVisible())


def complaint(qtbot, window):
    """The text of the message box that opens, which is then dismissed."""
    box = shown(qtbot, window, QMessageBox)
    text = box.text()
    box.close()
    return text


def pixel(view, plot, x, y):
    return view.canvas.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))


def move(view, at, buttons=Qt.MouseButton.NoButton):
    port = view.canvas.viewport()
    view.canvas.scene()._lastMoveEventTime = 0  # pyqtgraph drops moves that come quicker than a hand's
    none = Qt.MouseButton.NoButton, buttons, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(port, QMouseEvent(QEvent.Type.MouseMove, QPointF(at), QPointF(port.mapToGlobal(at)), *none))


def click(qtbot, view, plot, x, y):
    move(view, at := pixel(view, plot, x, y))
    qtbot.mouseClick(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=at)
