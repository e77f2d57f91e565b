"""Which columns of the table are analysed."""

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from forewave.project import Project, takes_input
from forewave_app.analysis import Analysis
from forewave_app.forms.fields import ComboBox
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, menu_text


class Columns(QWidget):
    """The series; for a model with an input, also the input and the test file."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._document = analysis, analysis.document
        self.output, self.u, self.test = ComboBox(), ComboBox(), QPushButton()
        self.test.setToolTip("A second file of inputs and outputs, to predict and score.")
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(SPACE // 2)
        self.grid.setHorizontalSpacing(SPACE)
        self.grid.setColumnStretch(1, 1)
        self._labels = {self.u: Text("Input"), self.output: Text(), self.test: Text("Test file")}
        for line, (widget, label) in enumerate(self._labels.items()):
            label.setBuddy(widget)
            self.grid.addWidget(label, line, 0)
            self.grid.addWidget(widget, line, 1)
        self.output.activated.connect(self._pick_y)
        self.u.activated.connect(lambda: self._document.set_options({"u": self.u.currentData()}))
        self._listed: object = None

    def display(self, project: Project) -> None:
        paired, result = takes_input(project.settings), self._analysis.current
        if self._listed is not project.table:
            self._listed = project.table
            for box in (self.output, self.u):
                box.clear()
                for number, column in enumerate(project.table.columns, 1):
                    if not (column.is_dates or column.is_text):
                        box.addItem(column.name, number)
        for widget in (self.u, self.test):
            widget.setVisible(paired)
            self._labels[widget].setVisible(paired)
        self._labels[self.output].setText("Output" if paired else "Column")
        self.test.setText(menu_text(f"Remove {project.test.name[:16]}") if project.test else "Choose…")
        if result and (outcome := self._analysis.outcome):
            for box, number in zip((self.u, self.output), outcome.columns, strict=True):
                box.setCurrentIndex(box.findData(number))

    def _pick_y(self) -> None:
        self._document.edit("Column", self._document.project.picked(y=self.output.currentData()))
