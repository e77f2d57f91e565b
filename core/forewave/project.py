"""A whole analysis as one frozen value, and its .forewave file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats import Layout, archive, read_tables
from forewave.io.formats.atomic import PathLike, replacing
from forewave.io.infer.columns import sheet_of
from forewave.io.infer.dataset import data_from, dataset_from, guess
from forewave.io.infer.pair import guess_pair
from forewave.io.infer.pick import ReadOptions
from forewave.options.declarations import Options
from forewave.options.kinds import Number, Position
from forewave.procedures import PROCEDURES
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.samples import sample_named
from forewave.settings import Settings

# The options that belong to one data set, or would change the output of a procedure a second time.
_OF_THE_DATA = ("x_start", "x_end", "holdout", "snr", "steps")

# Each change of an option makes a new project of the same data.
_dataset = lru_cache(maxsize=1)(dataset_from)
_guess = lru_cache(maxsize=1)(guess)


@dataclass(frozen=True)
class Project:
    """`procedures` has the settings of each procedure, by keyword, and `active` names the one in use.

    `test` is a second table, to which the procedure that is named by `tested` applies its fitted model.
    """

    table: Table
    pick: ReadOptions = field(default_factory=ReadOptions)
    active: str = "predict"
    procedures: Mapping[str, Procedure] = field(default_factory=dict)
    test: Table | None = None
    tested: str = "fir"

    def __post_init__(self) -> None:
        if self.active not in PROCEDURES:
            raise ForewaveError(f"There is no procedure {self.active!r}. They are {', '.join(PROCEDURES)}.")
        complete = {keyword: self.procedures.get(keyword) or kind() for keyword, kind in PROCEDURES.items()}
        object.__setattr__(self, "procedures", complete)

    @classmethod
    def of_sample(cls, name: str) -> Self:
        """A sample, with the options that suit it."""
        sample = sample_named(name)
        return cls(sample.table(), sample.pick, sample.procedure).changed(**sample.options)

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
    def columns(self) -> tuple[int, int]:
        """The numbers of the input column (0 where there is none) and of the series."""
        if takes_input(self.settings):
            u, pick = guess_pair(self.table, self.pick, self.settings.given().get("u"))
            return u, int(pick.y or 0)
        return 0, int(_guess(self.table, self.pick).y or 0)

    def run(self) -> Any:
        """The active procedure's result."""
        if self.test is not None and self.tested == self.active:
            return self.settings.run_on(self.table, self.pick, self.test)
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

    def using(self, keyword: str) -> Self:
        """With another procedure active."""
        return replace(self, active=keyword)

    def picked(self, **options: Any) -> Self:
        """With other columns of the same table, or another x."""
        return replace(self, pick=self.pick.changed(**options))

    def tested_on(self, path: PathLike) -> Self:
        """With a test file, which is read as the main one was."""
        tables = read_tables(path, self.pick)
        return replace(self, test=sheet_of(tables, self.pick if len(tables) > 1 else ReadOptions()))

    def applied_to(self, path: PathLike) -> Self:
        """The active procedure's model is fitted as before, and then applied to that file."""
        return replace(self.tested_on(path), tested=self.active)

    def with_data(self, table: Table, pick: ReadOptions | None = None) -> Self:
        """The same models on new data. The range, the noise, the steps and the test data are cleared."""
        cleared = self.changed(**{name: Settings.options()[name].default for name in _OF_THE_DATA})
        procedures = {
            keyword: settings.changed(u=None) if takes_input(settings) else settings
            for keyword, settings in cleared.procedures.items()
        }
        return replace(self, table=table, pick=pick or ReadOptions(), procedures=procedures, test=None)

    def with_output(self, result: Result) -> Self:
        """The output stream becomes the main data table."""
        return self.with_data(replace(result.output.table(), name=self.table.name), ReadOptions(x=1, y=2))

    def with_cell(self, row: int, column: int, value: Any) -> Self:
        """One cell edited; both count from 0. `value` may be text, and a blank makes a gap."""
        columns = list(self.table.columns)
        old, values = columns[column], columns[column].values.copy()
        try:
            if value is None or not str(value).strip():
                values[row] = np.datetime64("NaT") if old.is_dates else np.nan
            else:
                values[row] = np.datetime64(str(Position().check(value))) if old.is_dates else Number().check(value)
        except (TypeError, ValueError):
            wanted = "a date such as 2024-01-31" if old.is_dates else "a number"
            raise ForewaveError(f"{old.name} needs {wanted}, or a blank for a gap, not {value!r}.") from None
        columns[column] = replace(old, values=values)
        return replace(self, table=replace(self.table, columns=tuple(columns)))


def takes_input(settings: Procedure) -> bool:
    """Whether the procedure reads a second column."""
    return "u" in settings.options()


def is_project(path: PathLike) -> bool:
    return Path(path).suffix.lower() == archive.EXTENSION


def within_table(pick: ReadOptions) -> dict[str, Any]:
    """The given options that still apply once the table has been read."""
    return {name: value for name, value in pick.given().items() if name not in (*Layout.options(), "sheet")}


def save_project(project: Project, path: PathLike) -> None:
    """If it fails, the old file is still whole."""
    if not is_project(path):
        raise ForewaveError(f"The name of a project ends in {archive.EXTENSION}: change {Path(path).name}.")
    header = {
        "pick": _saved(project.pick),
        "active": project.active,
        "tested": project.tested,
        "procedures": {keyword: _saved(settings) for keyword, settings in project.procedures.items()},
    }
    tables = {"data": project.table} | ({} if project.test is None else {"test": project.test})
    with replacing(path) as draft:
        archive.write(draft, header, tables)


def open_project(path: PathLike) -> Project:
    try:
        header, tables = archive.read(Path(path))
        with archive.checked():
            procedures = {
                keyword: kind().changed(**header["procedures"].get(keyword, {})) for keyword, kind in PROCEDURES.items()
            }
            pick = ReadOptions().changed(**header["pick"])
            return Project(
                tables["data"], pick, header["active"], procedures, tables.get("test"), header.get("tested", "fir")
            )
    except ForewaveError as error:
        raise ForewaveError(f"Could not open {Path(path).name}. {error}") from None
    except OSError as error:
        raise ForewaveError(f"Could not open {path}: {error.strerror or error}.") from None


def load(path: PathLike, **options: Any) -> Project:
    """A saved project, or a new one on any data file. The options are those of `read`."""
    if is_project(path):
        return open_project(path).picked(**options)
    pick = ReadOptions().changed(**options)
    table = sheet_of(tables := read_tables(path, pick), pick)
    if len(tables) > 1:
        table = replace(table, notes=(*table.notes, f'The data is from the sheet "{table.name}".'))
    return Project(table, pick)


def read(path: PathLike, **options: Any) -> Any:
    """A series from a data file, a .sig file or a project, which remembers its columns.

    `x` and `y` name columns, or number them from 1. The other options are the fields of `ReadOptions`.
    Several channels, complex values or regressors give a Dataset.
    """
    project = load(path, **options)
    return data_from(project.table, project.pick)


def _saved(options: Options) -> dict[str, Any]:
    """Every option, so that a later change of a default cannot change the numbers."""
    values = {name: getattr(options, name) for name in options.options()}
    return {
        name: value if isinstance(value, str | int | float | None) else options.options()[name].kind.text(value)
        for name, value in values.items()
    }
