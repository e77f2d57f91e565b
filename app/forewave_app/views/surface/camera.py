"""A parallel projection of the cube from -1 to 1, stretched to fill the room that it has."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF

from forewave.arrays import Floats

_SHAPE = np.array([1.0, 0.8, 0.33])  # the cube is shown as a low box
_WIDEST, _TALLEST = 5.0, 1.3  # how far it may be stretched


@dataclass(frozen=True)
class Camera:
    """Angles are in degrees, and `shift` is in widths and heights of the room."""

    azimuth: float = 20.0
    elevation: float = 42.0
    zoom: float = 1.0
    shift: tuple[float, float] = (0.0, 0.0)

    def turned(self, right: float, down: float) -> "Camera":
        return replace(self, azimuth=(self.azimuth - right) % 360, elevation=min(max(self.elevation + down, 0), 90))

    def moved(self, right: float, down: float) -> "Camera":
        return replace(self, shift=(self.shift[0] + right, self.shift[1] + down))

    def zoomed(self, factor: float, about: tuple[float, float] = (0, 0)) -> "Camera":
        zoom = min(max(self.zoom * factor, 0.5), 20)
        x, y = (still + (shift - still) * zoom / self.zoom for shift, still in zip(self.shift, about, strict=True))
        return replace(self, zoom=zoom, shift=(x, y))

    def matrix(self, room: QRectF) -> Floats:
        """From the cube to pixels right and down, and a depth from -1 (near) to 1."""
        angles = np.radians([self.azimuth, self.elevation])
        (cos, level), (sin, tilt) = np.cos(angles), np.sin(angles)
        turn = np.array([[cos, sin, 0], [sin * tilt, -cos * tilt, -level], [-sin * level, cos * level, -tilt]]) * _SHAPE
        across, down = np.array([room.width(), room.height()]) / 2 / np.abs(turn[:2]).sum(axis=1)
        scales = self.zoom * min(across, _WIDEST * down), self.zoom * min(down, _TALLEST * across), 0.5
        matrix = np.eye(4)
        matrix[:3, :3] = turn * np.array(scales)[:, None]
        matrix[0, 3] = room.center().x() + self.shift[0] * room.width()
        matrix[1, 3] = room.center().y() + self.shift[1] * room.height()
        return matrix
