"""Curves that stay quick at any length: only what is in sight is drawn, thinned to the screen."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from forewave.arrays import Floats

_DENSE = 3  # samples in a column of pixels
_COARSE = 64  # samples behind each pair of extremes in a long curve's summary


def extremes(x: Floats, y: Floats, size: int) -> tuple[Floats, Floats]:
    """The least and greatest y of every `size` points, with both end points, so that joins stay joined."""
    starts = np.arange(0, len(y), size)
    pairs = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    falling = y[starts] > y[np.minimum(starts + size, len(y)) - 1]
    pairs[falling] = pairs[falling, ::-1]
    middles = x[np.minimum(starts + size // 2, len(x) - 1)]
    return np.r_[x[0], np.repeat(middles, 2), x[-1]], np.r_[y[0], pairs.ravel(), y[-1]]


def strokes(x: Floats, y: Floats, left: float, width: float) -> tuple[Floats, Floats]:
    """The two ends of an upright stroke in each column of a `width`. It reaches to the next column's first point."""
    edges = left + width * np.arange((x[0] - left) // width, (x[-1] - left) // width + 1)
    starts = np.minimum(np.searchsorted(x, edges), len(x) - 1)
    following = y[np.append(starts[1:], -1)]
    pairs = np.column_stack([ufunc(ufunc.reduceat(y, starts), following) for ufunc in (np.fmin, np.fmax)])
    falling = y[starts] > following
    pairs[falling] = pairs[falling, ::-1]
    drawn = ~np.isnan(pairs[:, 0])
    return np.repeat(edges[drawn] + width / 2, 2), pairs[drawn].ravel()


def in_sight(x: Floats, low: float, high: float) -> slice:
    first, stop = np.searchsorted(x, [low, high]).tolist()
    return slice(max(0, first - 1), stop + 1)


def nearest(x: Floats, value: float) -> int:
    """For ascending x."""
    index = min(int(np.searchsorted(x, value)), len(x) - 1)
    return index - int(index > 0 and value - x[index - 1] < x[index] - value)


class Thinned:
    """Keeps the whole of an item's data, with x ascending, and calls `redraw` when the view moves."""

    full: tuple[Floats, ...] = (np.zeros(0), np.zeros(0))
    _drawn: object = ()  # what `redraw` last drew for; an empty item has nothing to draw

    def set(self, *data: Floats) -> None:
        if len(data[0]) or len(self.full[0]):
            self._drawn = None
        self.full = data
        self.viewRangeChanged()

    def boundingRect(self: Any) -> QRectF:
        """All that is in sight. Measuring the data instead would take a quarter of each frame."""
        box = self.getViewBox()
        return QRectF(box.viewRect()) if isinstance(box, pg.ViewBox) else QRectF()

    def viewRangeChanged(self: Any) -> None:
        box = self.getViewBox()
        if isinstance(box, pg.ViewBox) and self._drawn != ():
            (left, right), (bottom, top) = box.viewRange()
            # Qt stalls on coordinates far off the screen, which a diverging order has.
            bounds = bottom - 20 * (top - bottom), top + 20 * (top - bottom)
            part = in_sight(self.full[0], left, right)
            if self._drawn != (state := (part, bounds, box.width()) if len(self.full[0]) else ()):
                self._drawn = state
                self.redraw(part, bounds, max(200, int(box.width())))

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        raise NotImplementedError


class Trace(Thinned, pg.PlotCurveItem):
    """A line. A `detail` under 1 thins it further, for one among many."""

    def __init__(self, colour: str | QColor, width: float = 1, **pen: Any) -> None:
        pg.PlotCurveItem.__init__(self, pen=pg.mkPen(colour, width=width, **pen), connect="finite")
        if "style" not in pen:
            self.setSegmentedLineMode("on")
        self.detail = 1.0
        self._is_dense = False

    @property
    def colour(self) -> QColor:
        return QColor(self.opts["pen"].color())

    def set(self, *data: Floats) -> None:
        self._summary: tuple[Floats, Floats] | None = None
        super().set(*data)

    def paint(self, painter: Any, option: Any, screen: Any) -> None:
        """Pens count device pixels, which are faint on a fine screen. Crowded lines stay thin, and so quick."""
        pen = self.opts["pen"]
        if screen and self.opts["antialias"] and self.detail == 1:
            self.opts["pen"] = pg.mkPen(pen)
            self.opts["pen"].setWidthF(pen.widthF() * screen.devicePixelRatio())
        elif self._is_dense and pen.widthF() > 1:
            self.opts["pen"] = pg.mkPen(pen.color())
        super().paint(painter, option, screen)
        self.opts["pen"] = pen

    def extent(self, left: float = -np.inf, right: float = np.inf) -> tuple[float, float]:
        y = self.full[1][in_sight(self.full[0], left, right)]
        return float(np.fmin.reduce(y)), float(np.fmax.reduce(y))

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y = (values[part] for values in self.full)
        screen = self.getViewWidget()
        columns = max(32, int(pixels * self.detail * (screen.devicePixelRatioF() if screen else 1)))
        left, right = self.getViewBox().viewRange()[0]
        width = (right - left) / columns
        # Under a few samples a column, strokes would look coarser than the line itself.
        self._is_dense = len(x) > pixels // 2 and x[-1] - x[0] < len(x) * width / _DENSE
        if not self._is_dense:
            self.setData(x, np.clip(y, *bounds), connect="finite", antialias=len(x) <= 2 * columns)
            return
        if x[-1] - x[0] < len(x) * width / _COARSE:
            self._summary = self._summary or extremes(self.full[0], self.full[1], _COARSE)
            x, y = (values[in_sight(self._summary[0], x[0], x[-1])] for values in self._summary)
        x, y = strokes(x, y, left, width)
        # A stroke under a pixel high would not be drawn, so those are joined to the next. So are strokes far apart.
        pixel = np.ptp(self.getViewBox().viewRange()[1]) / max(1.0, self.getViewBox().height())
        joined = np.ones(len(x), dtype=bool)
        joined[1:-1:2] = (np.diff(x[::2]) < 1.5 * width) & (
            (self.detail != 1) | (np.abs(y[1:-1:2] - y[:-2:2]) < 2 * pixel)
        )
        self.setData(x, np.clip(y, *bounds), connect=joined, antialias=False)


class Dots(Thinned, pg.ScatterPlotItem):
    """Points, which hide themselves when more than `most` are in sight."""

    def __init__(self, colour: str, fill: str | None, size: float = 5, symbol: str = "o", most: int = 1500) -> None:
        pg.ScatterPlotItem.__init__(self, pen=colour, brush=fill, size=size, symbol=symbol, antialias=True)
        self._most = most

    def updateSpots(self, dataSet: Any = None) -> None:
        """All the points look alike, so one look-up of the symbol serves them all."""
        spots = self.data if dataSet is None else dataSet
        super().updateSpots(spots[:1])
        spots["sourceRect"][1:] = spots["sourceRect"][:1]

    def paint(self, *arguments: Any) -> None:
        if len(self.data):
            super().paint(*arguments)

    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()  # a click on a point is a click on the plot

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y = (values[part] for values in self.full)
        shown = np.isfinite(y) if len(x) <= self._most else slice(0)
        if len(self.data) or len(x[shown]):
            self.setData(x[shown], np.clip(y[shown], *bounds))


class Band(Thinned, pg.PlotCurveItem):
    """The area between a lower and an upper curve."""

    def __init__(self, colour: QColor) -> None:
        pg.PlotCurveItem.__init__(self, pen=None)
        self._colour = colour
        self.full = (np.zeros(0),) * 3

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, lower, upper = (values[part] for values in self.full)
        if len(x) > pixels:
            starts = np.arange(0, len(x), len(x) // (pixels // 2))
            x = np.append(x[starts[:-1]], x[-1])
            lower, upper = np.fmin.reduceat(lower, starts), np.fmax.reduceat(upper, starts)
        outline = np.clip(np.append(lower, upper[::-1]), *bounds)
        self.setData(np.append(x, x[::-1]), outline)

    def paint(self, painter: Any, *_: Any) -> None:
        painter.fillPath(self.getPath(), self._colour)


class Bars(Thinned, pg.PlotCurveItem):
    """Error bars from x, y and half widths; no more of them than can be told apart."""

    def __init__(self, colour: str) -> None:
        pg.PlotCurveItem.__init__(self, pen=pg.mkPen(colour))
        self.full = (np.zeros(0),) * 3

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y, half = (values[part] for values in self.full)
        pixel = np.ptp(self.getViewBox().viewRange()[0]) / pixels
        stride = max(1, round(7 * pixel / (x[1] - x[0]))) if len(x) > 1 else 1
        x, y, half = (values[-part.start % stride :: stride] for values in (x, y, half))
        low, high, left, right = y - half, y + half, x - 2 * pixel, x + 2 * pixel
        ends = np.clip(np.column_stack([low, high, low, low, high, high]).ravel(), *bounds)
        self.setData(np.column_stack([x, x, left, right, left, right]).ravel(), ends, connect="pairs")


class Cloud(Dots):
    """Points in any number: of those that would cover each other, one is drawn."""

    def __init__(self, colour: str, fill: str | None, size: float = 4, symbol: str = "o") -> None:
        super().__init__(colour, fill, size, symbol)
        self._cell = size

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y = (values[part] for values in self.full)
        box = self.getViewBox()
        (left, right), (bottom, top) = box.viewRange()
        shown = np.flatnonzero((y >= bottom) & (y <= top) & (x >= left) & (x <= right))
        if len(shown) > self._most:
            columns, rows = int(pixels / self._cell), int(max(100, box.height()) / self._cell)
            across = ((x[shown] - left) * (columns / (right - left))).astype(np.intp)
            up = ((y[shown] - bottom) * (rows / (top - bottom))).astype(np.intp)
            cells = np.full((columns + 1) * (rows + 1), -1)
            cells[across * (rows + 1) + up] = shown
            shown = cells[cells >= 0]
        self.setData(x[shown], y[shown])


class Stems(Thinned, pg.PlotCurveItem):
    """Upright lines from zero."""

    def __init__(self, colour: str, width: float = 2) -> None:
        pg.PlotCurveItem.__init__(self, pen=pg.mkPen(colour, width=width))
        self.opts["pen"].setCapStyle(Qt.PenCapStyle.FlatCap)

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y = (values[part] for values in self.full)
        ends = np.clip(np.column_stack([np.zeros(len(y)), y]).ravel(), *bounds)
        self.setData(np.repeat(x, 2), ends, connect="pairs")
