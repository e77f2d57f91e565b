"""The size, titles, limits, curves and format of an exported figure, beside a preview of it."""

from typing import Any

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFrame, QGridLayout, QLabel, QScrollArea, QWidget

from forewave.errors import ForewaveError
from forewave_app.figures.export import Figure
from forewave_app.figures.style import KINDS, USUAL, Style
from forewave_app.forms.fields import ComboBox
from forewave_app.forms.form import Form
from forewave_app.theme import SPACE
from forewave_app.widgets import Text, column, holding, menu_text, row

_PREVIEW = QSize(660, 460)
_SIZE = ("preset", "width", "height", "font_size", "dpi")  # these are remembered for the next figure
_LOOK = ("title", "x_title", "y_title", "x_min", "x_max", "y_min", "y_max", "legend")


class FigureDialog(QDialog):
    def __init__(self, figure: Figure, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Export Figure: {figure.kind.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._figure, self._memory, self._is_drawn = figure, QSettings(), False
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW)
        self.caption = Text(tone="muted", wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.format = ComboBox()
        self.format.setAccessibleName("Format")
        for extension, title in KINDS.items():
            self.format.addItem(title, extension)
        self.format.setCurrentIndex(max(0, self.format.findData(self._memory.value("figure/format"))))
        self.format.currentIndexChanged.connect(self._show_preview)
        self.form = Form(remembered_style(), (*_SIZE, *_LOOK))
        self.form.edited.connect(self._edit)
        self.curves = {curve: QCheckBox(menu_text(text[:40])) for curve, text in figure.curves().items()}
        boxes = QGridLayout()
        for box in self.curves.values():
            box.setChecked(True)
            box.toggled.connect(self._choose_curves)
            boxes.addWidget(box, *divmod(boxes.count(), 4))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save = buttons.addButton("Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.save.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        side = QScrollArea(widgetResizable=True)
        side.setFrameShape(QFrame.Shape.NoFrame)
        side.setWidget(holding(column(self.form, None)))
        side.setFixedWidth(40 * SPACE)
        left, right = column(self.preview, self.caption, boxes, None), column(side, row(self.format, buttons))
        self.setLayout(row(left, right, margin=2 * SPACE, spacing=2 * SPACE))
        self._show_preview()

    def accept(self) -> None:
        self.form.finish_typing()
        if self.form.refused or not self._is_drawn:
            return
        self._memory.setValue("figure/format", self.format.currentData())
        for name in _SIZE:
            self._memory.setValue(f"figure/{name}", str(getattr(self.form.value, name) or ""))
        super().accept()

    def _edit(self, changes: dict[str, Any]) -> None:
        if "preset" in changes:
            self.form.display(self.form.value.changed(width=None, height=None, font_size=None))
        self._show_preview()

    def _choose_curves(self) -> None:
        chosen = tuple(curve for curve, box in self.curves.items() if box.isChecked())
        self.form.display(self.form.value.changed(curves=chosen))
        self._show_preview()

    def _show_preview(self) -> None:
        style, ratio = self.form.value, self.devicePixelRatioF()
        self.form.display(style, {name: getattr(style.filled(), name) for name in ("width", "height", "font_size")})
        self._is_drawn = False
        try:
            page = self._figure.page(style)
            if is_png := self.format.currentData() == ".png":
                page.check_pixels()
            image = self._figure.image(style, most_pixels=2 * _PREVIEW.width())
        except ForewaveError as error:
            self.caption.setText("" if self.form.show_problem(error) else str(error))
        else:
            self._is_drawn = True
            fitted = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            picture = QPixmap.fromImage(image.scaled(_PREVIEW * ratio, *fitted))
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(picture)
            size = " × ".join(f"{millimetres:.0f}" for millimetres in page.millimetres)
            pixels = f", {page.pixels[0]:,} × {page.pixels[1]:,} pixels" * is_png
            self.caption.setText(f"{size} mm{pixels}, with text of {page.font_size:.3g} points")
        self.preview.setEnabled(self._is_drawn)
        self.save.setEnabled(self._is_drawn)


def remembered_style() -> Style:
    try:
        return USUAL.changed(**{name: kept for name in _SIZE if (kept := QSettings().value(f"figure/{name}"))})
    except ForewaveError:
        return USUAL
