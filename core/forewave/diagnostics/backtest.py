"""Rolling-origin back-tests: fit on the past of an origin, and forecast the values that follow it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, rms
from forewave.errors import ForewaveError
from forewave.progress import tracked
from forewave.transforms.segment import FEWEST_POINTS


@dataclass(frozen=True, eq=False)
class Backtest:
    """The RMS error 1, 2, ... points ahead, of a method and of repeating the last value.

    `counts` says how many origins reach each horizon. `ratio` is the method's error over all of them, divided by
    the naive one; None where that is exact.
    """

    error: Floats
    naive: Floats
    counts: Floats
    origins: int
    ratio: float | None

    @property
    def horizon(self) -> Floats:
        return np.arange(1.0, len(self.error) + 1)

    @classmethod
    def of(cls, errors: Floats, naive: Floats) -> "Backtest":
        """From two tables of `forecast_misses`."""
        scored = ~np.isnan(errors) & ~np.isnan(naive)
        counts = scored.sum(axis=0)
        with np.errstate(invalid="ignore"):  # a horizon that only meets gaps has no error
            curves = [
                np.hypot.reduce(np.where(scored, np.abs(rows), 0.0)) / np.sqrt(counts) for rows in (errors, naive)
            ]
        reference = rms(naive[scored])
        ratio = rms(errors[scored]) / reference if reference else None
        return cls(curves[0], curves[1], counts.astype(float), int(scored.any(axis=1).sum()), ratio)


def origins(count: int, most: int) -> list[int]:
    """How many values each fit may see: evenly spread over the last third of the data."""
    spread = np.rint(np.linspace(count * 2 / 3, count, most + 1)[:-1]).astype(int).tolist()
    return sorted({min(max(origin, FEWEST_POINTS), count - 1) for origin in spread})


def forecast_misses(forecast: Callable[[int, int], Floats], values: Floats, starts: Sequence[int], n: int) -> Floats:
    """values less `forecast(origin, steps)`: a row an origin, up to n long. NaN past the end, and where no fit is."""
    misses = np.full((len(starts), min(n, len(values) - starts[0])), np.nan, values.dtype)
    for row, origin in zip(misses, tracked(starts), strict=True):
        future = values[origin : origin + n]
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                path = forecast(origin, len(future))
                row[: len(future)] = future - np.where(np.isnan(path), np.inf, path)
        except ForewaveError:  # too few values for this method
            continue
    return misses
