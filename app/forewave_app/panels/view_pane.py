"""The lower pane: a tab for each diagnostic view."""

from PySide6.QtWidgets import QTabBar, QWidget

from forewave_app.analysis import Analysis
from forewave_app.views.catalog import VIEWS
from forewave_app.widgets import column


class ViewPane(QWidget):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.tabs = QTabBar(drawBase=False)
        self._keys = [key for key, entry in VIEWS.items() if entry.tab]
        for key in self._keys:
            self.tabs.addTab(VIEWS[key].tab)
        self.setLayout(column(self.tabs, None))

    def show_view(self, key: str) -> None:
        self.tabs.setCurrentIndex(self._keys.index(key))
