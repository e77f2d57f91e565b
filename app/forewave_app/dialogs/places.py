"""The recent files, and where to save."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QFileDialog, QWidget

from forewave_app.window import Window

_RECENT = 10


def remember(window: Window, path: Path) -> None:
    others = [name for name in recent(window) if name != str(path)]
    window.memory.setValue("recent", [str(path), *others][:_RECENT])


def last_folder(window: Window) -> Path:
    names = recent(window)
    return Path(names[0]).parent if names else Path.cwd()


def suggested(window: Window, name: str) -> Path:
    """A file named after a table, whose name may hold any character."""
    return last_folder(window) / re.sub(r'[<>:"/\\|?*]', "-", name)


def ask_where_to_save(parent: QWidget, kind: str, path: Path, others: Iterable[str] = ()) -> Path | None:
    """A file with the extension of `path`, which is proposed, or with one of the `others` if that is typed."""
    ending = path.suffix
    while name := QFileDialog.getSaveFileName(parent, f"Save {kind}", str(path), f"{kind} (*{ending})")[0]:
        path = Path(name if name.lower().endswith((ending, *others)) else name + ending)
        if path == Path(name) or not path.exists():  # otherwise the dialog has yet to ask about replacing it
            return path
    return None


def recent(window: Window) -> list[str]:
    return cast(list[str], window.memory.value("recent", [], list))
