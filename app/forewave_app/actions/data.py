"""The main data table: generating it, editing it, and replacing it with the output."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from forewave.data.table import Table
from forewave.io.infer.pick import ReadOptions
from forewave.project import Project
from forewave.wording import counted, listed
from forewave_app.actions.files import go_to
from forewave_app.dialogs.data_table import DataTable
from forewave_app.dialogs.generator import GeneratorDialog
from forewave_app.document import State
from forewave_app.page import ALONG_X
from forewave_app.window import Window


def generate(window: Window) -> None:
    def take() -> None:
        project = Project(dialog.table, ReadOptions(x=1, y=2)).using(window.document.project.active)
        go_to(window, "Generate Signal", State(project, generated=True))

    dialog = GeneratorDialog(window)
    dialog.accepted.connect(take)
    dialog.open()


def show_table(window: Window) -> None:
    table = window.findChild(DataTable) or DataTable(window)
    table.show()
    table.activateWindow()


def accept_output(window: Window) -> None:
    fit, content, project = window.analysis.fit, window.analysis.content, window.document.project
    if content not in ALONG_X and "extended" in window.analysis.page.contents:
        content = "extended"  # a table of modes is no series to go on with
    window.runner.submit("ok", "Fitting", lambda: fit.outcome().table(content), partial(_offer, window, project))


def _offer(window: Window, project: Project, output: Table) -> None:
    if project != window.document.project:
        window.tell("The data was not replaced, as you have changed it or its settings since OK.")
        return
    buttons, question = QMessageBox.StandardButton, "Replace the main data table with the output?"
    box = QMessageBox(QMessageBox.Icon.Question, "Forewave", question, buttons.Ok | buttons.Cancel, window)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(
        f"The output has {counted(len(output), 'row')} of {listed(column.name for column in output.columns[:8])}. "
        "The range, the hold-out, the noise, the local options and the pins are cleared, so that nothing applies "
        "twice. Undo brings everything back."
    )
    box.button(buttons.Ok).setText("&Replace")
    box.accepted.connect(lambda: window.document.edit("OK", project.with_output(output)))
    box.open()
