"""The floor, the back walls and the labelled axes around the surface."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from forewave.arrays import Floats
from forewave_app.theme import SPACE, Theme
from forewave_app.views.plot import Scale, Span

_TICK = 4
_SHORTEST = 24  # pixels; an axis that is seen end on gets no labels


@dataclass(frozen=True)
class Ruler:
    """An axis of the cube. `scale` chooses and writes its ticks, as on a flat plot."""

    title: str
    span: Span
    scale: Scale

    def ticks(self, pixels: float) -> dict[float, str]:
        """Labels by their place, from -1 to 1."""
        low, high = self.span
        levels = self.scale.tickValues(low, high, max(pixels, _SHORTEST))[: self.scale.style["maxTickLevel"] + 1]
        if levels and sum(low <= value <= high for value in levels[0][1]) > 2:  # years need no months between them
            levels = levels[:1]
        return {
            2 * (value - low) / (high - low) - 1: text
            for spacing, values in levels
            for value, text in zip(values, self.scale.tickStrings(values, 1, spacing), strict=True)
            if low <= value <= high
        }


class Cage:
    def __init__(self, rulers: list[Ruler], matrix: Floats, theme: Theme) -> None:
        self._rulers, self._matrix, self._theme = rulers, matrix, theme
        self._lengths = 2 * np.hypot(*matrix[:2, :3])
        self._ticks = [ruler.ticks(length) for ruler, length in zip(rulers, self._lengths, strict=True)]
        self._far = np.array([*np.where(matrix[2, :2] > 0, 1.0, -1.0), -1.0])

    def paint_walls(self, painter: QPainter) -> None:
        for colour, places in ((self._theme.grid, self._ticks), (self._theme.line, [(-1, 1)] * 3)):
            painter.setPen(QPen(QColor(colour), 1))
            for axis in range(3):
                for place in places[axis]:
                    start = _with(self._far, axis, place)
                    for other in {0, 1, 2} - {axis}:
                        painter.drawLine(self._point(start), self._point(_with(start, other, -start[other])))

    def paint_axes(self, painter: QPainter) -> list[str]:
        """Along the near edges of the floor, and up the left corner. Returns the words that found room."""
        taken: list[tuple[QRectF, str]] = []
        corners = [_with(self._far, axis, -self._far[axis]) for axis in (0, 1)]
        upright = min(corners, key=lambda corner: self._point(corner).x())
        for axis, edge in ((0, corners[1]), (1, corners[0]), (2, upright)):
            if self._lengths[axis] >= _SHORTEST:
                self._paint_axis(painter, axis, edge, taken)
        return [text for _, text in taken]

    def _paint_axis(self, painter: QPainter, axis: int, edge: Floats, taken: list[tuple[QRectF, str]]) -> None:
        metrics, middle = QFontMetricsF(painter.font()), self._point(_with(edge, axis, 0))
        right, down = self._matrix[:2, axis] * 2 / self._lengths[axis]
        outward = QPointF(-down, right)
        if QPointF.dotProduct(outward, middle - self._point(np.zeros(3))) < 0:
            outward = -outward
        painter.setPen(QPen(QColor(self._theme.muted), 1))
        reach = 0.0
        for place, text in self._ticks[axis].items():
            start, size = self._point(_with(edge, axis, place)), metrics.size(0, text)
            area = _beside(start + outward * (_TICK + 1), size, outward)
            if not any(area.adjusted(-SPACE / 2, 1, SPACE / 2, -1).intersects(other) for other, _ in taken):
                taken.append((area, text))
                reach = max(reach, _extent(size, outward))
                painter.drawLine(QLineF(start, start + outward * _TICK))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)

        title = metrics.elidedText(self._rulers[axis].title, Qt.TextElideMode.ElideRight, max(self._lengths[axis], 120))
        size = metrics.size(0, title)
        area = _beside(middle + outward * (reach + _TICK + 3), size.transposed() if axis == 2 else size, outward)
        taken.append((area, title))
        painter.save()
        painter.translate(area.center())
        painter.rotate(-90 if axis == 2 else 0)
        painter.drawText(QPointF(-size.width() / 2, metrics.capHeight() / 2), title)
        painter.restore()

    def _point(self, place: Floats) -> QPointF:
        return QPointF(*(self._matrix[:2, :3] @ place + self._matrix[:2, 3]))


def _with(point: Floats, axis: int, place: float) -> Floats:
    return np.where(np.arange(3) == axis, place, point)


def _extent(size: QSizeF, direction: QPointF) -> float:
    return abs(direction.x()) * size.width() + abs(direction.y()) * size.height()


def _beside(point: QPointF, size: QSizeF, direction: QPointF) -> QRectF:
    area = QRectF(QPointF(), size)
    area.moveCenter(point + direction * _extent(size, direction) / 2)
    return area
