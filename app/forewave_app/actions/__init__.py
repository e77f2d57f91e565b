"""What the menus and the toolbar do: plain functions of the window.

Each module is imported when it is first used, as SciPy's are, so that the first picture waits for no dialog.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forewave_app.actions import automation, data, files, general, local, output, pictures, projects

    __all__ = ["automation", "data", "files", "general", "local", "output", "pictures", "projects"]
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
