"""Procedures, views and help."""

from PySide6.QtWidgets import QMessageBox

from forewave import __version__
from forewave_app.dialogs.manual import Manual
from forewave_app.window import Window


def use_procedure(window: Window, keyword: str) -> None:
    window.document.set_options({"procedure": keyword})


def show_view(window: Window, key: str) -> None:
    window.pane.show_view(key)


def toggle_pane(window: Window) -> None:
    window.pane.toggle()


def show_manual(window: Window) -> None:
    manual = window.findChild(Manual) or Manual(window)
    manual.show()
    manual.raise_()


def about(window: Window) -> None:
    words = "Linear prediction of sampled signals.<br>Built on NumPy, SciPy, Qt for Python and pyqtgraph."
    QMessageBox.about(window, "About Forewave", f"<h3>Forewave {__version__}</h3><p>{words}</p>")


def close(window: Window) -> None:
    window.close()
