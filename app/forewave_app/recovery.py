"""A copy of unsaved work, which the next start offers if this process is killed."""

import json
import secrets
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from forewave.errors import ForewaveError
from forewave.io.formats.archive import EXTENSION
from forewave.project import open_project, save_project
from forewave_app import actions
from forewave_app.document import State
from forewave_app.window import Window

_DELAY = 2000  # ms from a change to its copy


def usual_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


class Copy:
    """A project file, and a lock that tells other windows whether its owner still runs."""

    def __init__(self, path: Path) -> None:
        self.path, self._names = path, path.with_suffix(".json")
        self.lock = QLockFile(f"{path}.lock")
        self.lock.setStaleLockTime(0)  # only the end of its process frees it

    def read(self) -> State:
        """The work, with the names of its data file and its project file."""
        project, names = open_project(self.path), [None, None]
        with suppress(OSError, ValueError):  # the work is whole without them
            names = json.loads(self._names.read_bytes())
        file, path = (Path(name) if name else None for name in names)
        return State(replace(project, file=file), path=path)

    def write(self, state: State | None) -> None:
        """None removes the files, and any half-written draft."""
        try:
            if state is None:
                for path in self.path.parent.glob(f"*{self.path.stem}*{EXTENSION}"):
                    path.unlink()
                self._names.unlink(missing_ok=True)
            else:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                if not self.lock.isLocked():
                    self.lock.tryLock(0)
                save_project(state.project, self.path)
                self._names.write_text(json.dumps([name and str(name) for name in (state.file, state.path)]))
        except OSError as error:
            raise ForewaveError(f"{self.path.parent}: {error.strerror}.") from None

    def discard(self) -> None:
        with suppress(ForewaveError):
            self.write(None)
        self.lock.unlock()


class Recovery(QObject):
    def __init__(self, window: Window, folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self.copy = Copy(folder / f"{secrets.token_hex(16)}{EXTENSION}")
        self._written: State | None = None
        self._writing = self._warned = False
        self._delay = QTimer(self, singleShot=True, interval=_DELAY)
        self._delay.timeout.connect(self.update)
        window.document.changed.connect(self._schedule)
        window.document.stack.cleanChanged.connect(self._schedule)

    def update(self) -> None:
        """Make the copy match the window. A write is never cut short, or steady editing would leave no copy."""
        document = self._window.document
        unsaved = None if document.stack.isClean() else document.state
        if unsaved != self._written and not self._writing:
            self._writing = True
            work, done = partial(self.copy.write, unsaved), partial(self._note_written, unsaved)
            self._window.runner.submit(self, "Keeping a copy", work, done, self._warn, "background")

    def offer(self) -> None:
        """Ask about the newest copy whose window is gone."""
        paths = sorted(self._folder.glob(f"[0-9a-f]*{EXTENSION}"), key=lambda path: -path.stat().st_mtime)
        copies = (Copy(path) for path in paths if path != self.copy.path)
        if left := next((copy for copy in copies if copy.lock.tryLock(0)), None):
            read, ask = left.read, partial(self._ask, left)
            self._window.runner.submit(left, "Reading", read, ask, partial(self._set_aside, left), "background")

    def _schedule(self) -> None:
        if not self._delay.isActive():
            self._delay.start()

    def _note_written(self, state: State | None, _: None) -> None:
        self._written, self._writing = state, False
        self._schedule()

    def _warn(self, error: ForewaveError) -> None:
        self._writing = False
        if not self._warned:
            self._warned = True
            self._window.tell(f"No recovery copy can be kept, so save your work often. {error}")

    def _set_aside(self, left: Copy, error: ForewaveError) -> None:
        kept = left.path.replace(left.path.with_name(f"unread-{left.path.name}"))
        self._window.complain(f"Unsaved work from an earlier run cannot be opened, and is kept as {kept}. {error}")

    def _ask(self, left: Copy, state: State) -> None:
        buttons = QMessageBox.StandardButton
        question = f"Recover the unsaved work on “{state.project.table.title}”?"
        choices = buttons.Open | buttons.Discard | buttons.Cancel
        box = QMessageBox(QMessageBox.Icon.Question, "Forewave", question, choices, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setInformativeText("Forewave was stopped before it was saved.")
        box.button(buttons.Open).setText("&Recover")
        box.button(buttons.Cancel).setText("&Not Now")
        box.finished.connect(partial(self._answer, left, state))
        box.open()

    def _answer(self, left: Copy, state: State, button: int) -> None:
        buttons, window = QMessageBox.StandardButton, self._window
        if button == buttons.Discard:
            left.discard()
            self.offer()
        elif button == buttons.Open and actions.files.go_to(window, "Recover", state):
            window.runner.drop(self)
            self.copy.discard()
            self.copy, self._written, self._writing = left, state, False  # so the work is never without a copy
        else:
            left.lock.unlock()
