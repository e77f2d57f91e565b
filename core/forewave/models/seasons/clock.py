"""Changes to and from summer time. People follow the local clock, and tides do not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Floats, Ints, rms
from forewave.data.axis import Axis
from forewave.data.history import History
from forewave.data.sampling import DAY
from forewave.models.ar.quick import fit_burg
from forewave.models.model import Model
from forewave.models.seasons.cycles import Period
from forewave.models.seasons.profile import Seasons
from forewave.models.transformed import Transform, remembered

_HIGHEST = 300
_EVIDENCE = 5.0  # a log likelihood ratio
_DAILY = 0.9  # a profile of the day must leave less than this share of the changes


def clock_for(history: History) -> Transform:
    """The local clock if the values have a daily cycle and do not fit it plainly worse; or else even time."""
    zone = history.axis.zone
    if zone is None or zone.offset is None:
        return Transform()
    step, values = _step(history), history.values
    day = int(np.timedelta64(DAY, "us") // abs(step))
    if np.timedelta64(1, "h") % step or len(history) < 2 * day or np.iscomplexobj(values):
        return EvenTime()
    local = LocalClock().inner(history)
    adjusted = Seasons((Period(day),), 12).inner(local).values
    # Over a few hours, since noise would hide the cycle in the changes of fine samples.
    lag = max(1, day // 8)
    if rms(adjusted[lag:] - adjusted[:-lag]) >= _DAILY * rms(local.values[lag:] - local.values[:-lag]):
        return EvenTime()
    order = min(day + day // 4, _HIGHEST, len(values) // 3)
    # A change at night or at a weekend may hardly show, and daily cycles are mostly those of people.
    handicap = math.exp(_EVIDENCE / len(values))
    return (
        EvenTime() if fit_burg(local.values, order).sigma > handicap * fit_burg(values, order).sigma else LocalClock()
    )


def _step(history: History) -> np.timedelta64:
    first, second = history.until(2).clock(local=False)
    return np.timedelta64(second - first, "us")


@dataclass(frozen=True)
class EvenTime(Transform):
    """Standard time all year."""

    @remembered
    def inner(self, history: History) -> History:
        return replace(history, axis=replace(history.axis, zone=None))


@dataclass(frozen=True)
class LocalClock(Transform):
    """One value for each time that the clock shows. A skipped hour is interpolated, and a repeated one averaged."""

    def _slots(self, history: History, n: int = 0) -> Ints:
        """Where the values and n more points lie among the inner ones."""
        if not history.axis.is_dates:
            return np.arange(len(history) + n)
        clock = history.clock(n)
        return np.asarray(np.maximum(0, np.rint((clock - clock[0]) / _step(history))), np.int64)

    @remembered
    def inner(self, history: History) -> History:
        if not history.axis.is_dates:
            return replace(history)
        slots = self._slots(history, max(0, history.inputs.shape[1] - len(history)))

        def moved(values: Floats) -> Floats:
            counts = np.bincount(slots[: len(values)])
            seen = np.flatnonzero(counts)
            return np.interp(
                np.arange(len(counts)), seen, np.bincount(slots[: len(values)], values)[seen] / counts[seen]
            )

        values, stride = moved(history.values), history.axis.rows.step
        rows = np.arange(len(values)) * stride - (len(values) - 1) * stride * history.backward
        axis = Axis(history.until(1).clock(), history.axis.sampling, range(rows[0], rows[-1] + 1, stride))
        inputs = np.array([moved(row) for row in history.inputs]) if history.names else history.inputs
        filled = None if history.filled is None else moved(history.filled.astype(float)) > 0
        return replace(history, values=values, axis=axis, inputs=inputs, filled=filled)

    def _ahead(self, history: History, n: int) -> Ints:
        """The inner steps of the next n points. Those of a repeated hour may be below zero."""
        return self._slots(history, n)[-n:] - len(self.inner(history))

    def forecast(self, model: Model, history: History, n: int) -> Floats:
        ahead, known = self._ahead(history, n), self.inner(history).values
        return np.append(known, super().forecast(model, history, max(1, ahead.max() + 1)))[len(known) + ahead]

    def standard_errors(self, model: Model, history: History, n: int, differences: Sequence[int]) -> Floats:
        ahead = self._ahead(history, n).clip(0)
        return np.asarray(super().standard_errors(model, history, ahead.max() + 1, differences)[ahead])

    def outer_errors(self, errors: Floats, history: History) -> Floats:
        at = self._slots(history) - (len(self.inner(history)) - len(errors))
        return np.asarray(errors[at[np.argmax(at >= 0) :].clip(0)])
