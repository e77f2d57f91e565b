"""What the user is working on. Every change is one undoable edit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.pick import ReadOptions, each_of
from forewave.project import Project
from forewave.reproduce import Source
from forewave_app.page import Page
from forewave_app.revisions import Revision

_UNDO_STEPS = 500


@dataclass(frozen=True)
class State:
    """`source` is None once the table is in no file; `path` is the project's own file, if it has one.

    `generated` marks a table that is as Generate Signal made it.
    All the states that come of one opening of data have the same `origin`.
    """

    project: Project
    source: Source | None = None
    path: Path | None = None
    generated: bool = False
    origin: object = field(default_factory=object, compare=False)

    @property
    def file(self) -> Path | None:
        return self.project.file


@dataclass(frozen=True)
class _Kept:
    """A state in the undo stack. Its table is kept apart, as a revision."""

    state: State
    revision: Revision

    @classmethod
    def of(cls, state: State, revision: Revision) -> "_Kept":
        return cls(replace(state, project=replace(state.project, table=Table(()))), revision)


class Document(QObject):
    changed = Signal()
    refused = Signal(object)  # the ForewaveError of an edit that could not be made

    def __init__(self, state: State, pages: Mapping[str, Page], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state, self._pages = state, pages
        self._revision = Revision(state.project.table)
        self.on_disk = {state.path: state.project} if state.path else {}  # what the project files hold
        self._saved_as: dict[object, Path] = {}  # by origin, as Undo does not take back a save
        self._overwritten: set[object] = set()  # the origins whose data file now holds something else
        self._narrowed: dict[tuple[object, ReadOptions], ReadOptions] = {}  # the columns before the last switch
        self.stack = QUndoStack(self)
        self.stack.setUndoLimit(_UNDO_STEPS)

    @property
    def project(self) -> Project:
        return self.state.project

    @property
    def source(self) -> Source | None:
        """That of the state, while its file still holds the data."""
        return None if self.state.origin in self._overwritten else self.state.source

    def push(self, text: str, state: State, continues: bool = False) -> None:
        """An edit that `continues` the last one of the same `text` is undone with it."""
        if state != self.state:
            table, revision = state.project.table, self._revision
            if table is not self.project.table:
                revision = Revision(table, revision if state.origin is self.state.origin else None)
            before, after = _Kept.of(self.state, self._revision), _Kept.of(state, revision)
            self.stack.push(_Edit(self, text, before, after, continues))

    def edit(self, text: str, project: Project, continues: bool = False) -> None:
        state = self.state if project.table is self.project.table else replace(self.state, source=None, generated=False)
        self.push(text, replace(state, project=project), continues)

    def set_options(self, changes: Mapping[str, Any], continues: bool = False) -> None:
        """Make the changes that `Project.with_options` takes, or say why they are refused."""
        try:
            project = self._with_options(changes)
        except ForewaveError as error:
            self.refused.emit(error)
            return
        if project.active != self.project.active:
            whole = self._whole_pick
            self._narrowed = {(self.state.origin, _taken_by(self._pages[project.active], whole)): whole}
        declared = {**project.pick.options(), **project.settings.options()}
        labels = {name: option.label for name, option in declared.items()} | {"pins": "Pins", "content": "Output"}
        text = next((labels[name] for name in changes if name in labels), project.settings.title)
        self.edit(text, project, continues)

    def would_change(self, changes: Mapping[str, Any]) -> bool:
        try:
            return self._with_options(changes) != self.project
        except ForewaveError:
            return False

    def _with_options(self, changes: Mapping[str, Any]) -> Project:
        project = self.project
        if (keyword := changes.get("procedure", project.active)) != project.active and keyword in self._pages:
            project = replace(project, pick=_taken_by(self._pages[keyword], self._whole_pick))
        return project.with_options(changes)

    @property
    def _whole_pick(self) -> ReadOptions:
        """With the columns that this procedure could not take, unless the user has chosen others since."""
        return self._narrowed.get((self.state.origin, self.project.pick), self.project.pick)

    def open(self, text: str, state: State) -> None:
        """Go to other data. There is nothing to save in that until it changes, unless it is in no file."""
        self.push(text, state)
        if state.source:
            self.stack.setClean()
        if state.path and state.source:  # recovered work has a project file, but is not in it
            self.on_disk[state.path] = state.project

    def note_saved(self, state: State, path: Path) -> None:
        """`state` is now in the file at `path`. The user may have gone on meanwhile."""
        self.on_disk[path], self._saved_as[state.origin] = state.project, path
        if state.project == self.project:
            self.stack.setClean()
        elif state.origin is self.state.origin:
            self.stack.resetClean()
        self._become(self.state)

    def reads_from(self, path: Path) -> bool:
        own = self.state.file
        return own is not None and own.exists() and path.exists() and own.samefile(path)

    def note_overwritten(self, path: Path) -> None:
        """If that was the data's own file, the data is now in the window alone."""
        if self.reads_from(path):
            self._overwritten.add(self.state.origin)
            self.stack.resetClean()

    def _restore(self, kept: _Kept) -> None:
        self._revision = kept.revision
        self._become(replace(kept.state, project=replace(kept.state.project, table=kept.revision.table)))

    def _become(self, state: State) -> None:
        self.state = replace(state, path=self._saved_as.get(state.origin, state.path))
        self.changed.emit()


def _taken_by(page: Page, pick: ReadOptions) -> ReadOptions:
    """Without the channels and inputs that a procedure has no control for."""
    if (channels := each_of(pick.y))[1:] and not page.channels:
        pick = pick.changed(y=channels[0], imag=None)
    return pick if page.inputs else pick.changed(regressors=None)


class _Edit(QUndoCommand):
    def __init__(self, document: Document, text: str, before: _Kept, after: _Kept, continues: bool) -> None:
        super().__init__(text)
        self._document, self._before, self._after, self._continues = document, before, after, continues

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not (isinstance(other, _Edit) and other._continues and other.text() == self.text()):
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._document._restore(self._after)

    def undo(self) -> None:
        self._document._restore(self._before)
