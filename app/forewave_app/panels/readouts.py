"""The procedure's scores, in large figures."""

import html
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from forewave_app.page import Readout
from forewave_app.theme import SPACE
from forewave_app.widgets import Text

_PLACES = 2


class Readouts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: Sequence[Readout] = ()
        self.titles = [Text(tone="heading") for _ in range(_PLACES)]
        self.figures = [Text() for _ in range(_PLACES)]
        self.remarks = [Text(tone="muted", wrap=True) for _ in range(_PLACES)]
        grid = QGridLayout(self)
        grid.setContentsMargins(SPACE + 4, SPACE, SPACE, SPACE)
        grid.setVerticalSpacing(0)
        for place, (title, figure, remark) in enumerate(zip(self.titles, self.figures, self.remarks, strict=True)):
            figure.setProperty("figure", True)
            remark.setAlignment(Qt.AlignmentFlag.AlignTop)
            remark.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
            for line, widget in enumerate((title, figure, remark)):
                widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(widget, line, place)
            grid.setColumnStretch(place, 1)

    def display(self, readouts: Sequence[Readout] | None) -> None:
        """With no result, the titles stay and the figures go."""
        if readouts is None:
            readouts = [Readout(old.title) for old in self._shown]
        self._shown = readouts
        padded = [*readouts, *[Readout("", " ")] * _PLACES]
        for readout, title, figure, remark in zip(padded, self.titles, self.figures, self.remarks, strict=False):
            title.setText(readout.title)
            figure.setText(readout.figure)
            figure.setAccessibleName(readout.title)
            figure.set_tone("warning" if readout.warning else "")
            figure.setToolTip(readout.tip and f"<p>{html.escape(readout.tip)}</p>")
            remark.setText(readout.remark)
