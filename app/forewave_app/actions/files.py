"""Getting data in: files, samples and the clipboard. The window keeps what it has until the new data is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from forewave.data.table import Table
from forewave.io.formats import FORMATS
from forewave.io.infer.dataset import has_choice
from forewave.io.infer.pick import ReadOptions
from forewave.io.reading import parse_text, read_tables
from forewave.project import Project, is_project, open_project
from forewave.reproduce import Source
from forewave.wording import counted
from forewave_app.actions.projects import may_close
from forewave_app.dialogs.importer import Attempt, ImportDialog, Reader
from forewave_app.dialogs.places import last_folder, recent, remember
from forewave_app.document import State
from forewave_app.widgets import menu_text
from forewave_app.window import Window

_LANE = "open"


def choose_and_open(window: Window) -> None:
    if path := _choose(window, "Open"):
        open_file(window, path)


def open_file(window: Window, path: Path) -> None:
    path = path.absolute()
    if is_project(path):
        window.runner.submit(_LANE, "Reading", partial(open_project, path), partial(_take_project, window, path))
    else:
        _read(window, path.name, Reader(partial(read_tables, path)), ReadOptions(), partial(_take, window, path))


def open_sample(window: Window, name: str) -> None:
    def take(project: Project) -> None:
        go_to(window, "Open", State(project, Source(sample=name)))

    window.runner.submit(_LANE, "Reading", partial(Project.of_sample, name), take)


def paste(window: Window) -> None:
    offered = QApplication.clipboard().mimeData()
    if files := [url.toLocalFile() for url in offered.urls() if url.isLocalFile()]:
        open_file(window, Path(files[0]))
    elif text := offered.text():
        reader = Reader(lambda layout: (parse_text(text, layout),))
        _read(window, "pasted data", reader, ReadOptions(), partial(_take, window, None))
    else:
        window.complain("The clipboard holds no text. Copy a column of numbers, or several, and paste again.")


def choose_columns(window: Window) -> None:
    """The import dialog again, for the data that is open."""
    state, project = window.document.state, window.document.project
    path = (source := window.document.source) and source.path
    if path and not is_project(path):
        reader, pick = Reader(partial(read_tables, path)), project.pick
    else:
        reader, pick = Reader(lambda _layout: (project.table,)), project.pick.changed(sheet=None)

    def take(chosen: Project) -> None:
        changed = replace(project, table=chosen.table, pick=chosen.pick)
        window.document.push("Columns", replace(state, project=changed))

    _read(window, project.table.title, reader, pick, take, always_ask=True)


def reload(window: Window) -> None:
    """Read the data's file again, keeping every setting."""
    if path := window.document.state.file:
        _replace_data(window, "Reload", path)


def replace_data(window: Window) -> None:
    if path := _choose(window, "Replace Data"):
        _replace_data(window, "Replace Data", path.absolute())


def _replace_data(window: Window, text: str, path: Path) -> None:
    document, before = window.document, window.document.project

    def take(new: Project) -> None:
        state = document.state
        if state.project.table is not before.table:  # other data has been opened meanwhile
            return
        project = replace(state.project, table=new.table, pick=new.pick, pins=new.pins, file=path)
        source = Source(path, new.pick, test=state.source.test if state.source else None)
        document.push(text, replace(state, project=project, source=source, generated=False))
        remember(window, path)
        more = len(new.table) - len(before.table)
        change = f"{abs(more):,} {'more' if more > 0 else 'fewer'} than" if more else "as many as"
        read = f"Read {counted(len(new.table), 'row')} from {path.name}, {change} before. The settings are kept."
        is_cut = more > 0 and project.settings.x_end is not None
        window.tell(read + " Clear x end if the model is to see the new rows." * is_cut)

    window.runner.submit(_LANE, "Reading", partial(before.reloaded, path), take)


def apply_to_file(window: Window) -> None:
    """Run the fitted model on another file."""
    project = window.document.project
    if path := _choose(window, "Apply to File"):
        window.runner.submit(_LANE, "Reading", lambda: project.applied_to(path).test, partial(_apply, window, path))


def toggle_applied(window: Window) -> None:
    if window.document.project.is_applied:
        _apply(window, None, None)
    else:
        apply_to_file(window)


def _apply(window: Window, path: Path | None, table: Table | None) -> None:
    state = window.document.state
    project = replace(state.project, test=table, tested=state.project.active)
    source = state.source and replace(state.source, test=path)
    window.document.push("Apply to File", replace(state, project=project, source=source))


def list_recent(window: Window, menu: QMenu) -> None:
    menu.clear()
    for name in recent(window):
        menu.addAction(menu_text(name), partial(open_file, window, Path(name)))
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)


def _choose(window: Window, title: str) -> Path | None:
    patterns = " ".join(dict.fromkeys(f"*{ending}" for format in FORMATS.values() for ending in format.extensions))
    name, _ = QFileDialog.getOpenFileName(window, title, str(last_folder(window)), f"Data ({patterns});;All files (*)")
    return Path(name) if name else None


def _read(
    window: Window,
    name: str,
    reader: Reader,
    pick: ReadOptions,
    take: Callable[[Project], None],
    always_ask: bool = False,
) -> None:
    """Read off the GUI thread, and ask only if there is a choice to make."""

    def work() -> tuple[Attempt, bool]:
        attempt = reader.attempt(pick)
        if attempt.problem:
            if attempt.problem.option is None and not (attempt.tables and has_choice(attempt.tables, pick)):
                raise attempt.problem
            return attempt, True
        return attempt, always_ask or has_choice(attempt.tables, pick)

    def done(outcome: tuple[Attempt, bool]) -> None:
        attempt, ask = outcome
        if ask:
            dialog = ImportDialog(window, window.runner, name, reader, attempt)
            dialog.accepted.connect(lambda: take(cast(Project, dialog.attempt.project)))
            dialog.open()
        else:
            take(cast(Project, attempt.project))

    window.runner.submit(_LANE, "Reading", work, done)


def _take(window: Window, path: Path | None, project: Project) -> None:
    """New data starts from the defaults, which are safe for any signal, in the procedure that is open."""
    project = replace(project, active=window.document.project.active, file=path)
    state = State(project, Source(path, project.pick) if path else None)
    if go_to(window, "Open" if path else "Paste", state) and path:
        remember(window, path)


def _take_project(window: Window, path: Path, project: Project) -> None:
    if go_to(window, "Open", State(project, Source(path, project.pick), path)):
        remember(window, path)


def go_to(window: Window, text: str, state: State) -> bool:
    """Undo brings the old state back, so only data in no file and changes to a project are worth a question."""
    old = window.document.state
    at_risk = old.path or not (window.document.source or (old.generated and state.generated))
    if at_risk and not may_close(window):
        return False
    changed = not window.document.stack.isClean()
    window.document.open(text, state)
    if changed and not at_risk:
        window.tell(f"Undo goes back to “{old.project.table.title}” with its settings.")
    return True
