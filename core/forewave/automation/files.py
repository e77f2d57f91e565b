"""Data sets from files and folders."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from forewave.automation.sources import DataSet, Inspect, Source, Stream
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats import FORMATS, read_tables
from forewave.io.formats.atomic import PathLike
from forewave.io.infer.columns import choose, sheet_of
from forewave.io.infer.dataset import series_from
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.stamps import known, stamps
from forewave.options.declarations import option
from forewave.options.kinds import Choice
from forewave.progress import report

_EXTENSIONS = {extension for format in FORMATS.values() for extension in format.extensions}
_KEPT_VALUES = 4_000_000  # files beyond these are read again in their turn, so that memory stays flat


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


@dataclass(frozen=True)
class Files(Source):
    paths: Sequence[PathLike]
    picks: BatchReadOptions = field(default_factory=BatchReadOptions)

    def files(self) -> list[Path]:
        return self._files

    @cached_property
    def _files(self) -> list[Path]:
        return list(dict.fromkeys(file for path in self.paths for file in _files_at(Path(path))))

    def open(self, inspect: Inspect) -> AbstractContextManager[Stream]:
        files, stems = self.files(), Counter(file.stem for file in self.files())
        if not files:
            raise ForewaveError("There are no data sets. Give at least one file or folder.")
        labels = {file: file.stem if stems[file.stem] == 1 else f"{file.parent.name}/{file.name}" for file in files}
        kept: dict[Path, list[DataSet]] = {}
        count = values = 0

        def read(file: Path) -> tuple[list[DataSet], int]:
            try:
                tables = read_tables(file, self.picks)
                sets = _of_file(tables, self.picks, labels[file] if len(files) > 1 else "")
                return sets, sum(len(table) * len(table.columns) for table in tables)
            except ForewaveError as error:
                if len(files) == 1:
                    raise
                return [DataSet.bad(labels[file], str(error))], 0

        for file in files:
            report(0.0)
            sets, size = read(file)
            for data_set in sets:
                inspect(data_set)
            if values < _KEPT_VALUES:
                kept[file] = sets
            count, values = count + len(sets), values + size
        all_sets = (data_set for file in files for data_set in kept.pop(file, None) or read(file)[0])
        return nullcontext(Stream(all_sets, count))


def _files_at(path: Path) -> list[Path]:
    """A file; or the data files of a folder or of a pattern, which Windows' shells do not expand."""
    try:
        if path.is_dir():
            found = [file for file in path.iterdir() if file.suffix.lower() in _EXTENSIONS]
        elif not path.exists() and "*" in path.name:
            found = list(path.parent.glob(re.sub(r"\*+", "*", path.name)))
        else:
            return [path]
        found = [file for file in found if file.is_file() and not file.name.startswith((".", "~$"))]
    except OSError as error:
        raise ForewaveError(f"Could not read {path}: {error.strerror}.") from None
    if not found:
        raise ForewaveError(f"There are no data files in {path}. Choose another folder, or name the files.")
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name.casefold()))


def _of_file(tables: Sequence[Table], picks: BatchReadOptions, label: str) -> list[DataSet]:
    """A set's name has the file, the sheet and the column, each only where there are several."""
    sheets = [table for table in tables if len(table)] if picks.sheet is None else [sheet_of(tables, picks)]
    sets = []
    for table in sheets:
        place = [name for name in (label, table.name if len(sheets) > 1 else "") if name]
        try:
            found = _of_table(table, picks)
        except ForewaveError as error:
            if not place:
                raise
            found = [DataSet.bad("", str(error))]
        for data_set in found:
            parts = place if place and len(found) == 1 else [*place, data_set.name]
            sets.append(replace(data_set, name=" / ".join(parts)))
    return sets


def _of_table(table: Table, picks: BatchReadOptions) -> list[DataSet]:
    columns = table.columns
    filled = [index for index, column in enumerate(columns) if not _is_spacer(column, index)]
    is_open = picks.sets is None and picks.x is None and picks.y is None and not picks.counts_rows
    if picks.sets == "pairs" or (is_open and _are_pairs(table, filled)):
        if len(filled) % 2:
            raise ForewaveError(f"x-y pairs need an even number of columns, and there are {len(filled):,}.", "sets")
        pairs, picks = zip(filled[::2], filled[1::2], strict=True), picks.changed(x_first=None, x_step=None)
        return _sets(table, picks, [(x, columns[x], y) for x, y in pairs])
    choice = choose(table, picks)
    x, used = (None, ()) if choice.x is None else stamps(table, choice.x)
    if picks.sets == "sheets" or picks.y is not None:
        wanted = [choice.y]
    else:  # a column of text or of nothing is a set too, so that it is reported and not passed over
        values, first = set(choice.values), choice.x or 0
        wanted = [
            index
            for index in filled
            if index in values
            or (index >= first and index not in used and not (columns[index].is_dates or columns[index].is_clock))
        ]
    return _sets(table, picks, [(choice.x or 0, x, y) for y in wanted])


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


def _sets(table: Table, picks: BatchReadOptions, places: list[tuple[int, Column | None, int]]) -> list[DataSet]:
    alone, paired = picks.changed(x=NO_COLUMN, y=1), picks.changed(x=1, y=2)
    return [
        DataSet(table.columns[y].name, partial(_series, table, alone if x is None else paired, at, x, y), len(table))
        for at, x, y in places
    ]


def _series(table: Table, pick: ReadOptions, x_index: int, x: Column | None, y: int) -> Series:
    """From a table of its own columns, so that the time for one set does not grow with the number of sets."""
    own = {y: table.columns[y]} if x is None else {x_index: x, y: table.columns[y]}
    columns = (table.columns[y],) if x is None else (x, table.columns[y])
    try:
        series = series_from(replace(table, columns=columns), pick)
    except ForewaveError as error:
        numbers = {str(number): index + 1 for number, index in enumerate(own, 1)}
        cause = re.sub(r"column ([12])\b", lambda found: f"column {numbers.get(found[1])}", str(error), count=1)
        raise ForewaveError(cause, error.option) from None
    return replace(series, notes=series.notes[1:])  # the first names the columns, as the set's name does
