"""Which columns of the table are analysed, and which other file the model is applied to."""

from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import guess, value_columns
from forewave.io.infer.pick import ReadOptions, each_of
from forewave.project import Project
from forewave_app.analysis import Analysis
from forewave_app.forms.fields import ComboBox, TickBox
from forewave_app.query import Query
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, menu_text


@dataclass(frozen=True)
class _Asked:
    """The columns depend on these alone, so the other options need no new look at the table."""

    table: Table
    pick: ReadOptions
    active: str
    project: Project = field(compare=False)


@dataclass(frozen=True)
class _Offer:
    """The names of the columns that may be analysed or be inputs, by number, and the numbers that are in use."""

    outputs: dict[int, str]
    inputs: dict[int, str]
    used: ReadOptions


def _offer(asked: _Asked) -> _Offer:
    table = asked.table
    try:
        used = asked.project.columns
    except ForewaveError:  # the procedure lacks a column, which the user may now tick
        used = guess(table, asked.pick)
    names = {number: column.name for number, column in enumerate(table.columns, 1)}
    numbers = [number for number, column in enumerate(table.columns, 1) if not (column.is_dates or column.problem)]
    labelled = [number for number, column in enumerate(table.columns, 1) if column.labels]
    outputs = [*sorted(value_columns(table, asked.pick)), *numbers]
    for real, imag in zip(each_of(used.y), each_of(used.imag), strict=False):
        if imag in names:
            names[int(real)] += f" + i {names[int(imag)]}"
    taken = {used.x, *each_of(used.y), *each_of(used.imag)}
    return _Offer(
        {number: names[number] for number in outputs if number != used.x},
        {number: names[number] for number in sorted({*numbers, *labelled}) if number not in taken},
        used,
    )


class Columns(QWidget):
    apply_wanted = Signal()

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._document = analysis, analysis.document
        self.output, self.channels, self.inputs = ComboBox(), TickBox("Channels"), TickBox("Inputs")
        self.test = QPushButton()
        self.test.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.inputs.setToolTip(f"<p>{ReadOptions.options()['regressors'].help}</p>")
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(SPACE // 2)
        self.grid.setHorizontalSpacing(SPACE)
        self.grid.setColumnStretch(1, 1)
        self._labels: dict[QWidget, Text] = {
            each: Text() for each in (self.output, self.channels, self.inputs, self.test)
        }
        for line, (widget, label) in enumerate(self._labels.items()):
            label.setBuddy(widget)
            self.grid.addWidget(label, line, 0)
            self.grid.addWidget(widget, line, 1)
        self.output.activated.connect(lambda: self._pick_y([self.output.currentData()]))
        self.channels.ticked.connect(self._pick_y)
        self.inputs.ticked.connect(lambda numbers: self._document.set_options({"regressors": numbers or None}))
        self.test.clicked.connect(self.apply_wanted)
        self._offer = _Offer({}, {}, ReadOptions())
        self._query = Query(self, analysis.runner, "Reading", _offer, "background")
        self._query.answered.connect(self._take)

    def display(self, project: Project) -> None:
        page, test = self._analysis.page, project.test if project.is_applied else None
        self._query.ask(_Asked(project.table, project.pick, project.active, project))
        several = page.channels and len(self._offer.outputs) > 1
        titles = page.output * (not several), page.output * several, page.inputs * bool(self._offer.inputs), page.apply
        for (widget, label), title in zip(self._labels.items(), titles, strict=True):
            label.say(title)
            widget.setVisible(bool(title))
            widget.setAccessibleName(title)
        self.test.setText("Another file…" if test is None else menu_text(f"Remove {test.title[:18]}"))
        self.test.setToolTip(
            "Run the fitted model on another file, with no new fit." if test is None else "Go back to the main data."
        )

    def _take(self) -> None:
        if not (answer := self._query.current) or not answer.value:
            return
        self._offer = offer = answer.value
        self.output.clear()
        for number, name in offer.outputs.items():
            self.output.addItem(name, number)
        self.output.setCurrentIndex(self.output.findData(each_of(offer.used.y)[0]))
        self.channels.display(offer.outputs, each_of(offer.used.y))
        self.inputs.display(offer.inputs, each_of(offer.used.regressors))
        self.display(self._document.project)

    def _pick_y(self, numbers: list[int]) -> None:
        """A column cannot be its own input, and imaginary parts are paired anew."""
        pick, used = self._document.project.pick, self._offer.used
        inputs = [number for number in each_of(used.regressors) if number not in numbers] if pick.regressors else []
        if numbers:
            self._document.set_options({"y": numbers, "regressors": inputs or None, "imag": None})
        else:
            self._take()
