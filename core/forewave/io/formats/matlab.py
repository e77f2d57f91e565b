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

_HEADER, _COMPRESSED = 128, 15
_NUMBERS = (np.ndarray, float, int)


def read(path: Path) -> tuple[Arrays]:
    from scipy.io import loadmat, matlab, whosmat

    version = matlab.matfile_version(path)[0]
    if version == 2:
        raise ForewaveError("It is a MATLAB 7.3 file, which is HDF5. Save it again with save('name.mat', '-v7').")
    if version == 1:
        check_bytes(sum(_unpacked_sizes(path)), "Unpacked, it holds")
    check_size(sum(math.prod(shape) for _, shape, kind in whosmat(path) if kind != "sparse"), 1)
    arrays = dict(_numeric(loadmat(path, simplify_cells=True)))
    if not arrays:
        raise ForewaveError("It holds no array of numbers. Save a table or a timeseries as a matrix, or as CSV.")
    return (Arrays(arrays),)


def _unpacked_sizes(path: Path) -> Iterator[int]:
    """The size of each variable, which a compressed one states in its first bytes."""
    with path.open("rb") as file:
        tag = struct.Struct("<II" if file.read(_HEADER).endswith(b"IM") else ">II")
        while len(start := file.read(tag.size)) == tag.size:
            kind, size = tag.unpack(start)
            end = file.tell() + size
            yield (
                tag.unpack(zlib.decompressobj().decompress(file.read(1000), tag.size))[1]
                if kind == _COMPRESSED
                else size
            )
            file.seek(end)


def _numeric(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, XValues]]:
    """The arrays of numbers, and those in the fields of structures."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _numeric(value, f"{prefix}{name}.")
        elif not name.startswith("__") and isinstance(value, _NUMBERS) and np.asarray(value).dtype.kind in "fiubc":
            yield prefix + name, np.asarray(value)
