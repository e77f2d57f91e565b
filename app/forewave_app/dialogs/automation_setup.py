"""The left of the Automation dialog: where the data sets come from, and where the results go."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QPushButton,
    QTabWidget,
    QWidget,
)

from forewave.automation.acquisition import TIMEOUT, Acquisition
from forewave.automation.call import is_folder, picks_of, plan_for
from forewave.automation.files import Files
from forewave.automation.outputs import BATCH_FORMATS, Contents
from forewave.automation.run import Plan
from forewave.automation.sources import Source
from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS
from forewave.project import Project
from forewave_app.forms.fields import ComboBox
from forewave_app.forms.form import Form
from forewave_app.report import GRAPHS, report_at
from forewave_app.theme import SPACE
from forewave_app.views.catalog import PAGES, VIEWS
from forewave_app.widgets import Text, column, holding, row, tool_button

_USUAL_PICKS = ("sets", "x", "y", "regressors")


class Setup(QWidget):
    picks: Form
    _regressors: object  # those of the window, as they were last taken over

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.sources = QTabWidget()
        self.sources.addTab(self._files_page(project), "Files")
        self.sources.addTab(self._library_page(), "Acquisition")
        self.format = ComboBox()
        self.format.setAccessibleName("Format")
        for key in BATCH_FORMATS:
            self.format.addItem(FORMATS[key].title, key)
        self.format.setMinimumContentsLength(8)
        self.output, self.report = _entry("Data and summary", "Not saved"), _entry("Report", "No report")
        self.format.activated.connect(self._follow_format)
        self.output.textChanged.connect(self._follow_name)
        self.content = Form(Contents(), ["content"])
        flags = {name: each for name, each in Contents.options().items() if name not in self.content.fields}
        self.contents = {name: _box(each.label, each.help) for name, each in flags.items()}
        self._columns = holding(column(self.content, _grid(list(self.contents.values()), 2), spacing=SPACE // 2))
        self._heading, self._copies, self._offered = Text(tone="heading"), False, list[str]()
        self.graphs = {
            view: _box(VIEWS[view].tab or {"snp": "SNP"}.get(view, view.replace("-", " ").capitalize()))
            for view in GRAPHS
        }
        self._graphs = _grid(list(self.graphs.values()), 3)
        parts = column(
            self.sources,
            self._heading,
            row(self.output, self._browse(self.output, self._ask_output), self.format, spacing=SPACE // 2),
            self._columns,
            Text("Word report", "heading"),
            row(self.report, self._browse(self.report, self._ask_report), spacing=SPACE // 2),
            self._graphs,
        )
        parts.setStretch(0, 1)
        self.setLayout(parts)
        self.follow(project)

    def follow(self, project: Project) -> None:
        """Offer what suits the window's procedure, and take over its regressors."""
        if (regressors := picks_of(project).regressors) != self._regressors:
            self._regressors = regressors
            self.picks.display(self.picks.value.changed(regressors=regressors))
        if (copies := project.settings.gives == "record") != self._copies:
            self._copies = copies
            self.output.clear()
        self._heading.setText("Folder for the new files" if copies else "Data and summary")
        for widget in (self.format, self._columns):
            widget.setVisible(not copies)
        offered = _graphs_of(project)
        if offered == self._offered:
            return
        for view, box in self.graphs.items():
            self._graphs.removeWidget(box)
            box.setChecked(view in offered and (box.isChecked() if view in self._offered else view == offered[0]))
            box.setVisible(view in offered)
        for index, view in enumerate(offered):
            self._graphs.addWidget(self.graphs[view], *divmod(index, 3))
        self._offered = offered

    def add(self, paths: list[str]) -> None:
        self.files.addItems([path for path in paths if path])
        self.sources.setCurrentIndex(0)

    def plan(self, project: Project, protected: list[Path]) -> Plan:
        contents = self.content.value.changed(**{name: box.isChecked() for name, box in self.contents.items()})
        source, key = self._source(), self.format.currentData()
        path, second = (
            _path(self.output, "" if self._copies else FORMATS[key].extensions[0]),
            _path(self.report, ".rtf"),
        )
        if self._copies and path and is_folder(path):
            if self.sources.currentIndex():
                raise ForewaveError("Acquired data has no files to copy. Name a workbook, such as repaired.xlsx.")
            key = None
        if not (path or second):
            raise ForewaveError("Name a file for the data, for the report, or for both.")
        if path and key and path.suffix.lower() not in FORMATS[key].extensions:
            raise ForewaveError(
                f"The name {path.name} does not suit the format: end it in {FORMATS[key].extensions[0]}."
            )
        graphs = [view for view, box in self.graphs.items() if box.isChecked()]
        report = report_at(second, graphs, project.settings) if second else None
        return plan_for(
            source,
            project.settings,
            contents,
            path,
            key if path else None,
            report=report,
            apart=True,
            protected=protected,
        )

    def _source(self) -> Source:
        if self.sources.currentIndex():
            if not (library := _path(self.library)):
                raise ForewaveError("Name the library that gives the data sets.")
            return Acquisition(library, self.argument.text(), self.timeout.text() or TIMEOUT)  # type: ignore[arg-type]
        if not self.files.count():
            raise ForewaveError("Add the files or the folder that hold the data sets.")
        return Files([self.files.item(index).text() for index in range(self.files.count())], self.picks.value)

    def _files_page(self, project: Project) -> QWidget:
        self.files = QListWidget()
        self.files.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.files.setAccessibleName("Files and folders")
        self.files.setMinimumHeight(6 * SPACE)
        buttons = {
            "Add &Files…": lambda: self.add(QFileDialog.getOpenFileNames(self, "Data Files")[0]),
            "Add F&older…": lambda: self.add([QFileDialog.getExistingDirectory(self, "Folder of Data Files")]),
            "Re&move": self._remove,
        }
        line = row(spacing=SPACE // 2)
        for text, action in buttons.items():
            line.addWidget(button := QPushButton(text, autoDefault=False))
            button.clicked.connect(action)
        picks = picks_of(project)
        self._regressors = picks.regressors
        rare = [name for name in picks.options() if name not in _USUAL_PICKS]
        self.picks = Form(picks, (*_USUAL_PICKS, *rare))
        more = _box("More reading options")
        more.toggled.connect(lambda on: self._show_picks(rare, on))
        self._show_picks(rare, False)
        hint = Text("Drop or add files or folders.", "muted")
        page = column(hint, self.files, line, self.picks, more, margin=SPACE)
        page.setStretch(1, 1)
        return holding(page)

    def _show_picks(self, names: list[str], visible: bool) -> None:
        for name in names:
            grid, field = self.picks.grid, self.picks.fields[name]
            line = grid.getItemPosition(grid.indexOf(field))[0]  # type: ignore[index]
            for place in (0, 1):
                grid.itemAtPosition(line, place).widget().setVisible(visible)  # type: ignore[union-attr]

    def _library_page(self) -> QWidget:
        self.library = _entry("Library", "A DLL, .so or .dylib")
        self.argument, self.timeout = _entry("Argument", "Passed to the library"), _entry("Timeout", f"{TIMEOUT:g}")
        browse = self._browse(self.library, lambda: QFileDialog.getOpenFileName(self, "Acquisition Library")[0])
        form = QFormLayout()
        form.addRow("Library", row(self.library, browse, spacing=SPACE // 2))
        form.addRow("Argument", self.argument)
        form.addRow("Timeout, s", self.timeout)
        warning = "A library is a program, and runs with your rights: name only one that you trust."
        return holding(column(form, Text(warning, "muted", wrap=True), None, margin=SPACE))

    def _remove(self) -> None:
        for item in self.files.selectedItems():
            self.files.takeItem(self.files.row(item))

    def _browse(self, entry: QLineEdit, ask: Callable[[], str]) -> QWidget:
        button = tool_button("open", f"Choose: {entry.accessibleName()}")
        button.clicked.connect(lambda: entry.setText(ask() or entry.text()))
        return button

    def _ask_output(self) -> str:
        if self._copies:
            return QFileDialog.getExistingDirectory(self, "Folder for the New Files")
        format = FORMATS[self.format.currentData()]
        return self._ask_to_save(self.output, format.title, format.extensions[0])

    def _ask_report(self) -> str:
        return self._ask_to_save(self.report, "Rich text", ".rtf")

    def _ask_to_save(self, entry: QLineEdit, title: str, extension: str) -> str:
        start, quiet = entry.text() or f"results{extension}", QFileDialog.Option.DontConfirmOverwrite  # Run asks
        return QFileDialog.getSaveFileName(self, "Save As", start, f"{title} (*{extension})", options=quiet)[0]

    def _follow_format(self) -> None:
        if (path := Path(self.output.text().strip())).stem:
            self.output.setText(str(path.with_suffix(FORMATS[self.format.currentData()].extensions[0])))

    def _follow_name(self, text: str) -> None:
        suited = [key for key in BATCH_FORMATS if Path(text.strip()).suffix.lower() in FORMATS[key].extensions]
        if suited and self.format.currentData() not in suited:
            self.format.setCurrentIndex(BATCH_FORMATS.index(suited[0]))


def _graphs_of(project: Project) -> list[str]:
    """The main graph, and then the window's tabs with their other modes, such as the residuals' histogram."""
    page = PAGES[project.active]
    tabs = [view for view in page.tabs if VIEWS[view].offered(project)]
    modules = {VIEWS[view].module for view in tabs}
    modes = [view for view in GRAPHS if VIEWS[view].module in modules and not VIEWS[view].tab]
    return list(dict.fromkeys([page.graph, *(view for view in GRAPHS if view in tabs or view in modes)]))


def _entry(name: str, placeholder: str) -> QLineEdit:
    entry = QLineEdit(placeholderText=placeholder)
    entry.setAccessibleName(name)
    return entry


def _box(text: str, tip: str = "") -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tip)
    return box


def _grid(boxes: list[QCheckBox], across: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(SPACE // 2)
    for index, box in enumerate(boxes):
        grid.addWidget(box, *divmod(index, across))
    return grid


def _path(entry: QLineEdit, extension: str = "") -> Path | None:
    if not (text := entry.text().strip()):
        return None
    path = Path(os.path.expanduser(text if Path(text).suffix else text + extension)).absolute()  # noqa: PTH111
    entry.setText(str(path))  # a window has no current folder that the user could know
    return path
