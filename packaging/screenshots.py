"""Make the manual's pictures from the real window. It needs a display; xvfb-run will do.

python packaging/run.py python packaging/screenshots.py
"""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings

from forewave_app import theme
from forewave_app.desktop import application
from forewave_app.launch import open_window

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
# The sample, its options, the view in the lower pane, and the theme.
PICTURES = {
    "window": ("three-sinusoids", {"x_start": 0.5, "holdout": 160, "n": 200}, "spectrum", theme.LIGHT),
    "tutorial": ("co2", {"holdout": 260}, "acf", theme.LIGHT),
    "surface": ("three-sinusoids", {"n": 64}, "surface", theme.DARK),
}


def settle(app, window):
    rested = time.monotonic() + 0.5
    while time.monotonic() < rested:
        app.processEvents()
        time.sleep(0.005)
        if not window.runner.idle:
            rested = time.monotonic() + 0.5


def main(settings):
    app = application("Screenshots need a display.")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
    IMAGES.mkdir(exist_ok=True)
    for name, (sample, options, view, colours) in PICTURES.items():
        window = open_window(app, None, sample)
        theme.apply(app, colours)
        window.resize(1366, 768)
        window.document.set_options(options)
        window.pane.show_view(view)
        window.pane.buttons["enlarge"].setChecked(view == "surface")
        settle(app, window)
        window.grab().save(str(IMAGES / f"{name}.png"))
        window.hide()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
