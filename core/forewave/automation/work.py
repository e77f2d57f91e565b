"""What a worker does: run the recipe on a few data sets."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from forewave.automation.alignment import reach
from forewave.automation.child import cause_of
from forewave.automation.outcome import Outcome
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.errors import Cancelled
from forewave.io.formats import FORMATS, check_fits
from forewave.linalg.threads import one_thread
from forewave.procedures.procedure import Procedure
from forewave.result import Extras, Result

Attach = Callable[[Result], Any]


@dataclass(frozen=True)
class Job:
    """One data set. `table` is the axis that it shares with others, and `blank` its outcome before the work."""

    blank: Outcome
    data: Dataset
    table: Axis | None = None


@dataclass(frozen=True)
class Task:
    """A Result cannot leave its process: `attach` makes from it whatever else is wanted, such as pictures."""

    settings: Procedure
    extras: Extras
    format: str = "csv"
    attach: Attach | None = None

    def __call__(self, jobs: Sequence[Job]) -> tuple[list[Outcome], float]:
        """The outcomes, and the seconds that each took on average."""
        start = time.perf_counter()
        with one_thread():  # the other workers have the other cores
            outcomes = [self._outcome(job) for job in jobs]
        return outcomes, (time.perf_counter() - start) / len(jobs)

    def _outcome(self, job: Job) -> Outcome:
        try:
            settings = self.settings
            if job.table and job.table.rows != job.data.axis.rows:
                settings = replace(settings, n=reach(job.data, job.table, settings))
            result = settings.run(job.data)
            table = result.table(self.extras)
            check_fits(FORMATS[self.format], len(table), len(table.columns))
            ahead = slice(result.n) if result.backward else slice(-result.n, None)
            outcome = replace(
                job.blank,
                model=result.title,
                r2=result.r2,
                held_out=result.point_scores,
                notes=result.notes,
                table=table,
                ahead=ahead,
            )
            return replace(outcome, attachment=self.attach(result)) if self.attach else outcome
        except Cancelled:
            raise
        except Exception as error:
            return replace(job.blank, error=cause_of(error))
