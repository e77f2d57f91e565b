"""Any view of a result as a figure: white, with no controls, as an image, PNG, SVG or PDF. It needs no display."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QFontMetrics,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from forewave.errors import ForewaveError
from forewave.io.formats import replacing
from forewave.options.declarations import Options
from forewave_app.figures.fitting import fit
from forewave_app.figures.offered import check_view
from forewave_app.figures.style import PIXELS, USUAL, Page, Style, extension_of
from forewave_app.figures.styling import apply_style, curves_of
from forewave_app.theme import LIGHT, SPACE
from forewave_app.views.catalog import VIEWS
from forewave_app.views.painters import FinePainter, FlatPainter
from forewave_app.views.trace import Trace
from forewave_app.views.view import View

_EMPTY_GROUP = re.compile(rb"<g [^>]*><g [^>]*>\s*</g>\s*</g>\s*")  # Qt writes one at each change of the pen
_FONT = re.compile(rb'(?<= )font-family="[^"<>]+')
_SVG_SIZE = re.compile(rb'<svg width="[^"]*" height="[^"]*"')  # Qt rounds it to whole pixels
_TITLE_FLAGS = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
_METRE = 39.37  # inches
_PNG_QUALITY = 70  # light compression, which is several times quicker


@dataclass(frozen=True, eq=False)
class Figure:
    """`of` computes, on any thread. The other methods draw, on the GUI thread."""

    kind: type[View[Any]]
    options: Options
    data: Any
    zoom: Any = None

    @classmethod
    def of(cls, result: Any, view: str = "prediction", options: Options | None = None) -> "Figure":
        check_view(result.settings.keyword, view)
        kind = VIEWS[view].load()
        options = options or kind.default_options
        try:
            return cls(kind, options, kind.compute(result, options))
        except ForewaveError as error:
            raise ForewaveError(f"There is no {view} figure for this result. {error}") from None

    def image(self, style: Style = USUAL, most_pixels: int | None = None) -> QImage:
        """`most_pixels` gives a coarser picture of the same layout, for a preview."""
        with self._laid_out(style) as (view, page):
            if not most_pixels:
                page.check_pixels()
            shrink = min(1.0, most_pixels / max(page.pixels)) if most_pixels else 1.0
            width, height = (round(side * shrink) for side in page.pixels)
            image, scale = QImage(width, height, QImage.Format.Format_RGB32), width / page.layout[0]
            image.fill(LIGHT.paper)
            image.setDevicePixelRatio(scale)
            _refine(view, scale)
            with _ImagePainter(image) as painter:
                _paint(view, style, page, painter, 1.0)
        image.setDevicePixelRatio(1)
        dots = round(width / page.inches[0] * _METRE)  # documents then place it at the page's size
        image.setDotsPerMeterX(dots)
        image.setDotsPerMeterY(dots)
        return image

    def page(self, style: Style = USUAL) -> Page:
        with self._laid_out(style) as (_, page):
            return page

    def encoded(self, extension: str, style: Style = USUAL) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if extension == ".png":
            self.image(style).save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
        else:
            with self._laid_out(style) as (view, page):
                _refine(view, max(2.0, min(page.pixels[0], PIXELS.high) / page.layout[0]), vector=True)
                dpi = view.logicalDpiY()  # at any other, a font in points would not have the size it was laid out in
                sheet = (_svg if extension == ".svg" else _pdf)(buffer, page, dpi, style.title or view.title)
                with _VectorPainter(sheet) as painter:
                    _paint(view, style, page, painter, page.inches[0] * dpi / page.layout[0])
        content = bytes(buffer.data().data())
        if extension == ".svg":
            size = b'<svg width="%.6gmm" height="%.6gmm"' % page.millimetres
            content = _SVG_SIZE.sub(size, _EMPTY_GROUP.sub(b"", content), count=1)
            return _FONT.sub(rb"\g<0>, sans-serif", content)  # the font's name may be one that only this system knows
        return content

    def save(self, path: str | Path, style: Style = USUAL) -> None:
        content = self.encoded(extension_of(path), style)
        with replacing(path) as draft:
            draft.write_bytes(content)

    def curves(self) -> dict[str, str]:
        """The keywords that a style's `curves` may name, each with its words in the legend."""
        with self._laid_out(USUAL) as (view, _):
            return curves_of(view)

    @contextmanager
    def _laid_out(self, style: Style) -> Iterator[tuple[View[Any], Page]]:
        holder = QWidget()  # as a window of its own, the view could not be resized without a display
        try:
            view = self.kind(LIGHT, self.options)
            view.setParent(holder)
            page = style.page(QFontInfo(QApplication.font()).pixelSize(), view.logicalDpiY())
            height = round(page.layout[1]) - _title_area(style, page).height()
            holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            holder.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            view.bar.hide()
            view.setFixedSize(round(page.layout[0]), height)
            holder.show()
            view.draw(self.data)
            view.become_figure(self.zoom)
            apply_style(view, style)
            fit(view, may_grow=style.may_grow)
            yield view, page.taller(view.height() - height)
        finally:
            shiboken6.delete(holder)  # now, as a command has no event loop to do it later


class _KeepsWindow(QPainter):
    """Items reset the transform to draw in the screen's pixels. The window, which places the view, must stay."""

    def resetTransform(self) -> None:
        self.setWorldTransform(QTransform())


class _ImagePainter(_KeepsWindow, FinePainter):
    pass


class _VectorPainter(_KeepsWindow, FlatPainter):
    pass


def save_figure(result: Any, view: str, path: str | Path, style: Style = USUAL) -> None:
    """Write a view of `result`, in the format that the extension names."""
    extension_of(path)
    Figure.of(result, view).save(path, style)


def _refine(view: View[Any], fineness: float, *, vector: bool = False) -> None:
    """Curves are thinned for the screen, and a figure has `fineness` times its dots."""
    for item in view.canvas.scene().items():
        if not item.opacity():  # a curve that is left out must not stay in the file, unseen
            item.hide()
        if isinstance(item, pg.GraphicsItem):
            item.setExportMode(True)
        if vector and isinstance(item, pg.PlotCurveItem):
            item.setSegmentedLineMode("off")
        if isinstance(item, Trace):
            item.detail = max(item.detail, 0.5) * fineness
            item.set(*item.full)


def _title_font() -> QFont:
    font = QApplication.font()
    font.setBold(True)
    return font


def _title_area(style: Style, page: Page) -> QRect:
    """Above the view, whose top is at 0."""
    if not style.title:
        return QRect()
    width = round(page.layout[0]) - 2 * SPACE
    height = QFontMetrics(_title_font()).boundingRect(QRect(0, 0, width, 0), _TITLE_FLAGS, style.title).height() + SPACE
    if height > page.layout[1] / 3 and not style.may_grow:
        raise ForewaveError("The title leaves no room for the graph. Shorten it, or make the figure larger.", "title")
    return QRect(SPACE, -height, width, height)


def _paint(view: View[Any], style: Style, page: Page, painter: QPainter, scale: float) -> None:
    """Views set the world transform themselves, so the painter's window does the scaling. It takes whole numbers."""
    title, whole = _title_area(style, page), 100_000
    painter.setViewport(0, 0, round(whole * scale), round(whole * scale))
    painter.setWindow(0, title.top(), whole, whole)
    if style.title:
        painter.fillRect(title.adjusted(-SPACE, 0, SPACE, 0), LIGHT.paper)
        painter.setFont(_title_font())
        painter.setPen(LIGHT.text)
        painter.drawText(title, _TITLE_FLAGS, style.title)
        painter.setFont(QApplication.font())
    view.paint_figure(painter)


def _svg(buffer: QBuffer, page: Page, dpi: int, title: str) -> QPaintDevice:
    sheet = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    size = QSizeF(*page.inches) * dpi
    sheet.setOutputDevice(buffer)
    sheet.setResolution(dpi)
    sheet.setSize(size.toSize())
    sheet.setViewBox(QRectF(QPointF(), size))
    sheet.setTitle(title)
    sheet.setDescription("Drawn by Forewave")
    return sheet


def _pdf(buffer: QBuffer, page: Page, dpi: int, title: str) -> QPaintDevice:
    sheet = QPdfWriter(buffer)
    sheet.setResolution(dpi)
    sheet.setPageSize(QPageSize(QSizeF(*page.inches), QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    sheet.setPageMargins(QMarginsF())
    sheet.setTitle(title)
    sheet.setCreator("Forewave")
    return sheet
