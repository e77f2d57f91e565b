"""A themed plot with a legend, which keeps the user's zoom until they ask for the whole picture again."""

import html
import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent

from forewave.data.axis import Axis
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.date_ticks import date_labels, date_ticks
from forewave_app.views.legend import Legend

Span = tuple[float, float]

# Only these take a prefix: "kppm" would be nonsense.
_SI = {"second": "s", "sec": "s", "volt": "V", "ampere": "A", "amp": "A", "newton": "N", "metre": "m", "meter": "m"}
_CALENDAR = {"D": 2, "Y": 731}  # what a date axis' title names, below a span of so many days
_PREFIXED = (0.0, 1.0), (1e4, np.inf)  # 1200 Hz reads better than 1.2 kHz
_SI_SYMBOLS = {*_SI.values(), "Hz", "Pa", "W", "J", "T"}


class Scale(pg.AxisItem):
    """An axis of numbers or dates. `grid` draws faint lines at the labelled ticks."""

    def __init__(self, side: str, theme: Theme) -> None:
        super().__init__(side, pen=theme.line, textPen=theme.muted, tickPen=faded(theme.muted, 0.5), maxTickLength=4)
        self._theme = theme
        self.is_dates = False
        self._title = ""
        self._named: object = None
        self.least_width = 0.0  # of the ticks' labels
        self.logarithms = False  # the values are powers of ten, and are marked as the numbers that they stand for
        self.whole = False  # it counts things, so only whole numbers are marked
        self.setStyle(maxTickLevel=0, tickTextOffset=4, hideOverlappingLabels=2 * SPACE if side == "bottom" else 12)
        self.setTickDensity(1.5 if side == "bottom" else 1.2)

    def name(self, title: str, unit: str = "", *, dates: bool = False) -> None:
        if (title, unit, dates) == self._named:  # a new label lays the whole plot out again
            return
        self._named = title, unit, dates
        symbol = unit if unit in _SI_SYMBOLS else _SI.get(unit.lower().removesuffix("s"), "")
        self.is_dates = dates
        self.enableAutoSIPrefix(bool(symbol))
        if not symbol:
            self.autoSIPrefixScale, self.labelUnitPrefix = 1.0, ""
        self._title = html.escape(title if symbol or not unit else f"{title} ({unit})")
        self.setLabel(
            self._title + self._period(), units=symbol, siPrefixEnableRanges=_PREFIXED, color=self._theme.muted
        )

    def retitle(self, title: str) -> None:
        """In the user's words, which name no prefix: the ticks are then in the data's own unit."""
        self.name(title, dates=self.is_dates)

    def _updateMaxTextSize(self, size: float) -> None:
        super()._updateMaxTextSize(max(size, self.least_width))

    def setRange(self, low: float, high: float) -> None:
        super().setRange(low, high)
        if getattr(self, "is_dates", False) and (text := self._title + self._period()) != self.labelText:
            self.setLabel(text, color=self._theme.muted)

    def _period(self) -> str:
        """Ticks within a year give only months, days or hours, so the title gives the rest."""
        low, high = self.range
        unit = next((unit for unit, days in _CALENDAR.items() if high - low < days * 86_400), None)
        if not self.is_dates or unit is None or abs(low) > 1e13:
            return ""
        inset = 0.05 * (high - low)  # the margins hold no data
        ends = np.array([low + inset, high - inset]).astype("datetime64[s]").astype(f"datetime64[{unit}]")
        return f" ({' to '.join(map(str, np.unique(ends)))})"

    def paint(self, painter: Any, *rest: Any) -> None:
        if self._exportOpts is False:
            super().paint(painter, *rest)
        elif specs := self.generateDrawSpecs(painter):  # a figure's painter must see each line, not a recording
            self.drawPicture(painter, *specs)

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if not self.is_dates:
            levels = super().tickValues(low, high, size)
            if self.orientation == "left" and levels and size > 0:  # a low plot has room for few labels
                step, ticks = levels[0]
                every = max(1, math.ceil(pg.QtGui.QFontMetricsF(self.font()).height() * abs(high - low) / size / step))
                levels = [(step, [at for at in ticks if not round(at / step) % every])]
            return [(step, [at for at in ticks if not (self.whole and round(at, 6) % 1)]) for step, ticks in levels]
        return [date_ticks(low, high, size / pg.QtGui.QFontMetricsF(self.font()).horizontalAdvance("0"))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> Any:
        if self.is_dates:
            return date_labels(values, spacing)
        if self.logarithms:
            return [f"{10 ** min(value, 308):.3g}" for value in values]
        # Twelve digits tell 1e9 + 0.5 from 1e9, and hide the rounding in 0.1 + 0.2.
        return [f"{0 if abs(value) < spacing / 1e3 else value * scale:.12g}" for value in values]


class _Box(pg.ViewBox):
    def __init__(self, plot: "Plot", wheel_axis: int | None) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._plot, self._wheel_axis = plot, wheel_axis
        # Left to the start of painting, the new transform would ask for a second painting.
        self.sigRangeChanged.connect(lambda: self.updateMatrix())

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        both = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        super().wheelEvent(event, self._wheel_axis if axis is None and not both else axis)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self._plot.go_home()
            else:
                self._plot.clicked.emit(self.mapSceneToView(event.scenePos()))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        boxed = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self.setMouseMode(self.RectMode if boxed else self.PanMode)
        super().mouseDragEvent(event, axis)


class Plot(pg.GraphicsLayout):
    """Drag pans, the wheel zooms, Shift-drag zooms to a box, and a double click goes back to `frame`'s ranges."""

    clicked = Signal(QPointF)
    hovered = Signal(object)  # a point in the data's units, or None
    moved = Signal(object)  # this plot, when the user has changed its range

    def __init__(self, theme: Theme, *, wheel_zooms_x: bool = True) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(SPACE // 4)
        self.box = _Box(self, 0 if wheel_zooms_x else None)
        self.bottom, self.left = Scale("bottom", theme), Scale("left", theme)
        self.legend = Legend(theme)
        self.addItem(self.legend, 0, 1)
        self.addItem(self.left, 1, 0)
        self.addItem(self.box, 1, 1)
        self.addItem(self.bottom, 2, 1)
        self.layout.setSpacing(0)
        self.layout.setRowStretchFactor(1, 100)
        self.layout.setColumnStretchFactor(1, 100)
        for scale in (self.bottom, self.left):
            scale.linkToView(self.box)
        self.box.disableAutoRange()
        self.box.addItem(_Grid(self, theme.grid), ignoreBounds=True)
        self.zoomed = False
        self._followed: Any = None  # the x range of the main graph, for a plot that lines up with it
        self._home: tuple[Span, Span] = ((0, 1), (0, 1))
        self.box.sigRangeChangedManually.connect(self.note_zoom)

    @property
    def on_screen(self) -> bool:
        return bool(self.isVisible() and self.getViewWidget().isVisible())

    def note_zoom(self) -> None:
        self.zoomed = True
        self.moved.emit(self)

    def align(self, along_x: bool = True) -> None:
        """Give the y axis the width that it has in every plot along x, so that they line up."""
        if self._followed and not along_x:
            self._followed, self.zoomed = None, False
            self._show_all()
        self.left.least_width = along_x * pg.QtGui.QFontMetricsF(self.font()).horizontalAdvance("-00000")

    def follow(self, other: "Plot") -> None:
        """Show the x range of another plot."""
        self._followed, self.zoomed = tuple(other.box.viewRange()[0]), other.zoomed
        self.box.setRange(xRange=self._followed, yRange=None if other.zoomed else self._home[1], padding=0)

    def add(self, item: Any) -> Any:
        self.box.addItem(item, ignoreBounds=True)
        return item

    def name_x(self, axis: Axis) -> None:
        self.bottom.name(axis.name, axis.unit, dates=axis.is_dates)

    def frame(self, x: Span, y: Span, padding: tuple[float, float] = (0.01, 0.06)) -> None:
        """Set the ranges that show the whole picture, and go there unless the user has zoomed."""
        self._home = _padded(x, padding[0]), _padded(y, padding[1])
        if not self.zoomed:
            self._show_all()

    def go_home(self) -> None:
        self.zoomed = False
        self._show_all()
        self.moved.emit(self)

    def _show_all(self) -> None:
        self.box.setRange(xRange=self._followed or self._home[0], yRange=self._home[1], padding=0)


def _padded(span: Span, padding: float) -> Span:
    low, high = (min(max(float(end), -1e300), 1e300) for end in span)
    flat = high - low <= 1e-13 * abs(high)
    margin = (0.1 * abs(high) or 1.0) if flat else padding * (high - low)
    return low - margin, high + margin


class _Grid(pg.GraphicsObject):
    """Level lines behind the data. An axis' own grid would take the mouse over the whole plot."""

    def __init__(self, plot: Plot, colour: str) -> None:
        super().__init__()
        self._plot, self._pen = plot, pg.mkPen(colour)
        self.setZValue(-100)

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def boundingRect(self) -> Any:
        return self._plot.box.viewRect()

    def paint(self, painter: Any, *_: Any) -> None:
        (left, right), (low, high) = self._plot.box.viewRange()
        painter.setPen(self._pen)
        for _spacing, values in self._plot.left.tickValues(low, high, self._plot.box.height())[:1]:
            for y in values:
                painter.drawLine(QPointF(left, y), QPointF(right, y))


class Canvas(pg.GraphicsLayoutWidget):
    """The sheet that plots lie on. It passes the mouse's position and the navigation keys on to them."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.plots: list[Plot] = []
        self.setBackground(QColor(theme.paper))
        self.ci.setContentsMargins(SPACE, SPACE, 2 * SPACE, SPACE // 2)
        self.scene().sigMouseMoved.connect(self._hover)

    def add_plot(self, row: int = 0, column: int = 0, **options: bool) -> Plot:
        self.plots.append(plot := Plot(self._theme, **options))
        self.addItem(plot, row, column)
        return plot

    def go_home(self) -> None:
        for plot in self.plots:
            plot.go_home()

    def leaveEvent(self, event: Any) -> None:
        super().leaveEvent(event)
        for plot in self.plots:
            plot.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {key.Key_Left: (-0.1, 1), key.Key_Right: (0.1, 1), key.Key_Minus: (0, 1.25)}
        moves |= dict.fromkeys((key.Key_Plus, key.Key_Equal), (0, 0.8))
        if event.key() == key.Key_Home:
            self.go_home()
        elif self.plots and (move := moves.get(key(event.key()))):
            plot = self.plots[0]
            plot.box.translateBy(x=move[0] * plot.box.viewRect().width())
            plot.box.scaleBy(x=move[1])
            plot.note_zoom()
        else:
            event.ignore()

    def _hover(self, position: QPointF) -> None:
        for plot in self.plots:
            inside = plot.isVisible() and plot.box.sceneBoundingRect().contains(position)
            plot.hovered.emit(plot.box.mapSceneToView(position) if inside else None)
