"""A form made from option declarations."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from forewave.errors import ForewaveError
from forewave.options.declarations import Option, Options
from forewave_app.forms.fields import Entry, Field, field_for
from forewave_app.theme import SPACE
from forewave_app.widgets import Text


class Form(QWidget):
    """Edits the named options of `value` (default: all). A wrong entry is explained beside it, and changes nothing.

    `edited` carries the changes, and whether they continue a drag or a run of typing.
    """

    edited = Signal(object, bool)

    def __init__(
        self, value: Options, names: Iterable[str] | None = None, make_field: Callable[[Option], Field] = field_for
    ) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._labels: dict[str, Text] = {}
        self.problems: dict[str, Text] = {}
        self.refused: str | None = None
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setHorizontalSpacing(SPACE)
        self.grid.setVerticalSpacing(SPACE // 2)
        self.grid.setColumnStretch(1, 1)
        for name in value.options() if names is None else names:
            self._add(make_field(value.options()[name]))
        self.display(value)

    def display(self, value: Any, resolved: Mapping[str, Any] | None = None) -> None:
        if value != getattr(self, "value", None):
            self.refused = None
        self.value, self._resolved = value, resolved or {}
        unused = value.unused()
        for name, field in self.fields.items():
            if name != self.refused:
                field.display(getattr(value, name), self._resolved.get(name))
                self.problems[name].say("")
            for widget in (field, self._labels[name]):
                widget.setEnabled(name not in unused)
                widget.setToolTip(f"<p>{html.escape(unused.get(name, field.option.help))}</p>")

    def finish_typing(self) -> None:
        for entry in self.findChildren(Entry):
            entry.finish()

    def show_problem(self, error: ForewaveError) -> bool:
        """Put the message beside its cause, if that is on this form."""
        if error.option in self.problems:
            self.problems[error.option].say(str(error))
        return error.option in self.problems

    def _add(self, field: Field) -> None:
        name, line = field.option.name, 2 * len(self.fields)
        self.fields[name] = field
        self._labels[name] = label = Text(field.option.label)
        self.problems[name] = Text(tone="error", wrap=True)
        label.setBuddy(field)
        label.setMinimumHeight(self.fontMetrics().height() + SPACE)
        self.grid.addWidget(label, line, 0, Qt.AlignmentFlag.AlignTop)
        self.grid.addWidget(field, line, 1)
        self.grid.addWidget(self.problems[name], line + 1, 0, 1, 2)
        field.edited.connect(lambda value, continues: self._edit(name, value, continues))

    def _edit(self, name: str, entry: Any, continues: bool) -> None:
        try:
            changes = {name: self.fields[name].checked(entry)}
            value = self.value.changed(**changes)
        except ForewaveError as error:
            self.refused = name
            self.problems[name].say(str(error))
            return
        self.refused = None
        self.display(value, self._resolved)
        self.edited.emit(changes, continues)
