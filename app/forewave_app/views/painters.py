"""Painters for figures. Plots draw in the data's units, with pens measured in the screen's pixels."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QStyleOptionGraphicsItem


def paint_scene(painter: QPainter, scene: QGraphicsScene, area: QRectF) -> None:
    """Each item sets its own clip, as Qt's SVG writer does not go back to an earlier one when the scene asks."""
    place, flag = QTransform.fromTranslate(area.left(), area.top()), QGraphicsItem.GraphicsItemFlag
    for item in scene.items(Qt.SortOrder.AscendingOrder):
        if not item.isVisible() or item.flags() & flag.ItemHasNoContents:
            continue
        clip, option = area, QStyleOptionGraphicsItem()
        option.exposedRect = item.boundingRect()
        holder, clips = item, flag.ItemClipsToShape
        while holder is not None:
            if holder.flags() & clips:
                clip = clip.intersected(place.mapRect(holder.sceneBoundingRect()))
            holder, clips = holder.parentItem(), flag.ItemClipsChildrenToShape
        painter.save()
        painter.setClipRect(clip)
        painter.setTransform(QGraphicsItem.deviceTransform(item, place))
        painter.setOpacity(item.effectiveOpacity())
        item.paint(painter, option, None)
        painter.restore()
    painter.setClipRect(painter.window())


class FinePainter(QPainter):
    """For an image of several dots a pixel, where lines would otherwise stay one dot wide."""

    def __init__(self, image: QImage) -> None:
        super().__init__(image)
        self._scale = image.devicePixelRatio()

    def setPen(self, pen: Any) -> None:
        if isinstance(pen, QPen) and pen.isCosmetic():
            pen = QPen(pen)
            # Thin lines take whole dots: they are many, and Qt draws a line of one dot ten times as fast.
            pen.setWidthF(pen.widthF() * self._scale if pen.widthF() > 1 else max(1, int(self._scale)))
        super().setPen(pen)


class FlatPainter(QPainter):
    """Writes shapes in the page's own units.

    SVG keeps six digits, too few for dates or an offset signal, and many readers ignore its unscaled strokes.
    """

    def drawPath(self, path: QPainterPath) -> None:
        self._put(path, self.pen(), self.brush())

    def fillPath(self, path: QPainterPath, brush: Any) -> None:
        self._put(path, QPen(Qt.PenStyle.NoPen), QBrush(brush))

    def drawLine(self, *ends: Any) -> None:
        self.drawLines([QLineF(*ends)])

    def drawLines(self, lines: Iterable[QLineF]) -> None:  # type: ignore[override]
        path = QPainterPath()
        for line in lines:
            path.moveTo(line.p1())
            path.lineTo(line.p2())
        self._put(path, self.pen(), QBrush())

    def drawRect(self, *corners: Any) -> None:
        self.drawPolygon(QPolygonF(QRectF(*corners)))

    def drawPolygon(self, points: Any) -> None:  # type: ignore[override]
        path = QPainterPath()
        path.addPolygon(QPolygonF(points))
        path.closeSubpath()
        self.drawPath(path)

    def _put(self, path: QPainterPath, pen: QPen, brush: QBrush) -> None:
        self.save()
        if pen.isCosmetic() or pen.style() == Qt.PenStyle.NoPen:
            path = self.transform().map(path)
            self.setWorldTransform(QTransform())  # the window stays: it scales the layout to the page
            pen.setWidthF(pen.widthF() or 1)
            pen.setCosmetic(False)
        self.setPen(pen)
        self.setBrush(brush)
        super().drawPath(path)
        self.restore()
