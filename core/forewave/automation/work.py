"""What a worker does: run the recipe on a few data sets."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from forewave.automation.child import cause_of
from forewave.automation.jobs import Job
from forewave.automation.outcome import Outcome
from forewave.errors import Cancelled
from forewave.io.formats import FORMATS, check_fits
from forewave.linalg.threads import one_thread
from forewave.procedures.procedure import Procedure
from forewave.result import BaseResult, Extras

Attach = Callable[[BaseResult], Any]


@dataclass(frozen=True)
class Task:
    """A result is too large to keep for every set: `attach` makes from it whatever else is wanted, such as pictures."""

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
            result, outcome = job.run(self.settings, self.extras)
            check_fits(FORMATS[self.format], len(outcome.table), len(outcome.table.columns))
            return replace(outcome, attachment=self.attach(result)) if self.attach else outcome
        except Cancelled:
            raise
        except Exception as error:
            return replace(job.blank, error=cause_of(error))
