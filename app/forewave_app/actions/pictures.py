"""The picture of a view, as the user has set and zoomed it: copied, exported, or in a report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QApplication

from forewave.automation.outcome import Batch, Outcome
from forewave.errors import ForewaveError
from forewave.io.formats.atomic import check_targets
from forewave.result.summary import Block
from forewave_app.dialogs.figure import FigureDialog, remembered_style
from forewave_app.dialogs.places import ask_where_to_save, suggested
from forewave_app.figures.export import Figure
from forewave_app.figures.style import KINDS, PIXELS, Style
from forewave_app.report import write_report
from forewave_app.report.graphs import graph_png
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


def save_report(window: Window) -> None:
    """The summary, the main graph and the lower view, each as it is set and zoomed."""
    state, fit = window.document.state, window.analysis.fit
    proposed = suggested(window, f"{state.project.table.title} report.rtf")
    if not (path := ask_where_to_save(window, "Report", proposed)):
        return
    lower = [] if window.pane.collapsed else [window.pane.live(window.pane.key)]
    recipes, sources = [_recipe(live) for live in (window.graph, *lower)], tuple(filter(None, [state.file]))

    def work() -> tuple[Outcome, list[Figure], list[Block]]:
        check_targets([path], sources)
        result, figures = fit.outcome().result, []
        for recipe in recipes:
            with suppress(ForewaveError):  # a view that has nothing to show is left out
                figures.append(recipe(result))
        return Outcome(state.project.table.title, model=result.title, notes=result.notes), figures, result.blocks()

    def write(made: tuple[Outcome, list[Figure], list[Block]]) -> None:
        outcome, figures, blocks = made
        outcome = replace(outcome, attachment=[*map(graph_png, figures), *blocks])
        with _saving(window, path):
            write_report(Batch((outcome,), fit.project.settings, sources=sources), path, single=True)

    window.runner.submit(("report", path), "Saving", work, write, role="saving")


def _recipe(live: LiveView) -> Callable[[Any], Figure]:
    """From a result to a figure of this view as it is now. It may run on any thread."""
    kind, options, zoom = type(live.view), live.view.options, live.view.zoom()
    return lambda result: Figure(kind, options, kind.compute(result, options), zoom)


def _with_figure(window: Window, live: LiveView | None, use: Callable[[Figure], None]) -> None:
    """The figure is of the result that matches the settings, even if the view is still catching up."""
    recipe, fit = _recipe(live or window.pane.focused or window.graph), window.analysis.fit
    window.runner.submit("figure", "Drawing", lambda: recipe(fit.outcome().result), use)


def _save(window: Window, figure: Figure, extension: str, style: Style) -> None:
    proposed = suggested(window, figure.kind.title + extension)
    if path := ask_where_to_save(window, KINDS[extension], proposed, KINDS):
        with _saving(window, path):
            figure.save(path, style)


@contextmanager
def _saving(window: Window, path: Path) -> Iterator[None]:
    try:
        yield
    except ForewaveError as error:
        window.complain(str(error))
    else:
        window.tell(f"Saved {path}.")
