"""The one table of what the menus and the toolbar offer."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from forewave.procedures import PROCEDURES
from forewave.samples import SAMPLES
from forewave.transforms.catalog import STEPS
from forewave_app.theme import ICON, icon
from forewave_app.views.catalog import VIEWS

if TYPE_CHECKING:
    from forewave_app.window import Window


@dataclass(frozen=True)
class Item:
    """`does` is "module.function" in actions/, called with the window and `arguments`; it is imported on first use."""

    key: str
    text: str
    does: str = ""
    shortcut: str = ""
    arguments: tuple[str, ...] = ()
    items: tuple["Item", ...] = ()


LINE = Item("", "")
_SAMPLES = tuple(Item(f"sample-{name}", s.title, "files.open_sample", "", (name,)) for name, s in SAMPLES.items())
_TABS = [key for key, entry in VIEWS.items() if entry.tab]
MENUS = {
    "&File": (
        Item("open", "&Open…", "files.choose_and_open", "Ctrl+O"),
        Item("recent", "Open &Recent", items=(LINE,)),
        Item("samples", "Open Sa&mple", items=_SAMPLES),
        Item("columns", "Choose &Columns…", "files.choose_columns"),
        Item("generate", "&Generate Signal…", "data.generate", "Ctrl+G"),
        LINE,
        Item("save", "&Save Data…", "output.save", "Ctrl+S"),
        Item("project", "Save &Project", "projects.save", "Ctrl+Shift+S"),
        Item("project-as", "Save Project &As…", "projects.save_as"),
        Item("picture", "&Export Figure…", "pictures.export", "Ctrl+E"),
        Item("automation", "A&utomation…", "automation.open_dialog"),
        LINE,
        Item("quit", "&Quit", "general.close", "Ctrl+Q"),
    ),
    "&Edit": (
        LINE,
        Item("copy", "&Copy Data", "output.copy", "Ctrl+C"),
        Item("copy-picture", "Copy P&icture", "pictures.copy", "Ctrl+Shift+C"),
        Item("copy-python", "Copy as P&ython", "projects.copy_python"),
        Item("copy-command", "Copy as Co&mmand", "projects.copy_command"),
        Item("paste", "&Paste Data", "files.paste", "Ctrl+V"),
        LINE,
        Item("table", "Data &Table…", "data.show_table", "Ctrl+T"),
        Item("ok", "&OK: Replace Data with Output…", "data.accept_output", "Ctrl+Return"),
    ),
    "&Time": tuple(
        Item(key, f"{procedure.title}: {procedure.summary}", "general.use_procedure", f"Ctrl+{number}", (key,))
        for number, (key, procedure) in enumerate(PROCEDURES.items(), 1)
    ),
    "&Local": (
        *(Item(key, f"{step.title}…", "local.add_step", "", (key,)) for key, step in STEPS.items()),
        LINE,
        Item("reset", "&Reset", "local.reset", "Ctrl+R"),
    ),
    "&View": (
        Item("list", "&List Data", "output.list_data", "Ctrl+L"),
        LINE,
        *(
            Item(f"view-{key}", VIEWS[key].tab, "general.show_view", f"Alt+{i}", (key,))
            for i, key in enumerate(_TABS, 1)
        ),
        LINE,
        Item("pane", "Show or &Hide Lower Pane", "general.toggle_pane", "F9"),
    ),
    "&Help": (
        Item("manual", "&Manual", "general.show_manual", "F1"),
        Item("about", "&About Forewave", "general.about"),
    ),
}
# Each button has the icon of its key's name, and these words.
TOOLBAR = (
    {"open": "Open", "paste": "Paste", "generate": "Generate"},
    {key: procedure.title for key, procedure in PROCEDURES.items()},
    {"section": "Section", "detrend": "Detrend", "fourier": "Fourier", "eigen": "Eigen", "reset": "Reset"},
    {"list": "List", "copy": "Copy", "save": "Save", "automation": "Automation"},
    {"ok": "OK"},
)


def build(window: "Window") -> dict[str, QAction]:
    """Fill the window's menu bar and toolbar, and return the actions by key."""
    actions: dict[str, QAction] = {}
    for title, items in MENUS.items():
        menu = window.menuBar().addMenu(title)
        if title == "&Edit":
            stack = window.document.stack
            actions |= {"undo": stack.createUndoAction(menu, "&Undo"), "redo": stack.createRedoAction(menu, "&Redo")}
            actions["undo"].setShortcuts(QKeySequence.StandardKey.Undo)
            actions["redo"].setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
            menu.addActions(list(actions.values())[-2:])
        _fill(window, menu, items, actions)
    procedures = QActionGroup(window)
    for key in PROCEDURES:
        procedures.addAction(actions[key]).setCheckable(True)

    bar = QToolBar("Toolbar", window, movable=False, iconSize=ICON)
    bar.setObjectName("toolbar")
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.toggleViewAction().setVisible(False)
    for group in TOOLBAR:
        for key, words in group.items():
            action = actions[key]
            action.setToolTip(f"{action.iconText()}  {action.shortcut().toString()}".strip())
            action.setIcon(icon(key))
            action.setIconText(words)
            action.setIconVisibleInMenu(False)
            if key in PROCEDURES:
                action.setPriority(QAction.Priority.LowPriority)  # the tabs have the words
            bar.addAction(action)
        if group is not TOOLBAR[-1]:
            bar.addSeparator()
    window.addToolBar(bar)
    return actions


def _fill(window: "Window", menu: QMenu, items: tuple[Item, ...], actions: dict[str, QAction]) -> None:
    for item in items:
        if item is LINE:
            menu.addSeparator()
        elif item.items:
            actions[item.key] = (inner := menu.addMenu(item.text)).menuAction()
            _fill(window, inner, item.items, actions)
        else:
            actions[item.key] = menu.addAction(item.text, partial(perform, window, item.does, *item.arguments))
            actions[item.key].setShortcut(item.shortcut)


def perform(window: "Window", does: str, *arguments: Any) -> Any:
    window.finish_typing()
    module, function = does.split(".")
    return getattr(import_module(f"forewave_app.actions.{module}"), function)(window, *arguments)
