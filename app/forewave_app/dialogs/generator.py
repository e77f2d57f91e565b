"""Generate Signal: formulas, a range and noise, with the signal that they make."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFileDialog, QMenu

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS
from forewave.io.formats.atomic import replacing
from forewave.samples import SAMPLES
from forewave.synth.formula import FormulaError
from forewave.synth.generator import Signal
from forewave.wording import counted
from forewave_app import theme
from forewave_app.dialogs.formula_editor import FormulaEditor
from forewave_app.dialogs.places import ask_where_to_save, last_folder
from forewave_app.dialogs.previewing import PreviewDialog
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE
from forewave_app.views.plot import Canvas
from forewave_app.views.trace import Trace
from forewave_app.widgets import Text, column, holding, row
from forewave_app.window import Window

(_EXTENSION,) = FORMATS["sig"].extensions
_EXAMPLES = [sample for sample in SAMPLES.values() if sample.path.suffix == _EXTENSION]
_HINT = (
    "One NAME=expression a line, and Y= last. Use X, PI, earlier names, + - * / ^, and functions such as "
    "SIN, COS, EXP, LN, SQRT, ABS, IF(test, a, b) and GAUSS(). The manual lists them all."
)


class GeneratorDialog(PreviewDialog):
    """It opens on the last signal that was generated. `table` is that of the newest preview."""

    def __init__(self, window: Window) -> None:
        signal = Signal.from_file(_EXAMPLES[0].path)
        with suppress(ForewaveError):
            signal = Signal.from_text(str(window.memory.value("signal", signal.text())))
        settings = [name for name in Signal.options() if name != "formula"]
        super().__init__(window, window.runner, "Generate Signal", Form(signal, settings))
        self._window, self.table = window, Table(())
        self.editor = FormulaEditor(signal.formula)
        self.editor.textChanged.connect(self._type)
        canvas = Canvas(theme.current())
        self.plot = canvas.add_plot()
        self.plot.bottom.name("X")
        self.plot.left.name("Y")
        self.trace = self.plot.add(Trace(theme.current().accent))

        self.examples = QMenu(self)
        for sample in _EXAMPLES:
            self.examples.addAction(sample.title, partial(self.load, sample.path))
        role = self.buttons.ButtonRole.ResetRole
        self.buttons.addButton("&Examples", role).setMenu(self.examples)
        self.load_button, self.save_button = (self.buttons.addButton(text, role) for text in ("&Load…", "&Save…"))
        self.load_button.clicked.connect(self._choose)
        self.save_button.clicked.connect(self._save)
        side = holding(column(self.form, None))
        side.setFixedWidth(30 * SPACE)
        top = row(column(self.editor, Text(_HINT, "muted", wrap=True)), side, spacing=2 * SPACE)
        layout = column(top, self.message, canvas, self.buttons, margin=SPACE + 4)
        layout.setStretch(0, 2)
        layout.setStretch(2, 3)
        self.setLayout(layout)
        self.resize(116 * SPACE, 78 * SPACE)
        self.editor.setFocus()
        self.accepted.connect(lambda: window.memory.setValue("signal", self.value.text()))
        self.refresh()

    def work(self, value: Signal) -> Callable[[], Table]:
        return value.table

    def display(self, preview: Table) -> None:
        self.table = preview
        x, y = (each.values for each in preview.columns)
        self.editor.mark(None)
        self.trace.setOpacity(1)
        self.trace.set(x, y)
        self.plot.frame((x[0], x[-1]), self.trace.extent())
        self.say(f"{counted(len(x), 'point')}.")

    def refuse(self, error: ForewaveError) -> None:
        super().refuse(error)
        self.trace.setOpacity(0.25)
        self.editor.mark(error.line if isinstance(error, FormulaError) else None)

    def load(self, path: Path) -> None:
        try:
            signal = Signal.from_file(path)
        except ForewaveError as error:
            self.say(f"Could not load {path.name}. {error}", "error")
            return
        self.plot.zoomed = False
        self.form.display(signal)
        self.editor.selectAll()
        self.editor.insertPlainText(signal.formula)  # so that Undo brings the old formula back
        self.editor.moveCursor(QTextCursor.MoveOperation.Start)
        self.refresh()

    def _type(self) -> None:
        try:
            self.set_value(self.value.changed(formula=self.editor.toPlainText()))
        except ForewaveError as error:  # too long to hold
            self.editor.undo()
            self.say(str(error), "error")

    def _choose(self) -> None:
        kinds = f"Signals (*{_EXTENSION});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Load Signal", str(last_folder(self._window)), kinds)[0]:
            self.load(Path(name))

    def _save(self) -> None:
        self.form.finish_typing()
        if path := ask_where_to_save(self, "Signal", last_folder(self._window) / f"signal{_EXTENSION}"):
            try:
                with replacing(path) as draft:
                    draft.write_text(self.value.text(), encoding="utf-8")
                self.say(f"Saved {path}.")
            except ForewaveError as error:
                self.say(str(error), "error")
