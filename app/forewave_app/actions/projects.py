"""Saving the project, and copying it as code."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QProgressDialog

from forewave.io.formats.archive import EXTENSION
from forewave.procedures.procedure import Procedure
from forewave.project import is_project, save_project
from forewave.reproduce import Source, as_command, as_python
from forewave_app.dialogs.places import ask_where_to_save, remember, suggested
from forewave_app.document import Document
from forewave_app.window import Window

_Button = QMessageBox.StandardButton


def save(window: Window) -> bool:
    """Start to save, unless the user declines to name a file."""
    if path := window.document.state.path:
        _save_to(window, path)
        return True
    return save_as(window)


def save_as(window: Window) -> bool:
    state = window.document.state
    path = ask_where_to_save(window, "Project", state.path or suggested(window, state.project.table.title + EXTENSION))
    if path:
        _save_to(window, path)
    return bool(path)


def finish_saving(window: Window) -> bool:
    """Wait for the files that are being written, and tell whether all went well. The user may give up waiting."""
    runner, loop = window.runner, QEventLoop()

    def saving() -> bool:
        return any(job.role == "saving" for job in runner.jobs)

    if not saving():
        return True
    problems: list[str] = []
    box = QProgressDialog("Finishing the save…", "Don't Wait", 0, 0, window)
    box.setWindowTitle("Forewave")
    box.canceled.connect(loop.quit)
    box.setWindowModality(Qt.WindowModality.WindowModal)
    box.show()
    links = [runner.changed.connect(loop.quit), runner.problem.connect(lambda text: problems.append(text))]
    while saving() and not box.wasCanceled():
        loop.exec()
    for link in links:
        QObject.disconnect(link)
    box.hide()
    box.deleteLater()
    return not (problems or saving())


def may_close(window: Window) -> bool:
    """Whether the present work is safe, or the user lets it go."""
    if not finish_saving(window):
        return False
    state, source = window.document.state, window.document.source
    if window.document.stack.isClean():
        return True
    name = state.path.name if state.path else state.project.table.title
    lost = "changes" if state.path else "settings and local options" if source else "data and settings"
    answer = _ask(
        window,
        f"Save “{name}” as a project?" if not state.path else f"Save the changes to “{name}”?",
        f"The {lost} will be lost otherwise.",
        _Button.Discard,
    )
    return answer == _Button.Discard or (answer == _Button.Save and save(window) and finish_saving(window))


def copy_python(window: Window) -> None:
    _copy(window, as_python, "Python code")


def copy_command(window: Window) -> None:
    _copy(window, as_command, "a command")


def _save_to(window: Window, path: Path) -> None:
    state = window.document.state

    def done(_: None) -> None:
        window.document.note_saved(state, path)
        remember(window, path)
        window.tell(f"Saved {path}.")

    window.runner.submit(("save", path), "Saving", partial(save_project, state.project, path), done, role="saving")


def _ask(window: Window, question: str, reason: str, other: _Button = _Button.NoButton) -> int:
    box = QMessageBox(QMessageBox.Icon.Question, "Forewave", question, _Button.Save | other | _Button.Cancel, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setInformativeText(reason)
    box.setDefaultButton(_Button.Save)
    answer = box.exec()
    box.deleteLater()
    return answer


def _copy(window: Window, write: Callable[[Source, Procedure], str], what: str) -> None:
    document = window.document
    finish_saving(window)
    if not _source(document):
        reason = "The text names the file that holds the data, and this data is in no file yet."
        if _ask(window, "Save the project first?", reason) == _Button.Save and save(window):
            finish_saving(window)
    if source := _source(document):
        QApplication.clipboard().setText(write(source, document.project.settings))
        window.tell(f"Copied {what} that gives this result.")


def _source(document: Document) -> Source | None:
    """Where the present data can be read: where it came from, or else in a project's file."""
    source, project = document.source, document.project
    if source and not (source.path and is_project(source.path)):
        return replace(source, pick=project.pick, test=source.test if project.is_applied else None)
    test = source.test if source and project.is_applied else None
    for path, held in reversed(document.on_disk.items()):
        # The text can add to the file's choice of columns, but cannot take one back.
        columns = held.pick.given().keys() <= project.pick.given().keys()
        if held.table is project.table and columns and (test or held.test is project.test):
            return Source(path, project.pick, test=test)
    return None
