"""The import dialog: the table, a small plot, and the choices, with the best guess already made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import Any, cast

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QMenu, QPushButton, QWidget

from forewave.data.dataset import Dataset
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats.layout import Layout
from forewave.io.infer.columns import sheet_of
from forewave.io.infer.dataset import dataset_from, guess
from forewave.io.infer.pick import NO_COLUMN, ReadOptions, each_of
from forewave.options.declarations import Option
from forewave.project import Project
from forewave.transforms.segment import trimmed
from forewave_app import theme
from forewave_app.dialogs.table_model import TableModel, table_view
from forewave_app.forms.fields import ChoiceField, Field, field_for
from forewave_app.forms.form import Form
from forewave_app.runner import Runner
from forewave_app.theme import SPACE
from forewave_app.views.plot import Canvas
from forewave_app.views.trace import Trace
from forewave_app.widgets import Text, column, holding, menu_text, row

_COLUMNS = ("x", "y", "imag", "regressors")
_CHOICES = ("sheet", *_COLUMNS, "x_first", "x_step", "resample", "keep_marks")
_MOST_LISTED = 500  # columns in a menu


@dataclass(frozen=True)
class Attempt:
    """How far reading got with a pick: it ends in `data` that can be fitted, or in a `problem`."""

    pick: ReadOptions
    tables: tuple[Table, ...] = ()
    project: Project | None = None
    guessed: ReadOptions | None = None
    data: Dataset | None = None
    problem: ForewaveError | None = None


class Reader:
    """Tries picks on a file or a text, which is read again only when its layout changes."""

    def __init__(self, read: Callable[[Layout], tuple[Table, ...]]) -> None:
        self._read = lru_cache(maxsize=1)(read)

    def attempt(self, pick: ReadOptions) -> Attempt:
        got: dict[str, Any] = {}
        try:
            got["tables"] = self._read(Layout(**{name: getattr(pick, name) for name in Layout.options()}))
            got["project"] = project = Project(sheet_of(got["tables"], pick), pick)
            got["guessed"] = guess(project.table, pick)
            data = dataset_from(project.table, pick)
            trimmed(data.series)
            return Attempt(pick, **got, data=data)
        except ForewaveError as error:
            return Attempt(pick, **got, problem=error)


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, runner: Runner, name: str, reader: Reader, first: Attempt) -> None:
        super().__init__(parent)
        self._runner, self._reader, self.attempt = runner, reader, first
        self.setWindowTitle(f"Import {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        names = [name for name in _CHOICES if name != "sheet" or len(first.tables) > 1]
        self.choices, self.reading = Form(first.pick, names, _field), Form(first.pick, Layout.options())
        for form in (self.choices, self.reading):
            form.edited.connect(self._edit)
            form.grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Imaginary part "))
        side = holding(column(self.choices, Text("Reading the cells", "heading"), self.reading, None))
        side.setFixedWidth(46 * SPACE)

        self.model = TableModel(Table(()), digits=9)
        self.view = table_view(self.model)
        self.view.setToolTip("Click a column's heading to take it as y.")
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.setSelectionBehavior(self.view.SelectionBehavior.SelectColumns)
        self.view.horizontalHeader().sectionClicked.connect(lambda index: self._edit({"y": index + 1}))
        canvas = Canvas(theme.current())
        canvas.setFixedHeight(24 * SPACE)
        self.plot = canvas.add_plot()
        colours = dict.fromkeys((theme.current().accent, *theme.current().marks))
        self.traces = [self.plot.add(Trace(colour)) for colour in reversed(colours)][::-1]
        self.trace = self.traces[0]
        self.message = Text(wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.open_button = self.buttons.button(QDialogButtonBox.StandardButton.Open)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: runner.drop(self))
        body = row(side, column(self.view, canvas), spacing=2 * SPACE)
        self.setLayout(column(body, self.message, self.buttons, margin=SPACE + 4))
        self.resize(120 * SPACE, 72 * SPACE)
        self._display(first)

    def _edit(self, changes: dict[str, Any]) -> None:
        if changes.keys() & {"sheet", *Layout.options()}:
            changes = dict.fromkeys(_COLUMNS) | changes
        pick = self.choices.value.changed(**changes)
        self.choices.display(pick)
        self.reading.display(pick)
        self.open_button.setEnabled(False)
        self._runner.submit(self, "Reading", partial(self._reader.attempt, pick), self._display)

    def _display(self, attempt: Attempt) -> None:
        self.attempt, data = attempt, attempt.data
        table = attempt.project.table if attempt.project else Table(())
        if table is not self.model.table:
            self.model.set_table(table)
        names = {number: column.name for number, column in enumerate(table.columns, 1)}
        guessed = attempt.guessed or ReadOptions()
        offers: dict[str, Mapping[Any, str]] = {
            "sheet": {number: sheet.name for number, sheet in enumerate(attempt.tables, 1)},
            "x": {NO_COLUMN: "None: count the rows"} | names,
            "y": names,
            "imag": {NO_COLUMN: "None: y is real"} | names,
        }
        for name, labels in offers.items():
            if not isinstance(field := self.choices.fields.get(name), ChoiceField):
                continue
            best = table.name if name == "sheet" else labels.get(next(iter(each_of(getattr(guessed, name))), -1))
            unset = "None found" if name == "imag" else "Find it"
            field.offer(dict(labels), f"{best} (found)" if best and getattr(attempt.pick, name) is None else unset)
        self.choices.display(attempt.pick)
        for name in _COLUMNS:
            if isinstance(field := self.choices.fields[name], ColumnsField | RegressorsField):
                field.ticks.offer(names, each_of(getattr(guessed if attempt.guessed else attempt.pick, name)))
        if numbers := each_of(guessed.y):
            self.view.selectColumn(int(numbers[0]) - 1)
        self._draw(data)
        self.message.setText(" ".join([f"{len(data):,} points.", *data.notes]) if data else str(attempt.problem))
        self.message.set_tone("muted" if data else "error")
        self.open_button.setEnabled(data is not None)

    def _draw(self, data: Dataset | None) -> None:
        """The first few channels, and both parts of complex ones."""
        values = [channel.y for channel in data.channels] if data else []
        curves = [part for y in values for part in ((y.real, y.imag) if np.iscomplexobj(y) else (y,))][
            : len(self.traces)
        ]
        for index, trace in enumerate(self.traces):
            trace.setVisible(index < len(curves))
        if data:
            x = data.axis.numbers
            for trace, curve in zip(self.traces, curves, strict=False):
                trace.set(x, curve)
            self.plot.zoomed = False
            self.plot.name_x(data.axis)
            self.plot.left.name("" if data.channels[1:] else data.name, data.series.unit)
            self.plot.frame((x[0], x[-1]), (np.nanmin(curves), np.nanmax(curves)))


class Ticks(QPushButton):
    """A menu of columns to tick. `ticked` carries their numbers, in the order of ticking, or None for none."""

    ticked = Signal(object, bool)

    def __init__(self, name: str, describe: Callable[[list[str]], str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAutoDefault(False)
        self.setMenu(QMenu(self))
        self.menu().setStyleSheet("QMenu { menu-scrollable: 1 }")
        self._describe = describe

    def offer(self, names: dict[int, str], chosen: tuple[int | str, ...]) -> None:
        self.menu().clear()
        for number, name in islice(names.items(), _MOST_LISTED):
            action = self.menu().addAction(menu_text(name))
            action.setCheckable(True)
            action.setChecked(number in chosen)
            toggled = [own for own in chosen if own in names and own != number] + [number] * (number not in chosen)
            action.triggered.connect(lambda _, toggled=toggled: self.ticked.emit(toggled or None, False))
        text = self._describe([name for number, name in names.items() if number in chosen])
        self.setText(menu_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, 20 * SPACE)))


class ColumnsField(ChoiceField):
    """One column from a list, and more channels from a menu beside it."""

    def __init__(self, option: Option) -> None:
        super().__init__(option, {})
        self.ticks = Ticks(f"{option.label}: more channels", lambda names: f"+{len(names) - 1}" if names[1:] else "+")
        self.ticks.setToolTip("Tick several columns to take them as channels.")
        self.ticks.setFixedWidth(7 * SPACE)
        self.ticks.ticked.connect(self.edited)
        cast(QLayout, self.layout()).addWidget(self.ticks)

    def display(self, value: Any, resolved: Any = None) -> None:
        super().display(next(iter(each_of(value)), None))


class RegressorsField(Field):
    def __init__(self, option: Option) -> None:
        super().__init__(option)
        self.ticks = Ticks(option.label, lambda names: ", ".join(names) or "None")
        self.ticks.ticked.connect(self.edited)
        self.setLayout(row(self.ticks))
        self.setFocusProxy(self.ticks)

    def display(self, value: Any, resolved: Any = None) -> None:
        """The ticks are set with the table's columns, once the pick has been tried."""


def _field(option: Option) -> Field:
    if option.name in ("y", "imag"):
        return ColumnsField(option)
    if option.name == "regressors":
        return RegressorsField(option)
    return ChoiceField(option, {}) if option.name in ("sheet", "x") else field_for(option)
