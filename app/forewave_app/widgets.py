"""Small pieces that panels, views and dialogs share."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from forewave_app.theme import ICON, SPACE, icon


class Text(QLabel):
    """A label that never reads its text as markup. `tone` is heading, muted, warning or error."""

    def __init__(self, text: str = "", tone: str = "", *, wrap: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("tone", tone)

    def set_tone(self, tone: str) -> None:
        if tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)

    def say(self, text: str) -> None:
        """Show the text, and take no room when there is none."""
        self.setText(text)
        self.setVisible(bool(text))


class Line(Text):
    """One line that takes the room there is, and ends in an ellipsis where that is too little."""

    def __init__(self, text: str = "", tone: str = "") -> None:
        super().__init__(text, tone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: Any) -> None:
        area = self.contentsRect().adjusted(max(0, self.indent()), 0, 0, 0)
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


class TickList(QListWidget):
    """`ticked` carries the keys of all the ticked items. A click anywhere on a row turns its tick."""

    ticked = Signal(list)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setSpacing(SPACE // 4)
        self._labels: dict[Any, str] = {}
        self.itemChanged.connect(self._report)

    def display(self, labels: Mapping[Any, str], ticked: Collection[Any]) -> None:
        self.blockSignals(True)
        if labels != self._labels:
            self._labels = dict(labels)
            self.clear()
            self.addItems(list(labels.values()))
        for place, key in enumerate(labels):
            self.item(place).setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
        self.blockSignals(False)
        self.setFixedHeight(max(1, min(len(labels), 14)) * (self.sizeHintForRow(0) + 2 * self.spacing()) + SPACE // 2)

    def mouseReleaseEvent(self, event: Any) -> None:
        if item := self.itemAt(event.position().toPoint()):
            item.setCheckState(Qt.CheckState.Unchecked if _is_ticked(item) else Qt.CheckState.Checked)

    def _report(self) -> None:
        self.ticked.emit([key for place, key in enumerate(self._labels) if _is_ticked(self.item(place))])


def _is_ticked(item: QListWidgetItem) -> bool:
    return item.checkState() == Qt.CheckState.Checked


def menu_of(parent: QWidget, content: QWidget | None) -> QMenu:
    """A menu that holds a widget, and so stays open while that is used."""
    menu = QMenu(parent)
    if content:
        action = QWidgetAction(menu)
        action.setDefaultWidget(content)
        menu.addAction(action)
    return menu


def tool_button(icon_name: str, tip: str, text: str = "") -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(icon_name))
    button.setIconSize(ICON)
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleName(text or tip)
    if text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = SPACE) -> QBoxLayout:
    """Side by side; None is a stretch."""
    return _box(QHBoxLayout(), parts, margin, spacing)


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = SPACE) -> QBoxLayout:
    return _box(QVBoxLayout(), parts, margin, spacing)


def _box(box: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int) -> QBoxLayout:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def divider(*, upright: bool = False) -> QFrame:
    line = QFrame()
    line.setObjectName("divider")
    (line.setFixedWidth if upright else line.setFixedHeight)(1)
    return line


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def order_focus(*regions: QWidget) -> None:
    """Make Tab go through the regions in turn, and through each as one reads."""
    chain: list[QWidget] = []
    for region in regions:
        stops = [
            widget
            for widget in region.findChildren(QWidget)
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and widget.isVisible()
            and not widget.focusProxy()
            and widget.window() is region.window()
        ]
        places = {stop: stop.mapTo(region, stop.rect().center()) for stop in stops}
        heights = [place.y() for place in places.values()]
        lines = {stop: min(y for y in heights if y > place.y() - SPACE) for stop, place in places.items()}
        chain += sorted(stops, key=lambda stop: (lines[stop], places[stop].x()))
    for first, second in pairwise(chain):
        QWidget.setTabOrder(first, second)


def decimal_mark() -> str:
    """The one that the user types, and that their spreadsheet expects on the clipboard."""
    return "," if QLocale().decimalPoint() == "," else "."


def local_number(number: complex | str) -> str:
    """A number in full, for the clipboard."""
    return str(number).replace(".", decimal_mark())


def menu_text(text: str) -> str:
    """A user's text for a menu or button, where & would mark a shortcut."""
    return text.replace("&", "&&")
