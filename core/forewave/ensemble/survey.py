"""What Auto settles before it tries any candidate: the clock, the seasons and the outliers."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import deviation
from forewave.data.history import History
from forewave.models.model import Model
from forewave.models.outliers import Outlier, Screen
from forewave.models.seasons.clock import clock_for
from forewave.models.seasons.cycles import Cycle, Period, calendar_cycles
from forewave.models.seasons.periods import find_periods
from forewave.models.seasons.profile import Seasons
from forewave.models.transformed import Transform, TransformedModel

_FAINT = 0.1  # beside the strongest cycle


@dataclass(frozen=True, eq=False)
class Survey:
    """`on_clock` is the history on its `clock`, and `history` is that after the `screen`."""

    clock: Transform
    on_clock: History
    screen: Screen
    cycles: tuple[Cycle, ...]

    @classmethod
    def of(cls, history: History, periods: tuple[int, ...] | None) -> "Survey":
        """`periods` are found if they are not given."""
        clock = clock_for(history)
        on_clock = clock.inner(history)
        if np.iscomplexobj(history.values):
            return cls(clock, on_clock, Screen(), ())
        cycles = _cycles(Screen().inner(on_clock)) if periods is None else tuple(map(Period, periods))
        return cls(clock, on_clock, Screen(cycles), cycles)

    @property
    def history(self) -> History:
        return self.screen.inner(self.on_clock)

    @property
    def outliers(self) -> tuple[Outlier, ...]:
        return self.screen.outliers(self.on_clock)

    def restored(self, model: Model, label: str) -> Model:
        """A model of `history`, as one of the history that was surveyed."""
        return TransformedModel(self.clock, TransformedModel(self.screen, model), label)

    def above(self, share: float) -> tuple[Cycle, ...]:
        """The periods, and the calendar's cycles whose SD is above this share of what all the cycles leave."""
        if not self.cycles:
            return ()
        seasons = Seasons(self.cycles, 12)
        sizes, rest = seasons.sizes(self.history), deviation(seasons.inner(self.history).values)
        least = max(share * rest, _FAINT * max(sizes))
        return tuple(c for c, size in zip(self.cycles, sizes, strict=True) if size > least or not c.dated)


def _cycles(history: History) -> tuple[Cycle, ...]:
    """The calendar's, and the strongest period that they leave; or, without a calendar, those that the values show."""
    if not (calendar := calendar_cycles(history)):
        return tuple(map(Period, find_periods(history.values, history.axis.season)))
    left = find_periods(Seasons(calendar, 12, relative=True).inner(history).values)
    return (
        *calendar,
        *[Period(m) for m in left if all(cycle.length % m and m % cycle.length for cycle in calendar)][:1],
    )
