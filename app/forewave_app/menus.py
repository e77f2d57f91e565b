"""The one table of what the menus and the toolbar offer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from forewave.procedures import PROCEDURES
from forewave.samples import SAMPLES
from forewave.transforms.catalog import STEPS
from forewave_app import actions
from forewave_app.panels.content import ContentBox
from forewave_app.theme import ICON, icon
from forewave_app.views.catalog import PAGES
from forewave_app.widgets import menu_text
from forewave_app.window import Window

Action = Callable[[Window], object]


@dataclass(frozen=True)
class Item:
    """An item that `does` something, or a menu of `items`."""

    key: str
    text: str
    does: Action = lambda window: None
    shortcut: str = ""
    items: tuple["Item", ...] = ()


def _sample(name: str) -> Item:
    return Item(f"sample-{name}", menu_text(SAMPLES[name].title), lambda w: actions.files.open_sample(w, name))


def _procedure(number: int, keyword: str) -> Item:
    text = f"{PROCEDURES[keyword].title}: {PROCEDURES[keyword].summary}"
    return Item(keyword, text, lambda w: w.document.set_options({"procedure": keyword}), f"Ctrl+{number}")


def _step(keyword: str) -> Item:
    return Item(keyword, f"{STEPS[keyword].title}…", lambda w: actions.local.add_step(w, keyword))


def _view(number: int) -> Item:
    """It takes the name of whichever view is in that place."""
    return Item(f"view-{number}", "", lambda w: w.pane.show_view(w.pane.keys[number - 1]), f"Alt+{number}")


LINE = Item("", "")
_VIEWS = tuple(map(_view, range(1, 10)))
MENUS = {
    "&File": (
        Item("open", "&Open…", lambda w: actions.files.choose_and_open(w), "Ctrl+O"),
        Item("recent", "Open &Recent", items=(LINE,)),
        Item("samples", "Open Sa&mple", items=tuple(map(_sample, SAMPLES))),
        Item("reload", "Re&load", lambda w: actions.files.reload(w), "F5"),
        Item("replace", "Replace &Data…", lambda w: actions.files.replace_data(w)),
        Item("apply", "Apply to &File…", lambda w: actions.files.apply_to_file(w)),
        Item("columns", "Choose &Columns…", lambda w: actions.files.choose_columns(w)),
        Item("generate", "&Generate Signal…", lambda w: actions.data.generate(w), "Ctrl+G"),
        LINE,
        Item("save", "&Save Data…", lambda w: actions.output.save(w), "Ctrl+S"),
        Item("project", "Save &Project", lambda w: actions.projects.save(w), "Ctrl+Shift+S"),
        Item("project-as", "Save Project &As…", lambda w: actions.projects.save_as(w)),
        Item("picture", "&Export Figure…", lambda w: actions.pictures.export(w), "Ctrl+E"),
        Item("report", "Save Repor&t…", lambda w: actions.pictures.save_report(w)),
        Item("automation", "A&utomation…", lambda w: actions.automation.open_dialog(w)),
        LINE,
        Item("quit", "&Quit", lambda w: w.close(), "Ctrl+Q"),
    ),
    "&Edit": (
        LINE,
        Item("copy", "&Copy Data", lambda w: actions.output.copy(w), "Ctrl+C"),
        Item("copy-picture", "Copy P&icture", lambda w: actions.pictures.copy(w), "Ctrl+Shift+C"),
        Item("copy-python", "Copy as P&ython", lambda w: actions.projects.copy_python(w)),
        Item("copy-command", "Copy as Co&mmand", lambda w: actions.projects.copy_command(w)),
        Item("paste", "&Paste Data", lambda w: actions.files.paste(w), "Ctrl+V"),
        LINE,
        Item("table", "Data &Table…", lambda w: actions.data.show_table(w), "Ctrl+T"),
        Item("ok", "&OK: Replace Data with Output…", lambda w: actions.data.accept_output(w), "Ctrl+Return"),
    ),
    "&Time": tuple(_procedure(number, keyword) for number, keyword in enumerate(PAGES, 1)),
    "&Local": (*map(_step, STEPS), LINE, Item("reset", "&Reset", lambda w: actions.local.reset(w), "Ctrl+R")),
    "&View": (
        Item("list", "&List Data", lambda w: actions.output.list_data(w), "Ctrl+L"),
        LINE,
        *_VIEWS,
        Item("next-view", "&Next View", lambda w: w.pane.show_next(), "Ctrl+PgDown"),
        LINE,
        Item("pane", "Show or &Hide Lower Pane", lambda w: w.pane.toggle(), "F9"),
    ),
    "&Help": (
        Item("manual", "&Manual", lambda w: actions.general.show_manual(w), "F1"),
        Item("about", "&About Forewave", lambda w: actions.general.about(w)),
    ),
}
# Each button has the icon of its key's name, and these words.
TOOLBAR = (
    {"open": "Open", "reload": "Reload", "paste": "Paste", "generate": "Generate"},
    {"section": "Section", "detrend": "Detrend", "fourier": "Fourier", "eigen": "Eigen", "reset": "Reset"},
    {"list": "List", "copy": "Copy", "save": "Save", "ok": "OK"},
    {"automation": "Automation"},
)


def build(window: Window) -> None:
    """Fill the window's menu bar and toolbar, and its `commands`."""
    commands = window.commands
    for title, items in MENUS.items():
        menu = window.menuBar().addMenu(title)
        if items is MENUS["&Edit"]:
            stack = window.document.stack
            commands |= {"undo": stack.createUndoAction(menu, "&Undo"), "redo": stack.createRedoAction(menu, "&Redo")}
            commands["undo"].setShortcuts(QKeySequence.StandardKey.Undo)
            commands["redo"].setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
            menu.addActions([commands["undo"], commands["redo"]])
        _fill(window, menu, items)
    procedures = QActionGroup(window)
    for key in PAGES:
        procedures.addAction(commands[key]).setCheckable(True)

    bar = QToolBar("Toolbar", window, movable=False, iconSize=ICON)
    bar.setObjectName("toolbar")
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.toggleViewAction().setVisible(False)
    for group in TOOLBAR:
        if "list" in group:
            bar.addWidget(ContentBox(window.analysis))
        for key, words in group.items():
            action = commands[key]
            action.setToolTip(f"{action.iconText()}  {action.shortcut().toString()}".strip())
            action.setIcon(icon(key))
            action.setIconText(words)
            action.setIconVisibleInMenu(False)
            bar.addAction(action)
        if group is not TOOLBAR[-1]:
            bar.addSeparator()
    window.addToolBar(bar)
    window.document.changed.connect(partial(_follow, window))
    _follow(window)


def _fill(window: Window, menu: QMenu, items: tuple[Item, ...]) -> None:
    for item in items:
        if item is LINE:
            menu.addSeparator()
        elif item.items:
            window.commands[item.key] = (inner := menu.addMenu(item.text)).menuAction()
            _fill(window, inner, item.items)
        else:
            window.commands[item.key] = menu.addAction(item.text, partial(_perform, window, item.does))
            window.commands[item.key].setShortcut(item.shortcut)


def _perform(window: Window, does: Action) -> None:
    window.finish_typing()
    does(window)


def _follow(window: Window) -> None:
    commands, titles = window.commands, window.pane.titles
    commands[window.document.project.active].setChecked(True)
    for place, item in enumerate(_VIEWS):
        commands[item.key].setVisible(place < len(titles))
        commands[item.key].setText(titles[place] if place < len(titles) else "")
    commands["apply"].setEnabled(bool(window.analysis.page.apply))
    commands["reload"].setEnabled(window.document.state.file is not None)
    for key in (*STEPS, "reset"):
        commands[key].setEnabled(window.analysis.page.steps)
