"""The lower pane: a tab for each diagnostic view, which can be enlarged, floated or put away."""

from functools import partial

from PySide6.QtCore import QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication, QMenuBar, QPushButton, QSizePolicy, QStackedWidget, QTabBar, QWidget

from forewave_app.analysis import Analysis
from forewave_app.theme import SPACE, icon
from forewave_app.views.catalog import VIEWS
from forewave_app.views.live import LiveView
from forewave_app.widgets import Text, column, holding, row, tool_button

_CRITERIA = {"predict": "Criteria", "auto": "Candidates"}  # the other procedures have a "Selection"
_NO_SUBSPACE = "Only the SVD algorithms have a signal space. Choose one on the AR tab."
_AFTER_PAINT = 50  # ms
_NO_LIMIT = 2**24 - 1


class _Frame(QWidget):
    """A view's own window."""

    closed = Signal()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


class _Page(QWidget):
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
    picture_wanted = Signal(str, object)  # "copy" or "export", and the LiveView

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis, self._memory = analysis, QSettings()
        self._pages = {key: _Page() for key, entry in VIEWS.items() if entry.tab}
        self._keys = list(self._pages)
        self._chosen = remembered if (remembered := str(self._memory.value("view"))) in self._keys else self._keys[0]
        self._procedure, self._awake, self._steering = "predict", False, False
        self._focused: QWidget | None = None

        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Views")
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumHeight(18 * SPACE)
        for key, page in self._pages.items():
            self.tabs.addTab(VIEWS[key].tab)
            self._stack.addWidget(page)
        self.buttons = {
            "copy": tool_button("copy", "Copy this view as a picture"),
            "export": tool_button("picture", "Export this view as PNG, SVG or PDF"),
            "float": tool_button("float", "Open this view in its own window"),
            "enlarge": tool_button("enlarge", "Give this view the room of the prediction graph too"),
            "toggle": tool_button("down", "Hide or show the lower pane (F9)"),
        }
        self._header = holding(row(self.tabs, None, *self.buttons.values(), spacing=SPACE // 4))
        self._header.setContentsMargins(0, 0, SPACE // 2, 0)
        self.setLayout(column(self._header, self._stack, spacing=0))

        for action in ("copy", "export"):
            self.buttons[action].clicked.connect(partial(self._want_picture, action))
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
        return self._keys[self.tabs.currentIndex()]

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
        page = self._pages[key]
        if (live := page.live) is None:
            page.hold(live := LiveView(VIEWS[key].load(), self._analysis))
            self.offer_pictures(live)
        return live

    def offer_pictures(self, live: LiveView) -> None:
        """Give a view its context menu."""
        live.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for action, text in (("copy", "Copy Picture"), ("export", "Export Figure…")):
            live.addAction(text, partial(self.picture_wanted.emit, action, live))

    def show_view(self, key: str) -> None:
        self._awake = True
        self.tabs.setCurrentIndex(self._keys.index(key))
        self._collapse(False)
        self._turn()
        if (frame := self._pages[key].frame).isVisible():
            frame.raise_()
            frame.activateWindow()

    def toggle(self) -> None:
        self._collapse(not self.collapsed)

    def wake(self) -> None:
        if not self._awake:
            self._awake = True
            QTimer.singleShot(_AFTER_PAINT, self, self._load)

    def dock_all(self) -> None:
        for page in self._pages.values():
            page.frame.close()

    def _wake_on_problem(self) -> None:
        if self._analysis.problem:
            self.wake()

    def _load(self) -> None:
        if self._awake and not self.collapsed:
            self.live(self.key)

    def _turn(self) -> None:
        if not self._steering:
            self._chosen = self.key
            self._memory.setValue("view", self.key)
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        self._load()

    def _click(self, index: int) -> None:
        if self.tabs.isTabEnabled(index):
            self.show_view(self._keys[index])

    def _follow(self) -> None:
        """Suit the tabs to the procedure. What is brought to the front here is not the user's choice."""
        project, tabs = self._analysis.document.project, self.tabs
        criteria, subspace = self._keys.index("criteria"), self._keys.index("subspace")
        svd = "signal" in project.settings.options() and "signal" not in project.settings.unused()
        moved, self._procedure = project.active != self._procedure, project.active
        wanted = self._chosen if project.active == "predict" else "criteria" if moved else self.key
        self._steering = True
        tabs.setTabText(criteria, _CRITERIA.get(project.active, "Selection"))
        tabs.setTabToolTip(subspace, "" if svd else _NO_SUBSPACE)
        if svd:
            tabs.setTabEnabled(subspace, True)
        tabs.setCurrentIndex(0 if wanted == "subspace" and not svd else self._keys.index(wanted))
        tabs.setTabEnabled(subspace, svd)
        self._steering = False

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
        self._pages[self.key].float(self.tabs.tabText(self.tabs.currentIndex()))

    def _want_picture(self, action: str) -> None:
        self.picture_wanted.emit(action, self.live(self.key))

    def _note_focus(self, _old: QWidget | None, widget: QWidget | None) -> None:
        while widget is not None and widget is not self.tabs and not isinstance(widget, LiveView):
            widget = widget.parentWidget()
        if widget is not None:
            self._focused = widget
