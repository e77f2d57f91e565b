"""What is drawn of a mesh: its colours, and its triangles or wires in a cube from -1 to 1."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Floats, Ints
from forewave_app.theme import Theme

_SHADES = 256
_LIGHT = np.array([-0.45, -0.5, 0.74])
_RELIEF = 0.12  # slopes are lit as if gentler, or a fast wave would be all shadow
_WIRES = 32
_ROUGH = 24, 128  # points along the orders, and along x


@dataclass(frozen=True, eq=False)
class Solid:
    """`wires` holds a pair of indices for each line; the faces then only hide the lines behind them."""

    points: NDArray[np.float32]
    colours: NDArray[np.uint8]
    faces: NDArray[np.uint32]
    wires: NDArray[np.uint32] | None


@cache
def _palette(theme: Theme) -> NDArray[np.uint8]:
    return np.array([theme.along(fraction).getRgb() for fraction in np.linspace(0, 1, _SHADES)], dtype=np.uint8)


def coloured(heights: Floats, theme: Theme) -> NDArray[np.uint8]:
    """RGBA for heights from 0 to 1."""
    return np.take(_palette(theme), np.rint(heights * (_SHADES - 1)).astype(np.intp), axis=0)


def solid_of(heights: Floats, theme: Theme, *, wire: bool, rough: bool = False) -> Solid:
    """A `rough` one has only some of the points, so that it turns quickly."""
    colours, steps = coloured(heights, theme), np.linspace(-1, 1, len(heights))
    if not wire:
        colours[..., :3] = colours[..., :3] * _brightness(heights)[..., None]
    rows, columns = (_evenly(len(heights), most if rough else len(heights)) for most in _ROUGH)
    points = np.dstack([*np.meshgrid(steps, steps), 2 * heights - 1])[rows][:, columns].astype(np.float32)
    index = np.arange(len(rows) * len(columns), dtype=np.uint32).reshape(len(rows), -1)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    faces = np.dstack([a, b, c, b, d, c]).reshape(-1, 3)
    return Solid(
        points.reshape(-1, 3), colours[rows][:, columns].reshape(-1, 4), faces, _wires(index) if wire else None
    )


def _evenly(count: int, most: int) -> Ints:
    return np.rint(np.linspace(0, count - 1, min(count, most))).astype(np.int64)


def _brightness(heights: Floats) -> Floats:
    across, along = np.gradient(_RELIEF * heights, 1 / len(heights))
    facing = (_LIGHT[2] - _LIGHT[0] * along - _LIGHT[1] * across) / np.sqrt(1 + along**2 + across**2)
    return np.asarray(np.clip(0.72 + 0.34 * facing, 0.5, 1))


def _wires(index: Any) -> NDArray[np.uint32]:
    """A fine mesh gives smoother wires, not more of them."""
    lines = [grid[_evenly(len(grid), _WIRES)] for grid in (index, index.T)]
    return np.concatenate([np.dstack([each[:, :-1], each[:, 1:]]).ravel() for each in lines])
