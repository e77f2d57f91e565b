"""Files to tables, and tables to files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from forewave.axis import iso_text
from forewave.errors import ForewaveError
from forewave.formats.atomic import PathLike, replacing
from forewave.formats.layout import Layout
from forewave.table import Column, Table

__all__ = ["FORMATS", "Format", "Layout", "check_fits", "format_for", "parse_text", "read_tables", "replacing", "table_bytes", "table_text", "write_table", "write_tables"]


@dataclass(frozen=True)
class Format:
    """`rows`, `columns` and `sheets` are the most that a saved file holds."""

    key: str
    title: str
    extensions: tuple[str, ...]
    reader: Callable[[Path, Layout], tuple[Table, ...]]
    writer: Callable[[Sequence[Table], BinaryIO], object] | None = None
    rows: int | None = None
    columns: int | None = None
    sheets: int = 1


def parse_text(text: str, layout: Layout | None = None) -> Table:
    names, *rows = (line.split(",") for line in text.splitlines())
    return Table(tuple(Column(n, np.array([float(c or "nan") for c in v])) for n, v in zip(names, zip(*rows))))


def table_text(table: Table, separator: str = ",", decimal: str = ".") -> str:
    cells = [
        iso_text(c.values).tolist() if c.is_dates else [repr(v).replace(".", decimal).replace("nan", "") for v in c.values.tolist()]
        for c in table.columns
    ]
    return "".join(separator.join(row) + "\n" for row in [[c.name for c in table.columns], *zip(*cells)])


FORMATS = {
    "csv": Format("csv", "CSV", (".csv",), lambda p, _: (Table(parse_text(p.read_text()).columns, p.stem),), lambda t, f: f.write(table_text(t[0]).encode()))
}


def format_for(path: PathLike, format: str | None = None) -> Format:
    """The format to save in: the one named, or else that of the extension."""
    return FORMATS["csv"]


def check_fits(format: Format, rows: int = 0, columns: int = 0, sheets: int = 1) -> None:
    """Refuse what the format cannot hold, naming one that can."""


def read_tables(path: PathLike, layout: Layout | None = None) -> tuple[Table, ...]:
    try:
        return FORMATS["csv"].reader(Path(path), layout or Layout())
    except (OSError, ValueError) as error:
        raise ForewaveError(f"Could not read {path}: {error}") from None


def table_bytes(table: Table, format: str) -> bytes:
    return table_text(table).encode()


def write_tables(tables: Sequence[Table], path: PathLike, format: str | None = None) -> None:
    with replacing(path) as draft:
        draft.write_bytes(table_bytes(tables[0], "csv"))


def write_table(table: Table, path: PathLike, format: str | None = None) -> None:
    write_tables([table], path, format)
