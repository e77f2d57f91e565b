"""Read a text file."""

from dataclasses import dataclass
from pathlib import Path

from forewave.errors import ForewaveError
from forewave.io.formats.layout import ENCODINGS

# Latin-1 takes any bytes. Other code pages are left out, as a short heading is too little to tell them by, and a wrong
# multi-byte one would swallow separators. So the user must name them for their letters to be right.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_END = 100_000  # bytes


@dataclass(frozen=True)
class TextFile:
    path: Path

    def text(self, encoding: str | None) -> str:
        return _decoded(self.path.read_bytes(), encoding)[0]

    def ends(self, encoding: str | None) -> tuple[str, str]:
        """The first and last lines of a long file, without those between, and their encoding."""
        with self.path.open("rb") as file:
            head = file.read(_END).rpartition(b"\n")[0]
            file.seek(-_END, 2)
            return _decoded(head + b"\n" + file.read().partition(b"\n")[2], encoding)

    def has_empty_line(self) -> bool:
        data = self.path.read_bytes().rstrip()
        return b"\n\n" in data or (b"\r" in data and (b"\n\r" in data or b"\r\r" in data))


def read(path: Path) -> tuple[TextFile]:
    return (TextFile(path),)


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    tried = [encoding] if encoding else _ENCODINGS
    found = from_bytes(data, cp_isolation=tried, threshold=100, preemptive_behaviour=False).best()
    if found is None and encoding:
        raise ForewaveError(f"It is not text in {ENCODINGS[encoding]}. Choose another encoding.", "encoding")
    if found is None:
        raise ForewaveError("It is in no format that Forewave reads. If it holds data, save it as CSV in UTF-8.")
    return str(found), "utf_8_sig" if found.bom and found.encoding == "utf_8" else found.encoding
