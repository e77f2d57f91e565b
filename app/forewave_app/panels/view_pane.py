"""The lower pane: a tab for each diagnostic view, which can be enlarged, floated or put away."""

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMenuBar, QPushButton, QSizePolicy, QStackedWidget, QTabBar, QWidget

from forewave_app.analysis import Analysis
from forewave_app.theme import SPACE, icon
from forewave_app.views.catalog import VIEWS
from forewave_app.views.links import Links
from forewave_app.views.live import LiveView
from forewave_app.widgets import Text, column, holding, row, tool_button

_AFTER_PAINT = 50  # ms
_NO_LIMIT = 2**24 - 1


class _Frame(QWidget):
    """A view's own window."""

    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
        QTimer.singleShot(0, self, self._release)

    def _release(self) -> None:
        """Qt keeps the pixels of a closed window, some megabytes, until its native window is destroyed."""
        if not self.isVisible():
            self.destroy()


class _Slot(QWidget):
    """A view's place in the pane, which it leaves while it floats."""

    def __init__(self) -> None:
        super().__init__()
        self.live: LiveView | None = None
        self.frame = _Frame(self, Qt.WindowType.Window)
        self.frame.closed.connect(self._dock)
        self.back = QPushButton("Bring It Back")
        self.back.clicked.connect(self.frame.close)
        self._away = holding(row(None, Text("This view is in its own window.", "muted"), self.back, None))
        self._away.hide()
        self._here, self._there = column(self._away), column()
        self.setLayout(self._here)
        self.frame.setLayout(self._there)

    def hold(self, live: LiveView) -> None:
        self.live = live
        self._dock()
        self.frame.resize(900, 600)

    def float(self, title: str) -> None:
        if self.live:
            self._there.addWidget(self.live)
            self._away.show()
            if bar := self.window().findChild(QMenuBar):  # so that the shortcuts work there too
                self.frame.addActions(bar.actions())
            self.frame.setWindowTitle(f"{title} – Forewave")
            self.frame.show()
            self.frame.activateWindow()
            self.live.view.canvas.setFocus()

    def _dock(self) -> None:
        if self.live:
            self._away.hide()
            self._here.addWidget(self.live)
            self.live.show()


class ViewPane(QWidget):
    """No view is loaded before `wake`, so that the window's first picture does not wait for one."""

    enlarged = Signal(bool)
    copy_wanted = Signal(object)  # a LiveView
    export_wanted = Signal(object)

    def __init__(self, analysis: Analysis, links: Links) -> None:
        super().__init__()
        self._analysis, self._links, self._memory = analysis, links, QSettings()
        self._slots: dict[str, _Slot] = {}
        self.keys: list[str] = []  # of the tabs
        self.titles: list[str] = []
        self._procedure, self._awake = "", False
        self._focused: QWidget | None = None

        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views")
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumHeight(18 * SPACE)
        self.buttons = {
            "copy": tool_button("copy", "Copy this view as a picture"),
            "export": tool_button("picture", "Export this view as PNG, SVG or PDF"),
            "float": tool_button("float", "Open this view in its own window"),
            "enlarge": tool_button("enlarge", "Give this view the room of the main graph too"),
            "toggle": tool_button("down", "Hide or show the lower pane (F9)"),
        }
        self._header = holding(row(self.tabs, None, *self.buttons.values(), spacing=SPACE // 4))
        self._header.setContentsMargins(0, 0, SPACE // 2, 0)
        self.setLayout(column(self._header, self._stack, spacing=0))

        self.buttons["copy"].clicked.connect(lambda: self.copy_wanted.emit(self.live(self.key)))
        self.buttons["export"].clicked.connect(lambda: self.export_wanted.emit(self.live(self.key)))
        self.buttons["float"].clicked.connect(self._float)
        self.buttons["enlarge"].setCheckable(True)
        self.buttons["enlarge"].toggled.connect(self._enlarge)
        self.buttons["toggle"].clicked.connect(self.toggle)
        self.tabs.currentChanged.connect(self._turn)
        self.tabs.tabBarClicked.connect(self._click)
        self.tabs.tabBarDoubleClicked.connect(lambda: self.buttons["enlarge"].toggle())
        analysis.document.changed.connect(self._follow)
        analysis.changed.connect(self._wake_on_problem)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._note_focus)
        self._follow()

    @property
    def key(self) -> str:
        """The view in front."""
        return self.keys[self.tabs.currentIndex()]

    @property
    def collapsed(self) -> bool:
        return self._stack.isHidden()

    @property
    def focused(self) -> LiveView | None:
        """The view in sight that has or last had the focus, here or elsewhere in the window."""
        last = self._focused
        if isinstance(last, LiveView) and last.isVisible():
            return last
        in_pane = last is not None and not self.collapsed and self.isAncestorOf(last)
        return self.live(self.key) if in_pane or self.buttons["enlarge"].isChecked() else None

    def live(self, key: str) -> LiveView:
        slot = self._slot(key)
        if (live := slot.live) is None:
            slot.hold(live := LiveView(key, self._analysis, self._links))
            self.offer_pictures(live)
        return live

    def offer_pictures(self, live: LiveView) -> None:
        """Give a view its context menu."""
        live.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        live.addAction("Copy Picture", lambda: self.copy_wanted.emit(live))
        live.addAction("Export Figure…", lambda: self.export_wanted.emit(live))

    def show_view(self, key: str) -> None:
        self._awake = True
        self.tabs.setCurrentIndex(self.keys.index(key))
        self._collapse(False)
        self._turn()
        if (frame := self._slot(key).frame).isVisible():
            frame.raise_()
            frame.activateWindow()

    def show_next(self) -> None:
        self.show_view(self.keys[(self.tabs.currentIndex() + 1) % len(self.keys)])

    def toggle(self) -> None:
        self._collapse(not self.collapsed)

    def wake(self) -> None:
        if not self._awake:
            self._awake = True
            QTimer.singleShot(_AFTER_PAINT, self, self._load)

    def dock_all(self) -> None:
        for slot in self._slots.values():
            slot.frame.close()

    def _wake_on_problem(self) -> None:
        if self._analysis.problem:
            self.wake()

    def _load(self) -> None:
        if self._awake and not self.collapsed:
            self.live(self.key)

    def _slot(self, key: str) -> _Slot:
        if key not in self._slots:
            self._slots[key] = _Slot()
            self._stack.addWidget(self._slots[key])
        return self._slots[key]

    def _turn(self) -> None:
        """The user has chosen a view, and each procedure remembers its own."""
        self._memory.setValue(f"view/{self._procedure}", self.key)
        self._bring_to_front()

    def _bring_to_front(self) -> None:
        self._stack.setCurrentWidget(self._slot(self.key))
        self._load()

    def _click(self, index: int) -> None:
        if index >= 0:
            self.show_view(self.keys[index])

    def _follow(self) -> None:
        """Offer the views that mean something for the procedure and its options."""
        project, page, tabs = self._analysis.document.project, self._analysis.page, self.tabs
        keys = [key for key in page.tabs if VIEWS[key].offered(project)]
        if (project.active, keys) == (self._procedure, self.keys):
            return
        staying = self.key if self.keys and VIEWS[self.key].stays and self.key in keys else None
        self._procedure, self.keys = project.active, keys
        self.titles = [page.titles.get(key, VIEWS[key].tab) for key in keys]
        chosen = staying or str(self._memory.value(f"view/{project.active}"))
        tabs.blockSignals(True)
        while tabs.count():
            tabs.removeTab(0)
        for title in self.titles:
            tabs.addTab(title)
        tabs.setCurrentIndex(keys.index(chosen) if chosen in keys else 0)
        tabs.blockSignals(False)
        for key in self._slots.keys() - keys:
            self._slots[key].frame.close()
        self._bring_to_front()

    def _collapse(self, collapsed: bool) -> None:
        if collapsed:
            self.buttons["enlarge"].setChecked(False)
        self._stack.setHidden(collapsed)
        self.setMaximumHeight(self._header.sizeHint().height() if collapsed else _NO_LIMIT)
        self.buttons["toggle"].setIcon(icon("up" if collapsed else "down"))
        for action in ("copy", "export"):
            self.buttons[action].setEnabled(not collapsed)
        self._load()

    def _enlarge(self, on: bool) -> None:
        if on:
            self._collapse(False)
        self.enlarged.emit(on)

    def _float(self) -> None:
        self.live(self.key)
        self.buttons["enlarge"].setChecked(False)
        self._slots[self.key].float(self.tabs.tabText(self.tabs.currentIndex()))

    def _note_focus(self, _old: QWidget | None, widget: QWidget | None) -> None:
        while widget is not None and widget is not self.tabs and not isinstance(widget, LiveView):
            widget = widget.parentWidget()
        if widget is not None:
            self._focused = widget
