"""A box on a plot, which the mouse draws and whose edges it moves."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from forewave_app.theme import Theme, faded
from forewave_app.views.plot import Plot

OPEN = {"left": -math.inf, "right": math.inf, "bottom": -math.inf, "top": math.inf}
REACH = 6  # pixels
_INSET = 4  # an open edge waits this far inside the plot, to be picked up
_OPPOSITE = {"left": "right", "right": "left", "bottom": "top", "top": "bottom"}


class Selector(pg.GraphicsObject):
    """`dragged` carries the edges that moved. One that is taken to the plot's border opens, and is infinite.

    A new box sets the x edges alone if it is drawn level, or in a selector of `bands`.
    A box that is not `lasting` has no edges to pick up, and shows only while it is drawn.
    """

    began = Signal(object)  # the keyboard's modifiers
    dragged = Signal(object)
    clicked = Signal(QPointF)

    def __init__(self, plot: Plot, theme: Theme, *, bands: bool = False, lasting: bool = True) -> None:
        super().__init__()
        self._plot, self._theme, self._bands, self._lasting = plot, theme, bands, lasting
        self.edges = dict(OPEN)
        self._held: list[str] | None = None  # the edges in hand; none of them while a new box is drawn
        self.setZValue(50)
        plot.add(self)

    def place(self, **edges: float | None) -> None:
        if self._held is None:
            self.edges = OPEN | {side: at for side, at in edges.items() if at is not None}
            self.update()

    def pixel(self) -> tuple[float, float]:
        """Its width and height in the data's units."""
        box = self._plot.box
        return box.viewRect().width() / box.width(), box.viewRect().height() / box.height()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def boundingRect(self) -> Any:
        return self._plot.box.viewRect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self._lasting and self._held is None:
            return
        at = self.in_sight()
        corners = (painter.transform().map(QPointF(at[x], at[y])) for x, y in (("left", "top"), ("right", "bottom")))
        area = QRectF(*corners)
        painter.resetTransform()
        painter.setPen(pg.mkPen(theme_colour := self._theme.accent))
        painter.setBrush(faded(theme_colour, 0.07))
        painter.drawRect(area)
        if self._lasting:
            painter.setBrush(faded(self._theme.paper, 1))
            for x in (area.left(), area.right()):
                painter.drawRect(QRectF(x - 3, area.center().y() - 9, 6, 18))
            for y in (area.top(), area.bottom()):
                painter.drawRect(QRectF(area.center().x() - 9, y - 3, 18, 6))

    def hoverEvent(self, event: Any) -> None:
        if not event.isExit():
            near, shapes = self._near(event.pos()), Qt.CursorShape
            across = {"left", "right"} & set(near)
            one = shapes.SizeHorCursor if across else shapes.SizeVerCursor
            self.setCursor((shapes.CrossCursor, one, shapes.SizeAllCursor)[len(near)])

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(event.pos())  # both clicks of a double click, so that the second undoes the first
            if event.double():
                self._plot.go_home()

    def mouseDragEvent(self, event: Any) -> None:
        start, now = event.buttonDownPos(), event.pos()
        if event.isStart():
            if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                return
            self._held = self._near(start)
            self.began.emit(event.modifiers())
        event.accept()
        moved = self._moved(now) if self._held else self._drawn(start, now)
        border = self._border()
        for side, at in moved.items():
            if (at - border[side]) * math.copysign(1, OPEN[side]) >= 0:
                moved[side] = OPEN[side]
        self.edges |= moved
        if event.isFinish():
            self._held = None
        self.update()
        self.dragged.emit(moved)

    def _moved(self, now: QPointF) -> dict[str, float]:
        moved = {}
        for side in self._held or ():
            stop = min if OPEN[side] < 0 else max
            moved[side] = stop(now.x() if side in ("left", "right") else now.y(), self.edges[_OPPOSITE[side]])
        return moved

    def _drawn(self, start: QPointF, now: QPointF) -> dict[str, float]:
        (left, right), (bottom, top) = sorted((start.x(), now.x())), sorted((start.y(), now.y()))
        band = {"left": left, "right": right}
        if self._bands:
            return band
        return OPEN | band if top - bottom < 2 * REACH * self.pixel()[1] else band | {"bottom": bottom, "top": top}

    def _border(self) -> dict[str, float]:
        (left, right), (bottom, top) = self._plot.box.viewRange()
        x, y = (_INSET * size for size in self.pixel())
        return {"left": left + x, "right": right - x, "bottom": bottom + y, "top": top - y}

    def in_sight(self) -> dict[str, float]:
        border = self._border()
        return {
            side: min(max(self.edges[side], border[low]), border[high])
            for low, high in (("left", "right"), ("bottom", "top"))
            for side in (low, high)
        }

    def _near(self, point: QPointF) -> list[str]:
        at, near = self.in_sight(), []
        for sides, value, pixel in zip(
            (("left", "right"), ("bottom", "top")), (point.x(), point.y()), self.pixel(), strict=True
        ):
            distance, side = min((abs(at[side] - value), side) for side in sides)
            if self._lasting and distance <= REACH * pixel:
                near.append(side)
        return near


def rounded(value: float, resolution: float) -> float | None:
    """With no more digits than the mouse can tell; None for an open edge."""
    return round(value, -math.floor(math.log10(resolution))) if math.isfinite(value) else None
