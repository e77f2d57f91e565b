"""The main data table: generating it, editing it, and replacing it with the output."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from forewave.io.infer.pick import ReadOptions
from forewave.project import Project, takes_input
from forewave_app.actions.files import go_to
from forewave_app.analysis import Outcome
from forewave_app.dialogs.data_table import DataTable
from forewave_app.dialogs.generator import GeneratorDialog
from forewave_app.document import State
from forewave_app.window import Window


def generate(window: Window) -> None:
    def take() -> None:
        project = Project(dialog.table, ReadOptions(x=1, y=2)).using(window.document.project.active)
        go_to(window, "Generate Signal", State(_without_input(project), generated=True))

    dialog = GeneratorDialog(window)
    dialog.accepted.connect(take)
    dialog.open()


def show_table(window: Window) -> None:
    table = window.findChild(DataTable) or DataTable(window)
    table.show()
    table.activateWindow()


def accept_output(window: Window) -> None:
    window.runner.submit("ok", "Fitting", window.analysis.fit.outcome, partial(_offer, window))


def _offer(window: Window, outcome: Outcome) -> None:
    project, result, buttons = outcome.project, outcome.result, QMessageBox.StandardButton
    if project != window.document.project:
        window.tell("The data was not replaced, as you have changed it or its settings since OK.")
        return
    question = "Replace the main data table with the output?"
    box = QMessageBox(QMessageBox.Icon.Question, "Forewave", question, buttons.Ok | buttons.Cancel, window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    average = f", averaged over {len(result.models):,} models" if result.models[1:] else ""
    box.setInformativeText(
        f"The output is {len(result.fitted):,} fitted and {result.n:,} predicted points{average}. "
        "The range, the hold-out, the noise and the local options are cleared, so that nothing applies twice. "
        "Undo brings everything back."
    )
    box.button(buttons.Ok).setText("&Replace")
    box.accepted.connect(lambda: window.document.edit("Replace Data", _without_input(project.with_output(result))))
    box.open()


def _without_input(project: Project) -> Project:
    """A table of x and y has no input column for FIR."""
    return project.using("predict") if takes_input(project.settings) else project
