"""The program's icon, in the form that each system wants."""

import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_SUFFIX, _SIDE = {"win32": (".ico", 256), "darwin": (".icns", 512)}.get(sys.platform, (".png", 256))


def render(drawing: Path, folder: Path) -> Path:
    reader, icon = QImageReader(str(drawing)), folder / f"{drawing.stem}{_SUFFIX}"
    reader.setScaledSize(QSize(_SIDE, _SIDE))
    if not reader.read().save(str(icon)):
        sys.exit(f"Could not make {icon} from {drawing}.")
    return icon
