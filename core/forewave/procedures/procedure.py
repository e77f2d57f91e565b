"""A procedure is its settings, with the means to run them."""

from dataclasses import dataclass
from typing import Any, ClassVar

from forewave.reading import as_series
from forewave.result import Result
from forewave.series import Series
from forewave.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Procedure(Settings):
    """`keyword` names the function and the command, `title` the tab."""

    keyword: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]

    def run(self, series: Series) -> Result:
        raise NotImplementedError

    @classmethod
    def call(cls, data: Any, options: dict[str, Any]) -> Result:
        """Run on a user's data and keywords, and say which of those had no effect."""
        settings = cls().changed(**options)
        ignored = [
            f"{name} was ignored. {why}"
            for name, why in settings.unused().items()
            if name in settings.given()
        ]
        result = settings.run(as_series(data))
        return result.noted(*ignored) if ignored else result
