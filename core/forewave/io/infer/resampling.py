"""Unevenly spaced values on an even grid. The new values stay with the readings round them."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Bools, Floats, Ints, XValues, standardize
from forewave.data.axis import Axis, x_text
from forewave.data.sampling import SECOND, Duration, Even, Sampling
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.io.infer.spacing import grid_of
from forewave.notes import Note
from forewave.wording import counted

_HOLE = 10  # mean steps: random arrivals leave so long an interval once in exp(10), or 22,000, steps
_LEEWAY = 0.03  # of the range: how far a smooth signal's peak may lie beyond its readings


def resampled(
    x: XValues, values: Sequence[Floats], measured: Bools, rows: Ints
) -> tuple[Axis, list[Floats], list[Note]]:
    """The axis, the values on it, and notes. The `measured` rows set the step; `rows` are their places in the file."""
    notes = []
    if (stray := _strays(_offsets(x))).any():
        at = int(stray.argmax())
        text = f"Left out {counted(int(stray.sum()), 'row')} whose x lies far from the rest, such as {x_text(x, at)}"
        notes.append(Note(f"{text} in row {rows[at] + 1:,} of the data.", "stray-x", "warning"))
        x, values, measured = x[~stray], [y[~stray] for y in values], measured[~stray]
    x, groups = np.unique(x, return_inverse=True)
    if len(np.unique(groups[measured])) < 2:
        raise ForewaveError("All the values have the same x. Choose another x column, or none.", "x")
    if len(x) < len(groups):
        notes.append(Note("Rows at the same x were averaged.", "resampled"))
    if grid := grid_of(x):
        axis = grid.axis(x)
        notes.insert(0, Note("The rows were put in order of x.", "resampled"))
        return axis, [_means(grid.places[groups], y, len(axis)) for y in values], notes
    offsets = _offsets(x)
    step = _step(offsets[np.unique(groups[measured])])
    count = round(offsets[-1] / step) + 1
    check_size(count, len(values))
    step = offsets[-1] / (count - 1)
    sampling: Sampling = Duration(step * SECOND) if x.dtype.kind == "M" else Even(2 * step)
    values = [_interpolated(offsets[groups] / step, y, count) for y in values]
    step_text = f"{sampling.size:.6g} {sampling.unit}{'s' * bool(sampling.unit)}".strip()
    text = f"Resampled to {count:,} even points, {step_text} apart, by bin means and interpolation."
    return Axis(x[:1], sampling, range(count)), values, [Note(text, "resampled"), *notes]


def _offsets(x: XValues) -> Floats:
    """From the least x, in seconds for dates. Numbers are halved, so that their differences cannot overflow."""
    return np.asarray((x - x.min()) / np.timedelta64(1, "s") if x.dtype.kind == "M" else x / 2 - x.min() / 2)


def _strays(offsets: Floats) -> Bools:
    """The few rows at either end of the range that lie further from the rest than the rest is long."""
    ordered, few = np.sort(offsets), max(1, len(offsets) // 50)
    if len(offsets) < 8:
        return np.zeros(len(offsets), bool)
    steps, span = np.diff(ordered), ordered[-few - 1] - ordered[few]
    breaks = (
        np.flatnonzero(steps > max(span / 2, _HOLE * span / (len(offsets) - 2 * few))) if span else np.array([], int)
    )
    low, high = breaks[breaks < few], breaks[breaks >= len(steps) - few]
    first, last = ordered[low.max() + 1 if len(low) else 0], ordered[high.min() if len(high) else -1]
    return np.asarray((offsets < first) | (offsets > last))


def _step(offsets: Floats) -> float:
    """The mean step, without the holes. Holes are judged against the mean, so that bursts of readings keep one bin."""
    steps = np.diff(offsets)
    usual = steps[steps <= _HOLE * steps.mean()]
    return float(max(usual.mean(), steps.mean() / _HOLE))


def _means(bins: Ints, y: Floats, count: int) -> Floats:
    """The mean of the values in each bin; NaN where there is none."""
    if np.iscomplexobj(y):
        return np.asarray(_means(bins, y.real, count) + 1j * _means(bins, y.imag, count))
    known = np.isfinite(y)
    sizes = np.bincount(bins[known], minlength=count)
    return np.where(sizes > 0, np.bincount(bins[known], y[known] / sizes[bins[known]], count), np.nan)


def _interpolated(places: Floats, y: Floats, count: int) -> Floats:
    """Values at 0, 1, ... from readings at `places`, by PCHIP (Fritsch and Butland, 1984), which never overshoots.

    Readings that share a bin are averaged first, so that two close ones cannot make a steep slope of their noise.
    A cubic spline through the readings is used where they show the signal to be smooth, as PCHIP would blunt its peaks.
    """
    from scipy.interpolate import CubicSpline, PchipInterpolator

    if np.iscomplexobj(y):
        return np.asarray(_interpolated(places, y.real, count) + 1j * _interpolated(places, y.imag, count))
    known = np.isfinite(y)
    if not known.any():
        return np.full(count, np.nan)
    bins, (z, offset, scale) = np.rint(places[known]).astype(np.int64), standardize(y[known])
    knots, means = _means(bins, places[known], count), _means(bins, z, count)
    filled, low, high = np.flatnonzero(np.isfinite(means)), y[known].min(), y[known].max()
    if len(filled) > 1:
        points = np.arange(filled[0], filled[-1] + 1)
        curve = PchipInterpolator(knots[filled], means[filled])(np.clip(points, *knots[filled[[0, -1]]]))
        at, rows = np.unique(np.round(places[known], 12), return_inverse=True)
        if _is_smooth(at, readings := _means(rows, z, len(at))):
            spline = CubicSpline(at, readings)(np.clip(points, at[0], at[-1]))
            curve = np.where(np.abs(spline - curve) <= _LEEWAY * np.ptp(z), spline, curve)
            low, high = 0.0 if low >= 0 else -np.inf, np.inf
        widths = np.diff(filled, append=filled[-1])[np.searchsorted(filled, points, side="right") - 1]
        means[points] = np.where((widths <= _HOLE) | np.isfinite(means[points]), curve, np.nan)
    return np.asarray(np.clip(offset + scale * means, low, high))


def _is_smooth(x: Floats, y: Floats) -> bool:
    """Whether, from every other reading, a spline finds the rest with half the worst error of PCHIP."""
    from scipy.interpolate import CubicSpline, PchipInterpolator

    if len(x) < 12:
        return False
    spline, pchip = (
        np.abs(kind(x[::2], y[::2])(x[1:-1:2]) - y[1:-1:2]).max() for kind in (CubicSpline, PchipInterpolator)
    )
    return bool(spline < pchip / 2)
