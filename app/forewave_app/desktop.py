"""Starting Qt, with a plain message where the system cannot run it."""

import ctypes
import os
import sys
from typing import TYPE_CHECKING, cast

from forewave.errors import ForewaveError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# Each library that Qt needs on Linux, and its package on Debian and Ubuntu.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_A_WINDOW = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def missing_packages(*, window: bool) -> str:
    """A message that names what to install; empty if nothing is missing."""
    missing = []
    for library, package in (_ALWAYS | _FOR_A_WINDOW if window else _ALWAYS).items() if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    cure = f"On Debian or Ubuntu:\n  sudo apt install {' '.join(missing)}"
    return f"Qt needs system libraries that this machine lacks. {cure}" if missing else ""


def application(no_display: str | None = None) -> "QApplication":
    """The running application, or a new one. With a `no_display` message it is for a window, else for pictures."""
    window = no_display is not None
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise ForewaveError(missing_packages(window=window) or f"Qt could not be loaded: {error}") from None
    if running := QApplication.instance():
        return cast(QApplication, running)

    def explain(kind: QtMsgType, _context: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            print(f"forewave: {missing_packages(window=window) or no_display or message}", file=sys.stderr, flush=True)
            os._exit(2)

    previous = qInstallMessageHandler(explain)
    # Windows' offscreen platform finds no fonts, and its own needs no display.
    app = QApplication(["forewave"] if window or os.name == "nt" else ["forewave", "-platform", "offscreen"])
    qInstallMessageHandler(previous)
    app.setApplicationName("Forewave")
    app.setOrganizationName("Forewave")
    return app


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


if __name__ == "__main__":
    sys.exit(missing_packages(window=False) or 0)
