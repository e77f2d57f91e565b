"""The size and format of an exported figure, beside a preview of it."""

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QWidget

from forewave.errors import ForewaveError
from forewave_app.figures.export import KINDS, Figure
from forewave_app.figures.size import USUAL, Size
from forewave_app.forms.fields import ComboBox
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, holding, row

_PREVIEW = QSize(640, 360)
_NOTE = (
    "More pixels make a PNG finer, not its text smaller. SVG and PDF take only the shape, and are sharp at any size."
)


class FigureDialog(QDialog):
    def __init__(self, figure: Figure, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export Figure: {figure.kind.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._figure, self._memory = figure, QSettings()
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW)
        self.format = ComboBox()
        self.format.setAccessibleName("Format")
        for extension, title in KINDS.items():
            self.format.addItem(title, extension)
        self.format.setCurrentIndex(max(0, self.format.findData(self._memory.value("figure/format"))))
        self.form = Form(remembered_size())
        self.form.grid.addWidget(Text("Format"), line := self.form.grid.rowCount(), 0)
        self.form.grid.addWidget(self.format, line, 1)
        self.form.edited.connect(self._show_preview)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        side = holding(column(self.form, Text(_NOTE, "muted", wrap=True), None, buttons))
        side.setFixedWidth(28 * SPACE)
        self.setLayout(row(self.preview, side, margin=2 * SPACE, spacing=2 * SPACE))
        self._show_preview()

    def accept(self) -> None:
        self.form.finish_typing()
        if self.form.refused:
            return
        self._memory.setValue("figure/format", self.format.currentData())
        for name in Size.options():
            self._memory.setValue(f"figure/{name}", getattr(self.form.value, name))
        super().accept()

    def _show_preview(self) -> None:
        """Twice the page has the same layout, unless the figure is smaller than that."""
        size, ratio = self.form.value, self.devicePixelRatioF()
        shrink = min(1.0, 2 / size.scale)
        image = self._figure.image(Size(*(max(200, round(side * shrink)) for side in (size.width, size.height))))
        fitted = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        picture = QPixmap.fromImage(image.scaled(_PREVIEW * ratio, *fitted))
        picture.setDevicePixelRatio(ratio)
        self.preview.setPixmap(picture)


def remembered_size() -> Size:
    try:
        kept = {name: QSettings().value(f"figure/{name}", getattr(USUAL, name)) for name in Size.options()}
        return USUAL.changed(**kept)
    except ForewaveError:
        return USUAL
