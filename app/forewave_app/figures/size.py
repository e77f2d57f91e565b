"""The size of a figure. It imports no Qt, so that the command can declare its flags."""

import math
from dataclasses import dataclass

from forewave.options.declarations import Options, option
from forewave.options.kinds import Integer

_PAGE = 800 * 450  # the area that text and lines are laid out for
_LEAST = 480, 240


@dataclass(frozen=True)
class Size(Options):
    """More pixels give a finer figure, not smaller text. SVG and PDF take only the shape."""

    width: int = option(1600, Integer(200, 8000), "Width", "The figure's width in pixels.")
    height: int = option(900, Integer(200, 8000), "Height", "The figure's height in pixels.")

    @property
    def scale(self) -> float:
        natural = max(1.0, math.sqrt(self.width * self.height / _PAGE))
        return min(natural, self.width / _LEAST[0], self.height / _LEAST[1])

    @property
    def page(self) -> tuple[int, int]:
        return round(self.width / self.scale), round(self.height / self.scale)


USUAL = Size()
