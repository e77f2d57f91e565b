"""The surface from above, and the colour bar."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from forewave.arrays import Floats
from forewave.diagnostics.surface import Grid
from forewave_app.theme import SPACE, Theme
from forewave_app.views.plot import Scale
from forewave_app.views.surface.solid import coloured


def _picture(heights: Floats, theme: Theme) -> QImage:
    """The first row is at the bottom."""
    rows, columns = heights.shape
    return QImage(coloured(heights[::-1], theme).tobytes(), columns, rows, QImage.Format.Format_RGBA8888).copy()


class ColourMap(pg.GraphicsObject):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, self._area, self._image = theme, QRectF(), QImage()

    def display(self, mesh: Grid) -> None:
        self.prepareGeometryChange()
        width, height = (places[1] - places[0] for places in (mesh.x, mesh.orders))
        left, low = mesh.x[0] - width / 2, mesh.orders[0] - height / 2
        self._area = QRectF(left, low, width * len(mesh.x), height * len(mesh.orders))
        self._image = _picture(mesh.heights, self._theme)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area

    def paint(self, painter: QPainter, *_: Any) -> None:
        area = painter.transform().mapRect(self._area)  # in pixels, as SVG has too few digits for dates
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, self._image)


class _Strip(pg.GraphicsWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._image = _picture(np.linspace(0, 1, 256)[:, None], theme)
        self.setFixedWidth(1.5 * SPACE)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.drawImage(self.rect(), self._image)


class ColourBar(pg.GraphicsLayout):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.scale = Scale("right", theme)
        self.setContentsMargins(SPACE, 0, 0, 5 * SPACE)
        self.layout.setSpacing(0)
        self.addItem(_Strip(theme), 0, 0)
        self.addItem(self.scale, 0, 1)
