"""The richer editors: a sweep of orders, the signal space and the added noise."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QToolButton

from forewave.errors import ForewaveError
from forewave.options.declarations import Option
from forewave.settings import NO_NOISE
from forewave.wording import counted
from forewave_app.forms.fields import Entry, Field, Slider, TextField
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, holding, row, tool_button

_SLIDER_REACH = 100


class SweepField(Field):
    """One number, or min, max and inc."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.single = QCheckBox("Single")
        self.single.setToolTip("One value, or the average of a range of them.")
        self.single.clicked.connect(self._switch)
        self.entries = {part: Entry(f"{option.label} {part}") for part in ("only", "min", "max", "inc")}
        self.sliders = {part: Slider(f"{option.label} {part}") for part in ("only", "min", "max")}
        self._parts = {"only": 1, "min": 10, "max": 50, "inc": 1}
        self._asked: tuple[int, ...] | None = None
        for part, entry in self.entries.items():
            entry.entered.connect(lambda text, continues, part=part: self._set(part, text, continues))
            entry.paused.connect(lambda text, continues, part=part: self._try(part, text, continues))
            entry.stepped.connect(lambda steps, part=part: self._set(part, max(1, self._parts[part] + steps), False))
        for part, slider in self.sliders.items():
            slider.moved.connect(lambda value, continues, part=part: self._set(part, value, continues))

        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(SPACE // 2)
        grid.setColumnStretch(2, 1)
        for line, part in enumerate(("min", "max", "inc")):
            grid.addWidget(Text(part, "muted"), line, 0)
            grid.addWidget(self.entries[part], line, 1)
            grid.addWidget(self.sliders.get(part, Text()), line, 2)
        self._range = holding(grid)
        self._one = holding(row(self.entries["only"], self.sliders["only"]))
        self.entries["only"].digits = 8
        self.single.setMinimumHeight(self.fontMetrics().height() + SPACE)
        self.setLayout(column(self.single, self._one, self._range, spacing=SPACE // 2))
        self.setFocusProxy(self.single)

    def display(self, value: Any, resolved: Any = None) -> None:
        # A range that the user has narrowed to one value stays a range.
        if value is None or value != self._asked:
            self._asked = None
            evenly = value is not None and ":" in self.option.kind.text(value)
            self.single.setChecked(not evenly)
            if evenly:
                self._parts |= {"min": value[0], "max": value[-1], "inc": value[1] - value[0]}
        if self.single.isChecked():
            self._parts["only"] = (value or resolved or [self._parts["only"]])[0]
        self.single.setText("As listed" if self.single.isChecked() and value and value[1:] else "Single")
        self._one.setVisible(self.single.isChecked())
        self._range.setVisible(not self.single.isChecked())
        for part, entry in self.entries.items():
            entry.display(str(self._parts[part]))
        hint = f"{self.option.unset} ({resolved[0]})" if resolved else self.option.unset
        self.entries["only"].display("" if value is None else self.option.kind.text(value), hint)
        for part, slider in self.sliders.items():
            slider.display(max(1, self._parts[part]), _SLIDER_REACH)

    def _switch(self, single: bool) -> None:
        self._set(*(("only", self._parts["max"]) if single else ("inc", self._parts["inc"])), False)

    def _try(self, part: str, text: str, continues: bool) -> None:
        """Follow the typing, unless the 4 of a coming 40 would drag the other end along."""
        parts = self._parts | {part: int(text)} if text.isdecimal() else None
        if parts and parts[part] and (part == "only" or parts["min"] <= parts["max"]):
            self._set(part, text, continues)

    def _set(self, part: str, entry: str | int, continues: bool) -> None:
        if part == "only":
            self._asked = None
            self.edited.emit(None if str(entry).lower() in ("", self.option.unset.lower()) else entry, continues)
            return
        try:
            value = self.checked(entry)[0]
        except ForewaveError:
            self.edited.emit(entry, continues)  # for the form to explain
            return
        parts = self._parts
        parts[part] = value
        if parts["min"] > parts["max"]:
            parts["min"] = parts["max"] = value
        self._asked = tuple(range(parts["min"], parts["max"] + 1, parts["inc"]))
        self.edited.emit(self._asked, continues)


class SignalField(TextField):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.slider, self.meaning = Slider(option.label), Text(tone="muted")
        self.slider.moved.connect(self.edited)
        self.entry.digits = 8
        self.pick_button = tool_button("eigen", "Pick the signal space on the singular values")
        self.pick_button.clicked.connect(lambda: self.view_wanted.emit("subspace"))
        self.line.setDirection(self.line.Direction.TopToBottom)
        self.line.setSpacing(0)
        self.line.removeWidget(self.entry)
        self.line.addLayout(row(self.entry, self.slider))
        self.line.addLayout(row(self.meaning, None, self.pick_button))

    def display(self, value: Any, resolved: Any = None) -> None:
        super().display(value, resolved)
        size = value or resolved
        self.slider.display(size or 1, _SLIDER_REACH // 2)
        pairs, odd = divmod(size or 0, 2)
        words = [f"{pairs} sinusoid{'s' * (pairs > 1)}"] * bool(pairs) + ["1 real"] * odd
        words = [counted(size or 0, "line")] if self.is_complex else words
        self.meaning.setText(f"{size} = {' + '.join(words)}" if size else "SVD only")


class NoiseField(TextField):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.meaning = QToolButton()
        self.meaning.setAccessibleName("Usual noise levels")
        self.meaning.setProperty("split", True)
        self.meaning.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self.meaning)
        for snr in (NO_NOISE, 40, 20, 10, 6, 3, 0):
            title = "Off" if snr == NO_NOISE else f"{snr} dB\t{_share(snr)}"
            menu.addAction(title, partial(self.edited.emit, snr, False))
        self.meaning.setMenu(menu)
        self.line.addWidget(self.meaning)

    def display(self, value: Any, resolved: Any = None) -> None:
        super().display(value)
        if value == NO_NOISE:
            self.entry.display("", "Off")
            self._value = 41  # so that the arrow leads to noise that can be seen
        self.meaning.setText(_share(value))

    def read(self, text: str) -> Any:
        return super().read("" if text.lower() == "off" else text)


def _share(snr: float) -> str:
    return "no noise" if snr >= NO_NOISE else f"{100 * 10 ** (-snr / 20):.3g}% noise"
