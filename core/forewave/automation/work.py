"""What a worker does: run the recipe on a few data sets."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from forewave.automation.child import cause_of
from forewave.automation.outcome import Outcome
from forewave.data.series import Series
from forewave.errors import Cancelled
from forewave.io.formats import FORMATS, check_fits
from forewave.linalg.threads import one_thread
from forewave.output import Extras, output_table
from forewave.procedures.procedure import Procedure
from forewave.result import Result

Attach = Callable[[Result], Any]


@dataclass(frozen=True)
class Task:
    """A Result cannot leave its process: `attach` makes from it whatever else is wanted, such as pictures."""

    settings: Procedure
    extras: Extras
    format: str = "csv"
    attach: Attach | None = None

    def __call__(self, sets: Sequence[Series]) -> tuple[list[Outcome], float]:
        """The outcomes, and the seconds that each took on average."""
        start = time.perf_counter()
        with one_thread():  # the other workers have the other cores
            outcomes = [self._outcome(series) for series in sets]
        return outcomes, (time.perf_counter() - start) / len(sets)

    def _outcome(self, series: Series) -> Outcome:
        try:
            result = self.settings.run(series)
            table = output_table(result, self.extras)
            check_fits(FORMATS[self.format], len(table), len(table.columns))
            ahead = slice(result.n) if result.backward else slice(-result.n, None)
            outcome = Outcome(series.name, "", result.title, result.r2, result.held_out, result.notes, table, ahead)
            return replace(outcome, attachment=self.attach(result)) if self.attach else outcome
        except Cancelled:
            raise
        except Exception as error:
            return Outcome(series.name, cause_of(error))
