"""The Save dialog: a file, a format and the extra columns."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QMessageBox

from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS, Format, format_for
from forewave.result import Extras
from forewave_app.panels.content import ContentBox
from forewave_app.widgets import Text, row
from forewave_app.window import Window


def _filter(format: Format) -> str:
    return f"{format.title} ({' '.join(f'*{ending}' for ending in format.extensions[:2])})"


class SaveDialog(QFileDialog):
    """Qt's own dialog, as the system's has no room for the columns."""

    def __init__(self, window: Window, suggestion: Path) -> None:
        super().__init__(window, "Save Data", str(suggestion.parent))
        self._document, memory = window.document, window.memory
        encoding = window.document.project.table.encoding
        self._formats = {
            _filter(each): each for each in FORMATS.values() if each.writer and (encoding or not each.is_sound)
        }
        remembered = "save sound format" if encoding else "save format"
        own = FORMATS.get(encoding.partition(" ")[0].lower())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOptions(QFileDialog.Option.DontUseNativeDialog | QFileDialog.Option.DontConfirmOverwrite)
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        self.setNameFilters(list(self._formats))
        self.selectNameFilter(str(memory.value(remembered, _filter(own) if own else "")))
        self.content = ContentBox(window.analysis)
        flags = {name: option for name, option in Extras.options().items() if name != "content"}
        self.boxes = {name: QCheckBox(option.label) for name, option in flags.items()}
        for name, option in flags.items():
            self.boxes[name].setToolTip(option.help)
        self.problem = Text(tone="error", wrap=True)
        self.problem.hide()
        grid = cast(QGridLayout, self.layout())
        grid.addWidget(Text("Output:"), line := grid.rowCount(), 0)
        more = [Text("and", "muted"), *self.boxes.values()] if "stream" in window.analysis.page.contents else []
        grid.addLayout(row(self.content, *more, None), line, 1)
        grid.addWidget(self.problem, line + 1, 0, 1, 3)
        self.filterSelected.connect(self._follow_format)
        self.accepted.connect(lambda: memory.setValue(remembered, self.selectedNameFilter()))
        self._follow_format()
        self.name = cast(QLineEdit, self.findChild(QLineEdit, "fileNameEdit"))
        self.name.setText(f"{suggestion.name}.{self.defaultSuffix()}")

    @property
    def extras(self) -> Extras:
        return Extras().changed(**{name: box.isChecked() for name, box in self.boxes.items()})

    def format_key(self, path: str) -> str:
        """The extension decides. The chosen format only tells apart those that share one."""
        chosen = self._formats[self.selectedNameFilter()]
        format = chosen if Path(path).suffix.lower() in chosen.extensions else format_for(path)
        if format not in self._formats.values():
            raise ForewaveError(f"This data is no sound, so it cannot be saved as {Path(path).name}.")
        return format.key

    def accept(self) -> None:
        for path in map(Path, self.selectedFiles()):
            if path.is_dir():
                break
            try:
                self.format_key(str(path))
            except ForewaveError as error:
                self.problem.say(str(error))
                return
            if path.exists() and not self._may_replace(path):
                return
        super().accept()

    def _may_replace(self, path: Path) -> bool:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Warning, "Forewave", "", buttons.Save | buttons.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        if self._document.reads_from(path):
            box.setText(f"“{path.name}” is the file that your data came from. Replace it with the output?")
            box.setInformativeText("Its measured values, and any other columns or sheets, will be gone for good.")
        else:
            box.setText(f"“{path.name}” already exists. Replace it?")
        box.button(buttons.Save).setText("&Replace")
        box.setDefaultButton(buttons.Cancel)
        return box.exec() == buttons.Save

    def _follow_format(self) -> None:
        self.setDefaultSuffix(self._formats[self.selectedNameFilter()].extensions[0])
