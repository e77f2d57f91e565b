"""The import dialog: the table, a small plot, and the choices, with the best guess already made."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import Layout
from forewave.io.infer.columns import sheet_of
from forewave.io.infer.dataset import guess
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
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
from forewave_app.widgets import Text, column, holding, row

_CHOICES = ("sheet", "x", "y", "x_first", "x_step", "resample", "keep_marks")


@dataclass(frozen=True)
class Attempt:
    """How far reading got with a pick: it ends in a `series` that can be fitted, or in a `problem`."""

    pick: ReadOptions
    tables: tuple[Table, ...] = ()
    project: Project | None = None
    guessed: ReadOptions | None = None
    series: Series | None = None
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
            trimmed(project.series)
            return Attempt(pick, **got, series=project.series)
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
            form.grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Decimal mark "))
        side = holding(column(self.choices, Text("Reading the cells", "heading"), self.reading, None))
        side.setFixedWidth(42 * SPACE)

        self.model = TableModel(Table(()), digits=9)
        self.view = table_view(self.model)
        self.view.setToolTip("Click a column's heading to take it as y.")
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.setSelectionBehavior(self.view.SelectionBehavior.SelectColumns)
        self.view.horizontalHeader().sectionClicked.connect(lambda index: self._edit({"y": index + 1}))
        canvas = Canvas(theme.current())
        canvas.setFixedHeight(24 * SPACE)
        self.plot = canvas.add_plot()
        self.trace = self.plot.add(Trace(theme.current().accent))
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
            changes = {"x": None, "y": None} | changes
        pick = self.choices.value.changed(**changes)
        self.choices.display(pick)
        self.reading.display(pick)
        self.open_button.setEnabled(False)
        self._runner.submit(self, "Reading", partial(self._reader.attempt, pick), self._display)

    def _display(self, attempt: Attempt) -> None:
        self.attempt, series = attempt, attempt.series
        table = attempt.project.table if attempt.project else Table(())
        if table is not self.model.table:
            self.model.set_table(table)
        names = {number: column.name for number, column in enumerate(table.columns, 1)}
        guessed = attempt.guessed or ReadOptions()
        offers = {
            "sheet": {number: sheet.name for number, sheet in enumerate(attempt.tables, 1)},
            "x": {NO_COLUMN: "None: count the rows"} | names,
            "y": names,
        }
        for name, labels in offers.items():
            if not isinstance(field := self.choices.fields.get(name), ChoiceField):
                continue
            best = table.name if name == "sheet" else labels.get(getattr(guessed, name))
            field.offer(labels, f"{best} (found)" if best and getattr(attempt.pick, name) is None else "Find it")
        self.choices.display(attempt.pick)
        if isinstance(guessed.y, int):
            self.view.selectColumn(guessed.y - 1)

        self.trace.setVisible(series is not None)
        if series is not None:
            self.plot.zoomed = False
            self.plot.name_x(series.axis)
            self.plot.left.name(series.name, series.unit)
            self.trace.set(series.axis.numbers, series.y)
            x = series.axis.numbers
            self.plot.frame((x[0], x[-1]), (np.nanmin(series.y), np.nanmax(series.y)))
            self.message.setText(" ".join([f"{len(series):,} points.", *series.notes]))
        else:
            self.message.setText(str(attempt.problem))
        self.message.set_tone("error" if series is None else "muted")
        self.open_button.setEnabled(series is not None)


def _field(option: Option) -> Field:
    return ChoiceField(option, {}) if option.name in ("sheet", "x", "y") else field_for(option)
