"""The data sets in one table: its columns, its pairs of columns, or the whole."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from forewave.automation.alignment import SharedAxis
from forewave.automation.sources import Entry
from forewave.data.dataset import Dataset
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.infer.columns import choose
from forewave.io.infer.dataset import dataset_from
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.stamps import known, stamps
from forewave.options.declarations import option
from forewave.options.kinds import Choice
from forewave.procedures.procedure import Procedure


@dataclass(frozen=True)
class BatchReadOptions(ReadOptions):
    """Which parts of each file are data sets. A `sheet` or a `y` narrows the choice to that one."""

    sets: str | None = option(
        None,
        Choice({"columns": "One x, many y columns", "pairs": "x-y pairs", "sheets": "One set a sheet or file"}),
        "Data sets",
        "How the data sets lie in each sheet or file.",
        "from the file",
    )

    def unused(self) -> dict[str, str]:
        paired = dict.fromkeys(("x", "y", "x_first", "x_step"), "Each pair has its own x and y.")
        return paired if self.sets == "pairs" else super().unused()


def entries_of(table: Table, picks: BatchReadOptions, procedure: Procedure) -> tuple[list[Entry], list[str]]:
    """The sets, and the names of the columns that are passed over because they hold no numbers."""
    columns = table.columns
    filled = [index for index, column in enumerate(columns) if not _is_spacer(column, index)]
    if picks.sets != "pairs":
        own = procedure.columns(table, picks)
        picks = picks.changed(
            regressors=own.regressors, **{"y": own.y, "imag": own.imag} if picks.sets == "sheets" else {}
        )
    is_open = not (picks.given().keys() & {"sets", "x", "y", "regressors"} or picks.counts_rows)
    if picks.sets == "pairs" or (is_open and _are_pairs(table, filled)):
        if len(filled) % 2:
            raise ForewaveError(f"x-y pairs need an even number of columns, and there are {len(filled):,}.", "sets")
        pairs, picks = zip(filled[::2], filled[1::2], strict=True), picks.changed(x_first=None, x_step=None)
        return [_Reader(table, picks, x, columns[x]).entry([y]) for x, y in pairs], []
    choice = choose(table, picks)
    x, used = (None, ()) if choice.x is None else stamps(table, choice.x)
    reader = _Reader(table, picks, choice.x or 0, x, choice.regressors)
    if picks.sets == "sheets":
        return [reader.entry(choice.channels, choice.imag)], []
    wanted, skipped = list(choice.channels), []
    if picks.y is None:
        values, others = set(choice.values), {*used, *choice.regressors, *choice.imag}
        free = [index for index in filled if index not in others and (index in values or index >= (choice.x or 0))]
        free = [index for index in free if not (columns[index].is_dates or columns[index].is_clock)]
        wanted = [index for index in free if _holds_numbers(columns[index])]
        skipped = [columns[index].name for index in free if not _holds_numbers(columns[index])]
    shared = None
    if len(wanted) > 1:  # their names show how the table was read, which need not be told with each
        notes = tuple(note for note in table.notes if note.kind != "layout")
        reader, shared = replace(reader, table=replace(table, notes=notes)), SharedAxis(partial(reader.outline, wanted))
    imag = {real: [index] for real, index in zip(choice.channels, choice.imag, strict=False)}
    return [replace(reader.entry([y], imag.get(y, ())), shared=shared) for y in wanted], skipped


def _holds_numbers(column: Column) -> bool:
    """Numbers that another setting would read count too, so that the user hears of that setting."""
    return column.problem.option is not None if column.problem else bool(np.isfinite(column.values).any())


def _is_spacer(column: Column, index: int) -> bool:
    return column.name == f"Column {index + 1}" and not column.problem and not len(known(column.values))


def _are_pairs(table: Table, filled: list[int]) -> bool:
    """Whether most first columns of the pairs run in order, and most second ones do not."""

    def is_ordered(index: int) -> bool:
        values = known(table.columns[index].values)
        return len(values) > 2 and bool((values[1:] > values[:-1]).all() or (values[1:] < values[:-1]).all())

    def is_like_first(index: int) -> bool:
        first, other = (table.columns[at] for at in (filled[0], index))
        stems = {re.sub(r"[\W\d_]+", "", column.name.lower()) for column in (first, other)}
        return other.is_dates or (len(stems) == 1 and stems != {"column"})

    if len(filled) < 4 or len(filled) % 2:
        return False
    xs, ys = filled[2::2], filled[1::2]
    if np.mean([*map(is_like_first, xs)]) > 0.5 and not any(map(is_like_first, ys)):
        return True
    return is_ordered(filled[0]) and bool(np.mean([*map(is_ordered, xs)]) > 0.5 > np.mean([*map(is_ordered, ys)]))


@dataclass(frozen=True)
class _Reader:
    """Reads a set from a table of its own columns, so that its time does not grow with the number of sets."""

    table: Table
    picks: ReadOptions
    x_index: int
    x: Column | None
    regressors: Sequence[int] = ()

    def entry(self, channels: Sequence[int], imag: Sequence[int] = ()) -> Entry:
        own = [{index: self.table.columns[index] for index in part} for part in (channels, imag)]
        return Entry(self.table.columns[channels[0]].name, partial(self._read, *own), len(self.table))

    def outline(self, sets: Sequence[int]) -> Dataset:
        """A set with a value in each row where any of these has one."""
        measured = np.zeros(len(self.table), bool)
        for index in sets:
            measured |= np.isfinite(self.table.columns[index].values)
        return self._read({sets[0]: Column("y", np.where(measured, 0.0, np.nan))}, {}, keep_marks=True)

    def _read(self, channels: dict[int, Column], imag: dict[int, Column], **more: bool) -> Dataset:
        regressors = {index: self.table.columns[index] for index in self.regressors}
        own = ({} if self.x is None else {self.x_index: self.x}) | channels | imag | regressors
        numbers = {index: number for number, index in enumerate(own, 1)}
        y, parts, inputs = ([numbers[index] for index in part] for part in (channels, imag, regressors))
        x = NO_COLUMN if self.x is None else 1
        pick = self.picks.changed(x=x, y=y, imag=parts or NO_COLUMN, regressors=inputs or None, **more)
        try:
            data = dataset_from(replace(self.table, columns=tuple(own.values())), pick)
        except ForewaveError as error:  # its message counts the columns of the small table
            in_file = {f"column {number}": f"column {index + 1}" for index, number in numbers.items()}
            cause = re.sub(r"column \d+", lambda found: in_file.get(found[0], found[0]), str(error), count=1)
            raise ForewaveError(cause, error.option) from None
        notes = tuple(note for note in data.notes if note.kind != "columns")  # the set's name says as much
        return replace(data, channels=(replace(data.series, notes=notes), *data.channels[1:]))
