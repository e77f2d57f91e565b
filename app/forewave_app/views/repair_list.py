"""The list of repairs, to step through and untick, beside a close-up of the chosen one."""

from bisect import bisect_left
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from forewave.procedures.repair import Repair, span_rows
from forewave.procedures.repair_result import NOUNS, Repaired, RepairResult
from forewave.restoration.restore import Damage
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.legend import Key
from forewave_app.views.repair_lines import Traces, lines_of
from forewave_app.views.trace import Band
from forewave_app.views.view import View
from forewave_app.widgets import row, tool_button

Index = QModelIndex | QPersistentModelIndex
_HEADINGS = ("Repair", "Channel", "From", "Samples", "Change")
_TOP = QModelIndex()


class _Model(QAbstractTableModel):
    ticked = Signal(object, bool)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.result: RepairResult | None = None

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.result.repairs) if self.result and not parent.isValid() else 0

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return (Qt.AlignmentFlag.AlignRight if section > 1 else Qt.AlignmentFlag.AlignLeft) | (
                Qt.AlignmentFlag.AlignVCenter
            )
        return _HEADINGS[section] if role == Qt.ItemDataRole.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.NoItemFlags if index.column() else Qt.ItemFlag.ItemIsUserCheckable)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        result, column = cast(RepairResult, self.result), index.column()
        repair = result.repairs[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole and not column:
            return Qt.CheckState.Checked if repair.used else Qt.CheckState.Unchecked
        if role != Qt.ItemDataRole.DisplayRole:
            return self.headerData(column, Qt.Orientation.Horizontal, role)
        return (
            NOUNS[repair.damage].capitalize(),
            result.data.channels[repair.channel].name,
            result.where(repair.start),
            f"{repair.stop - repair.start:,}",
            "" if np.isnan(repair.change) else f"{repair.change:.4g}",
        )[column]

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        repair = cast(RepairResult, self.result).repairs[index.row()]
        self.ticked.emit(repair, not repair.used)
        return True


class _List(QTableView):
    """Space ticks the current row, whichever of its cells has the cursor."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName("Repairs")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + SPACE // 2)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(50)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.model().setData(self.currentIndex(), None)
        else:
            super().keyPressEvent(event)


class RepairsView(View[RepairResult]):
    title = "Repairs"

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self._shown: Repaired | None = None
        self._follows = False  # the list is being set to the selection, and must not announce it
        self.list = _List()
        self._model = _Model(self.list)
        self.list.setModel(self._model)
        self.list.selectionModel().currentRowChanged.connect(self._choose)
        self._model.ticked.connect(self._tick)
        self.body.addLayout(row(self.list, self.canvas, spacing=0), 1)
        self.plot = self.canvas.add_plot()
        self.band = self.plot.add(Band(faded(theme.warning, 0.2)))
        self.traces = Traces(self.plot, theme)
        self.previous = tool_button("up", "The repair before this one (Up, in the list)", "Previous")
        self.next = tool_button("down", "The repair after this one (Down, in the list)", "Next")
        self.remove = tool_button("close", "Remove the span that was marked here", "Unmark")
        self.previous.clicked.connect(lambda: self.list.selectRow(self.list.currentIndex().row() - 1))
        self.next.clicked.connect(lambda: self.list.selectRow(self.list.currentIndex().row() + 1))
        self.remove.clicked.connect(lambda: self._shown and self._drop("spans", self._shown))
        for button in (self.previous, self.next, self.remove):
            self.controls.addWidget(button)

    def become_figure(self, zoom: Any) -> None:
        super().become_figure(zoom)
        self.list.hide()

    @staticmethod
    def compute(result: RepairResult, options: Any) -> RepairResult:
        _ = result.repairs, result.axis.numbers  # both are kept, and slow for a long recording
        return result

    def draw(self, result: RepairResult) -> None:
        old, scroll = self._model.result, self.list.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.result = result
        self._model.endResetModel()
        self.list.setColumnHidden(1, len(result.patches) == 1)
        self.list.resizeColumnsToContents()
        self.list.setFixedWidth(
            self.list.horizontalHeader().length() + self.list.verticalScrollBar().sizeHint().width()
        )
        self.list.verticalScrollBar().setValue(scroll)
        self._shown = None
        self.highlight(None)
        # A span that was just marked is the one to look at.
        if old and (known := len(cast(Repair, old.settings).spans)) < len(spans := cast(Repair, result.settings).spans):
            start, stop = span_rows(result.axis, spans[known:], "spans")[-1]
            if new := [each for each in result.repairs if each.start < stop and each.stop > start]:
                self.selected.emit(new[0])

    def highlight(self, selection: Any) -> None:
        """The selected repair, or the next if it is gone; the first if none is selected."""
        repairs = self._model.result.repairs if self._model.result else []
        wanted = (selection.start, selection.channel) if isinstance(selection, Repaired) else (0, 0)
        at = min(bisect_left(repairs, wanted, key=lambda each: (each.start, each.channel)), len(repairs) - 1)
        self.previous.setEnabled(at > 0)
        self.next.setEnabled(at < len(repairs) - 1)
        self.remove.setEnabled(bool(repairs) and repairs[at].damage == Damage.SPAN)
        self.readout.setText(f"{at + 1:,} of {len(repairs):,}" if repairs else "Nothing has been repaired.")
        self.plot.setVisible(bool(repairs))
        if self._model.result and repairs and repairs[at] is not self._shown:
            self._shown, self._follows = repairs[at], True
            self.list.setCurrentIndex(self._model.index(at, 0))
            self._follows = False
            self._close_up(self._model.result, repairs[at])

    def _close_up(self, result: RepairResult, repair: Repaired) -> None:
        margin, series = max(24, repair.stop - repair.start), result.data.channels[repair.channel]
        part = slice(max(0, repair.start - margin), min(repair.stop + margin, len(series)))
        lines, x = lines_of(result, repair.channel, part), result.axis.numbers
        keys, (low, high), band = self.traces.draw(lines), lines.y_span, result.interval_of(repair)
        self.band.set(x[repair.start : repair.stop], *band)
        level = Key(f"{result.settings.level:g}% interval", faded(self.theme.warning, 0.3), "area")
        self.plot.legend.set([*keys, level.naming("interval", self.band)])
        self.plot.name_x(result.axis)
        self.plot.left.name(series.name, series.unit)
        self.plot.zoomed = False
        self.plot.frame((x[part][0], x[part][-1]), (min(low, band.min()), max(high, band.max())))

    def _choose(self, index: QModelIndex) -> None:
        if self._model.result and index.isValid() and not self._follows:
            self.selected.emit(self._model.result.repairs[index.row()])

    def _tick(self, repair: Repaired, used: bool) -> None:
        result = cast(RepairResult, self._model.result)
        self.selected.emit(repair)
        if used:
            self._drop("skips", repair)
        else:
            span = result.axis.text(repair.start), result.axis.text(repair.stop - 1)
            self.edited.emit({"skips": (*cast(Repair, result.settings).skips, span)}, False)

    def _drop(self, name: str, repair: Repaired) -> None:
        """Take the spans that touch a repair out of the option `name`."""
        result = cast(RepairResult, self._model.result)
        spans = getattr(result.settings, name)
        rows = span_rows(result.axis, spans, name)
        others = [span for span, (a, b) in zip(spans, rows, strict=True) if b <= repair.start or a >= repair.stop]
        self.edited.emit({name: others}, False)
