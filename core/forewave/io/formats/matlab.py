"""Read MATLAB files up to version 7."""

import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from forewave.arrays import XValues
from forewave.errors import ForewaveError
from forewave.io.formats.contents import Arrays
from forewave.io.formats.limits import check_bytes, check_size
from forewave.progress import report

_HEADER = 128  # bytes
_MATRIX, _COMPRESSED, _PLAIN = 14, 15, {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}  # types of element
_CHAR, _SPARSE, _LAST_NUMERIC, _COMPLEX = 4, 5, 15, 0x800  # classes of matrix, and a flag
_NUMBERS = (np.ndarray, float, int)


def read(path: Path) -> tuple[Arrays]:
    from scipy.io import loadmat, matlab, whosmat

    version = matlab.matfile_version(path)[0]
    if version == 2:
        raise ForewaveError("It is a MATLAB 7.3 file, which is HDF5. Save it again with save('name.mat', '-v7').")
    if version == 1:
        _check(path.read_bytes())
    check_size(sum(math.prod(shape) for _, shape, kind in whosmat(path) if kind != "sparse"), 1)
    arrays = dict(_numeric(loadmat(path, simplify_cells=True)))
    if not arrays:
        raise ForewaveError("It holds no array of numbers. Save a table or a timeseries as a matrix, or as CSV.")
    return (Arrays(arrays),)


def _check(data: bytes) -> None:
    """Refuse a file that is too large once unpacked, or whose elements are out of place: SciPy crashes on those."""
    order, size = "<" if data[:_HEADER].endswith(b"IM") else ">", 0
    for kind, body in _elements(memoryview(data)[_HEADER:], order):
        report(0.0)
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            stated = struct.unpack(f"{order}II", unpacker.decompress(body, 8))[1]
            check_bytes(size := size + stated, "Unpacked, it holds")
            body = memoryview(unpacker.decompress(unpacker.unconsumed_tail, stated + 8))
        _check_matrix(body, order)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the body of each element. A body of up to four bytes may share the tag's eight."""
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        start, kind, size = (at + 4, kind & 0xFFFF, kind >> 16) if kind >> 16 else (at + 8, kind, size)
        if start + size > len(data):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]
        at = start + size + (0 if kind == _COMPRESSED else -(start + size - at) % 8)


def _check_matrix(body: memoryview, order: str) -> None:
    if not (parts := list(_elements(body, order))):
        return
    flags = struct.unpack_from(f"{order}I", parts[0][1])[0]
    holds_values = _CHAR <= flags & 0xFF <= _LAST_NUMERIC
    # Its flags, shape and name come first. Then a sparse matrix has two indices, and a complex one two parts.
    if holds_values and len(parts) != 4 + 2 * (flags & 0xFF == _SPARSE) + bool(flags & _COMPLEX):
        raise ValueError("a matrix lacks a part")
    for kind, part in parts:
        if kind == _MATRIX and not holds_values:
            _check_matrix(part, order)
        elif kind not in _PLAIN:
            raise ValueError("an element is of no known type")


def _numeric(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, XValues]]:
    """The arrays of numbers, and those in the fields of structures."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _numeric(value, f"{prefix}{name}.")
        elif not name.startswith("__") and isinstance(value, _NUMBERS) and np.asarray(value).dtype.kind in "fiubc":
            yield prefix + name, np.asarray(value)
