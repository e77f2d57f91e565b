"""A forecasting method that Auto may weigh, and what it is told about the data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from forewave.data.history import History
from forewave.models.model import Model
from forewave.models.rate import is_intermittent
from forewave.models.seasons.cycles import Cycle, plainly_acts


@dataclass(frozen=True, eq=False)
class Context:
    """What is known of the whole history before any candidate is fitted. `logs` allows the log of its values.

    `calendar` is the length of the longest cycle of the calendar that plainly acts on it.
    """

    history: History
    cycles: tuple[Cycle, ...]
    logs: bool
    calendar: int = 0

    @property
    def period(self) -> int:
        """The length of the shortest cycle; 1 for none."""
        return self.cycles[0].length if self.cycles else 1

    @cached_property
    def real(self) -> bool:
        return not np.iscomplexobj(self.history.values)

    @cached_property
    def positive(self) -> bool:
        return self.logs and self.real and bool(self.history.values.min() > 0)

    @cached_property
    def plain_cycles(self) -> tuple[Cycle, ...]:
        return tuple(cycle for cycle in self.cycles if plainly_acts(cycle, self.history))

    @cached_property
    def sparse(self) -> bool:
        """Whether zeros are many and come by chance. Those of closing days and of nights do not."""
        values, is_open = self.history.values, np.ones(len(self.history), bool)
        if not self.real or not is_intermittent(values):
            return False
        for cycle in self.plain_cycles:
            phases = cycle.places(self.history, 0)[1]
            is_open &= np.isin(phases, phases[values > 0])
        return is_intermittent(values[is_open])


Fit = Callable[[History, Context], Model]
Test = Callable[[Context], bool]


@dataclass(frozen=True, eq=False)
class Candidate:
    """`name` is its value of the option `member`. It is tried where it `suits` the data, and `fit` does not refuse.

    `finding` says in a few words what it forecasts from, and `seasons` which of the cycles it knows. `prior` is its
    weight before any back-test. Where a fit is costly, `every` origins share one, or `refit` starts from the last.
    `exact` tells from a fit and its back-test error over the least whether it leaves nothing to explain,
    and `idle` whether it found nothing. `options` gives those that repeat a fit in the AR or ARMA procedure.
    """

    name: str
    label: str
    fit: Fit
    prior: float
    suits: Test
    finding: str
    seasons: Literal["none", "shortest", "all"] = "none"
    every: int = 1
    refit: Callable[[History, Any], Model] | None = None
    exact: Callable[[Any, Context, float], bool] | None = None
    idle: Callable[[Any], bool] = lambda model: False
    options: Callable[[Any, Context], Mapping[str, Any]] | None = None

    def method(self, context: Context) -> Callable[[History, Model | None], Model]:
        return lambda past, last: self.refit(past, last) if self.refit and last else self.fit(past, context)
