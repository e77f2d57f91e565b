"""A legend in a strip above the plot, where it covers no data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter

from forewave_app.theme import SPACE, Theme

_SWATCH = 18
_RAMP = 72


@dataclass(frozen=True)
class Key:
    """A "ramp" is the theme's colour map, drawn between `text` and `end`.

    A figure can leave out a key that has a `curve`, which is a fixed keyword, together with the `items` that it names.
    """

    text: str
    colour: str | QColor = ""
    mark: Literal["line", "thick", "dash", "dot", "ring", "cross", "area", "bar", "ramp", "none"] = "line"
    end: str = ""
    curve: str = ""
    items: tuple[Any, ...] = field(default=(), compare=False)

    def naming(self, curve: str, *items: Any) -> "Key":
        return replace(self, curve=curve, items=items)


class Legend(pg.GraphicsWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.keys: tuple[Key, ...] = ()
        self._places: list[QPointF] = []
        self.setFixedHeight(0)

    def set(self, keys: Sequence[Key]) -> None:
        changed, self.keys = self.keys != tuple(keys), tuple(keys)
        if changed:
            self._flow()

    def resizeEvent(self, event: Any) -> None:
        self._flow()

    def _flow(self) -> None:
        metrics = QFontMetricsF(self.font())
        line = metrics.height() + SPACE / 2
        x = y = 0.0
        self._places = []
        for key in self.keys:
            mark = {"ramp": _RAMP + SPACE, "none": 0}.get(key.mark, _SWATCH)
            width = metrics.horizontalAdvance(key.text + key.end) + mark + SPACE / 2
            if x and x + width > self.width():
                x, y = 0.0, y + line
            self._places.append(QPointF(x, y + line / 2))
            x += width + 2 * SPACE
        self.setFixedHeight(y + line if self.keys else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        metrics = QFontMetricsF(self.font())
        for key, place in zip(self.keys, self._places, strict=True):
            x, y = place.x(), place.y()
            baseline = y + metrics.capHeight() / 2
            painter.setPen(QColor(self._theme.text))
            if key.mark == "ramp":
                painter.drawText(QPointF(x, baseline), key.text)
                x += metrics.horizontalAdvance(key.text) + SPACE * 0.75
                self._paint_ramp(painter, QRectF(x, y - 4, _RAMP, 8))
                painter.drawText(QPointF(x + _RAMP + SPACE * 0.75, baseline), key.end)
            else:
                painter.drawText(QPointF(x + (key.mark != "none") * (_SWATCH + SPACE / 2), baseline), key.text)
                _paint_mark(painter, key, x + _SWATCH / 2, y)

    def _paint_ramp(self, painter: QPainter, area: QRectF) -> None:
        gradient = QLinearGradient(area.topLeft(), area.topRight())
        for index, stop in enumerate(self._theme.ramp):
            gradient.setColorAt(index / (len(self._theme.ramp) - 1), QColor(stop))
        painter.fillRect(area, gradient)


def _paint_mark(painter: QPainter, key: Key, x: float, y: float) -> None:
    colour, half = QColor(key.colour), _SWATCH / 2 - 1
    style = Qt.PenStyle.DashLine if key.mark == "dash" else Qt.PenStyle.SolidLine
    painter.setPen(pg.mkPen(colour, width=2.5 if key.mark == "thick" else 1.3, style=style, cosmetic=False))
    painter.setBrush(colour if key.mark == "dot" else Qt.BrushStyle.NoBrush)
    strokes: dict[str, list[tuple[float, ...]]] = {
        "cross": [(-3, -3, 3, 3), (-3, 3, 3, -3)],
        "bar": [(0, -5, 0, 5), (-3, -5, 3, -5), (-3, 5, 3, 5)],
        **{mark: [(-half, 0, half, 0)] for mark in ("line", "thick", "dash")},
    }
    for left, top, right, bottom in strokes.get(key.mark, []):
        painter.drawLine(QPointF(x + left, y + top), QPointF(x + right, y + bottom))
    if key.mark in ("dot", "ring"):
        painter.drawEllipse(QPointF(x, y), 3, 3)
    elif key.mark == "area":
        painter.fillRect(QRectF(x - half, y - 5, 2 * half, 10), colour)
