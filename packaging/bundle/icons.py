"""The program's icon, in the form that each system wants."""

import struct
import sys
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader


def render(drawing: Path, folder: Path, system: str = sys.platform) -> Path:
    reader, icon = QImageReader(str(drawing)), folder / ("forewave.ico" if system == "win32" else "forewave.png")
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(icon)):
        sys.exit(f"Could not make {icon} from {drawing}.")
    if system != "darwin":
        return icon
    png = icon.read_bytes()  # wrapped here, as Qt writes an ICNS file with a faulty table of contents
    icon = icon.with_suffix(".icns")
    icon.write_bytes(struct.pack(">4sI4sI", b"icns", len(png) + 16, b"ic08", len(png) + 8) + png)
    return icon
