"""A method's forecasts from origins inside the data, which give its out-of-sample errors (Tashman, 2000)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.linalg.recursion import integrate
from forewave.models.model import Model
from forewave.progress import tracked

_ORIGINS = 8
_POINTS = 400_000  # that the fits may see in all
_FARTHEST = 20_000
_CROWDING = 1.25  # the origins crowd towards the end; even spacing could also keep step with a season


@dataclass(frozen=True, eq=False)
class Trial:
    """A model for each origin, and its forecast as a row."""

    models: tuple[Model, ...]
    forecasts: Floats


@dataclass(frozen=True, eq=False)
class Rolling:
    """`origins` says how many values each fit may see, ascending. Each forecasts `reach` points."""

    history: History
    origins: tuple[int, ...]
    reach: int

    @classmethod
    def of(cls, history: History, n: int, spare: int | None = None) -> "Rolling":
        """Origins over the last third of the values, or over fewer where the horizon is short or few are `spare`."""
        count = len(history)
        most = max(3, min(_ORIGINS, _POINTS // count))
        span = max(1, min(count // 3, most * min(n, _FARTHEST), count if spare is None else spare))
        back = np.ceil(span * (np.arange(most, 0, -1) / most) ** _CROWDING).astype(int)
        return cls(history, tuple(sorted(set((count - back).tolist()))), min(n, span, _FARTHEST))

    @property
    def span(self) -> int:
        """How many values are tested on."""
        return len(self.history) - self.origins[0]

    @cached_property
    def pasts(self) -> tuple[History, ...]:
        return tuple(self.history.until(origin) for origin in self.origins)

    def trial(self, fit: Callable[[History, Model | None], Model], every: int = 1) -> Trial:
        """`fit` is also given its last model, as a start. A model serves `every` origins before it is fitted anew."""
        models: list[Model] = []
        for index, past in enumerate(tracked(self.pasts)):
            models.append(models[-1] if index % every else fit(past, models[-1] if models else None))
        pairs = zip(models, self.pasts, strict=True)
        return Trial(tuple(models), np.array([model.forecast(past, self.reach) for model, past in pairs]))

    def errors(self, forecasts: Floats, differences: Sequence[int] = ()) -> Floats:
        """The values less the forecasts, with differences undone: NaN where nothing was measured, inf on overflow."""
        at = np.add.outer(self.origins, np.arange(self.reach))
        known = np.minimum(at, len(self.history) - 1)
        errors = integrate(self.history.values[known] - forecasts, differences)
        return np.where(
            (at == known) & self.history.measured[known], np.where(np.isnan(errors), np.inf, errors), np.nan
        )
