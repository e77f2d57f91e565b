"""A text editor with line numbers, which can mark the line of a mistake."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QFontDatabase, QPainter, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from forewave_app import theme
from forewave_app.theme import SPACE


class FormulaEditor(QPlainTextEdit):
    def __init__(self, text: str) -> None:
        super().__init__(text, tabChangesFocus=True)
        self.setAccessibleName("Formula")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.marked: int | None = None
        self._numbers = QWidget(self)
        self._numbers.installEventFilter(self)
        self._room = self.fontMetrics().horizontalAdvance("000") + SPACE
        self.setViewportMargins(self._room, 0, 0, 0)
        self.updateRequest.connect(lambda: self._numbers.update())

    def mark(self, line: int | None) -> None:
        """Lines count from 1."""
        self.marked, marks = line, []
        if line:
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(line - 1))
            mark.format.setBackground(theme.faded(theme.current().error, 0.2))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)
        self._numbers.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inside = self.contentsRect()
        self._numbers.setGeometry(inside.left(), inside.top(), self._room, inside.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched is self._numbers:
            self._paint_numbers()
        return super().eventFilter(watched, event)

    def _paint_numbers(self) -> None:
        colours, block = theme.current(), self.firstVisibleBlock()
        with QPainter(self._numbers) as painter:
            painter.setFont(self.font())
            while block.isValid():
                area = self.blockBoundingGeometry(block).translated(self.contentOffset())
                if area.top() > self.height():
                    break
                area.setLeft(0)
                area.setWidth(self._room - SPACE / 2)
                line = block.blockNumber() + 1
                painter.setPen(QColor(colours.error if line == self.marked else colours.muted))
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(line))
                block = block.next()
