"""What the views of one window share: their zoom along x, and the selection."""

import time
from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from forewave_app.views.plot import Plot
from forewave_app.views.view import View

# Views that take longer than this to follow wait for a pause, so that the main graph pans smoothly.
_SLOW, _PAUSE = 0.005, 60  # s, ms


class Links(QObject):
    """The main graph leads: the other plots along x show its range, and a zoom in any of them moves it."""

    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selection: Any = None
        self._views: list[View[Any]] = []
        self._connected: WeakSet[Plot] = WeakSet()
        self._leader: Plot | None = None
        self._is_slow = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._follow)
        self._subject: object = None

    def about(self, subject: object) -> None:
        """The selection and the leading graph last while the subject stays the same."""
        if subject != self._subject:
            self._subject, self.selection, self._leader = subject, None, None

    def select(self, selection: Any) -> None:
        self.selection = selection
        self.selection_changed.emit()

    def join(self, view: View[Any], *, leads: bool) -> None:
        """Called after each drawing, which has set the plots' own ranges."""
        if view not in self._views:
            self._views = [*filter(isValid, self._views), view]
        for plot in view.canvas.plots:
            if plot in view.along_x and plot not in self._connected:
                self._connected.add(plot)
                plot.moved.connect(self._spread)
            if plot in self._connected:
                plot.align(plot in view.along_x)
        if leads:
            self._leader = view.along_x[0] if view.along_x else None
        self._follow()

    def _spread(self, source: Plot) -> None:
        leader = self._leader
        if leader is None or not isValid(leader) or source not in self._along_x:
            return
        if source is not leader and not source.zoomed:
            leader.go_home()
        elif source is not leader:
            leader.zoomed = True
            leader.box.setXRange(*source.box.viewRange()[0], padding=0)
        if self._is_slow:
            self._pause.start()
        else:
            self._follow()

    @property
    def _along_x(self) -> list[Plot]:
        return [plot for view in self._views if isValid(view) for plot in view.along_x]

    def _follow(self) -> None:
        start, plots = time.thread_time(), self._along_x
        for plot in plots:
            if self._leader in plots and self._leader is not None and plot is not self._leader and plot.on_screen:
                plot.follow(self._leader)
        self._is_slow = time.thread_time() - start > _SLOW
