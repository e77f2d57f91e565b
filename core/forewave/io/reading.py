"""From a file, or from pasted text, to tables."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from forewave.data.table import Table
from forewave.errors import Cancelled, ForewaveError
from forewave.io.formats import format_of, packed
from forewave.io.formats.atomic import PathLike
from forewave.io.formats.contents import Arrays, Contents, Rows
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_bytes
from forewave.io.formats.text import TextFile
from forewave.io.infer.frame import table_of
from forewave.io.infer.reshape import reshaped
from forewave.io.infer.text import parse, parse_file
from forewave.io.infer.variables import settled, tables_of


def read_tables(path: PathLike, layout: Layout | None = None) -> tuple[Table, ...]:
    """A table for each sheet of a file. One that holds no data has no columns, but some table has."""
    path = Path(path)
    try:
        tables = _read(path, layout or Layout())
    except ForewaveError as error:
        raise ForewaveError(f"Could not read {path.name}. {error}", error.option) from error.__cause__
    except FileNotFoundError:
        raise ForewaveError(f"There is no file {path}. Check its name and folder.") from None
    except MemoryError:
        raise ForewaveError(f"There is not enough memory to read {path.name}. Open a part of it.") from None
    except OSError as error:
        raise ForewaveError(f"Could not read {path}: {error.strerror}.") from None
    stem = Path(path.stem).stem if path.suffix.lower() in packed.EXTENSIONS else path.stem
    several = sum(len(table) > 0 and not table.is_hidden for table in tables) > 1
    return tuple(
        replace(table, name=table.name or stem, origin=f"{stem}, {table.name}" if several else stem) for table in tables
    )


def parse_text(text: str, layout: Layout | None = None) -> Table:
    """The table in pasted text."""
    try:
        check_bytes(len(text))
        return replace(_tables([text], layout or Layout())[0], name="Pasted data")
    except ForewaveError as error:
        raise ForewaveError(f"Could not read the text. {error}", error.option) from None


def _read(path: Path, layout: Layout, *, is_inner: bool = False) -> tuple[Table, ...]:
    title = "zip"  # the one format that must be opened to be known
    try:
        format = format_of(path)
        title = format.title
        if format.reader:
            contents = format.reader(path)
            return tuple(contents) if format.is_final else _tables(contents, layout)  # type: ignore[arg-type]
        if is_inner:
            raise ForewaveError("It is an archive within an archive. Unpack it first.")
        with packed.unpacked(path) as inner:
            return _read(inner, layout, is_inner=True)
    except (ForewaveError, MemoryError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # each library fails in its own way, and a panic in Rust is no Exception
        if isinstance(error, OSError) and error.strerror:
            raise
        raise ForewaveError(
            f"It is damaged, or is no {title} file that Forewave knows ({str(error)[:120]}). "
            "Get a new copy of it, or save it as CSV."
        ) from error


def _tables(contents: Iterable[Contents | str], layout: Layout) -> tuple[Table, ...]:
    tables: list[Table] = []
    for part in contents:
        match part:
            case str():
                tables.append(parse(part, layout))
            case TextFile():
                tables.append(parse_file(part, layout))
            case Rows():
                tables.append(replace(table_of(part.rows, layout, part.name), is_hidden=part.is_hidden))
            case Arrays():
                tables += tables_of(part.arrays, layout)
            case Table():
                tables.append(settled(part, layout))
    if not any(map(len, tables)):
        raise ForewaveError("It holds no rows of numbers. Forewave needs a column or a row of them.")
    return tuple(table if layout.series_in == "columns" else reshaped(table) for table in tables)
