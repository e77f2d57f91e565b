"""The whole of a repaired channel. A drag marks a span, and sound can be heard in the system's player."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTemporaryDir, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.io.formats import write_table
from forewave.options.declarations import Options, option
from forewave.options.kinds import Integer
from forewave.procedures.repair import Repair
from forewave.procedures.repair_result import Repaired, RepairResult
from forewave_app.forms.fields import ComboBox
from forewave_app.theme import Theme, faded
from forewave_app.views.plot import Span
from forewave_app.views.repair_lines import Line, Lines, Traces, lines_of
from forewave_app.views.trace import Cloud, nearest
from forewave_app.views.view import View
from forewave_app.widgets import tool_button

_SHORTEST, _LONGEST = 2.0, 60.0  # seconds of sound to listen to


@dataclass(frozen=True)
class RepairOptions(Options):
    channel: int = option(1, Integer(1, 100_000), "Channel", "The channel to show, counted from 1.")


@dataclass(frozen=True, eq=False)
class Scene:
    """`flags` stand above the `repairs`, most of which are too short to see in the whole."""

    result: RepairResult
    channel: int
    lines: Lines
    repairs: list[Repaired]
    flags: Line
    y_span: Span


def scene_of(result: RepairResult, options: RepairOptions) -> Scene:
    channel = min(options.channel, len(result.patches)) - 1
    lines = lines_of(result, channel, slice(0, len(result.data)))
    repairs, (low, high) = [each for each in result.repairs if each.channel == channel and each.used], lines.y_span
    top = high + 0.06 * (high - low)
    x = result.axis.numbers[[(each.start + each.stop - 1) // 2 for each in repairs]]
    return Scene(result, channel, lines, repairs, (x, np.full(len(x), top)), (low, top))


def _same_axis(one: Floats, other: Floats) -> bool:
    return len(one) == len(other) and bool(one[0] == other[0] and one[-1] == other[-1])


class _Marker(pg.GraphicsObject):
    """Lies over a plot, and takes its plain drags while it is visible."""

    dragged = Signal(float, float, bool)  # from, to, and whether the button is up

    def boundingRect(self) -> QRectF:
        box = self.getViewBox()
        return QRectF(box.viewRect()) if isinstance(box, pg.ViewBox) else QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, *_: Any) -> None:
        pass

    def mouseDragEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not (event.isStart() and event.modifiers()):
            event.accept()
            self.dragged.emit(event.buttonDownPos().x(), event.pos().x(), event.isFinish())


class RepairView(View[Scene]):
    title = "Repair"
    default_options = RepairOptions()
    compute = staticmethod(scene_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.scene: Scene | None = None
        self._folder: QTemporaryDir | None = None
        self._selection: Repaired | None = None
        self.plot = plot = self.canvas.add_plot()
        self.along_x = [plot]
        self.region = plot.add(pg.LinearRegionItem(brush=faded(theme.accent, 0.18), pen=theme.accent, movable=False))
        self.region.hide()
        self.traces = Traces(plot, theme)
        self.flags = plot.add(Cloud(theme.warning, theme.warning, 7, "t"))
        self._marker = plot.add(_Marker())
        self._marker.dragged.connect(self._mark)
        plot.clicked.connect(self._pick)

        self.channels = ComboBox()
        self.channels.setAccessibleName("Channel shown")
        self.channels.setMinimumContentsLength(12)
        self.channels.activated.connect(self._show_channel)
        self.marking = tool_button("section", "A drag over the graph marks a span to fill. Off, it pans.", "Mark")
        self.marking.setCheckable(True)
        self.marking.setChecked(True)
        self.marking.toggled.connect(self._marker.setVisible)
        self.before = tool_button("play", "Listen to what is in sight as it came, in the system's player", "Before")
        self.after = tool_button("play", "Listen to what is in sight as repaired, in the system's player", "After")
        for button, repaired in ((self.before, False), (self.after, True)):
            button.clicked.connect(partial(self._listen, repaired))
        self.home = tool_button("home", "Undo zoom and pan (double-click the graph, or Home)")
        self.home.clicked.connect(self.canvas.go_home)
        for widget in (self.channels, self.marking, self.before, self.after, self.home):
            self.controls.addWidget(widget)

    def draw(self, scene: Scene) -> None:
        result, plot, x = scene.result, self.plot, scene.lines.kept[0]
        if not self.scene or not _same_axis(self.scene.lines.kept[0], x):
            plot.zoomed = False
        self.scene, series = scene, result.data.channels[scene.channel]
        plot.name_x(result.axis)
        plot.left.name(series.name, series.unit)
        plot.frame((x[0], x[-1]), scene.y_span)
        plot.legend.set(self.traces.draw(scene.lines))
        self.flags.set(*scene.flags)
        self.channels.clear()
        self.channels.addItems([channel.name for channel in result.data.channels])
        self.channels.setCurrentIndex(scene.channel)
        self.channels.setVisible(len(result.patches) > 1)
        for button in (self.before, self.after):
            button.setVisible(bool(series.encoding))

    def highlight(self, selection: Any) -> None:
        """A newly chosen repair is brought into sight."""
        is_new, self._selection = selection != self._selection, selection
        self.region.hide()
        if not self.scene or not isinstance(selection, Repaired) or selection.stop > len(self.scene.result.data):
            return
        first, last = self.scene.result.axis.numbers[[selection.start, selection.stop - 1]]
        self.region.setRegion((first, last))
        self.region.setVisible(selection.channel == self.scene.channel)
        left, right = self.plot.box.viewRange()[0]
        if is_new and not left <= first <= right:
            self.plot.box.translateBy(x=(first + last - left - right) / 2)
        if is_new and selection.channel != self.scene.channel:
            self._show_channel(selection.channel)

    def _show_channel(self, index: int) -> None:
        self.set_options(replace(self.options, channel=index + 1))

    def _pick(self, point: QPointF) -> None:
        if self.scene and self.scene.repairs:
            self.selected.emit(self.scene.repairs[nearest(self.scene.flags[0], point.x())])

    def _mark(self, start: float, end: float, is_done: bool) -> None:
        if not self.scene:
            return
        result, axis = self.scene.result, self.scene.result.axis
        rows = sorted(nearest(axis.numbers, x) for x in (start, end))
        self.region.setRegion(axis.numbers[rows].tolist())
        self.region.show()
        self.readout.setText("" if is_done else f"{rows[1] - rows[0] + 1:,} samples")
        if is_done and isinstance(result.settings, Repair):
            self.edited.emit({"spans": (*result.settings.spans, tuple(map(axis.text, rows)))}, False)

    def _listen(self, repaired: bool) -> None:
        if not self.scene:
            return
        result, (left, right) = self.scene.result, self.plot.box.viewRange()[0]
        start = max(result.axis.numbers[0], min(left, (left + right - _SHORTEST) / 2))
        bounds = np.searchsorted(result.axis.numbers, [start, start + np.clip(right - start, _SHORTEST, _LONGEST)])
        self._folder = self._folder or QTemporaryDir()
        # A player may still hold the last file open, so each has a name of its own.
        folder = Path(self._folder.path())
        path = folder / f"{'after' if repaired else 'before'} {len(list(folder.iterdir())) + 1}.wav"
        try:
            write_table(result.excerpt(slice(*bounds.tolist()), repaired=repaired), path)
            opened = QDesktopServices.openUrl(QUrl.fromLocalFile(path))
            self.readout.setText("" if opened else "This system has no player for WAV files.")
        except ForewaveError as error:
            self.readout.setText(str(error))
