"""The surface in three dimensions, turned and zoomed with the mouse or the keys."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QFontMetricsF, QGuiApplication, QPainter

from forewave.arrays import Floats
from forewave_app.theme import SPACE, Theme
from forewave_app.views.surface.cage import Cage, Ruler
from forewave_app.views.surface.camera import Camera
from forewave_app.views.surface.solid import Solid, solid_of

if TYPE_CHECKING:
    from forewave_app.views.surface.opengl import Renderer

_DEGREES = 0.4  # for each pixel of a drag
_STEP = 5  # degrees for a key
_REST = 150  # ms after a move, before the picture is drawn finely
_MOVING_DOTS = 400_000  # the most that a processor draws in time, where there is no graphics card


@cache
def renderer() -> "Renderer | None":
    """None where there is no OpenGL."""
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    try:
        from forewave_app.views.surface.opengl import Renderer

        return Renderer()
    except Exception:  # a missing library or a poor driver can raise anything
        return None


class Stage(pg.GraphicsWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.camera = Camera()
        self.words: list[str] = []  # the labels last drawn
        self._shown: tuple[Solid, Solid, list[Ruler]] | None = None
        self._moving = QTimer(self, singleShot=True, interval=_REST)
        self._moving.timeout.connect(self.update)
        self.setFlag(self.GraphicsItemFlag.ItemClipsToShape)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def display(self, heights: Floats, rulers: list[Ruler], *, wire: bool) -> None:
        fine, rough = (solid_of(heights, self._theme, wire=wire, rough=rough) for rough in (False, True))
        self._shown = fine, rough, rulers
        self.update()

    def look(self, camera: Camera) -> None:
        self.camera = camera
        self._moving.start()
        self.update()

    def press(self, key: int) -> bool:
        """Whether the key is one of those that move the camera."""
        keys, camera = Qt.Key, self.camera
        moves: dict[int, Camera] = {
            keys.Key_Left: camera.turned(-_STEP, 0),
            keys.Key_Right: camera.turned(_STEP, 0),
            keys.Key_Up: camera.turned(0, -_STEP),
            keys.Key_Down: camera.turned(0, _STEP),
            keys.Key_Plus: camera.zoomed(1.25),
            keys.Key_Equal: camera.zoomed(1.25),
            keys.Key_Minus: camera.zoomed(0.8),
            keys.Key_Home: Camera(),
        }
        if key in moves:
            self.look(moves[key])
        return key in moves

    def mouseDragEvent(self, event: Any) -> None:
        event.accept()
        step, room = event.pos() - event.lastPos(), self._room()
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.look(self.camera.turned(_DEGREES * step.x(), _DEGREES * step.y()))
        else:
            self.look(self.camera.moved(step.x() / room.width(), step.y() / room.height()))

    def mouseClickEvent(self, event: Any) -> None:
        if event.double():
            event.accept()
            self.look(Camera())

    def wheelEvent(self, event: Any) -> None:
        room = self._room()
        offset = event.pos() - room.center()
        self.look(self.camera.zoomed(1.0015 ** event.delta(), (offset.x() / room.width(), offset.y() / room.height())))

    def paint(self, painter: QPainter, *_: Any) -> None:
        size = self.size().toSize()
        if not self._shown or size.isEmpty() or not (drawer := renderer()):
            return
        fine, rough, rulers = self._shown
        matrix = self.camera.matrix(self._room())
        to_clip = np.diag([2 / size.width(), -2 / size.height(), 1, 1])
        to_clip[:2, 3] = -1, 1
        ratio, moving = painter.device().devicePixelRatioF(), self._moving.isActive()
        if self._exportOpts is not False:
            ratio = max(ratio, 2.5)
        elif moving:
            ratio = min(ratio, (_MOVING_DOTS / size.width() / size.height()) ** 0.5)
        image = drawer.image(rough if moving else fine, to_clip @ matrix, size, ratio, smooth=not moving)

        cage = Cage(rulers, matrix, self._theme)
        painter.setFont(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not moving)
        cage.paint_walls(painter)
        painter.drawImage(QRectF(0, 0, size.width(), size.height()), image)
        self.words = cage.paint_axes(painter)

    def _room(self) -> QRectF:
        """What the labels leave to the cube."""
        metrics = QFontMetricsF(self.font())
        texts = [text for ruler in self._shown[2] for text in ruler.ticks(100).values()] if self._shown else []
        side = max(map(metrics.horizontalAdvance, [*texts, "000"])) + metrics.height() + 2 * SPACE
        room: QRectF = self.rect().adjusted(side, SPACE / 2, -side - 2 * SPACE, -2 * metrics.height() - SPACE)
        room.setSize(room.size().expandedTo(QRectF(0, 0, SPACE, SPACE).size()))
        return room
