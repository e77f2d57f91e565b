"""A dialog that edits one value of options, and shows what it does as the user goes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from forewave.errors import ForewaveError
from forewave_app.forms.fields import Entry
from forewave_app.forms.form import Form
from forewave_app.runner import Runner
from forewave_app.widgets import Text

# In a drag each change would cancel the preview of the one before, so a preview gets this long to finish.
_PATIENCE = 150  # ms


class PreviewDialog(QDialog):
    """OK takes only a `value` whose preview worked, and waits for that preview if it must."""

    def __init__(self, parent: QWidget, runner: Runner, title: str, form: Form) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form, self._runner = form, runner
        self.message = Text(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.ok = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        self._asked = self._answered = None
        self._faulty = self._accepting = self._closed = False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._patience.timeout.connect(self._hurry)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        for field in form.fields.values():
            field.edited.connect(self.refresh)  # the form passes on only the entries that it takes
        self._just_entered = QTimer(self, singleShot=True, interval=0)
        for entry in form.findChildren(Entry):
            entry.entered.connect(lambda: self._just_entered.start())
        runner.cancelled.connect(self._ask_again)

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
        if not self._patience.isActive():
            self._ask()
        if self._faulty and self._answered == self.value:
            self._ask_again()  # the form has wiped the message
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
        if self._answered != self.value:
            self._accepting = True
        elif not self._faulty:
            super().accept()

    def done(self, outcome: int) -> None:
        self._closed = True
        self._patience.stop()
        self._runner.drop(self)
        super().done(outcome)

    def _ask(self) -> None:
        value = self.value
        if value != self._asked and not self._closed:
            self._asked, self._answered = value, None
            self._patience.start()
            done, failed = (partial(self._answer, value, show) for show in (self.display, self.refuse))
            self._runner.submit(self, "Previewing", self.work(value), done, failed)

    def _ask_again(self) -> None:
        self._asked = None
        self._ask()

    def _hurry(self) -> None:
        self.say("Computing…")
        self._ask()

    def _answer(self, value: Any, show: Callable[[Any], None], outcome: Any) -> None:
        self._patience.stop()
        self._answered, self._faulty = value, False
        if not self.form.refused:
            self.form.display(self.value)  # wipes the message about an earlier value
        show(outcome)
        self._ask()
        self._enable_ok()
        if self._accepting and self._answered == self.value:
            self._accepting = False
            self.accept()

    def _enable_ok(self) -> None:
        self.ok.setEnabled(not self.form.refused and not (self._faulty and self._answered == self.value))
