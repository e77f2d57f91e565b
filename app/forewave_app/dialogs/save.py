"""The Save dialog: a file, a format and the extra columns."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QGridLayout, QLineEdit, QWidget

from forewave.io.formats import FORMATS, Format
from forewave.output import Extras
from forewave_app.widgets import Text, row


def _filter(format: Format) -> str:
    return f"{format.title} ({' '.join(f'*{ending}' for ending in format.extensions[:2])})"


_SAVED = {_filter(format): format for format in FORMATS.values() if format.writer}


class SaveDialog(QFileDialog):
    """Qt's own dialog, as the system's has no room for the columns."""

    def __init__(self, parent: QWidget, suggestion: Path, memory: QSettings) -> None:
        super().__init__(parent, "Save Data", str(suggestion.parent))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOption(QFileDialog.Option.DontUseNativeDialog)
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        self.setNameFilters(list(_SAVED))
        self.selectNameFilter(str(memory.value("save format", "")))
        self.boxes = {name: QCheckBox(option.label) for name, option in Extras.options().items()}
        for name, option in Extras.options().items():
            self.boxes[name].setToolTip(option.help)
        grid = cast(QGridLayout, self.layout())
        grid.addWidget(Text("Also save:"), line := grid.rowCount(), 0)
        grid.addLayout(row(*self.boxes.values(), None), line, 1)
        self.filterSelected.connect(self._follow_format)
        self.accepted.connect(lambda: memory.setValue("save format", self.selectedNameFilter()))
        self._follow_format()
        self.name = cast(QLineEdit, self.findChild(QLineEdit, "fileNameEdit"))
        self.name.setText(f"{suggestion.name}.{self.defaultSuffix()}")

    @property
    def extras(self) -> Extras:
        return Extras(**{name: box.isChecked() for name, box in self.boxes.items()})

    def format_key(self, path: str) -> str | None:
        """The chosen format, unless the typed extension is another's."""
        chosen, ending = _SAVED[self.selectedNameFilter()], Path(path).suffix.lower()
        other = ending not in chosen.extensions and any(ending in format.extensions for format in _SAVED.values())
        return None if other else chosen.key

    def _follow_format(self) -> None:
        self.setDefaultSuffix(_SAVED[self.selectedNameFilter()].extensions[0])
