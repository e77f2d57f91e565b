"""A whole analysis as one frozen value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import Layout
from forewave.io.formats.atomic import PathLike
from forewave.io.infer.columns import column_indices, sheet_of
from forewave.io.infer.dataset import dataset_from, guess
from forewave.io.infer.pick import ReadOptions, Wanted, each_of, is_none
from forewave.io.reading import read_tables
from forewave.procedures import PROCEDURES
from forewave.procedures.procedure import Procedure
from forewave.project.cells import appended, put
from forewave.result import BaseResult, Extras
from forewave.samples import sample_named
from forewave.settings import Settings
from forewave.wording import listed

# The options that belong to one data set, or would change the output of a procedure a second time.
_OF_THE_DATA = ("x_start", "x_end", "holdout", "snr", "steps", "u", "spans", "skips")

# Each change of an option makes a new project of the same data.
_dataset = lru_cache(maxsize=2)(dataset_from)


@dataclass(frozen=True)
class Pin:
    """The settings of a forecast, kept to compare with others. It holds no numbers, so it follows new data."""

    settings: Procedure
    regressors: Wanted | None = None


@dataclass(frozen=True)
class Project:
    """`procedures` has the settings of each procedure, by keyword, and `active` names the one in use.

    `test` is a second table, to which the procedure that is named by `tested` applies its fitted model.
    `content` is what the window lists, copies and saves; None leaves that to the procedure.
    `file` is the one that the data was read from, which stays known when cells are edited.
    """

    table: Table
    pick: ReadOptions = field(default_factory=ReadOptions)
    active: str = "predict"
    procedures: Mapping[str, Procedure] = field(default_factory=dict)
    test: Table | None = None
    tested: str = "fir"
    content: str | None = None
    pins: tuple[Pin, ...] = ()
    file: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.active not in PROCEDURES:
            raise ForewaveError(f"There is no procedure {self.active!r}. They are {', '.join(PROCEDURES)}.")
        if self.content is not None:
            object.__setattr__(self, "content", Extras(self.content).content)
        complete = {keyword: self.procedures.get(keyword) or kind() for keyword, kind in PROCEDURES.items()}
        object.__setattr__(self, "procedures", complete)

    @classmethod
    def of_sample(cls, name: str) -> Self:
        """A sample, with the options that suit it."""
        sample = sample_named(name)
        return cls(replace(sample.table(), origin=sample.title), sample.pick, sample.procedure).changed(
            **sample.options
        )

    @property
    def settings(self) -> Procedure:
        return self.procedures[self.active]

    @property
    def series(self) -> Series:
        return _dataset(self.table, self.pick).series

    @property
    def dataset(self) -> Dataset:
        """What the active procedure is given."""
        return _dataset(self.table, self.settings.columns(self.table, self.pick))

    @property
    def columns(self) -> ReadOptions:
        """`pick`, with the numbers of the columns that the active procedure takes."""
        return guess(self.table, self.settings.columns(self.table, self.pick))

    @property
    def is_applied(self) -> bool:
        """Whether the result is that of the second table."""
        return self.test is not None and self.tested == self.active

    @property
    def pinned(self) -> tuple[Self, ...]:
        """A project for each pin, which predicts the same points of the same data."""
        own = self.for_fitting
        return tuple(
            replace(pinned := own.with_options(self.changes_to(pin)), tested=pinned.active if self.is_applied else "")
            for pin in self.pins
        )

    def run(self) -> Any:
        """The active procedure's result."""
        if self.is_applied:
            return self.settings.run_on(self.table, self.pick, self.test)
        if self.settings.gives == "record":  # its result is the table itself, with some cells changed
            return self.settings.run_on(self.table, self.pick)
        return self.settings.run(self.dataset)

    def changed(self, **options: Any) -> Self:
        """Options of `Settings` change in every procedure, and the rest in the active one."""
        old, new = self.settings, self.settings.changed(**options)
        shared = {
            name: getattr(new, name)
            for name in Settings.options()
            if name in options or getattr(new, name) != getattr(old, name)
        }
        procedures = {
            keyword: new if keyword == self.active else settings.changed(**shared)
            for keyword, settings in self.procedures.items()
        }
        return replace(self, procedures=procedures)

    def with_options(self, changes: Mapping[str, Any]) -> Self:
        """Change the "procedure" first, and then its options, the columns, the "content" or the "pins"."""
        options = dict(changes)
        project = replace(
            self.using(options.pop("procedure", self.active)), content=options.pop("content", self.content)
        )
        project = replace(project, pins=options.pop("pins", self.pins))
        of_pick = options.keys() & ReadOptions.options().keys() - project.settings.options().keys()
        project = project.picked(**{name: options.pop(name) for name in of_pick}) if of_pick else project
        return project.changed(**options) if options else project

    @property
    def for_fitting(self) -> Self:
        """Without what has no bearing on the result."""
        return replace(self, content=None, pins=())

    @property
    def pin(self) -> Pin:
        """The present settings as a pin. The points that are predicted and scored are no part of it."""
        scope = {name: self.settings.options()[name].default for name in self._scope}
        numbers = [index + 1 for index in column_indices(self.table, self.pick.regressors, "regressors")]
        return Pin(self.settings.changed(**scope), ReadOptions().changed(regressors=numbers or None).regressors)

    def with_pin(self) -> Self:
        return self if self.pin in self.pins else replace(self, pins=(*self.pins, self.pin))

    def changes_to(self, pin: Pin) -> dict[str, Any]:
        """What `with_options` needs to predict the same points with a pin's settings."""
        own = {name: getattr(pin.settings, name) for name in pin.settings.options() if name not in self._scope}
        return {"procedure": pin.settings.keyword, "regressors": pin.regressors, **own}

    @property
    def _scope(self) -> tuple[str, ...]:
        names = "direction", "holdout", "n", "level", "channel", "x_start" if self.settings.backward else "x_end"
        return tuple(name for name in names if name in self.settings.options())

    def using(self, keyword: str) -> Self:
        """With another procedure active."""
        return replace(self, active=keyword)

    def picked(self, **options: Any) -> Self:
        """With other columns of the same table, or another x."""
        return replace(self, pick=self.pick.changed(**options))

    def tested_on(self, path: PathLike) -> Self:
        """With a test file, which is read as the main one was."""
        return replace(self, test=self._read_alike(path)[0])

    def applied_to(self, path: PathLike) -> Self:
        """The active procedure's model is fitted as before, and then applied to that file."""
        return replace(self.tested_on(path), tested=self.active)

    def reloaded(self, path: PathLike) -> Self:
        """Every setting, step and pin on the data of another file, or of the same one read again.

        The columns are found by their names, so they may have moved.
        """
        table, pick = self._read_alike(path)
        pins = (
            replace(pin, regressors=_moved(self.table, pick.changed(regressors=pin.regressors), table).regressors)
            for pin in self.pins
        )
        moved = _moved(self.table, pick, table)
        return replace(self, table=table, pick=moved, pins=tuple(pins), file=Path(path).absolute())

    def with_data(self, table: Table, pick: ReadOptions | None = None) -> Self:
        """The same models on new data. The range, the noise, the steps, the pins and the test data are cleared."""
        procedures = {
            keyword: settings.changed(
                **{name: option.default for name, option in settings.options().items() if name in _OF_THE_DATA}
            )
            for keyword, settings in self.procedures.items()
        }
        return replace(self, table=table, pick=pick or ReadOptions(), procedures=procedures, test=None, pins=())

    def with_output(self, output: BaseResult | Table) -> Self:
        """A result's table becomes the main data table."""
        table = output if isinstance(output, Table) else output.table()
        table = replace(table, name=self.table.name, origin=self.table.origin, summary="")
        if [column.name for column in table.columns] == [column.name for column in self.table.columns]:
            kept = {name: value for name, value in self.pick.given().items() if name not in Layout.options()}
            return self.with_data(table, ReadOptions().changed(**kept | {"sheet": None}))
        # Modes gives each channel as many columns, and the first of them goes on.
        channels, columns = len(self.dataset.channels) if self.settings.gives == "modes" else 1, len(table.columns) - 1
        y = list(range(2, columns + 2, columns // channels)) if channels > 1 and not columns % channels else 2
        return self.with_data(table, ReadOptions().changed(x=1, y=y))

    def with_cell(self, row: int, column: int, value: Any) -> Self:
        """One cell edited; both count from 0. `value` may be text, and a blank makes a gap."""
        return self.with_cells(row, column, [[value]])

    def with_cells(self, row: int, column: int, block: Sequence[Sequence[Any]]) -> Self:
        """Rows of cells, put in from that place on. The table grows to hold them."""
        grown = self.with_rows(row + len(block) - len(self.table))
        return replace(self, table=put(grown.table, row, column, block))

    def with_rows(self, count: int) -> Self:
        """With blank rows at the end, in which x goes on at its own step."""
        return self if count <= 0 else replace(self, table=appended(self.table, self.pick, count))

    def _read_alike(self, path: PathLike) -> tuple[Table, ReadOptions]:
        tables = read_tables(path, self.pick)
        pick = self.pick if tables[1:] else self.pick.changed(sheet=None)
        return sheet_of(tables, pick), pick


def _moved(old: Table, pick: ReadOptions, new: Table) -> ReadOptions:
    """`pick` for another table. A column keeps its name, or else its place if that holds one with a new name."""
    before, after = ([column.name for column in table.columns] for table in (old, new))
    if before == after:
        return pick

    def found(number: int) -> int:
        if (name := before[number - 1]) in after:
            return after.index(name) + 1
        if len(after) == len(before) and after[number - 1] not in before:
            return number
        raise ForewaveError(f"{new.title} has no column named {name}. It has {listed(after[:12])}.")

    used = guess(old, pick)
    for role in ("x", "y", "imag", "regressors"):
        numbers = [int(number) for number in each_of(getattr(used, role)) if not is_none(number)]
        is_guessed = getattr(pick, role) is None
        # A guess stays a guess, unless it would now go past the series that the user has been working on.
        if numbers and (not is_guessed or (role == "y" and before[numbers[0] - 1] in after)):
            pick = pick.changed(**{role: list(map(found, numbers)) if numbers[1:] else found(numbers[0])})
    return pick
