"""Read and write SYSTAT data files (.sys, .syd).

The format has neither labels nor dates. Comments hold the full names, and say which columns count days.
"""

import re
import struct
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.io.formats.records import CUT_SHORT
from forewave.io.formats.serial import from_serial, to_serial
from forewave.io.formats.sheet import distinct, printable

_START, _MORE, _END = b"\x4b", 0x81, b"\x82"
_PIECE = 128
_MISSING = -1e36
_DAYS = " counts days from 1899-12-30"


def legal_names(headings: Iterable[str]) -> list[str]:
    def legal(heading: str) -> str:
        plain = unicodedata.normalize("NFKD", heading.upper()).encode("ascii", "ignore").decode().upper()
        name = "_".join(re.findall("[A-Z0-9]+", plain))
        return name if name[:1].isalpha() else f"V{name}"

    return distinct(map(legal, headings), lambda name, room: name[: 8 - room])


def _framed(bodies: np.ndarray) -> bytes:
    """Each row of bytes as a record: pieces of up to 128 bytes, each between two marks."""
    parts = []
    for start in range(0, bodies.shape[1], _PIECE):
        rest = bodies.shape[1] - start
        mark = np.full((len(bodies), 1), _MORE if rest > _PIECE else rest, np.uint8)
        parts += [mark, bodies[:, start : start + _PIECE], mark]
    return np.hstack(parts).tobytes()


def write(tables: Sequence[Table], file: BinaryIO) -> None:
    columns = tables[0].columns
    if any(column.is_text for column in columns):
        raise ForewaveError("Forewave saves no text columns in Systat files. Save as xlsx or CSV.", "format")
    names = legal_names(column.heading for column in columns)
    comments = [f"{name} = {printable(column.heading)}" for name, column in zip(names, columns, strict=True)]
    comments += [name + _DAYS for name, column in zip(names, columns, strict=True) if column.is_dates]
    head = [
        struct.pack("<3h", 30, 0, 0),
        *(comment.encode()[:72].decode(errors="ignore").encode().ljust(72) for comment in comments),
        b"$" * 72,
        struct.pack("<3h", len(columns), 1, 2),
        *(f"{name:>8}    ".encode() for name in names),
    ]
    file.write(_START + b"".join(_framed(np.frombuffer(body, np.uint8)[None]) for body in head))
    values = np.column_stack([to_serial(c.values) if c.is_dates else c.values for c in columns]).astype("<f8")
    values[~np.isfinite(values)] = _MISSING
    file.write(_framed(values.view(np.uint8)) + _END)


def read(path: Path) -> tuple[Table, ...]:
    data, at = path.read_bytes(), 1

    def take() -> bytes:
        nonlocal at
        size = data[at]
        body, at = data[at + 1 : at + 1 + size], at + size + 2
        if not 0 < size <= _PIECE or data[at - 1] != size:
            raise ValueError("a broken record")
        return body

    comments = []
    count, shape, precision = struct.unpack("<3h", take())
    if precision not in (1, 2):  # that was the version, which older files lack
        while not (comment := take()).startswith(b"$"):
            comments.append(comment.decode(errors="replace").rstrip())
        count, shape, precision = struct.unpack("<3h", take())
    if shape != 1 or count < 1 or precision not in (1, 2):
        raise ForewaveError("It holds no table of cases, or it is damaged. Save it from SYSTAT as text.")
    names = [take().decode("cp1252", "replace").replace(" ", "") for _ in range(count)]
    numeric = [index for index, name in enumerate(names) if "$" not in name]
    textual = [index for index, name in enumerate(names) if "$" in name]
    number = f"<f{4 * precision}"
    row = np.dtype([(str(index), number) for index in numeric] + [(str(index), "S12") for index in textual])
    cases = _cases(data[at:], row)
    labels = dict(comment.split(" = ", 1) for comment in comments if " = " in comment)
    columns = []
    for index, name in enumerate(names):
        cells = cases[str(index)]
        if "$" in name:
            column = Column("", np.strings.decode(cells, "cp1252", "replace"))
        else:
            values = np.where(np.isfinite(cells) & (cells != cells.dtype.type(_MISSING)), cells, np.nan).astype(float)
            column = Column("", from_serial(values) if name + _DAYS in comments else values)
        columns.append(replace(column, name=labels.get(name, name)))
    return (Table(tuple(columns)),)


def _cases(data: bytes, row: np.dtype) -> np.ndarray:
    pattern = np.frombuffer(_framed(np.zeros((1, row.itemsize), np.uint8)), np.uint8)
    count = len(data) // len(pattern)
    check_size(count, len(row.names or ()))
    framed = np.frombuffer(data, np.uint8, count * len(pattern)).reshape(count, len(pattern))
    whole = (framed[:, pattern > 0] == pattern[pattern > 0]).all(axis=1)
    count = count if whole.all() else int(whole.argmin())
    if not data.startswith(_END, count * len(pattern)):  # some files are padded after the end mark
        raise ForewaveError(CUT_SHORT if whole.all() else f"It is damaged at case {count + 1:,}. Get a new copy of it.")
    return np.ascontiguousarray(framed[:count, pattern == 0]).view(row).ravel()
