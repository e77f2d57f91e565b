"""The part of a series that is processed."""

import numpy as np

from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.notes import Note
from forewave.wording import counted

FEWEST_POINTS = 3


def between(axis: Axis, start: float | str | None, end: float | str | None) -> tuple[int, int]:
    """The bounds of the slice from x = start to x = end, both included."""
    x = axis.numbers
    low = -np.inf if start is None else axis.number(start, "x_start")
    high = np.inf if end is None else axis.number(end, "x_end")
    if low > high:
        raise ForewaveError(f"x start ({start}) lies after x end ({end}): swap them.", "x_start")
    slack = 1e-6 * (x[-1] - x[0]) / len(x)  # a typed 0.3 must include a computed 0.30000000000000004
    first, stop = np.searchsorted(x, [low - slack, high + slack]).tolist()
    return first, stop


def segment(series: Series, start: float | str | None, end: float | str | None) -> Series:
    """The points from x = start to x = end, which must be enough to fit."""
    if start is None and end is None:
        return series
    axis = series.axis
    first, stop = between(axis, start, end)
    if stop - first < FEWEST_POINTS:
        raise ForewaveError(
            f"The range holds {counted(stop - first, 'point')}, and a fit needs {FEWEST_POINTS}. "
            f"The data runs from {axis.text(0)} to {axis.text(-1)}: choose x start and x end within that.",
            "x_start" if end is None or first == len(axis) else "x_end",
        )
    return series[first:stop]


def without_holdout(series: Series, count: int, backward: bool) -> Series:
    """Keep back `count` points at the end that is predicted."""
    if count > (most := len(series) - FEWEST_POINTS) >= 0:  # a still shorter series is refused for that
        raise ForewaveError(f"A hold-out of {count:,} leaves too few points: hold out {most:,} at most.", "holdout")
    return series[count:] if backward else series[: len(series) - count]


def trimmed(series: Series, fewest: int = FEWEST_POINTS) -> Series:
    """Drop the gaps at both ends, where there is only one side to fill them from."""
    known = ~np.isnan(series.y)
    if (count := int(np.count_nonzero(known))) < fewest:
        raise ForewaveError(f"There are too few points: {count}. A fit needs at least {fewest}.")
    inner = series[int(known.argmax()) : len(series) - int(known[::-1].argmax())]
    dropped = len(series) - len(inner)
    return inner.noted(Note(f"Left out {counted(dropped, 'missing value')} at the ends.", "gaps")) if dropped else inner
