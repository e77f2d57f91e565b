"""The file formats, one module each: bytes to cells, and tables to bytes."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import (
    archive,
    foreign,
    lotus,
    matlab,
    numpy_files,
    packed,
    parquet,
    sound,
    spss,
    systat,
    tdms,
    text,
    text_writer,
    workbook,
    xls95,
    xls97,
    xlsx,
)
from forewave.io.formats.atomic import PathLike, replacing
from forewave.io.formats.contents import Contents
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_bytes
from forewave.synth.generator import read_signal
from forewave.wording import counted

__all__ = [
    "FORMATS",
    "Format",
    "Layout",
    "check_fits",
    "format_for",
    "format_of",
    "replacing",
    "table_bytes",
    "table_text",
    "write_table",
    "write_tables",
]


@dataclass(frozen=True)
class Format:
    """`rows` (below the names), `columns` and `sheets` are the most that a saved file holds; None is no limit.

    A file that begins with one of `marks` is in this format. A format without any is known by its extension.
    """

    key: str
    title: str
    extensions: tuple[str, ...]
    reader: Callable[[Path], Sequence[Contents]] | None  # None for an archive round another file
    writer: Callable[[Sequence[Table], BinaryIO], object] | None = None
    rows: int | None = None
    columns: int | None = None
    sheets: int | None = 1
    marks: tuple[bytes, ...] = ()
    is_sound: bool = False  # it holds only channels of numbers at a fixed rate, without names or gaps
    is_final: bool = False  # its tables were made by Forewave, and nothing about them is guessed again


_TEXT = (".txt", ".prn", ".tsv", ".dat", ".asc")
_ZIP, _OLE = (packed.ZIP,), (b"\xd0\xcf\x11\xe0",)
_RIFF = (b"RIFF", b"RIFX", b"RF64")
FORMATS = {
    format.key: format
    for format in (
        Format("csv", "CSV", (".csv",), text.read, text_writer.write_commas),
        Format("ascii", "ASCII text", _TEXT, text.read, text_writer.write_tabs),
        Format("xlsx", "Excel", (".xlsx",), workbook.read, xlsx.write, 1_048_575, 16_384, None, _ZIP),
        Format("xls97", "Excel 97", (".xls",), workbook.read, xls97.write, 65_535, 256, 4000, _OLE),
        Format("xls95", "Excel 95", (".xls",), workbook.read, xls95.write, 16_383, 256, 255, _OLE),
        Format("wk3", "Lotus WK3", (".wk3",), lotus.read, lotus.write_wk3, 8191, 256, marks=(b"\0\0\x1a\0",)),
        Format("wk1", "Lotus WK1", (".wk1", ".wks"), lotus.read, lotus.write_wk1, 8191, 256, marks=(b"\0\0\2\0",)),
        Format("sav", "SPSS", (".sav",), spss.read, spss.write, 2**31 - 1, marks=(b"$FL2", b"$FL3")),
        Format("systat", "Systat", (".sys", ".syd"), systat.read, systat.write, columns=8192, marks=(b"K\6",)),
        Format("ods", "OpenDocument and other workbooks", (".ods", ".xlsm", ".xlsb"), workbook.read, marks=_ZIP),
        Format("lvm", "LabVIEW measurement", (".lvm",), text.read),
        Format("wav", "WAV sound", (".wav",), sound.read, sound.write_wav, marks=_RIFF, is_sound=True),
        Format("flac", "FLAC sound", (".flac",), sound.read, sound.write_flac, marks=(b"fLaC",), is_sound=True),
        Format("npy", "NumPy array", (".npy",), numpy_files.read_npy, marks=(b"\x93NUMPY",)),
        Format("npz", "NumPy arrays", (".npz",), numpy_files.read_npz, marks=_ZIP),
        Format("mat", "MATLAB", (".mat",), matlab.read, marks=(b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")),
        Format("tdms", "LabVIEW TDMS", (".tdms",), tdms.read, marks=(b"TDSm",)),
        Format("parquet", "Parquet", (".parquet",), parquet.read, marks=(b"PAR1\x15",)),
        Format("packed", "compressed", packed.EXTENSIONS, None, marks=tuple(packed.STREAMS)),
        Format("sig", "Generated signal", (".sig",), read_signal, is_final=True),
        Format("forewave", "Forewave project", (archive.EXTENSION,), archive.read_data, is_final=True),
    )
}  # fmt: skip


def format_of(path: Path) -> Format:
    """The format of a file: by its content first, since files are often misnamed."""
    size = path.stat().st_size
    if not path.is_file():
        raise ForewaveError("It is a folder or a device. Give the name of a file.")
    if not size:
        raise ForewaveError("It is empty. Export the data again.")
    check_bytes(size)
    with path.open("rb") as file:
        start = file.read(512)
    named = [format for format in FORMATS.values() if path.suffix.lower() in format.extensions]
    if named and named[0].is_final:
        return named[0]
    if start.startswith(_ZIP):
        return FORMATS[_zipped(packed.members(path), named[0].key if named else "")]
    foreign.refuse_foreign(start)
    if start.startswith(_OLE) and not (named and named[0].reader is workbook.read):
        foreign.refuse_other_office_file(path.read_bytes())
    marked = next((format for format in (*named, *FORMATS.values()) if start.startswith(format.marks)), None)
    is_old_matlab = named == [FORMATS["mat"]] and b"\0" in start[:20]  # version 4 has no mark
    return marked or FORMATS["mat" if is_old_matlab else "ascii"]


def _zipped(names: list[str], named: str) -> str:
    """The key of the format that a zip of these files is."""
    folders = {name.split("/")[0].lower() for name in names}
    if folders & {"word", "ppt"} and "[content_types].xml" in folders:
        foreign.refuse_office_document()
    if "xl" in folders or "content.xml" in folders:
        return "ods" if named == "ods" or "xl" not in folders else "xlsx"
    if "project.json" in folders and "data" in folders:
        return "forewave"
    return "npz" if names and all(name.endswith(".npy") for name in names) else "packed"


def format_for(path: PathLike, format: str | None = None) -> Format:
    """The format to save in: the one named, or else that of the extension. The two must not disagree."""
    saved = [format for format in FORMATS.values() if format.writer]
    name, suffix = Path(path).name, Path(path).suffix.lower()
    extensions = ", ".join(dict.fromkeys(known.extensions[0] for known in saved))
    chosen = next(
        (known for known in saved if (known.key == str(format).lower() if format else suffix in known.extensions)), None
    )
    if not chosen and format:
        keys = ", ".join(known.key for known in saved)
        raise ForewaveError(f"Forewave cannot save as {format!r}. The formats are {keys}.", "format")
    owners = [known for known in FORMATS.values() if suffix in known.extensions and suffix != ".dat"]
    if not chosen:
        cure = "" if owners or suffix in foreign.EXTENSIONS else ", or give the format"
        raise ForewaveError(
            f"The name {name} does not say how to save it. End it in one of {extensions}{cure}.", "format"
        )
    is_plain_text = chosen.reader is text.read and suffix in (".csv", *_TEXT)
    if (owners or suffix in foreign.EXTENSIONS) and chosen not in owners and not is_plain_text:
        raise ForewaveError(
            f"{name} is named as another kind of file, so it is not saved as {chosen.title}. "
            f"End the name in {chosen.extensions[0]}.",
            "format",
        )
    return chosen


def check_fits(format: Format, rows: int = 0, columns: int = 0, sheets: int = 1) -> None:
    """Refuse what the format cannot hold, naming one that can."""

    def excess(format: Format) -> str:
        sizes = (("row", rows, format.rows), ("column", columns, format.columns), ("sheet", sheets, format.sheets))
        return next(
            (f"{counted(most, noun)}, and this needs {need:,}" for noun, need, most in sizes if most and need > most),
            "",
        )

    if too_much := excess(format):
        roomy = [FORMATS[key] for key in ("xlsx", "csv") if not excess(FORMATS[key])]
        cure = f"Save as {' or '.join(other.key for other in roomy)}." if roomy else "Save each table as csv."
        raise ForewaveError(f"{format.title} holds at most {too_much}. {cure}", "format")


def _writer(tables: Sequence[Table], format: Format) -> Callable[[BinaryIO], object]:
    if not tables or not all(table.columns for table in tables) or not format.writer:
        raise ForewaveError("There is nothing to save: a table needs at least one column.")
    tables = [table.as_written() for table in tables]
    check_fits(format, max(map(len, tables)), max(len(table.columns) for table in tables), len(tables))
    return partial(format.writer, tables)


def write_tables(tables: Sequence[Table], path: PathLike, format: str | None = None) -> None:
    """Save a sheet for each table. If it fails, the old file is still whole."""
    write = _writer(tables, format_for(path, format))
    with replacing(path) as draft, draft.open("wb") as file:
        write(file)


def write_table(table: Table, path: PathLike, format: str | None = None) -> None:
    write_tables([table], path, format)


def table_bytes(table: Table, format: str) -> bytes:
    """The bytes of a whole file."""
    file = io.BytesIO()
    _writer([table], format_for("", format))(file)
    return file.getvalue()


def table_text(table: Table, separator: str = ",", decimal: str = ".") -> str:
    return "".join(text_writer.pieces(table.as_written(), separator, decimal))
