"""A procedure is its settings, with the means to run them."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from forewave.data.dataset import Dataset
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.dataset import dataset_from
from forewave.io.infer.memory import as_dataset
from forewave.io.infer.pick import ReadOptions
from forewave.notes import Note
from forewave.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Procedure(Settings):
    """`keyword` names the function and the command, `title` the tab.

    `gives` is what its result's table usually holds: a forecast along x, a list of modes, or the record itself.
    """

    keyword: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    gives: ClassVar[Literal["forecast", "modes", "record"]] = "forecast"
    omits: ClassVar[tuple[str, ...]] = ()  # shared options that mean nothing to it, and so have no flag
    origins: ClassVar[int] = 16  # the most that a back-test of it may use

    def run(self, data: Dataset) -> Any:
        """A `BaseResult`; for a forecast, a `Result`."""
        raise NotImplementedError

    def columns(self, table: Table, pick: ReadOptions) -> ReadOptions:
        """`pick`, with any columns that this procedure chooses in its own way."""
        return pick

    def run_on(self, table: Table, pick: ReadOptions, other: Table | None = None) -> Any:
        """Run on the columns of a table that `pick` names, and apply the result to any `other` table."""
        pick = self.columns(table, pick)
        result = self.run(data := dataset_from(table, pick))
        return result if other is None else result.apply(record_like(data, other, pick))

    def ignored(self) -> list[Note]:
        """A note on each option that was given and has no effect."""
        given = self.given()
        return [Note(f"{name} was ignored. {why}", "ignored") for name, why in self.unused().items() if name in given]

    @classmethod
    def call(cls, data: Any, options: dict[str, Any]) -> Any:
        """Run on a user's data and keywords, and say which of those had no effect."""
        regressors = options.pop("regressors", None)
        settings = cls().changed(**options)
        return settings.run(as_dataset(data, regressors)).noted(*settings.ignored())


def record_like(data: Dataset, table: Table, pick: ReadOptions) -> Dataset:
    """Another table's columns that have the names of those in `data`, or else those that the same choices give."""
    names = [column.name for column in table.columns]
    if all(channel.name in names for channel in data.channels):
        pick = pick.changed(y=[names.index(channel.name) + 1 for channel in data.channels])
    if data.regressors and all(regressor.name in names for regressor in data.regressors):
        pick = pick.changed(regressors=[names.index(regressor.name) + 1 for regressor in data.regressors])
    try:
        return dataset_from(table, pick)
    except ForewaveError as error:
        raise ForewaveError(f"In the other file: {error}", error.option) from None
