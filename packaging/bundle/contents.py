"""What the bundle needs beyond the imports that PyInstaller can see, and what it can do without."""

import re
import sys
from functools import cache
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.depend.bindepend import get_imports  # type: ignore
from PyInstaller.utils.hooks import collect_submodules  # type: ignore

Entry = tuple[str, str, str]  # PyInstaller's: the place in the bundle, the source, and the kind

_UNUSED_MODULES = (
    "_hashlib", "_ssl", "ssl", "sqlite3", "readline", "curses", "tkinter", "distutils",
    "PySide6.QtNetwork", "PySide6.QtTest", "pyqtgraph.examples",
)  # fmt: skip
_UNUSED_FILES = re.compile(
    r"Qt6?(Network|Qml|Quick|Pdf|VirtualKeyboard|EglF[sS])|PySide6/(Qt/)?translations/|OpenGL/DLLS/"
    r"|/plugins/(egldeviceintegrations|generic)/|/imageformats/(?!(lib)?q(svg|ico)\.)"
    r"|q(eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc|tvirtualkeyboardplugin)\."
)
# Qt needs these, and many desktops lack them.
_RARE_LIBRARIES = re.compile(r"libxcb-(cursor|icccm|image|keysyms|render-util|util)\.")


@cache
def dependencies() -> dict[str, Distribution]:
    """All that Forewave needs to run, directly or not, by name."""
    found: dict[str, Distribution] = {}
    waiting = [distribution("forewave")]
    while waiting:
        for needed in map(Requirement, waiting.pop().requires or ()):
            name = canonicalize_name(needed.name)
            if name not in found and (not needed.marker or needed.marker.evaluate({"extra": ""})):
                found[name] = distribution(name)
                waiting.append(found[name])
    return found


def hidden_modules(root: Path) -> list[str]:
    """Forewave loads its actions and views by name, PyOpenGL its plug-ins, and pyreadstat from compiled code."""
    own = [
        ".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
        for source in (root / "core", root / "app")
        for file in source.rglob("*.py")
    ]
    return [*own, *collect_submodules("pyreadstat"), *collect_submodules("OpenGL.platform")]


def unwanted_modules() -> list[str]:
    """pandas, SciPy and pyqtgraph would bring along whatever else is installed, such as Matplotlib and Numba."""
    wanted = {"forewave", *dependencies()}
    others = [
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and wanted.isdisjoint(map(canonicalize_name, owners))
    ]
    return [*_UNUSED_MODULES, *others]


def pruned(binaries: list[Entry], datas: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """On Linux the desktop's own libraries must serve: an older copy would break its fonts and graphics drivers."""
    for_python = {
        Path(name).name
        for _, source, kind in binaries
        if (kind == "EXTENSION" and "lib-dynload" in source) or Path(source).name.startswith("libpython")
        for name in (source, *(name for name, _ in get_imports(source)))
    }

    def is_needed(entry: Entry) -> bool:
        place = Path(entry[0])
        if is_from_system(entry):
            return place.name in for_python or bool(_RARE_LIBRARIES.match(place.name))
        return not _UNUSED_FILES.search(place.as_posix())

    return list(filter(is_needed, binaries)), list(filter(is_needed, datas))


def is_from_system(entry: Entry) -> bool:
    """Whether it is a library of the Linux that builds the bundle."""
    _, source, kind = entry
    return sys.platform == "linux" and kind == "BINARY" and not Path(source).is_relative_to(sys.prefix)
