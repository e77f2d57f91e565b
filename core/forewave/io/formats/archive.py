"""The .forewave container: a ZIP of one JSON header and the columns' bits. It holds data, and never code."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from forewave.arrays import XValues
from forewave.data.axis import Zone
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_bytes, check_size
from forewave.notes import SEVERITIES, Note
from forewave.progress import tracked

EXTENSION = ".forewave"
VERSION = 2
_HEADER = "project.json"
_LONGEST_HEADER = 50_000_000
_TYPES = {"number": "<f8", "date": "<M8[us]", "complex": "<c16"}


def write(path: Path, header: Mapping[str, Any], tables: Mapping[str, Table]) -> None:
    described = {key: _described(table) for key, table in tables.items()}
    document = {"format": "forewave", "version": VERSION, **header, "tables": described}
    with zipfile.ZipFile(path, "w") as archive:

        def add(name: str, data: str | bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        def add_array(name: str, values: XValues, dtype: str) -> None:
            # All first bytes, then all second bytes, and so on: those repeat, where whole numbers do not.
            values = np.ascontiguousarray(values, dtype)
            add(name, values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes())

        add(_HEADER, json.dumps(document, indent=1))
        for key, table in tables.items():
            for index, column in enumerate(tracked(table.columns)):
                add_array(f"{key}/{index}", column.values, _TYPES[described[key]["columns"][index]["type"]])
                if column.codes is not None:
                    add_array(f"{key}/{index}.codes", column.codes, "<i8")
                    add(f"{key}/{index}.labels", json.dumps(column.labels))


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
        if header["version"] == 1:  # which knew no complex data, so that columns named real and imag must not pair
            header["pick"]["imag"] = 0
        described = header.pop("tables")
        keys = dict.fromkeys(["data", *described])
        return header, {key: _table(archive, key, described[key]) for key in keys}


def read_data(path: Path) -> tuple[Table, ...]:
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


def _saved_notes(notes: Sequence[str]) -> list[Any]:
    return [[note, note.kind, note.severity] if isinstance(note, Note) else note for note in notes]


def _notes(saved: Mapping[str, Any]) -> tuple[Note, ...]:
    """Version 1 holds only their text."""
    notes = ([note, "reading", "info"] if isinstance(note, str) else note for note in saved.get("notes", ()))
    return tuple(Note(str(text), str(kind), SEVERITIES[SEVERITIES.index(severity)]) for text, kind, severity in notes)


def _described(table: Table) -> dict[str, Any]:
    check_size(len(table), len(table.columns))
    if any(column.is_text for column in table.columns):
        raise ForewaveError("A project holds numbers and dates only. Leave out the columns of text.")
    columns = [
        {
            "name": column.name,
            "type": "date" if column.is_dates else "complex" if column.is_complex else "number",
            "unit": column.unit,
            "notes": _saved_notes(column.notes),
            "is_clock": column.is_clock,
        }
        | ({"problem": [str(column.problem), column.problem.option]} if column.problem else {})
        | ({"zone": [column.zone.name, column.zone.offset]} if column.zone else {})
        | ({"is_labelled": True} if column.codes is not None else {})
        for column in table.columns
    ]
    return {
        "name": table.name,
        "notes": _saved_notes(table.notes),
        "encoding": table.encoding,
        "origin": table.origin,
        "rows": len(table),
        "columns": columns,
    }


def _table(archive: zipfile.ZipFile, key: str, saved: Mapping[str, Any]) -> Table:
    rows = saved["rows"]
    if not isinstance(rows, int) or rows < 0:
        raise ValueError
    check_size(rows, len(saved["columns"]))

    def array(name: str, dtype: str) -> XValues:
        size = np.dtype(dtype).itemsize
        with archive.open(f"{key}/{name}") as file:
            planes = np.frombuffer(file.read(size * rows + 1), np.uint8).reshape(size, rows)
        return planes.T.copy().view(dtype).ravel()

    def labels(index: int) -> tuple[str, ...]:
        check_bytes(archive.getinfo(name := f"{key}/{index}.labels").file_size, "Unpacked, it holds")
        return tuple(map(str, json.loads(archive.read(name))))

    columns = [
        Column(
            str(column["name"]),
            array(str(index), _TYPES[column["type"]]),
            str(column.get("unit", "")),
            _notes(column),
            ForewaveError(*column["problem"]) if "problem" in column else None,
            bool(column.get("is_clock")),
            Zone(*column["zone"]) if "zone" in column else None,
            labels(index) if "is_labelled" in column else (),
            array(f"{index}.codes", "<i8") if "is_labelled" in column else None,
        )
        for index, column in enumerate(tracked(saved["columns"]))
    ]
    return Table(
        tuple(columns),
        str(saved.get("name", "")),
        _notes(saved),
        encoding=str(saved.get("encoding", "")),
        origin=str(saved.get("origin", "")),
    )
