"""One editor for each kind of option."""

from collections.abc import Collection, Mapping
from typing import Any, cast

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QCheckBox, QComboBox, QSizePolicy, QSlider, QWidget

from forewave.data.axis import Axis
from forewave.errors import ForewaveError
from forewave.options.declarations import Option
from forewave.options.kinds import Choice, Flag, Floor, Integer, Number, Position
from forewave_app.forms import lengths
from forewave_app.widgets import Text, TickList, decimal_mark, menu_of, row

_TYPING_PAUSE = 500  # ms


class Field(QWidget):
    """`edited` carries a value or its text, unchecked, and whether it continues a drag or a run of typing.

    `axis` is that of the data, once it is known. An option that `is_length` counts samples on it.
    `is_complex` says whether the data is.
    """

    edited = Signal(object, bool)
    view_wanted = Signal(str)  # the key of a view on which the option can be set

    def __init__(self, option: Option) -> None:
        super().__init__()
        self.option = option
        self.axis: Axis | None = None
        self.is_length = self.is_complex = False

    def checked(self, entry: Any) -> Any:
        """The value of an entry, in which lengths and positions may have a unit."""
        if isinstance(entry, str) and self.axis is not None:
            if self.is_length:
                entry = lengths.in_samples(entry, self.axis)
            elif isinstance(self.option.kind, Position):
                entry = lengths.in_x(entry, self.axis)
        return self.option.check(entry)

    def display(self, value: Any, resolved: Any = None) -> None:
        """Show `value`. For an option that is left out, `resolved` is what was used in its place."""
        raise NotImplementedError


class _Scrollable:
    """The wheel scrolls the panel, and changes only the control that has the focus."""

    def wheelEvent(self: Any, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)  # type: ignore[misc]
        else:
            event.ignore()


class ComboBox(_Scrollable, QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)


class TickBox(ComboBox):
    """Names the ticked items, and opens on a list of them all."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.list = TickList(name)
        self.ticked = self.list.ticked
        self._menu = menu_of(self, self.list)
        self.addItem("")

    def display(self, labels: Mapping[Any, str], ticked: Collection[Any]) -> None:
        self.list.display(labels, ticked)
        self.setItemText(0, ", ".join(label for key, label in labels.items() if key in ticked) or "None")

    def showPopup(self) -> None:
        self.list.setFixedWidth(max(self.width(), min(self.list.sizeHintForColumn(0) + 24, 2 * self.width())))
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.list.setFocus()


class Slider(_Scrollable, QSlider):
    """`moved` is sent for the user's changes alone."""

    moved = Signal(object, bool)

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._dragged = False
        self.sliderReleased.connect(lambda: setattr(self, "_dragged", False))
        self.valueChanged.connect(self._move)

    def display(self, value: int, highest: int) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setRange(1, max(highest, value))
            self.setValue(value)
            self.blockSignals(False)

    def _move(self, value: int) -> None:
        continues, self._dragged = self._dragged, self.isSliderDown()
        self.moved.emit(value, continues)


class Entry(_Scrollable, QAbstractSpinBox):
    """Free text with step arrows, so that a wrong entry gets a message where a spin box would swallow the keys."""

    entered = Signal(str, bool)
    paused = Signal(str, bool)
    stepped = Signal(int)

    def __init__(self, name: str, *, arrows: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.digits = 3
        if not arrows:
            self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self._typing = self._sent = False
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._rest)
        self.lineEdit().textEdited.connect(self._type)
        self.editingFinished.connect(self.finish)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * (self.digits + 4)), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def display(self, text: str, placeholder: str = "") -> None:
        self.lineEdit().setPlaceholderText(placeholder)
        if not self._typing and text != self.text():
            self.lineEdit().setText(text)

    def finish(self) -> None:
        self._pause.stop()
        if self._typing:
            continues, self._typing, self._sent = self._sent, False, False
            self.entered.emit(self.text().strip(), continues)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._is_for_window(cast(QKeyEvent, event)):
            self.finish()
            return False
        return super().event(event)

    def _is_for_window(self, key: QKeyEvent) -> bool:
        """The focus stays here after a change, which is just when users undo it or copy its outcome."""
        keys = QKeySequence.StandardKey
        if key.matches(keys.Paste):
            return "\n" in QApplication.clipboard().text().strip()
        if key.matches(keys.MoveToEndOfLine):  # on X11 that is also Ctrl+E
            return bool(key.modifiers() & Qt.KeyboardModifier.ControlModifier)
        settled = self._sent or not self._typing
        in_part = self.lineEdit().selectedText() not in ("", self.text())
        return settled and (
            key.matches(keys.Undo) or key.matches(keys.Redo) or (key.matches(keys.Copy) and not in_part)
        )

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self.finish()
        self.stepped.emit(steps)

    def _type(self) -> None:
        self._typing = True
        self._pause.start()

    def _rest(self) -> None:
        continues, self._sent = self._sent, True
        self.paused.emit(self.text().strip(), continues)


class TextField(Field):
    """Typed as on the command line. Empty means the default."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.entry = Entry(option.label, arrows=isinstance(option.kind, Integer | Number))
        self.entry.entered.connect(self._enter)
        self.entry.paused.connect(self._try)
        self.entry.stepped.connect(self._step)
        self.unit = Text(tone="muted")
        self.line = row(self.entry, self.unit)
        self.line.setStretch(0, 1)
        self.setLayout(self.line)
        self.setFocusProxy(self.entry)
        self._value: Any = None

    def display(self, value: Any, resolved: Any = None) -> None:
        self._value = resolved if value is None else value
        kind, unset = self.option.kind, self.option.unset
        hint = unset if resolved is None else f"{unset} ({kind.text(resolved)})"
        self.entry.display("" if value is None else kind.text(value), hint)
        self.unit.say(self._unit(self.axis) if self.axis is not None else "")

    def _unit(self, axis: Axis) -> str:
        if isinstance(self.option.kind, Position):
            return "" if axis.is_dates else axis.unit[:8]
        return lengths.duration(self._value, axis) if self.is_length and isinstance(self._value, int | float) else ""

    def read(self, text: str) -> Any:
        if not text or text.lower() == self.option.unset.lower():
            return self.option.default
        if isinstance(self.option.kind, Number | Position | Floor):
            return text.replace(decimal_mark(), ".")
        return text

    def _enter(self, text: str, continues: bool) -> None:
        self.edited.emit(self.read(text), continues)

    def _try(self, text: str, continues: bool) -> None:
        """Follow the typing, but do not scold a half-typed value."""
        try:
            self.checked(self.read(text))
        except ForewaveError:
            return
        self._enter(text, continues)

    def _step(self, steps: int) -> None:
        if isinstance(kind := self.option.kind, Integer | Number) and not isinstance(self._value, str):
            self.edited.emit(min(max((self._value or 0) + steps, kind.low), kind.high), False)


class ChoiceField(Field):
    def __init__(self, option: Option, labels: dict[Any, str]) -> None:
        super().__init__(option)
        self.box = ComboBox()
        self.box.setAccessibleName(option.label)
        self.offer(labels)
        self.box.currentIndexChanged.connect(lambda index: self.edited.emit(self._values[index], False))
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    def offer(self, labels: dict[Any, str], unset: str = "") -> None:
        labels = ({None: unset or self.option.unset} if self.option.unset else {}) | labels
        self._values = list(labels)
        self.box.blockSignals(True)
        self.box.clear()
        self.box.addItems(list(labels.values()))
        self.box.blockSignals(False)

    def display(self, value: Any, resolved: Any = None) -> None:
        self.box.blockSignals(True)
        self.box.setCurrentIndex(self._values.index(value) if value in self._values else -1)
        self.box.blockSignals(False)


class FlagField(Field):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.box = QCheckBox()
        self.box.setAccessibleName(option.label)
        self.box.clicked.connect(lambda on: self.edited.emit(on, False))
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    def display(self, value: Any, resolved: Any = None) -> None:
        self.box.setChecked(bool(value))


class FloorField(TextField):
    """Here None is a choice, and an empty entry stands for "auto"."""

    def display(self, value: Any, resolved: Any = None) -> None:
        self.entry.display("" if value == self.option.default else self.option.kind.text(value), "Auto")
        self.unit.say("or none")


def field_for(option: Option) -> Field:
    if isinstance(option.kind, Choice):
        return ChoiceField(option, dict(option.kind.labels))
    if isinstance(option.kind, Flag):
        return ChoiceField(option, {True: "On", False: "Off"}) if option.unset else FlagField(option)
    return FloorField(option) if isinstance(option.kind, Floor) else TextField(option)
