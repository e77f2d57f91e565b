"""The manual: the pages of docs/, in the order of its index."""

import re
from itertools import product

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QImage, QTextCursor, QTextDocument, QTextFormat, QTextTable, QTextTableFormat
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from forewave.resources import resource
from forewave_app import theme
from forewave_app.theme import SPACE
from forewave_app.widgets import row

_PICTURE_WIDTH = 90 * SPACE


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image, fineness = QImage(resource("docs", "images", QUrl(name).fileName())), self.devicePixelRatioF()
        image = image.scaledToWidth(round(_PICTURE_WIDTH * fineness), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(fineness)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Forewave Manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        index = resource("docs", "README.md").read_text(encoding="utf-8")
        self.pages = {file: title for title, file in re.findall(r"\[([^]]+)\]\(([\w-]+\.md)\)", index)}
        self.contents, self.page = QListWidget(), _Page(openExternalLinks=True)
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
        (edit := QTextCursor(document)).beginEditBlock()  # else the page is laid out again for every cell
        _rule_tables(document)
        _shade_code(document)
        edit.endEditBlock()


def _rule_tables(document: QTextDocument) -> None:
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            style = table.format()
            style.setBorder(0)
            style.setBorderCollapse(True)
            style.setCellPadding(SPACE / 2)
            style.setBottomMargin(SPACE)
            table.setFormat(style)
            for place in product(range(table.rows()), range(table.columns())):
                ruled = (cell := table.cellAt(*place)).format().toTableCellFormat()
                ruled.setBottomBorder(1)
                ruled.setBottomBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                ruled.setBottomBorderBrush(QColor(theme.current().line))
                ruled.setRightPadding(2 * SPACE)
                cell.setFormat(ruled)


def _shade_code(document: QTextDocument) -> None:
    """Also sets code and headings apart from what is before them."""
    block, before = document.begin(), None
    while block.isValid():
        style = block.blockFormat()
        language = style.property(QTextFormat.Property.BlockCodeLanguage)
        if language is not None:
            style.setBackground(QColor(theme.current().window))
            style.setNonBreakableLines(False)
        if language != before or style.headingLevel() > 1:
            style.setTopMargin(SPACE * (2 if style.headingLevel() else 1))
        QTextCursor(block).setBlockFormat(style)
        block, before = block.next(), language
