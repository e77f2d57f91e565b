"""What a repair gives: the whole signal, the samples that changed, and their intervals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats, Ints, XValues
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.table import Column, Table
from forewave.io.formats import sound
from forewave.linalg.threads import one_thread
from forewave.procedures.repair_source import Source
from forewave.restoration.local import CONTEXTS
from forewave.restoration.restore import Damage
from forewave.restoration.runs import lengths, rows_of
from forewave.restoration.uncertainty import interval
from forewave.result import BaseResult, Extras
from forewave.result.summary import Block, number

NOUNS = {
    Damage.GAP: "gap",
    Damage.SPAN: "marked span",
    Damage.DROPOUT: "drop-out",
    Damage.CLICK: "click",
    Damage.CLIPPING: "clipped peak",
}
_MOST_LISTED = 40  # repairs in a summary


@dataclass(frozen=True, eq=False)
class Patch:
    """One channel's repairs. `runs` and `left` have rows of (start, stop, damage), and `values` fills all the runs.

    Only the runs that are `used` change the signal.
    """

    runs: Ints
    values: Floats
    left: Ints
    used: Bools

    @property
    def changes(self) -> tuple[Ints, Floats]:
        """The rows that change, and their new values."""
        return rows_of(self.runs[self.used]), self.values[np.repeat(self.used, lengths(self.runs))]

    def within(self, part: slice) -> "Patch":
        """The repairs of a slice of the channel, with rows that count from its start."""
        inside = (self.runs[:, 1] > part.start) & (self.runs[:, 0] < part.stop)
        runs, rows = self.runs[inside], rows_of(self.runs)
        runs[:, :2] = np.clip(runs[:, :2], part.start, part.stop) - part.start
        values = self.values[slice(*np.searchsorted(rows, [part.start, part.stop]))]
        return Patch(runs, values, self.left[:0], self.used[inside])

    def onto(self, y: Floats) -> Floats:
        rows, values = self.changes
        y = y.copy()
        y[rows] = values
        return y


class Repaired(NamedTuple):
    """The samples from `start` up to `stop` of a channel. `change` is the largest; NaN if there were no values."""

    channel: int
    start: int
    stop: int
    damage: Damage
    change: float
    used: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RepairResult(BaseResult):
    """`y`, `repaired`, `lower` and `upper` have the shape of the data. A sample that was kept is its own interval.

    `data` has the channels as they came, and complex ones as their real and imaginary parts in turn. Only the repairs
    are stored, so that a long recording is held once.
    """

    data: Dataset
    patches: tuple[Patch, ...]
    source: Source | None
    is_complex: bool = False
    is_matrix: bool = False  # it came as an array of columns, if only of one
    lowers_gain: bool = False

    @property
    def axis(self) -> Axis:
        return self.data.axis

    @property
    def x(self) -> XValues:
        return self.axis.x

    def channel(self, index: int) -> Floats:
        """One channel of `data`, repaired."""
        return self.patches[index].onto(self.data.channels[index].y)

    def where(self, row: int) -> str:
        """An x value to read: a number has no more digits than tell it from the next."""
        axis = self.axis[row : row + 1]
        if axis.is_dates:
            return axis.text(0).replace("T", " ")
        return f"{round(float(axis.x[0]), 1 - int(np.floor(np.log10(axis.step)))):.15g}"

    @cached_property
    def y(self) -> NDArray[Any]:
        return self._shaped(self._stacked([patch.changes[1] for patch in self.patches]))

    @cached_property
    def repaired(self) -> Bools:
        mask = self._masks()
        mask = mask[::2] | mask[1::2] if self.is_complex else mask
        return np.asarray(mask.T if len(mask) > 1 or self.is_matrix else mask[0])

    @cached_property
    def lower(self) -> NDArray[Any]:
        return self._shaped(self._stacked([bounds[0] for bounds in self._bounds]))

    @cached_property
    def upper(self) -> NDArray[Any]:
        return self._shaped(self._stacked([bounds[1] for bounds in self._bounds]))

    def interval(self, level: float) -> tuple[NDArray[Any], NDArray[Any]]:
        """`lower` and `upper` at another level, in per cent."""
        other = replace(self, settings=self.settings.changed(level=level))
        return other.lower, other.upper

    def interval_of(self, repair: Repaired) -> Floats:
        """The lower and the upper bounds of one repair, made or not, without the wait for all the others."""
        part = slice(max(0, repair.start - 2 * CONTEXTS[-1]), repair.stop + 2 * CONTEXTS[-1])
        patch, given = self.patches[repair.channel].within(part), self.data.channels[repair.channel].y[part]
        patch = replace(patch, used=patch.used | (patch.runs[:, 0] == repair.start - part.start))
        bounds = interval(given, patch.onto(given), patch.runs[patch.used], self.settings.level)
        first = np.searchsorted(patch.changes[0], repair.start - part.start)
        return bounds[:, first : first + repair.stop - repair.start]

    def excerpt(self, part: slice, *, repaired: bool) -> Table:
        """A slice of a recording to listen to. Both versions have the same gain, and a depth that any player takes."""
        old = [np.nan_to_num(channel.y[part]) for channel in self.data.channels]
        new = [patch.within(part).onto(y) for patch, y in zip(self.patches, old, strict=True)]
        factor = sound.overload([*old, *new], encoding := "WAV PCM_16")
        columns = (Column("", y / factor) for y in (new if repaired else old))
        return Table((Column("Time", self.axis[part].x, "s"), *columns), encoding=encoding)

    @cached_property
    def repairs(self) -> list[Repaired]:
        """Each run of damaged samples that has a repair, in the order of time."""
        found = []
        for index, (channel, patch) in enumerate(zip(self.data.channels, self.patches, strict=True)):
            sizes = lengths(patch.runs)
            changes = np.fmax.reduceat(np.abs(patch.values - channel.y[rows_of(patch.runs)]), np.cumsum(sizes) - sizes)
            for (start, stop, damage), change, used in zip(patch.runs.tolist(), changes, patch.used, strict=True):
                found.append(Repaired(index, start, stop, Damage(damage), float(change), bool(used)))
        return sorted(found, key=lambda repair: repair.start)

    @cached_property
    def overload(self) -> float:
        """The factor by which the highest new peak passes what the sound file's encoding holds; 1 if all fit."""
        return sound.overload([patch.changes[1] for patch in self.patches], self.data.series.encoding)

    def table(self, extras: Extras | None = None) -> Table:
        """The source's table, with the repaired cells changed. Extras add columns for each channel."""
        extras = extras or Extras()
        everything = extras.content == "table"
        parts = {"input": [channel.y for channel in self.data.channels]} if extras.input or everything else {}
        if extras.interval or everything:
            parts |= self._intervals()
        source = self.source or Source.of(self.data)
        table = source.patched(self.axis, [patch.changes for patch in self.patches], self._columns(parts))
        if self.overload > 1:
            return sound.quieter(table, self.overload) if self.lowers_gain else sound.as_floating(table)
        return table

    def to_frame(self) -> Any:
        """A DataFrame on x: each channel under its name, then `input`, `repaired`, `lower` and `upper`.

        With several channels, those four follow each channel's name. A table's other columns come last.
        """
        from pandas import DataFrame

        channels, others = self.data.channels, self.source.others() if self.source else []
        frame = {channel.name: self.channel(index) for index, channel in enumerate(channels)}
        parts = {"input": [channel.y for channel in channels], **self._intervals(), "repaired": list(self._masks())}
        frame |= {column.name: column.values for column in self._columns(parts)}
        for column in others:
            frame.setdefault(column.name, column.values if column.texts is None else column.texts)
        return DataFrame(frame, self.axis.to_index())

    def as_data(self) -> dict[str, Any]:
        x, names = self.x, [channel.name for channel in self.data.channels]

        def described(channel: int, start: int, stop: int, damage: int) -> dict[str, Any]:
            where = {"x_start": x[start], "x_end": x[stop - 1], "samples": stop - start}
            return {"channel": names[channel], "kind": Damage(damage).name.lower(), **where}

        return super().as_data() | {
            "channels": names,
            "repairs": [described(*repair[:4]) for repair in self.repairs if repair.used],
            "left": [described(index, *run) for index, patch in enumerate(self.patches) for run in patch.left.tolist()],
            **{name: getattr(self, name) for name in ("x", "y", "repaired", "lower", "upper")},
        }

    def blocks(self) -> list[Block]:
        used = [repair for repair in self.repairs if repair.used]
        rows = [("Channel", "Kind", "From", "Samples", "Largest change")]
        for channel, start, stop, damage, change, _ in used[:_MOST_LISTED]:
            where = self.data.channels[channel].name, NOUNS[damage], self.where(start)
            rows.append((*where, f"{stop - start:,}", number(None if np.isnan(change) else change, 3)))
        more = [f"The first {_MOST_LISTED} of {len(used):,}:"] * (len(used) > _MOST_LISTED)
        return [Block("Repairs", [*self.scores(), *more], rows if used else ())]

    @property
    def count(self) -> int:
        """Of the samples that changed, in all channels."""
        return sum(int(lengths(patch.runs[patch.used]).sum()) for patch in self.patches)

    def scores(self) -> list[str]:
        return [f"{self.count:,} of {len(self.data) * len(self.patches):,} samples changed"]

    @cached_property
    def _bounds(self) -> list[Floats]:
        with one_thread():
            return [
                interval(channel.y, patch.onto(channel.y), patch.runs[patch.used], self.settings.level)
                for channel, patch in zip(self.data.channels, self.patches, strict=True)
            ]

    def _masks(self) -> Bools:
        masks = np.zeros((len(self.patches), len(self.data)), bool)
        for mask, patch in zip(masks, self.patches, strict=True):
            mask[patch.changes[0]] = True
        return masks

    def _stacked(self, new: list[Floats]) -> Floats:
        """A row for each channel of `data`, with `new` at the samples that changed."""
        rows = np.array([channel.y for channel in self.data.channels])
        for row, patch, values in zip(rows, self.patches, new, strict=True):
            row[patch.changes[0]] = values
        return rows

    def _shaped(self, rows: Floats) -> NDArray[Any]:
        values = np.ascontiguousarray(rows.T).view(complex) if self.is_complex else rows.T
        return values if values.shape[1] > 1 or self.is_matrix else values[:, 0]

    def _intervals(self) -> dict[str, list[Any]]:
        lower, upper = (list(self._stacked([bounds[side] for bounds in self._bounds])) for side in (0, 1))
        return {"repaired": list(self._masks().astype(float)), "lower": lower, "upper": upper}

    def _columns(self, parts: dict[str, list[Any]]) -> list[Column]:
        channels = self.data.channels
        return [
            Column(
                f"{channel.name} {part}" if channels[1:] else part, values[index], channel.unit * (part != "repaired")
            )
            for index, channel in enumerate(channels)
            for part, values in parts.items()
        ]
