"""The editors of a list of frequencies, and of the channel that is shown."""

import re
from typing import Any, cast

from PySide6.QtWidgets import QToolButton

from forewave.data.axis import Axis
from forewave.models.modes.table import frequency_unit
from forewave.options.declarations import Option
from forewave.procedures.modes import Frequencies
from forewave_app.forms.fields import ChoiceField, TextField
from forewave_app.widgets import decimal_mark


class FrequenciesField(TextField):
    """With a switch for each preset. Where the decimal mark is a comma, semicolons or spaces part the numbers."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.presets: dict[str, QToolButton] = {}
        for name in cast(Frequencies, option.kind).presets:
            self.presets[name] = button = QToolButton()
            button.setText(name.capitalize())
            button.setCheckable(True)
            button.setToolTip(f"Hold the frequencies of the {name} that the record can resolve")
            button.clicked.connect(lambda _=False, name=name: self._preset(name))
            self.line.addWidget(button)

    def _preset(self, name: str) -> None:
        self.edited.emit(name if self.presets[name].isChecked() else None, False)

    def display(self, value: Any, resolved: Any = None) -> None:
        super().display(value, resolved)
        if value and not isinstance(value, str):
            self.entry.display("; ".join(f"{number:.10g}" for number in value).replace(".", decimal_mark()))
        for name, button in self.presets.items():
            button.setChecked(value == name)

    def read(self, text: str) -> Any:
        entry = super().read(text)
        return re.sub(r",(?=\d)", ".", entry) if entry and decimal_mark() == "," else entry

    def _unit(self, axis: Axis) -> str:
        return frequency_unit(axis.step_unit)[:8]


class ChannelField(ChoiceField):
    """By name, once the result has given the names."""

    def __init__(self, option: Option) -> None:
        super().__init__(option, {})

    def display(self, value: Any, resolved: Any = None) -> None:
        self.offer(dict(enumerate(resolved or [str(number + 1) for number in range(value)], 1)))
        super().display(min(value, self.box.count()))
        self.box.setEnabled(self.box.count() > 1)
