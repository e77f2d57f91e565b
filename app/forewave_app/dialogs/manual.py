"""The manual: the pages of docs/, in the order of its index."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImageReader, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from forewave.resources import resource
from forewave_app import theme
from forewave_app.theme import SPACE
from forewave_app.widgets import row

_PICTURE_WIDTH = 90 * SPACE


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Forewave Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        index = resource("docs", "README.md").read_text(encoding="utf-8")
        self.pages = {file: title for title, file in re.findall(r"\[([^]]+)\]\(([\w-]+\.md)\)", index)}
        self.contents, self.page = QListWidget(), QTextBrowser(openExternalLinks=True)
        self.contents.setSpacing(2)
        self.contents.addItems(list(self.pages.values()))
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 3 * SPACE)
        self.page.document().setDocumentMargin(2 * SPACE)
        self.page.sourceChanged.connect(self._arrived)
        self.contents.currentRowChanged.connect(self._go)
        self.contents.setCurrentRow(0)
        self.setLayout(row(self.contents, self.page, margin=SPACE))
        self.resize(128 * SPACE, 84 * SPACE)

    def _go(self, index: int) -> None:
        if (file := list(self.pages)[index]) != self.page.source().fileName():
            self.page.setSource(QUrl.fromLocalFile(resource("docs", file)))

    def _arrived(self, url: QUrl) -> None:
        if url.fileName() in self.pages:
            self.contents.setCurrentRow(list(self.pages).index(url.fileName()))
        document = self.page.document()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setBorderCollapse(True)
                style.setBorder(1)
                style.setBorderBrush(theme.faded(theme.current().line, 1))
                style.setCellPadding(SPACE / 2)
                table.setFormat(style)
        cursor = QTextCursor(document)
        while not (cursor := document.find("\ufffc", cursor)).isNull():  # a picture
            picture = cursor.charFormat().toImageFormat()
            picture.setWidth(min(_PICTURE_WIDTH, QImageReader(str(resource("docs", picture.name()))).size().width()))
            cursor.setCharFormat(picture)
