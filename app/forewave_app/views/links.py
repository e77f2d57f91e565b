"""What the views of one window share: their zoom along x, and the selection."""

from typing import Any
from weakref import WeakSet

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from forewave_app.views.plot import Plot
from forewave_app.views.view import View


class Links(QObject):
    """The main graph leads: the other plots along x show its range, and a zoom in any of them moves it."""

    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selection: Any = None
        self._views: list[View[Any]] = []
        self._connected: WeakSet[Plot] = WeakSet()
        self._leader: Plot | None = None
        self._moving = False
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
        if self._leader is not None and isValid(self._leader):
            self._spread(self._leader)

    def _spread(self, source: Plot) -> None:
        leader, plots = self._leader, [plot for view in self._views if isValid(view) for plot in view.along_x]
        if self._moving or leader is None or leader not in plots or source not in plots:
            return
        self._moving = True
        if source is not leader and source.zoomed:
            leader.zoomed = True
            leader.box.setXRange(*source.box.viewRange()[0], padding=0)
        elif source is not leader:
            leader.go_home()
        for plot in plots:
            if plot is not leader and plot.on_screen:
                plot.follow(leader)
        self._moving = False
