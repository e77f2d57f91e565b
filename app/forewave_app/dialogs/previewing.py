"""A dialog that edits one value of options, and shows what it does as the user goes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from forewave.errors import ForewaveError
from forewave_app.forms.fields import Entry
from forewave_app.forms.form import Form
from forewave_app.query import Query
from forewave_app.runner import Runner
from forewave_app.widgets import Text

_SLOW = 150  # ms before a preview is said to be on its way


@dataclass(frozen=True)
class _Asked:
    value: Any
    work: Callable[[], Any] = field(compare=False)


class PreviewDialog(QDialog):
    """OK takes only a `value` whose preview worked, and waits for that preview if it must."""

    def __init__(self, parent: QWidget, runner: Runner, title: str, form: Form) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = form
        self.message = Text(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._query: Query[_Asked, Any] = Query(self, runner, "Previewing", lambda asked: asked.work())
        self._query.answered.connect(self._answer)
        self._faulty = self._accepting = self._closed = False
        self._slow = QTimer(self, singleShot=True, interval=_SLOW)
        self._slow.timeout.connect(lambda: self.say("Computing…"))
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        for editor in form.fields.values():
            editor.edited.connect(self.refresh)  # the form passes on only the entries that it takes
        self._just_entered = QTimer(self, singleShot=True, interval=0)
        for entry in form.findChildren(Entry):
            entry.entered.connect(lambda: self._just_entered.start())

    @property
    def value(self) -> Any:
        return self.form.value

    def work(self, value: Any) -> Callable[[], Any]:
        """What computes the preview, off the GUI thread."""
        raise NotImplementedError

    def display(self, preview: Any) -> None:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        self.form.display(value)
        self.refresh()

    def refresh(self) -> None:
        self._accepting = False
        if not self._closed:
            self._query.ask(_Asked(self.value, self.work(self.value)))
            if not self._query.current:
                self._slow.start()
            elif not self.form.refused:
                self._answer()  # the form has wiped any message
            self._enable_ok()

    def say(self, text: str, tone: str = "muted") -> None:
        self.message.setText(text)
        self.message.set_tone(tone)

    def refuse(self, error: ForewaveError) -> None:
        self._faulty = True
        self.say("" if self.form.show_problem(error) else str(error), "error")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The Enter that ends an entry shows its preview, and only the next one is OK."""
        if not (self._just_entered.isActive() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        self.form.finish_typing()
        if self.form.refused or self._closed:
            return
        if not self._query.current:
            self._accepting = True
        elif not self._faulty:
            super().accept()

    def done(self, outcome: int) -> None:
        self._closed = True
        self._query.ask(None)
        super().done(outcome)

    def _answer(self) -> None:
        if not (answer := self._query.answer):
            return
        self._slow.stop()
        self._faulty = False
        if not self.form.refused:
            self.form.display(self.value)  # wipes the message about an earlier value
        if answer.error:
            self.refuse(answer.error)
        else:
            self.display(answer.value)
        self._enable_ok()
        if self._accepting and self._query.current:
            self._accepting = False
            self.accept()

    def _enable_ok(self) -> None:
        self.ok.setEnabled(not self.form.refused and not (self._faulty and self._query.current))
