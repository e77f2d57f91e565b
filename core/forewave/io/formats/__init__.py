"""Files to tables, and tables to files, under one table of formats."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from forewave.data.table import Table
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats import (
    archive,
    lotus,
    npy,
    sound,
    spss,
    systat,
    text_writer,
    workbook,
    xls95,
    xls97,
    xlsx,
)
from forewave.io.formats.atomic import PathLike, replacing
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_bytes
from forewave.io.infer import text_reader
from forewave.io.infer.calendar_table import unstacked
from forewave.synth.generator import read_signal
from forewave.wording import counted

__all__ = [
    "FORMATS",
    "Format",
    "Layout",
    "check_fits",
    "format_for",
    "parse_text",
    "read_tables",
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
    reader: Callable[[Path, Layout], tuple[Table, ...]]
    writer: Callable[[Sequence[Table], BinaryIO], object] | None = None
    rows: int | None = None
    columns: int | None = None
    sheets: int | None = 1
    marks: tuple[bytes, ...] = ()
    is_sound: bool = False  # it holds only channels of numbers at a fixed rate, without names or gaps


_TEXT = (".txt", ".prn", ".tsv", ".dat", ".asc")
_ZIP, _OLE = (b"PK\3\4",), (b"\xd0\xcf\x11\xe0",)
_RIFF = (b"RIFF", b"RIFX", b"RF64")
FORMATS = {
    format.key: format
    for format in (
        Format("csv", "CSV", (".csv",), text_reader.read, text_writer.write_commas),
        Format("ascii", "ASCII text", _TEXT, text_reader.read, text_writer.write_tabs),
        Format("xlsx", "Excel", (".xlsx",), workbook.read, xlsx.write, 1_048_575, 16_384, None, _ZIP),
        Format("xls97", "Excel 97", (".xls",), workbook.read, xls97.write, 65_535, 256, 4000, _OLE),
        Format("xls95", "Excel 95", (".xls",), workbook.read, xls95.write, 16_383, 256, 255, _OLE),
        Format("wk3", "Lotus WK3", (".wk3",), lotus.read, lotus.write_wk3, 8191, 256, marks=(b"\0\0\x1a\0",)),
        Format("wk1", "Lotus WK1", (".wk1", ".wks"), lotus.read, lotus.write_wk1, 8191, 256, marks=(b"\0\0\2\0",)),
        Format("sav", "SPSS", (".sav",), spss.read, spss.write, 2**31 - 1, marks=(b"$FL2", b"$FL3")),
        Format("systat", "Systat", (".sys", ".syd"), systat.read, systat.write, columns=8192, marks=(b"K\6",)),
        Format("ods", "OpenDocument and other workbooks", (".ods", ".xlsm", ".xlsb"), workbook.read, marks=_ZIP),
        Format("lvm", "LabVIEW measurement", (".lvm",), text_reader.read),
        Format("wav", "WAV sound", (".wav",), sound.read, sound.write_wav, marks=_RIFF, is_sound=True),
        Format("flac", "FLAC sound", (".flac",), sound.read, sound.write_flac, marks=(b"fLaC",), is_sound=True),
        Format("npy", "NumPy array", (".npy",), npy.read, marks=(b"\x93NUMPY",)),
        Format("sig", "Generated signal", (".sig",), read_signal),
        Format("forewave", "Forewave project", (archive.EXTENSION,), archive.read_data),
    )
}  # fmt: skip


def read_tables(path: PathLike, layout: Layout | None = None) -> tuple[Table, ...]:
    """A table for each sheet of a file. One that holds no data has no columns, but some table has."""
    path, layout = Path(path), layout or Layout()
    title = "data"
    try:
        format = _format_of(path)
        title = format.title
        tables = _with_data(format.reader(path, layout), layout)
    except ForewaveError as error:
        raise ForewaveError(f"Could not read {path.name}. {error}", error.option) from None
    except FileNotFoundError:
        raise ForewaveError(f"There is no file {path}. Check its name and folder.") from None
    except MemoryError:
        raise ForewaveError(f"There is not enough memory to read {path.name}. Open a part of it.") from None
    except (Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # each library fails in its own way, and a panic in Rust is no Exception
        if isinstance(error, OSError) and error.strerror:
            raise ForewaveError(f"Could not read {path}: {error.strerror}.") from None
        raise ForewaveError(
            f"Could not read {path.name}: it is damaged, or is no {title} file that Forewave knows "
            f"({str(error)[:120]}). Get a new copy of it, or save it as CSV."
        ) from error
    return tuple(replace(table, name=table.name or path.stem) for table in tables)


def _format_of(path: Path) -> Format:
    """By content first, since files are often misnamed."""
    size = path.stat().st_size
    if not path.is_file():
        raise ForewaveError("It is a folder or a device. Give the name of a file.")
    if not size:
        raise ForewaveError("It is empty. Export the data again.")
    check_bytes(size)
    with path.open("rb") as file:
        start = file.read(8)
    named = [format for format in FORMATS.values() if path.suffix.lower() in format.extensions]
    if named and not named[0].marks and named[0].reader is not text_reader.read:
        return named[0]
    return next((format for format in (*named, *FORMATS.values()) if start.startswith(format.marks)), FORMATS["ascii"])


def _with_data(tables: tuple[Table, ...], layout: Layout) -> tuple[Table, ...]:
    if not any(map(len, tables)):
        raise ForewaveError("It holds no rows of numbers. Forewave needs a column or a row of them.")
    return tables if layout.series_in else tuple(map(unstacked, tables))


def parse_text(text: str, layout: Layout | None = None) -> Table:
    """The table in pasted text."""
    layout = layout or Layout()
    try:
        check_bytes(len(text))
        return replace(_with_data((text_reader.parse(text, layout),), layout)[0], name="Pasted data")
    except ForewaveError as error:
        raise ForewaveError(f"Could not read the text. {error}", error.option) from None


def format_for(path: PathLike, format: str | None = None) -> Format:
    """The format to save in: the one named, or else that of the extension."""
    saved = [format for format in FORMATS.values() if format.writer]
    suffix = Path(path).suffix.lower()
    for known in saved:
        if known.key == str(format).lower() if format else suffix in known.extensions:
            return known
    if format:
        keys = ", ".join(known.key for known in saved)
        raise ForewaveError(f"Forewave cannot save as {format!r}. The formats are {keys}.", "format")
    extensions = ", ".join(dict.fromkeys(known.extensions[0] for known in saved))
    raise ForewaveError(
        f"The name {Path(path).name} does not say how to save it. End it in one of {extensions}, or give the format.",
        "format",
    )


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
    tables = [table.in_real_parts() for table in tables]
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
    return "".join(text_writer.pieces(table.in_real_parts(), separator, decimal))
