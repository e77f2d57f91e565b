"""Repairing one channel: find what is damaged, leave what cannot be filled, and fill the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats, Ints
from forewave.progress import tracked
from forewave.restoration import clipping, gaps
from forewave.restoration.clicks import remove_clicks
from forewave.restoration.dropouts import find_dropouts
from forewave.restoration.local import SPAN
from forewave.restoration.pulses import with_tails
from forewave.restoration.runs import grouped, lengths, rows_of, runs_of

_FEWEST = 3  # known samples near a gap


class Damage(IntEnum):
    GAP = 0
    SPAN = 1
    DROPOUT = 2
    CLICK = 3
    CLIPPING = 4


@dataclass(frozen=True, eq=False)
class Restored:
    """`runs` were repaired, and `left` could not be. Their rows are (start, stop, damage), in the order of time."""

    y: Floats
    runs: Ints
    left: Ints


def restore(
    y: Floats,
    spans: Sequence[tuple[int, int]] = (),
    *,
    clicks: bool = False,
    clipped: bool = False,
    dropouts: bool = False,
    threshold: float = 5.0,
) -> Restored:
    """Fill NaN, infinities and the spans of rows, and the kinds of damage that are asked for.

    `threshold` is how many SDs a click or a drop-out must stand out.
    """
    damage, work = np.full(len(y), -1, np.int8), y.copy()

    def hide(where: Bools | Ints | slice, kind: Damage) -> None:
        damage[where], work[where] = kind, np.nan

    for start, stop in spans:
        hide(slice(start, stop), Damage.SPAN)
    hide(~np.isfinite(y), Damage.GAP)
    if dropouts:
        hide(rows_of(find_dropouts(work, threshold)), Damage.DROPOUT)
    low, high = clipping.clip_levels(work) if clipped else (-np.inf, np.inf)
    damage[(work == low) | (work == high)] = Damage.CLIPPING
    flat = runs_of(damage == Damage.CLIPPING)
    middle = (max(low, np.fmin.reduce(work)) + min(high, np.fmax.reduce(work))) / 2 if len(flat) else 0.0
    left = np.zeros(len(y), bool)
    left[rows_of(flat[lengths(flat) > clipping.LONGEST])] = True
    left[rows_of(_unfillable(np.isnan(work)))] = True
    for start, stop in tracked(runs_of(~left).tolist()):  # what is left cuts the record into stretches
        part = slice(start, stop)
        if np.count_nonzero(damage[part] < 0) < _FEWEST:
            left[part] = True
        else:
            _mend(y[part], work[part], damage[part], threshold if clicks else None, middle)
    work[left] = y[left]
    return Restored(work, _by_kind(damage, ~left), _by_kind(damage, left))


def _unfillable(missing: Bools) -> Ints:
    """The gaps that are too long for any model, or longer than what is known within four lengths on each side."""
    runs = runs_of(missing)
    (starts, stops), sizes = runs.T, lengths(runs)
    # The known samples before each position, which is flat across a gap.
    edges = np.concatenate([[0], runs.ravel(), [len(missing)]])
    known = edges - np.repeat(np.cumsum(np.append(0, sizes)), 2)
    reach = np.maximum(4 * sizes, 16)
    near = np.interp(stops + reach, edges, known) - np.interp(starts - reach, edges, known)
    return np.asarray(runs[(sizes > gaps.LONGEST) | (near < np.maximum(sizes, _FEWEST))])


def _mend(given: Floats, y: Floats, damage: NDArray[np.int8], threshold: float | None, middle: float) -> None:
    """Repair y, a copy of `given` with NaN where it is to be filled, and add its clicks to `damage`."""
    missing, flat = np.isnan(y), runs_of(damage == Damage.CLIPPING)

    def fill() -> None:
        if missing.any():
            y[missing] = np.nan
            y[:] = gaps.fill_gaps(y, thorough=True)

    fill()
    if len(flat):
        y[rows_of(flat)] = clipping.declip(y, flat, middle)
    if threshold is not None:
        given = y.copy() if len(flat) or missing.any() else given
        marked = remove_clicks(given, y, threshold)
        # A restored peak that meets its neighbours at an angle is no click.
        restored = marked & (damage >= 0)
        y[restored] = given[restored]
        damage[marked & ~restored] = Damage.CLICK
        for group in tracked(grouped(runs_of(marked & ~restored), SPAN)):
            rows, values = with_tails(given, y, group)
            new = (damage[rows] < 0) | (damage[rows] == Damage.CLICK)
            y[rows[new]], damage[rows[new]] = values[new], Damage.CLICK
    # The first fill was made from neighbours that were still damaged.
    if np.any(damage >= Damage.CLICK):
        fill()


def _by_kind(damage: NDArray[np.int8], chosen: Bools) -> Ints:
    parts = [(runs_of((damage == kind) & chosen), kind) for kind in Damage]
    runs = np.concatenate([np.column_stack([runs, np.full(len(runs), kind)]) for runs, kind in parts])
    return runs[np.argsort(runs[:, 0])]
