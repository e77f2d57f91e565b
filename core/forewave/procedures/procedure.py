"""A procedure is its settings, with the means to run them."""

from dataclasses import dataclass
from typing import Any, ClassVar

from forewave.data.series import Series
from forewave.data.table import Table
from forewave.io.infer.dataset import series_from
from forewave.io.infer.memory import as_series
from forewave.io.infer.pick import ReadOptions
from forewave.result import Result
from forewave.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Procedure(Settings):
    """`keyword` names the function and the command, `title` the tab."""

    keyword: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]

    def run(self, series: Series) -> Result:
        raise NotImplementedError

    def run_on(self, table: Table, pick: ReadOptions, test: Table | None = None) -> Result:
        """Run on the part of a table that `pick` names. Only a procedure with an input uses `test`."""
        return self.run(series_from(table, pick))

    def ignored(self) -> list[str]:
        """A note on each option that was given and has no effect."""
        return [f"{name} was ignored. {why}" for name, why in self.unused().items() if name in self.given()]

    @classmethod
    def call(cls, data: Any, options: dict[str, Any]) -> Result:
        """Run on a user's data and keywords, and say which of those had no effect."""
        settings = cls().changed(**options)
        ignored = settings.ignored()
        result = settings.run(as_series(data))
        return result.noted(*ignored) if ignored else result
