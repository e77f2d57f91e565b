"""The .forewave container: a ZIP of one JSON header and the columns' bits. It holds data, and never code."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.progress import tracked

EXTENSION = ".forewave"
VERSION = 1
_HEADER = "project.json"
_LONGEST_HEADER = 50_000_000
_TYPES = {"number": "<f8", "date": "<M8[us]"}


def write(path: Path, header: Mapping[str, Any], tables: Mapping[str, Table]) -> None:
    described = {key: _described(table) for key, table in tables.items()}
    document = {"format": "forewave", "version": VERSION, **header, "tables": described}
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, data: str | bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(_HEADER, json.dumps(document, indent=1))
        for key, table in tables.items():
            for index, column in enumerate(tracked(table.columns)):
                values = np.ascontiguousarray(column.values, _TYPES[described[key]["columns"][index]["type"]])
                # All first bytes, then all second bytes, and so on: those repeat, where whole numbers do not.
                add(f"{key}/{index}", values.view(np.uint8).reshape(-1, 8).T.tobytes())


def read(path: Path) -> tuple[dict[str, Any], dict[str, Table]]:
    """The header and the tables, of which "data" is the main one."""
    with checked(), zipfile.ZipFile(path) as archive:
        with archive.open(_HEADER) as file:
            header = json.loads(file.read(_LONGEST_HEADER))
        if header["format"] != "forewave" or header["version"] < 1:
            raise ValueError
        if header["version"] > VERSION:
            raise ForewaveError(
                f"A newer Forewave saved it, in format {header['version']}, and this one reads format {VERSION}. "
                "Update Forewave to open it."
            )
        described = header.pop("tables")
        keys = ["data", *{"test"} & described.keys()]
        return header, {key: _table(archive, key, described[key]) for key in keys}


def read_data(path: Path, layout: Layout) -> tuple[Table, ...]:
    return (read(path)[1]["data"],)


@contextmanager
def checked() -> Iterator[None]:
    """Report contents that are not as they were written."""
    try:
        yield
    except ForewaveError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, AttributeError, TypeError, ValueError):
        raise ForewaveError("It is damaged, or is not a Forewave project. Open a copy of it, or its data.") from None


def _labels(kind: type[Column] | type[Table]) -> dict[str, Any]:
    """The fields that JSON can hold, each with the type to restore."""
    plain = {field.name: type(field.default) for field in fields(kind)} | {"name": str}
    return {name: held for name, held in plain.items() if held in (str, bool, tuple)}


def _restored(kind: type[Column] | type[Table], saved: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(map(str, saved[name])) if held is tuple else held(saved[name])
        for name, held in _labels(kind).items()
        if name in saved
    }


def _described(table: Table) -> dict[str, Any]:
    check_size(len(table), len(table.columns))
    if any(column.is_text for column in table.columns):
        raise ForewaveError("A project holds numbers and dates only. Leave out the columns of text.")
    columns = [
        {name: getattr(column, name) for name in _labels(Column)}
        | {"type": "date" if column.is_dates else "number"}
        | ({"problem": [str(column.problem), column.problem.option]} if column.problem else {})
        for column in table.columns
    ]
    return {name: getattr(table, name) for name in _labels(Table)} | {"rows": len(table), "columns": columns}


def _table(archive: zipfile.ZipFile, key: str, saved: Mapping[str, Any]) -> Table:
    rows, columns = saved["rows"], []
    if not isinstance(rows, int) or rows < 0:
        raise ValueError
    check_size(rows, len(saved["columns"]))
    for index, column in enumerate(tracked(saved["columns"])):
        with archive.open(f"{key}/{index}") as file:
            planes = np.frombuffer(file.read(8 * rows + 1), np.uint8).reshape(8, rows)
        values = planes.T.copy().view(_TYPES[column["type"]]).ravel()
        problem = ForewaveError(*column["problem"]) if "problem" in column else None
        columns.append(Column(values=values, problem=problem, **_restored(Column, column)))
    return Table(tuple(columns), **_restored(Table, saved))
