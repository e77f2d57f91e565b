"""The sensitivity slider."""

from typing import Any, cast

from forewave.options.declarations import Option
from forewave.options.kinds import Integer
from forewave_app.forms.fields import Field, Slider
from forewave_app.widgets import Text, row


class SensitivityField(Field):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.slider, self._number = Slider(option.label), Text(tone="muted")
        self._number.setMinimumWidth(self.fontMetrics().horizontalAdvance("000"))
        self.slider.moved.connect(self.edited)
        self.setLayout(row(self.slider, self._number))
        self.setFocusProxy(self.slider)

    def display(self, value: Any, resolved: Any = None) -> None:
        self.slider.display(value, cast(Integer, self.option.kind).high)
        self._number.setText(str(value))
