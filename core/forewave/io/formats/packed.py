"""One file inside gzip, bzip2, xz or zip. The limit on size holds for what is unpacked."""

import bz2
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from forewave.errors import ForewaveError
from forewave.io.formats import limits
from forewave.progress import report

ZIP = b"PK\3\4"
STREAMS = {b"\x1f\x8b": gzip, b"\xfd7zXZ\0": lzma, **{b"BZh%d1AY" % level: bz2 for level in range(1, 10)}}
EXTENSIONS = (".gz", ".zip", ".bz2", ".xz")
_BLOCK = 1 << 20


def members(path: Path) -> list[str]:
    """The files in a zip, without the hidden ones that macOS adds."""
    with zipfile.ZipFile(path) as package:
        names = [part.filename for part in package.infolist() if not part.is_dir()]
    return [name for name in names if not name.startswith("__MACOSX/") and not PurePosixPath(name).name.startswith(".")]


def check_zip(path: Path) -> None:
    """Refuse a zip that is too large, or in which a checksum fails. Other readers stop short of the checksum."""
    with zipfile.ZipFile(path) as package:
        limits.check_bytes(sum(part.file_size for part in package.infolist()), "Unpacked, it holds")
        for part in package.infolist():
            try:
                with package.open(part) as file:
                    while file.read(_BLOCK):
                        report(file.tell() / part.file_size)
            except (zipfile.BadZipFile, zlib.error):
                raise ForewaveError(
                    "It is damaged: a checksum fails, so its numbers cannot be trusted. Get a new copy of it."
                ) from None


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The file inside, in a temporary folder."""
    with ExitStack() as stack:
        source, name = _opened(path, stack)
        suffix = PurePosixPath(name).suffix
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        inner = Path(folder, "data" + suffix * (suffix[1:].isalnum() and len(suffix) < 20))
        with inner.open("wb") as file:
            while block := source.read(_BLOCK):
                report(file.tell() / limits.MOST_BYTES)
                limits.check_bytes(file.tell() + len(block), "Unpacked, it holds over")
                file.write(block)
        yield inner


def _opened(path: Path, stack: ExitStack) -> tuple[IO[bytes], str]:
    with path.open("rb") as file:
        start = file.read(8)
    for mark, module in STREAMS.items():
        if start.startswith(mark):
            return stack.enter_context(module.open(path)), path.stem
    names = members(path)
    if len(names) != 1:
        some = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
        raise ForewaveError(f"It is a zip archive of {len(names):,} files ({some}). Unpack it, and open one of them.")
    package = stack.enter_context(zipfile.ZipFile(path))
    if package.getinfo(names[0]).flag_bits & 1:
        raise ForewaveError("It is a zip archive with a password. Unpack it first.")
    limits.check_bytes(package.getinfo(names[0]).file_size, "Unpacked, it holds")
    return stack.enter_context(package.open(names[0])), names[0]
