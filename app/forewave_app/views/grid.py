"""A small read-only table, whose numbers are shown short and copied in full."""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from forewave.models.modes.table import column_groups
from forewave.wording import counted
from forewave_app.theme import SPACE, Theme
from forewave_app.widgets import local_number

Cell = str | float | None
_FORMULA = re.compile(r"[=@]|[-+](?![\d.,]+(e[-+]?\d+)?$)")
_MEASURED = 50  # rows that set a column's width


@dataclass(frozen=True)
class Rows:
    """The first column names the rows. `formats` has one for each of the others, where the usual will not do."""

    headings: Sequence[str] = ()
    cells: Sequence[Sequence[Cell]] = ()
    formats: Sequence[str] = ()

    def text(self, rows: Sequence[int] | None = None) -> str:
        """Separated by tabs, as spreadsheets paste it."""
        lines = [self.headings, *(self.cells if rows is None else (self.cells[row] for row in rows))]
        return "".join("\t".join(map(_copied, line)) + "\n" for line in lines)

    def shown(self, row: int, column: int) -> str:
        cell = self.cells[row][column]
        if cell is None or isinstance(cell, str):
            return "–" if cell is None else cell
        return format(cell, self.formats[column - 1] if self.formats else ".5g").replace("inf", "∞").removesuffix(".")

    def widths(self, metrics: QFontMetricsF, page: float = math.inf) -> list[float]:
        """Of the columns. On a `page`, the rows' names give way so that any other column fits beside them."""
        rows = range(min(len(self.cells), _MEASURED))
        texts = ([name, *(self.shown(row, column) for row in rows)] for column, name in enumerate(self.headings))
        widths = [max(map(metrics.horizontalAdvance, column)) + 1.5 * SPACE for column in texts]
        return [min(widths[0], max(page - max(widths[1:]), page / 4)), *widths[1:]] if widths[1:] else widths

    def height(self, metrics: QFontMetricsF, width: float) -> float:
        """What `paint` needs to leave nothing out."""
        parts = len(column_groups(self.widths(metrics, width), width + 1)) if self.cells else 0
        return parts * (len(self.cells) + 2) * (metrics.height() + SPACE / 4)

    def paint(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        """For a figure: as many rows and columns as fit, and how many more there are.

        Columns that find no room at the right go on below, while there is room for all their rows.
        """
        metrics, count = QFontMetricsF(painter.font()), len(self.cells)
        line, widths = metrics.height() + SPACE / 4, self.widths(metrics, area.width())
        room = max(1, int(area.height() / line) - 1)
        parts = column_groups(widths, area.width() + 1)[: max(1, (room + 1) // (count + 2))]
        hidden = max(0, len(widths) - 1 - parts[-1][-1])
        shown = count if count + bool(hidden) <= room else room - 1
        for place, columns in enumerate(parts if widths else ()):
            top = area.topLeft() + QPointF(0, place * (count + 2) * line)
            edges = list(accumulate((widths[column] for column in columns), initial=0.0))
            painter.setPen(theme.line)
            painter.drawLine(top + QPointF(0, line), top + QPointF(edges[-1], line))
            for row in range(shown + 1):
                painter.setPen(theme.text if row else theme.muted)
                for column, left in zip(columns, edges, strict=False):
                    cell = QRectF(top.x() + left, top.y() + row * line, widths[column], line)
                    text = self.shown(row - 1, column) if row else self.headings[column]
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, cell.width())
                    painter.drawText(cell, _alignment(column), text)
        if rest := [
            counted(more, noun) for more, noun in ((count - shown, "more row"), (hidden, "more column")) if more
        ]:
            below = ((len(parts) - 1) * (count + 2) + shown + 1) * line + metrics.ascent()
            painter.setPen(theme.muted)
            painter.drawText(area.topLeft() + QPointF(0, below), f"and {', '.join(rest)}")


def _copied(cell: Cell) -> str:
    """A name that starts as a formula does gets a space before it, which makes a spreadsheet take it as text."""
    if isinstance(cell, str):
        return " " * bool(_FORMULA.match(cell)) + " ".join(cell.splitlines()).replace("\t", " ")
    return "" if cell is None else local_number(cell)


class _Model(QAbstractTableModel):
    rows = Rows()
    colours: Sequence[str | None] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows.cells)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.rows.headings)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows.shown(index.row(), index.column())
        if role == Qt.ItemDataRole.DecorationRole and self.colours and index.column() == 0:
            return QColor(self.colours[index.row()] or Qt.GlobalColor.transparent)
        if role == Qt.ItemDataRole.ToolTipRole and index.column() == 0:
            return f"<p>{html.escape(self.rows.shown(index.row(), 0))}</p>"
        return _alignment(index.column()) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows.headings[section]
        return _alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None


def _alignment(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)


class Grid(QTableView):
    """As wide as its columns. Ctrl+C copies the selected rows, or all."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setIconSize(QSize(SPACE + 2, SPACE + 2))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(10 * SPACE, 6 * SPACE)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + SPACE // 2)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)

    @property
    def rows(self) -> Rows:
        return self._model.rows

    def display(self, rows: Rows, colours: Sequence[str | None] = ()) -> None:
        """`colours` mark the rows that have a curve of their own."""
        self._model.beginResetModel()
        self._model.rows, self._model.colours = rows, colours
        self._model.endResetModel()
        widths = [math.ceil(width) for width in rows.widths(QFontMetricsF(self.font()))]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self.setMaximumWidth(sum(widths) + self.verticalScrollBar().sizeHint().width())
        self.updateGeometry()

    def sizeHint(self) -> Any:
        size = super().sizeHint()
        size.setWidth(self.maximumWidth())
        return size

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            if event.type() == QEvent.Type.KeyPress:
                selected = sorted(index.row() for index in self.selectionModel().selectedRows())
                QGuiApplication.clipboard().setText(self.rows.text(selected or None))
            event.accept()  # ahead of the window's own shortcut
            return True
        return super().event(event)
