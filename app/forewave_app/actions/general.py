"""The Help menu."""

from PySide6.QtWidgets import QMessageBox

from forewave import __version__
from forewave_app.dialogs.manual import Manual
from forewave_app.window import Window


def show_manual(window: Window) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()


def about(window: Window) -> None:
    words = "Linear prediction of sampled signals.<br>Built on NumPy, SciPy, Qt for Python and pyqtgraph."
    QMessageBox.about(window, "About Forewave", f"<h3>Forewave {__version__}</h3><p>{words}</p>")
