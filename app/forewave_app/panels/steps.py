"""The list of local options, in the order that they apply."""

import html
from functools import partial

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QWidget

from forewave.errors import ForewaveError
from forewave.transforms.step import Step
from forewave_app.analysis import Analysis
from forewave_app.theme import SPACE
from forewave_app.widgets import Line, Text, column, row, tool_button


class StepRow(QWidget):
    def __init__(self, step: Step) -> None:
        super().__init__()
        self.text = Line(step.describe())
        self.text.setToolTip(f"<p>{html.escape(step.describe())}</p>")
        self.up = tool_button("up", f"Apply {step.title} earlier")
        self.edit = tool_button("edit", f"Edit {step.title}")
        self.remove = tool_button("close", f"Remove {step.title}")
        for button in (self.up, self.edit, self.remove):
            button.setIconSize(QSize(14, 14))
            button.setFixedSize(22, 22)
        line = row(self.text, self.up, self.edit, self.remove, spacing=0)
        line.setStretch(0, 1)
        self.setLayout(line)

    def mouseDoubleClickEvent(self, event: object) -> None:
        self.edit.click()


class StepList(QWidget):
    """It takes no room while there are no steps."""

    edit_wanted = Signal(int)

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._document = analysis, analysis.document
        self._steps: tuple[Step, ...] = ()
        self.rows: list[StepRow] = []
        self._list = column(spacing=0)
        self.problem = Text(tone="error", wrap=True)
        box = column(Text("Local options", "heading"), self._list, self.problem, spacing=SPACE // 4)
        box.setContentsMargins(0, SPACE // 2, 0, 0)
        self.setLayout(box)
        self._document.changed.connect(self.display)
        self._document.refused.connect(self._explain)
        analysis.changed.connect(self.display)
        self.setHidden(True)

    def display(self) -> None:
        steps = self._document.project.settings.steps
        if steps != self._steps:
            for old in self.rows:
                old.hide()
                old.deleteLater()
            self._steps = steps
            self.rows = [self._row(index) for index in range(len(steps))]
        self._explain(self._analysis.problem)
        self.setVisible(bool(steps) and self._analysis.page.steps)

    def _row(self, index: int) -> StepRow:
        line, steps = StepRow(self._steps[index]), self._steps
        self._list.addWidget(line)
        line.up.setVisible(index > 0)
        raised = (*steps[: index - 1], steps[index], steps[index - 1], *steps[index + 1 :])
        line.up.clicked.connect(partial(self._set, raised))
        line.remove.clicked.connect(partial(self._set, steps[:index] + steps[index + 1 :]))
        line.edit.clicked.connect(lambda: self.edit_wanted.emit(index))
        return line

    def _set(self, steps: tuple[Step, ...], _checked: bool = False) -> None:
        self._document.set_options({"steps": steps})

    def _explain(self, error: ForewaveError | None) -> None:
        self.problem.say(str(error) if error and error.option == "steps" else "")
