"""Put values on an even axis, oldest first."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from forewave.arrays import Bools, Floats, Ints, XValues
from forewave.data.axis import Axis, as_numbers, split_offset, x_text
from forewave.data.sampling import OpeningHours, WorkingDays
from forewave.data.series import Series
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.formats.limits import MOST_VALUES
from forewave.io.infer.pick import stride_of
from forewave.io.infer.resampling import resampled
from forewave.io.infer.spacing import Grid, grid_of
from forewave.notes import Note
from forewave.wording import counted

_TURNED = Note("The rows run from newest to oldest, and were turned round.", "axis")


def counted_series(y: Floats, first: float | str | None, step: float | str | None) -> Series:
    """The series whose x starts and steps as the user says."""
    start = np.datetime64(split_offset(first)[0], "us") if isinstance(first, str) else np.float64(first or 0)
    try:
        sampling, backward = stride_of(step or 1.0, start)
        with np.errstate(all="raise"):
            near, far = sampling.advance(start, np.array([1, len(y)]) * (-1 if backward else 1))
        if near == start or (isinstance(first, str) and not isinstance(far.item(), datetime)):  # years 1 to 9999
            raise ValueError
    except (ValueError, ArithmeticError, AttributeError):
        raise ForewaveError(
            f"x cannot run from {first or 0} in steps of {step or 1}: the step is too small or too large.", "x_step"
        ) from None
    origin = sampling.advance(start, np.array([1 - len(y) if backward else 0]))
    series = Series(Axis(origin, sampling, range(len(y))), y[::-1].copy() if backward else y)
    return series.noted(_TURNED) if backward else series


def series_on(column: Column, y: Floats, *, resample: bool, cure: str) -> Series:
    """The series at the x values of `column`. `cure` ends the message for x that is not even."""
    return placed(column, [y], resample=resample, cure=cure)[0]


def placed(
    column: Column, channels: Sequence[Floats], regressors: Sequence[Floats] = (), *, resample: bool, cure: str
) -> list[Series]:
    """The channels and then the regressors on one axis, at the x values of `column`. The first has the notes."""
    x, values, notes = column.values, [*channels, *regressors], []
    measured, has_x = np.logical_or.reduce([np.isfinite(y) for y in channels]), np.isfinite(x)
    if not (measured & has_x).any():
        raise ForewaveError("No row has both an x and a value. Choose other columns.", "x")
    if len(lost := np.flatnonzero(measured & ~has_x)):
        text = f"Left out {counted(len(lost), 'row')} with a value but no x, from row {lost[0] + 1:,} of the data."
        notes.append(Note(text, "rows-left-out"))
    rows = None if has_x.all() else np.flatnonzero(has_x)
    filled = None if (measured := measured & has_x).all() else np.flatnonzero(measured)
    grid = _grid(x, rows)
    # Rows with no y do not count for the step: they may log events, or other quantities that are read more often.
    if filled is not None and len(filled) > 3 and (not grid or len(filled) <= 0.8 * (np.ptp(filled) + 1)):
        sparse = _grid(x, filled)
        if sparse and not (grid and sparse.grid.sampling == grid.grid.sampling):
            axis, found, own = _on_grid(x, channels, sparse)
            notes += [*found, Note("Rows with no value were left out before the step was judged.", "rows-left-out")]
            axis = replace(axis, name=column.name, unit=column.unit, zone=column.zone)
            inputs = [along(axis, x, y) for y in regressors]
            return [Series(axis, own[0], notes=tuple(notes)), *(Series(axis, y) for y in own[1:]), *inputs]
    if not grid and not resample and (grid := _first_table(x, has_x)):
        last = np.arange(len(x))[grid.rows].max() + 1
        text = f"Left out the rows after row {last:,} of the data, where another table begins and x starts again."
        notes = [Note(text, "rows-left-out", "warning")]
    if not grid and not resample and (grid := _but_last(x, has_x)):
        notes.append(Note("Left out the newest row, which comes before its step is over.", "rows-left-out"))
    if not grid and not resample and (spread := _spread_out(column)) is not None and (grid := _grid(spread, None)):
        x = spread
        notes.append(
            Note("The times repeat, as they are cut to whole seconds or minutes. They were spread evenly.", "axis")
        )
    if grid:
        axis, found, values = _on_grid(x, values, grid)
    elif resample:
        rows = np.flatnonzero(has_x)
        axis, values, found = resampled(x[rows], [y[rows] for y in values], measured[rows], rows)
    else:
        rows = np.flatnonzero(measured if measured.sum() > 3 else has_x)
        at, fault = _first_fault(x[rows])
        raise ForewaveError(f"x is not evenly spaced: row {rows[at] + 1:,} of the data {fault}. {cure}", "resample")
    axis = replace(axis, name=column.name, unit=column.unit, zone=column.zone)
    return [Series(axis, y, notes=() if at else (*notes, *found)) for at, y in enumerate(values)]


class _Rows(NamedTuple):
    """Rows, oldest first, and the grid that they lie on."""

    rows: Ints | slice
    grid: Grid
    is_turned: bool


def _grid(x: XValues, rows: Ints | None) -> _Rows | None:
    """The grid of these rows, or of all."""
    first, last = x[[0, -1] if rows is None else rows[[0, -1]]]
    order = slice(None, None, -1 if first > last else 1)
    chosen = order if rows is None else rows[order]
    grid = grid_of(x[chosen])
    return _Rows(chosen, grid, bool(first > last)) if grid and grid.places[-1] < MOST_VALUES else None


def _first_table(x: XValues, has_x: Bools) -> _Rows | None:
    """The grid of the rows before a heading under which x starts again, as in a file of several runs or tables."""
    rows = np.flatnonzero(has_x)
    turns = np.flatnonzero(x[rows[1:]] <= x[rows[:-1]])
    if not len(turns) or (end := int(turns[0]) + 1) < 8 or rows[end] == rows[end - 1] + 1:
        return None
    return _grid(x, rows[:end]) if x[rows[end]] <= x[rows[0]] else None


def _but_last(x: XValues, has_x: Bools) -> _Rows | None:
    """The grid of all dates but the newest, such as today's price below the monthly ones."""
    rows = np.flatnonzero(has_x)
    if x.dtype.kind != "M" or len(rows) < 20:
        return None
    rows, before, newest = (rows[:-1], *x[rows[-2:]]) if x[rows[0]] < x[rows[-1]] else (rows[1:], *x[rows[1::-1]])
    found = _grid(x, rows)
    return found if found and before < newest < found.grid.sampling.advance(before, np.array([1]))[0] else None


def _spread_out(column: Column) -> XValues | None:
    """Even times for rows that come several to each second or minute, and always about as many."""
    x = column.values
    if not (column.is_dates or column.is_clock) or not np.isfinite(x).all():
        return None
    seconds = (x - x[0]) / np.timedelta64(1, "s") if column.is_dates else x - x[0]
    firsts = np.flatnonzero(np.diff(seconds)) + 1
    ticks, runs = np.unique(np.diff(seconds)[firsts - 1]).tolist(), np.diff(firsts)
    if ticks not in ([1], [60]) or len(runs) < 4 or runs.mean() < 1.9 or np.ptp(runs) > 1:
        return None
    if max(firsts[0], len(x) - firsts[-1]) > runs.max():
        return None
    seconds = ticks[0] * (1 + (np.arange(len(x)) - firsts[0]) / runs.mean())
    return np.asarray(x[0] + (np.rint(seconds * 1e6).astype("timedelta64[us]") if column.is_dates else seconds))


def along(axis: Axis, x: XValues, y: Floats) -> Series:
    """Values at the points of the grid of `axis`, as far either way as `x` goes. Each takes the nearest row's."""
    known = np.isfinite(x) & np.isfinite(y)
    order = np.argsort(x[known], kind="stable")
    at, y = as_numbers(x[known][order]), y[known][order]
    if not len(at):
        return Series(axis, np.full(len(axis), np.nan))
    wide = axis.extended(len(at), len(at))
    grid = wide.numbers
    nearest = np.searchsorted((at[1:] + at[:-1]) / 2, grid)
    near = np.abs(at[nearest] - grid) <= 0.3 * np.diff(grid).min()
    part = slice(int(near.argmax()), len(near) - int(near[::-1].argmax()))
    return Series(wide, np.where(near, y[nearest], np.nan))[part]


def _scattered(y: Floats, places: Ints) -> Floats:
    values = np.full(places[-1] + 1, np.nan, y.dtype)
    values[places] = y
    return values


def _on_grid(x: XValues, values: Sequence[Floats], found: _Rows) -> tuple[Axis, list[Note], list[Floats]]:
    grid, x = found.grid, np.ascontiguousarray(x[found.rows])
    axis, notes = grid.axis(x), [_TURNED] * found.is_turned
    if grid.absent:
        first = axis.text(int(np.argmax(grid.places != np.arange(len(x)))))
        notes.append(
            Note(f"x skips {counted(grid.absent, 'step')}, first at {first}: absent rows are gaps.", "absent-rows")
        )
    if grid.stray > 0.005:
        notes.append(
            Note(f"x strays from even steps by up to {grid.stray:.0%} of a step, and is taken as even.", "axis")
        )
    if isinstance(grid.sampling, WorkingDays):
        notes.append(Note("The dates are working days: weekends and holidays are not gaps.", "axis"))
    if isinstance(grid.sampling, OpeningHours):
        text = f"The data has {grid.sampling.season} points a day: the hours and days without any are not gaps."
        notes.append(Note(text, "axis"))
    if grid.slips:
        steps, first = counted(len(grid.slips), "uneven step"), x_text(x, grid.slips[0])
        notes.append(Note(f"x has {steps}, first before {first}, and is taken as even.", "axis"))
    return (
        axis,
        notes,
        [
            _scattered(y[found.rows], grid.places) if grid.absent else np.ascontiguousarray(y[found.rows])
            for y in values
        ],
    )


def _first_fault(x: XValues) -> tuple[int, str]:
    """The first x that breaks the even steps, and how."""
    steps = np.diff(x).astype(float) if x.dtype.kind == "M" else np.diff(x / 2)
    direction = 1 if np.mean(steps > 0) >= np.mean(steps < 0) else -1
    if (wrong := steps * direction <= 0).any():
        at = int(wrong.argmax()) + 1
        if not steps[at - 1]:
            return at, f"repeats x = {x_text(x, at)}"
        return at, f"turns back to x = {x_text(x, at)}, after {x_text(x, at - 1)}"
    sizes, usual = np.abs(steps), abs(np.quantile(steps, 0.5, method="lower"))
    if np.mean(np.abs(sizes - usual) <= 0.1 * usual) < 0.75:
        usual = sizes[0]
    errors = np.abs(sizes - usual)
    at = int(np.argmax(errors >= min(0.11 * usual, errors.max()))) + 1
    return at, f"has x = {x_text(x, at)}, after {x_text(x, at - 1)}"
