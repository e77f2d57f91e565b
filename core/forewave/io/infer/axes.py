"""Put values on an even axis, oldest first."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from forewave.arrays import Floats, XValues, standardize
from forewave.data.axis import Axis, iso_text
from forewave.data.sampling import Duration, Even, Sampling, WorkingDays
from forewave.data.series import Series
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.formats.limits import MOST_VALUES
from forewave.io.infer.pick import stride_of
from forewave.io.infer.spacing import Grid, grid_of
from forewave.wording import counted

_TURNED = "The rows run from newest to oldest, and were turned round."


def counted_series(y: Floats, first: float | str | None, step: float | str | None) -> Series:
    """The series whose x starts and steps as the user says."""
    start = np.datetime64(first, "us") if isinstance(first, str) else np.float64(first or 0)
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
    x, rows, notes = column.values, None, []
    if not (placed := np.isfinite(x)).all():
        if len(lost := np.flatnonzero(~placed & np.isfinite(y))):
            notes.append(
                f"Left out {counted(len(lost), 'row')} with a value but no x, from row {lost[0] + 1:,} of the data."
            )
        rows = np.flatnonzero(placed)
        x, y = x[rows], y[rows]
    if not np.isfinite(y).any():
        raise ForewaveError("No row has both an x and a value. Choose other columns.", "x")
    turned = bool(x[0] > x[-1])
    grid = grid_of(x[::-1] if turned else x)
    if grid and grid.places[-1] < MOST_VALUES:
        series = _on_grid(x[::-1].copy(), y[::-1].copy(), grid).noted(_TURNED) if turned else _on_grid(x, y, grid)
    elif resample:
        series = _resampled(x, y)
    else:
        at, fault = _first_fault(x)
        row = at if rows is None else int(rows[at])
        raise ForewaveError(f"x is not evenly spaced: row {row + 1:,} of the data {fault}. {cure}", "resample")
    axis = replace(series.axis, name=column.name, unit=column.unit)
    return replace(series, axis=axis, notes=(*notes, *series.notes))


def _text(x: XValues, at: int) -> str:
    return str(iso_text(x[at : at + 1])[0]) if x.dtype.kind == "M" else f"{x[at]:.15g}"


def _on_grid(x: XValues, y: Floats, grid: Grid) -> Series:
    notes = []
    if grid.absent:
        places = np.arange(grid.places[-1] + 1)
        before = np.searchsorted(grid.places, places, side="right") - 1
        absent = places != grid.places[before]
        x, y = x[before], np.where(absent, np.nan, y[before])
        x[absent] = grid.sampling.advance(x[absent], (places - grid.places[before])[absent])
        first = _text(x, int(absent.argmax()))
        notes.append(f"x skips {counted(grid.absent, 'step')}, first at {first}: absent rows are gaps.")
    if grid.stray > 0.005:
        notes.append(f"x strays from even steps by up to {grid.stray:.0%} of a step, and is taken as even.")
    if isinstance(grid.sampling, WorkingDays):
        notes.append("The dates are working days: weekends and holidays are not gaps.")
    return Series(Axis(x, grid.sampling, range(len(x))), y, notes=tuple(notes))


def _first_fault(x: XValues) -> tuple[int, str]:
    """The first x that breaks the even steps, and how."""
    steps = np.diff(x).astype(float) if x.dtype.kind == "M" else np.diff(x / 2)
    direction = 1 if np.mean(steps > 0) >= np.mean(steps < 0) else -1
    if (wrong := steps * direction <= 0).any():
        at = int(wrong.argmax()) + 1
        if not steps[at - 1]:
            return at, f"repeats x = {_text(x, at)}"
        return at, f"turns back to x = {_text(x, at)}, after {_text(x, at - 1)}"
    sizes, usual = np.abs(steps), abs(np.quantile(steps, 0.5, method="lower"))
    if np.mean(np.abs(sizes - usual) <= 0.1 * usual) < 0.75:
        usual = sizes[0]
    errors = np.abs(sizes - usual)
    at = int(np.argmax(errors >= min(0.11 * usual, errors.max()))) + 1
    return at, f"has x = {_text(x, at)}, after {_text(x, at - 1)}"


def _resampled(x: XValues, y: Floats) -> Series:
    """As many even points as there are rows, over the same span. Rows at the same x are averaged."""
    from scipy.interpolate import CubicSpline

    known = np.isfinite(y)
    z, offset, scale = standardize(y[known])
    x, rows = np.unique(x[known], return_inverse=True)
    if len(x) < 2:
        raise ForewaveError("All the values have the same x. Choose another x column, or none.", "x")
    z = np.bincount(rows, z) / np.bincount(rows)
    notes = ("Rows at the same x were averaged.",) * (len(x) < len(rows))
    if grid := grid_of(x):
        return _on_grid(x, offset + scale * z, grid).noted("The rows were put in order of x.", *notes)
    offsets = (x - x[0]).astype(float) if x.dtype.kind == "M" else x / 2 - x[0] / 2
    step = float(offsets[-1]) / (len(x) - 1)
    sampling: Sampling = Duration(step) if x.dtype.kind == "M" else Even(2 * step)
    knots, distinct = np.unique(np.round(offsets / step, 12), return_index=True)
    z = CubicSpline(knots, z[distinct])(np.arange(len(x)))
    step_text = f"{sampling.size:.6g} {sampling.unit}{'s' * bool(sampling.unit)}".strip()
    note = f"Resampled by a cubic spline to {len(x):,} even points, {step_text} apart."
    return Series(Axis(x[:1], sampling, range(len(x))), offset + scale * z, notes=(note, *notes))
