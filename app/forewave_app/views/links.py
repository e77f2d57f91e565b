"""What the views of one window share: their zoom along x, and the selection."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from forewave_app.views.plot import Plot


class Links(QObject):
    """The main graph leads: the other plots along x show its range, and a zoom in any of them moves it."""

    selection_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.selection: Any = None
        self._plots: list[Plot] = []
        self._leader: Plot | None = None
        self._moving = False
        self._subject: object = None

    def about(self, subject: object) -> None:
        """A selection lasts while the subject stays the same."""
        if subject != self._subject:
            self._subject, self.selection = subject, None

    def select(self, selection: Any) -> None:
        self.selection = selection
        self.selection_changed.emit()

    def join(self, plots: Sequence[Plot], *, leads: bool) -> None:
        """Called after each drawing, which has set the plots' own ranges."""
        self._plots = [plot for plot in self._plots if isValid(plot)]
        for plot in plots:
            if plot not in self._plots:
                self._plots.append(plot)
                plot.align()
                plot.moved.connect(self._spread)
        if leads:
            self._leader = plots[0] if plots else None
        if self._leader in self._plots:
            self._spread(self._leader)

    def _spread(self, source: Plot) -> None:
        leader = self._leader
        if self._moving or leader is None or not isValid(leader):
            return
        self._moving = True
        if source is not leader and not source.zoomed:
            leader.go_home()
            source = leader
        for plot in self._plots:
            if plot is not source and isValid(plot) and (plot is leader or plot.on_screen):
                plot.follow(source)
        self._moving = False
