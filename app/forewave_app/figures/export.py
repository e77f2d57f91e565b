"""Any view of a result as a figure: white, with no controls, as an image, PNG, SVG or PDF. It needs no display."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QRect, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from forewave.errors import ForewaveError
from forewave.io.formats import replacing
from forewave.options.declarations import Options
from forewave.result import Result
from forewave_app.figures.size import USUAL, Size
from forewave_app.theme import LIGHT
from forewave_app.views.catalog import VIEWS
from forewave_app.views.painters import FinePainter, FlatPainter
from forewave_app.views.trace import Trace
from forewave_app.views.view import View

KINDS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}
_EMPTY_GROUP = re.compile(rb"<g [^>]*><g [^>]*>\s*</g>\s*</g>\s*")  # Qt writes one at each change of the pen
_FONT = re.compile(rb'(?<= )font-family="[^"<>]+')
_METRE = 39.37  # inches
_PNG_QUALITY = 70  # light compression, which is several times quicker


@dataclass(frozen=True, eq=False)
class Figure:
    """`of` computes, on any thread. The other methods draw, on the GUI thread."""

    kind: type[View]
    options: Options
    data: Any
    zoom: Any = None

    @classmethod
    def of(cls, result: Result, view: str = "prediction", options: Options | None = None) -> "Figure":
        if view not in VIEWS:
            raise ForewaveError(f"There is no view {view!r}. The views are {', '.join(VIEWS)}.")
        kind = VIEWS[view].load()
        options = options or kind.default_options
        try:
            return cls(kind, options, kind.compute(result, options))
        except ForewaveError as error:
            raise ForewaveError(f"There is no {view} figure for this result. {error}") from None

    def image(self, size: Size = USUAL) -> QImage:
        image = QImage(size.width, size.height, QImage.Format.Format_RGB32)
        image.fill(LIGHT.paper)
        image.setDevicePixelRatio(size.scale)
        with self._laid_out(size.page, size.scale) as view, FinePainter(image) as painter:
            view.paint_figure(painter)
        image.setDevicePixelRatio(1)
        dots = round(image.logicalDpiX() * size.scale * _METRE)  # documents then place it at the page's size
        image.setDotsPerMeterX(dots)
        image.setDotsPerMeterY(dots)
        return image

    def encoded(self, extension: str, size: Size = USUAL) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if extension == ".png":
            self.image(size).save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
        else:
            with self._laid_out(size.page, max(2.0, size.scale), vector=True) as view:
                sheet = (_svg if extension == ".svg" else _pdf)(buffer, view)
                with FlatPainter(sheet) as painter:
                    view.paint_figure(painter)
        content = bytes(buffer.data().data())
        if extension == ".svg":  # the font's name may be one that only this system knows
            return _FONT.sub(rb"\g<0>, sans-serif", _EMPTY_GROUP.sub(b"", content))
        return content

    def save(self, path: str | Path, size: Size = USUAL) -> None:
        content = self.encoded(extension_of(path), size)
        with replacing(path) as draft:
            draft.write_bytes(content)

    @contextmanager
    def _laid_out(self, page: tuple[int, int], fineness: float, *, vector: bool = False) -> Iterator[View]:
        view = self.kind(LIGHT, self.options)
        try:
            view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            view.bar.hide()
            view.setFixedSize(*page)
            view.show()
            view.draw(self.data)
            view.become_figure(self.zoom)
            _settle(view)
            for item in view.canvas.scene().items():
                if isinstance(item, pg.GraphicsItem):
                    item.setExportMode(True)
                if vector and isinstance(item, pg.PlotCurveItem):
                    item.setSegmentedLineMode("off")
                if isinstance(item, Trace):
                    item.detail = max(item.detail, 0.5) * fineness
                    item.set(*item.full)
            yield view
        finally:
            shiboken6.delete(view)  # now, as a command has no event loop to do it later


def save_figure(result: Result, view: str, path: str | Path, size: Size = USUAL) -> None:
    """Write a view of `result`, in the format that the extension names."""
    extension_of(path)
    Figure.of(result, view).save(path, size)


def extension_of(path: str | Path) -> str:
    if (extension := Path(path).suffix.lower()) not in KINDS:
        raise ForewaveError(f"A figure cannot be saved as {Path(path).name}. End its name in .png, .svg or .pdf.")
    return extension


def _settle(view: View) -> None:
    """Axes learn the width of their labels only by drawing them, and then the layout moves."""
    scratch, scene = QImage(1, 1, QImage.Format.Format_RGB32), view.canvas.scene()
    for _ in range(3):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        scene.prepareForPaint()
        with FinePainter(scratch) as painter:
            for item in scene.items():
                if isinstance(item, pg.AxisItem) and item.isVisible():
                    item.generateDrawSpecs(painter)
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _svg(buffer: QBuffer, view: View) -> QPaintDevice:
    sheet = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    sheet.setOutputDevice(buffer)
    sheet.setResolution(view.logicalDpiY())
    sheet.setSize(view.size())
    sheet.setViewBox(QRect(view.rect()))
    sheet.setTitle(view.title)
    sheet.setDescription("Drawn by Forewave")
    return sheet


def _pdf(buffer: QBuffer, view: View) -> QPaintDevice:
    sheet = QPdfWriter(buffer)
    sheet.setResolution(view.logicalDpiY())
    inches = QSizeF(view.size()) / view.logicalDpiY()
    sheet.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    sheet.setPageMargins(QMarginsF())
    sheet.setTitle(view.title)
    sheet.setCreator("Forewave")
    return sheet
