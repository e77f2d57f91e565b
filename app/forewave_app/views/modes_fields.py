"""The editor of a list of frequencies."""

import re
from functools import partial
from typing import Any, cast

from PySide6.QtWidgets import QToolButton

from forewave.data.axis import Axis
from forewave.models.modes.table import frequency_unit
from forewave.options.declarations import Option
from forewave.procedures.modes import Frequencies
from forewave_app.forms.fields import TextField
from forewave_app.widgets import decimal_mark


class FrequenciesField(TextField):
    """With a switch for each preset. Where the decimal mark is a comma, semicolons or spaces part the numbers."""

    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.presets: dict[str, QToolButton] = {}
        for name in cast(Frequencies, option.kind).presets:
            self.presets[name] = button = QToolButton(text=name.capitalize(), checkable=True)
            button.setToolTip(f"Hold the frequencies of the {name} that the record can resolve")
            button.clicked.connect(partial(self._preset, name))
            self.line.addWidget(button)

    def _preset(self, name: str, on: bool) -> None:
        self.edited.emit(name if on else None, False)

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
