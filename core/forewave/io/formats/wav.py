"""Read WAV sound files: time in seconds, then a column for each channel."""

import struct
import warnings
from pathlib import Path

import numpy as np

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size


def read(path: Path, layout: Layout) -> tuple[Table, ...]:
    from scipy.io import wavfile

    with path.open("rb") as file:
        mark, declared = struct.unpack("<4sI", file.read(8))
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        rate, samples = wavfile.read(path)
    if not rate:
        raise ForewaveError("Its sampling rate is 0, so it is damaged. Get a new copy of it.")
    samples = samples[:, None] if samples.ndim == 1 else samples
    check_size(*samples.shape)
    values, notes = samples.T.astype(float, order="C"), []
    if samples.dtype.kind != "f":
        full = 2.0 ** (8 * samples.itemsize - 1)
        values = values / full - (samples.dtype.kind == "u")
        notes.append("Samples are given as shares of full scale, from -1 to 1.")
    if mark == b"RIFF" and path.stat().st_size < declared < 0x7FFF0000:  # recorders that stream leave it at the top
        notes.append("The file is shorter than its header says: its end is missing.")
    channels = (Column(f"Channel {number}", channel) for number, channel in enumerate(values, 1))
    return (Table((Column("Time", np.arange(len(samples)) / rate, "s"), *channels), notes=tuple(notes)),)
