"""Make the manual's pictures from the real window. It needs a display; xvfb-run will do.

python packaging/run.py python packaging/screenshots.py [NAME ...]
"""

import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QImage

from forewave_app import theme
from forewave_app.desktop import application
from forewave_app.launch import open_window
from forewave_app.panels.adviser import Adviser

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


@dataclass(frozen=True)
class Picture:
    """A sample and the view under its graph. Each of the `pins` is set and pinned before the `options` are set."""

    sample: str
    view: str
    options: dict = field(default_factory=dict)
    pins: tuple[dict, ...] = ()
    colours: theme.Theme = theme.LIGHT


PICTURES = {
    "window": Picture("three-sinusoids", "spectrum", {"holdout": 160, "n": 200}),
    "forecast": Picture(
        "co2", "compare", {"procedure": "predict", "order": 110}, ({"holdout": 260, "order": 20}, {"procedure": "auto"})
    ),
    "extend": Picture("fid", "spectrum"),
    "known-inputs": Picture("ice-cream", "effects"),
    "modes": Picture("beam", "modes"),
    "system": Picture("motor", "bode"),
    "repair": Picture("damaged-melody", "repairs", colours=theme.DARK),
    "surface": Picture("three-sinusoids", "surface", {"n": 64}, colours=theme.DARK),
}


def settle(app, window):
    rested = time.monotonic() + 0.5
    while time.monotonic() < rested:
        app.processEvents()
        time.sleep(0.005)
        if not window.runner.idle:
            rested = time.monotonic() + 0.5


def with_256_colours(image):
    """The commonest colours exactly, and then the commonest of the rest, rounded. The file is a third of the size."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32)

    def commonest(values, count):
        colours, counts = np.unique(values, return_counts=True)
        return colours[np.argsort(-counts)[:count]]

    exact = commonest(pixels, 48)
    rounded = commonest(pixels[~np.isin(pixels, exact)] & 0xFFF0F0F0 | 0x080808, 208)
    palette = [*exact.tolist(), *rounded.tolist()]
    return image.convertToFormat(QImage.Format.Format_Indexed8, palette, Qt.ImageConversionFlag.AvoidDither)


def main(settings, names):
    app = application("Screenshots need a display.")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
    IMAGES.mkdir(exist_ok=True)
    for name in names:
        picture = PICTURES[name]
        window = open_window(app, None, picture.sample)
        window.findChild(Adviser).blockSignals(True)  # its note would come at no fixed time
        theme.apply(app, picture.colours)
        window.resize(1366, 768)
        for options in picture.pins:
            window.document.set_options(options)
            window.document.edit("Pins", window.document.project.with_pin())
        window.document.set_options(picture.options)
        window.pane.show_view(picture.view)
        window.pane.buttons["enlarge"].setChecked(picture.view == "surface")
        settle(app, window)
        with_256_colours(window.grab().toImage()).save(str(IMAGES / f"{name}.png"))
        window.hide()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, sys.argv[1:] or PICTURES)
