"""Draws a solid into an image with pyqtgraph.opengl.

An OpenGL widget would make Qt rebuild the window that holds it, and pyqtgraph's shaders serve one context only.
So one context, with no window, draws for every view and figure.
"""

from typing import Any

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl import GLLinePlotItem, GLMeshItem
from pyqtgraph.opengl.GLViewWidget import GLViewMixin
from PySide6.QtCore import QCoreApplication, QObject, QSize
from PySide6.QtGui import QImage, QMatrix4x4, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from forewave.arrays import Floats
from forewave_app.theme import LIGHT
from forewave_app.views.surface.solid import Solid, solid_of

_LARGEST = 4096  # dots on a side, which every driver has
_SAMPLES = 4


class Renderer(GLViewMixin, QObject):
    """Raises RuntimeError where OpenGL cannot draw."""

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self._context, self._surface = QOpenGLContext(self), QOffscreenSurface(None, self)
        self._surface.create()
        if not (self._context.create() and self._context.makeCurrent(self._surface)):
            raise RuntimeError("OpenGL is missing.")
        self.initializeGL()
        self.setBackgroundColor(0, 0, 0, 0)
        behind = {GL.GL_DEPTH_TEST: True, GL.GL_POLYGON_OFFSET_FILL: True, "glPolygonOffset": (1.5, 1.0)}
        self._faces = GLMeshItem(computeNormals=False, color=(0, 0, 0, 0), glOptions=behind)
        self._wires = GLLinePlotItem(mode="lines", glOptions="opaque")
        for item in (self._faces, self._wires):
            self.addItem(item)
        self._solid: Solid | None = None
        self._buffers: dict[tuple[int, int, bool], QOpenGLFramebufferObject] = {}
        self._matrix = QMatrix4x4()
        # pyqtgraph swallows a driver's errors, so only a picture shows that it works.
        trial = self.image(solid_of(np.full((2, 2), 0.5), LIGHT, wire=False), np.eye(4), QSize(8, 8), 1, smooth=True)
        if trial.isNull() or not trial.pixelColor(4, 4).alpha():
            raise RuntimeError("OpenGL draws nothing.")

    def image(self, solid: Solid, matrix: Floats, size: QSize, ratio: float, *, smooth: bool) -> QImage:
        """`matrix` takes the solid to clip coordinates. There are `ratio` dots to each pixel of `size`."""
        ratio = min(ratio, _LARGEST / max(size.width(), size.height()))
        dots = size * ratio
        self._context.makeCurrent(self._surface)
        if solid is not self._solid:
            self._load(solid)
        self._matrix, self._wires.width = QMatrix4x4(*matrix.ravel().tolist()), max(1.0, ratio)
        buffer = self._buffer(dots, smooth)
        buffer.bind()
        GL.glViewport(0, 0, dots.width(), dots.height())
        self.paint(region=None, viewport=None)
        image = buffer.toImage()
        self._context.doneCurrent()
        return image

    def _load(self, solid: Solid) -> None:
        self._solid = solid
        colours = {"vertexColors": solid.colours / np.float32(255)} if solid.wires is None else {}
        self._faces.setMeshData(vertexes=solid.points, faces=solid.faces, **colours)
        self._wires.setVisible(solid.wires is not None)
        if solid.wires is not None:
            self._wires.setData(pos=solid.points[solid.wires], color=solid.colours[solid.wires] / 255)

    def _buffer(self, dots: QSize, smooth: bool) -> QOpenGLFramebufferObject:
        if (key := (dots.width(), dots.height(), smooth)) not in self._buffers:
            form = QOpenGLFramebufferObjectFormat()
            form.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            form.setSamples(_SAMPLES * smooth)
            self._buffers = {key: QOpenGLFramebufferObject(dots, form)}
        return self._buffers[key]

    # What the mixin asks of the widget that it is usually part of.

    def projectionMatrix(self, *_: Any) -> QMatrix4x4:
        return self._matrix

    def viewMatrix(self) -> QMatrix4x4:
        return QMatrix4x4()

    def context(self) -> QOpenGLContext:
        return self._context

    def isValid(self) -> bool:
        return True

    def update(self) -> None:
        pass
