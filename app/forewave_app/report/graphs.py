"""A report's graphs, as small PNG files: there may be thousands in one document."""

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from forewave_app.figures.export import Figure
from forewave_app.figures.style import Style

_SIZE = Style(1200, 530)  # 180 dots an inch on the page
_QUALITY = 60  # light compression, at half the time
_EXACT = 32  # the commonest colours: those of areas and solid lines
_SHADE = 0xF0F0F0  # colours that agree in these bits share an entry of the palette


def graph_png(figure: Figure) -> bytes:
    image, buffer = figure.image(_SIZE), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.convertToFormat(QImage.Format.Format_Indexed8, _palette(image)).save(buffer, "PNG", _QUALITY)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _palette(image: QImage) -> list[int]:
    """Qt's own is a coarse cube, in which the pale bands and grid lines vanish."""
    pixels = np.frombuffer(image.constBits(), np.uint32)[::7]
    colours, counts = np.unique(pixels, return_counts=True)
    ranked = colours[np.argsort(-counts)]
    shades = ranked[np.sort(np.unique(ranked & _SHADE, return_index=True)[1])]
    return list(dict.fromkeys([*ranked[:_EXACT].tolist(), *shades.tolist()]))[:256]
