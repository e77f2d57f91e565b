"""Making a drawn view fit a small page, so that its graphs have room and none of its words are cut off."""

from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QTextOption
from PySide6.QtWidgets import QApplication

from forewave_app.figures.styling import plots_of
from forewave_app.theme import SPACE
from forewave_app.views.grid import Grid
from forewave_app.views.legend import Key, Legend
from forewave_app.views.painters import FinePainter
from forewave_app.views.plot import Plot
from forewave_app.views.view import View

# Between a graph's axes, in lines of text.
_LEAST_WIDTH = 10
_LEAST_HEIGHT = 6
_LEAST_HEIGHT_ALONE = 11
_MOST_TABLE = 60  # lines, which is about a page


def fit(view: View[Any], *, may_grow: bool) -> None:
    """With `may_grow`, graphs that are too narrow go one above another, and the view gets as tall as it needs."""
    _settle(view)
    plots, line = plots_of(view), view.fontMetrics().height()
    if may_grow and len(plots) > 1 and min(plot.box.width() for plot in plots) < _LEAST_WIDTH * line:
        _stack(view, plots)
    if _wrap_keys(view):
        _settle(view)
    if may_grow and plots:
        least = line * (_LEAST_HEIGHT if len(plots) > 1 else _LEAST_HEIGHT_ALONE)
        rows = len({round(plot.y()) for plot in plots})
        if (lacking := least - min(plot.box.height() for plot in plots)) > 0:
            _grow(view, rows * lacking)
    if may_grow and not view.canvas.isVisible():
        metrics, width = QFontMetricsF(view.font()), view.width() - 2 * SPACE
        tables = sum(grid.rows.height(metrics, width) for grid in view.findChildren(Grid))
        _grow(view, max(0, min(tables + 3 * line, _MOST_TABLE * line) - view.height()))
    if any([_wrap_titles(plot) for plot in plots]):  # noqa: C419 (every plot needs it)
        _settle(view)
    for plot in plots:
        _bring_labels_inside(plot)


def _settle(view: View[Any]) -> None:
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


def _grow(view: View[Any], more: float) -> None:
    view.setFixedHeight(view.height() + round(more))
    _settle(view)


def _stack(view: View[Any], plots: list[Plot]) -> None:
    sheet, rows = view.canvas.ci, len({round(plot.y()) for plot in plots})
    _grow(view, (len(plots) - rows) * view.height() / 2)  # first, as a view may arrange its graphs when it is resized
    columns, margin = sheet.layout.columnCount(), max(plot.left.width() for plot in plots)
    for plot in plots:
        sheet.removeItem(plot)
    for row, plot in enumerate(plots):
        sheet.addItem(plot, row, 0, 1, columns)
        sheet.layout.setRowStretchFactor(row, 1)
        sheet.layout.setRowSpacing(row, SPACE)
        plot.left.setWidth(margin)
    _settle(view)


def _wrap_keys(view: View[Any]) -> bool:
    """A key that is wider than its legend goes on in keys without a mark. Returns whether any did."""
    wrapped = False
    for legend in [item for item in view.canvas.scene().items() if isinstance(item, Legend) and item.isVisible()]:
        measure, keys = QFontMetricsF(legend.font()).horizontalAdvance, list[Key]()
        for key in legend.keys:
            first, *words = key.text.split(" ")
            keys.append(replace(key, text=first))
            for word in words:
                if measure(joined := f"{keys[-1].text} {word}") <= legend.width() - 3 * SPACE * (key.mark != "none"):
                    keys[-1] = replace(keys[-1], text=joined)
                else:
                    keys.append(Key(word, mark="none"))
        if len(keys) > len(legend.keys):
            legend.set(keys)
            wrapped = True
    return wrapped


def _wrap_titles(plot: Plot) -> bool:
    """Those that are longer than their axis. Returns whether any was."""
    rooms = ((plot.bottom, plot.box.width()), (plot.left, plot.box.height()))
    long = [
        (axis, room) for axis, room in rooms if axis.label.isVisible() and axis.label.document().idealWidth() > room
    ]
    for axis, room in long:
        axis.label.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignCenter))
        width, height = axis.width(), axis.label.boundingRect().height()
        axis.label.setTextWidth(room)
        axis.showLabel()  # which measures it again
        if axis is plot.left:
            axis.setWidth(width + axis.label.boundingRect().height() - height)
        axis.resizeEvent()
    return bool(long)


def _bring_labels_inside(plot: Plot) -> None:
    """Labels within a graph that its left or right edge would cut."""
    frame = plot.box.sceneBoundingRect()
    for label in plot.box.childGroup.childItems():
        if isinstance(label, pg.TextItem) and label.isVisible() and frame.contains(label.scenePos()):
            label.updateTransform()
            own = label.sceneBoundingRect()
            shift = max(0.0, frame.left() - own.left()) or min(0.0, frame.right() - own.right())
            label.setPos(plot.box.mapSceneToView(label.scenePos() + QPointF(shift, 0)))
