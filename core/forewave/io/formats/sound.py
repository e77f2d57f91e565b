"""WAV and FLAC files: time in seconds, then a column for each channel, in shares of full scale.

A table keeps its file's `encoding`, such as "WAV PCM_24", so that samples that were not changed are saved bit for bit.
"""

import io
import struct
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from forewave.arrays import Floats
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.notes import Note
from forewave.progress import tracked

_BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32, "ULAW": 16, "ALAW": 16}
_FLOATING = ("FLOAT", "DOUBLE")
_IN_FLAC = {"PCM_U8": "PCM_S8", "ULAW": "PCM_16", "ALAW": "PCM_16"}
_PER_SECOND = {"": 1.0, "s": 1.0, "ms": 1e3, "µs": 1e6, "us": 1e6}
_BLOCK = 1 << 18
_UNKNOWN = 2**63 - 1  # libsndfile's count of frames where the header gives none


def read(path: Path, layout: object = None) -> tuple[Table, ...]:
    import soundfile

    with path.open("rb") as file:
        mark, declared = struct.unpack("<4sI", file.read(8))
        file.seek(0)
        try:
            with soundfile.SoundFile(file) as sound:
                if sound.frames == _UNKNOWN:
                    raise ForewaveError("Its header gives no length. Save it again from a sound editor.")
                check_size(sound.frames, sound.channels)
                values = np.empty((sound.channels, sound.frames))
                for start in tracked(range(0, sound.frames, _BLOCK)):
                    values[:, start : start + _BLOCK] = sound.read(_BLOCK, always_2d=True).T
                rate, container, subtype = sound.samplerate, sound.format, sound.subtype
        except soundfile.LibsndfileError as error:
            raise ValueError(error.error_string) from None  # its own text quotes the Python object, not the file
    notes = []
    if subtype not in _FLOATING:
        notes.append(Note("Samples are given as shares of full scale, from -1 to 1.", "full-scale", "routine"))
    # Recorders that stream leave the declared size at its greatest value.
    if mark == b"RIFF" and path.stat().st_size < declared + 8 - declared % 2 < 0x7FFF0000:
        notes.append(Note("The file is shorter than its header says: its end is missing.", "cut-off", "warning"))
    times = np.arange(values.shape[1], dtype=float)
    time = Column("Time", np.divide(times, rate, out=times), "s")
    channels = (Column(f"Channel {number}", channel) for number, channel in enumerate(values, 1))
    return (Table((time, *channels), notes=tuple(notes), encoding=f"{container} {subtype}"),)


def write_wav(tables: Sequence[Table], file: BinaryIO) -> None:
    container = "WAVEX" if tables[0].encoding.startswith("WAVEX") else "WAV"
    subtype = _subtype(tables[0].encoding) or "FLOAT"
    _write(tables[0], file, container, "PCM_U8" if subtype == "PCM_S8" else subtype)


def write_flac(tables: Sequence[Table], file: BinaryIO) -> None:
    subtype = _subtype(tables[0].encoding) or "PCM_24"
    if subtype in (*_FLOATING, "PCM_32"):
        raise ForewaveError(
            "FLAC holds whole numbers of 24 bits at most, and these samples need floating point or 32 bits. "
            "Save as WAV. If restored peaks are the cause, you can also set peaks to lower.",
            "format",
        )
    _write(tables[0], file, "FLAC", _IN_FLAC.get(subtype, subtype))


def full_scale(encoding: str) -> tuple[float, float]:
    """The least and the greatest value that an encoding holds."""
    bits = _BITS.get(_subtype(encoding))
    return (-1.0, 1 - 2.0 ** (1 - bits)) if bits else (-np.inf, np.inf)


def overload(channels: Sequence[Floats], encoding: str) -> float:
    """The factor by which the highest peak passes full scale; 1 if all fit."""
    low, high = full_scale(encoding)
    return max(float(max(1.0, y.min(initial=0) / low, y.max(initial=0) / high)) for y in channels)


def as_floating(table: Table) -> Table:
    """The same samples, to be saved in floating point. 32 bits of it hold whole numbers of 24 bits exactly."""
    return replace(table, encoding="WAV DOUBLE" if _subtype(table.encoding) == "PCM_32" else "WAV FLOAT")


def quieter(table: Table, factor: float) -> Table:
    time, *channels = table.columns
    return replace(table, columns=(time, *(replace(each, values=each.values / factor) for each in channels)))


def _subtype(encoding: str) -> str:
    """Codecs such as ADPCM would change every sample if they ran again. What they decode to is 16-bit."""
    subtype = encoding.partition(" ")[2]
    return subtype if subtype in (*_BITS, *_FLOATING, "") else "PCM_16"


def _rate(time: Column) -> int:
    if not (time.is_dates or time.is_text) and len(time.values) > 1 and time.unit in _PER_SECOND:
        step = float(time.values[-1] - time.values[0]) / (len(time.values) - 1)
        blocks = (np.diff(time.values[start : start + _BLOCK + 1]) for start in range(0, len(time.values), _BLOCK))
        if step > 0 and all(np.all(np.abs(steps - step) < step / 4) for steps in blocks):
            rate = _PER_SECOND[time.unit] / step
            if abs(rate - round(rate)) < 1e-4 * rate and rate < 2**31:
                return round(rate)
    raise ForewaveError(
        "A sound file needs time in seconds as the first column, in even steps, with a whole number of samples a "
        "second. Save this table in another format, such as CSV.",
        "format",
    )


def _write(table: Table, file: BinaryIO, container: str, subtype: str) -> None:
    import soundfile

    time, *columns = table.columns
    rate, bits = _rate(time), _BITS.get(subtype)
    if not columns or any(c.is_dates or c.is_text or not np.isfinite(c.values).all() for c in columns):
        raise ForewaveError(
            "A sound file needs a number in every row of every channel. Save this table in another format, such as "
            "CSV.",
            "format",
        )
    channels = [column.values for column in columns]
    if bits and (excess := overload(channels, f"{container} {subtype}")) > 1 + 2.0**-bits:
        raise ForewaveError(
            f"The highest peak is {20 * np.log10(excess):.2g} dB above full scale, and would be clipped. "
            "Save it as WAV in floating point, or lower the gain.",
            "peaks",
        )
    # An error of the disk would be lost inside libsndfile's callbacks, so the file is made in memory.
    made = io.BytesIO()
    try:
        with soundfile.SoundFile(made, "w", rate, len(channels), subtype, format=container) as sound:
            for start in tracked(range(0, len(table), _BLOCK)):
                block = np.column_stack([values[start : start + _BLOCK] for values in channels])
                sound.write(_whole_numbers(block, bits) if bits else block)
    except soundfile.LibsndfileError as error:
        raise ForewaveError(
            f"{container} cannot hold {len(channels)} channels at {rate:,} Hz ({error.error_string}). "
            "Save in another format.",
            "format",
        ) from None
    file.write(made.getbuffer())


def _whole_numbers(block: Floats, bits: int) -> np.ndarray[tuple[int, ...], np.dtype[np.signedinteger]]:
    """Rounded here, and put in the top bits, because libsndfile scales by 32768 to read and by 32767 to write."""
    kind = np.dtype(np.int16 if bits <= 16 else np.int32)
    full = 2.0 ** (bits - 1)
    return np.asarray(np.clip(np.rint(block * full), -full, full - 1).astype(kind) << (8 * kind.itemsize - bits))
