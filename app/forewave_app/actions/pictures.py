"""Copying and exporting the picture of a view, as the user has set and zoomed it."""

from collections.abc import Callable

from PySide6.QtWidgets import QApplication

from forewave.errors import ForewaveError
from forewave.result import Result
from forewave_app.dialogs.figure import FigureDialog, remembered_style
from forewave_app.dialogs.places import ask_where_to_save, suggested
from forewave_app.figures.export import Figure
from forewave_app.figures.style import KINDS, PIXELS, Style
from forewave_app.views.live import LiveView
from forewave_app.window import Window


def copy(window: Window, live: LiveView | None = None) -> None:
    def offer(figure: Figure) -> None:
        try:
            QApplication.clipboard().setImage(figure.image(remembered_style(), most_pixels=PIXELS.high))
        except ForewaveError as error:
            window.complain(str(error))
        else:
            window.tell(f"Copied a picture: {figure.kind.title}.")

    _with_figure(window, live, offer)


def export(window: Window, live: LiveView | None = None) -> None:
    def ask(figure: Figure) -> None:
        dialog = FigureDialog(figure, window)
        dialog.accepted.connect(lambda: _save(window, figure, dialog.format.currentData(), dialog.form.value))
        dialog.open()

    _with_figure(window, live, ask)


def _with_figure(window: Window, live: LiveView | None, use: Callable[[Figure], None]) -> None:
    """The figure is of the result that matches the settings, even if the view is still catching up."""
    view = (live or window.pane.focused or window.graph).view
    kind, options, zoom = type(view), view.options, view.zoom()

    def make(result: Result) -> None:
        window.runner.submit(
            "figure", "Drawing", lambda: Figure(kind, options, kind.compute(result, options), zoom), use
        )

    window.analysis.when_current(make)


def _save(window: Window, figure: Figure, extension: str, style: Style) -> None:
    proposed = suggested(window, figure.kind.title + extension)
    if not (path := ask_where_to_save(window, KINDS[extension], proposed, KINDS)):
        return
    try:
        figure.save(path, style)
    except ForewaveError as error:
        window.complain(str(error))
    else:
        window.tell(f"Saved {path}.")
