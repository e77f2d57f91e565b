"""Read LabVIEW's TDMS files: a table for each group, and within it for each time axis."""

from pathlib import Path
from typing import Any

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.formats.limits import check_size
from forewave.notes import Note
from forewave.progress import tracked


def read(path: Path) -> tuple[Table, ...]:
    from nptdms import TdmsFile

    tables = []
    with TdmsFile.open(path) as file:
        check_size(sum(len(channel) for group in file.groups() for channel in group.channels()), 1)
        cut = Note("The file ends in the middle of a block, so its last values are missing.", "cut-off", "warning")
        notes = (cut,) * bool(file.file_status.incomplete_final_segment)
        for group in file.groups():
            axes: dict[tuple[Any, ...], list[Any]] = {}
            for channel in filter(len, group.channels()):
                timing = (channel.properties.get(key) for key in ("wf_increment", "wf_start_offset"))
                axes.setdefault(tuple(timing), []).append(channel)
            for (step, start), channels in axes.items():
                name = f"{group.name} ({channels[0].name})" if len(axes) > 1 else group.name
                tables.append(Table(_columns(channels, start or 0.0, step), name, notes))
    return tuple(tables)


def _columns(channels: list[Any], start: float, step: float | None) -> tuple[Column, ...]:
    rows, first = max(map(len, channels)), channels[0].properties
    check_size(rows, len(channels))
    columns = [
        Column(channel.name, _padded(channel[:], rows), str(channel.properties.get("unit_string", "")))
        for channel in tracked(channels)
    ]
    if step:
        time = start + step * np.arange(rows, dtype=float)
        columns.insert(0, Column(str(first.get("wf_xname") or "Time"), time, str(first.get("wf_xunit_string") or "s")))
    return tuple(columns)


def _padded(values: Any, rows: int) -> Any:
    blank = {"M": np.datetime64("NaT", "us"), "O": ""}.get(values.dtype.kind, np.nan)
    return np.concatenate([values, np.full(rows - len(values), blank)]) if len(values) < rows else values
