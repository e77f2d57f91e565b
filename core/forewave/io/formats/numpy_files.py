"""Read NumPy's .npy and .npz files. Pickled objects are never loaded."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from forewave.errors import ForewaveError
from forewave.io.formats.contents import Arrays
from forewave.io.formats.limits import check_size
from forewave.io.formats.packed import check_zip
from forewave.progress import tracked

_PICKLED = "It holds Python objects, and loading those could run code. Save arrays of numbers."


def read_npy(path: Path) -> tuple[Arrays]:
    with path.open("rb") as file:
        if b"'|O'" in file.readline(10_000) + file.readline(10_000):  # the header; its length may read as a line end
            raise ForewaveError(_PICKLED)
    return (Arrays({"": np.load(path, mmap_mode="r", allow_pickle=False)}),)


def read_npz(path: Path) -> tuple[Arrays]:
    check_zip(path)
    arrays, size = {}, 0
    with np.load(path, allow_pickle=False) as package:
        for name in tracked(package.files):
            with suppress(ValueError):  # pickled settings beside the data do not spoil it
                arrays[name] = np.asarray(package[name])
            check_size(size := size + (arrays[name].size if name in arrays else 0), 1)
    if not arrays:
        raise ForewaveError(_PICKLED)
    return (Arrays(arrays),)
