"""Numbers that stand for a missing value, such as -9999, when they lie far outside the data."""

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.notes import Note
from forewave.wording import counted, listed

_NINES = [float(f"{'9' * whole}.{'9' * part}") for whole in range(1, 11) for part in range(5)]
_EITHER_SIGN = [*(nines for nines in _NINES if nines > 9.95), 999.25, 7777, 8888, 32767, 32768, 2**31, 2**31 - 1]
_HUGE = [1e20, 1e30, 1e35, 1e36, 1e37, 1e38, 9.9e37, 9.91e37, 9.96921e36, 3.4028235e38, 1e99]
_SENTINELS = np.unique([sign * mark for mark in (*_EITHER_SIGN, *_HUGE) for sign in (-1, 1)] + [65535, -777, -888])


def _are_sentinels(values: Floats) -> Bools:
    """Single precision turns -99.99 into -99.98999786."""
    nearest = _SENTINELS[np.searchsorted((_SENTINELS[1:] + _SENTINELS[:-1]) / 2, values)]
    return np.asarray(np.abs(values / nearest - 1) < 1e-7)


def without_sentinels(y: Floats, *, keep: bool = False) -> tuple[Floats, tuple[Note, ...]]:
    """The values with NaN for sentinels and infinities, and notes on them. At least one value must be finite."""
    ends = np.array([np.fmin.reduce(y), np.fmax.reduce(y)])
    if np.isinf(ends).any():
        infinite = np.isinf(y)
        y, notes = without_sentinels(np.where(infinite, np.nan, y), keep=keep)
        return y, (Note(f"Took {counted(int(infinite.sum()), 'infinite value')} as missing.", "sentinels"), *notes)
    if keep or not _are_sentinels(ends).any():
        return y, ()
    suspects = _are_sentinels(y)
    rest = y[~suspects & ~np.isnan(y)]
    if not len(rest):
        return y, ()
    low, high = float(rest.min()), float(rest.max())
    found = [mark for mark in np.unique(y[suspects]).tolist() if _is_far(mark, low, high)]
    missing = np.isin(y, found)
    if not found or (low == high and missing.sum() > len(rest) / 3):  # a square wave
        return y, ()
    note = f"Took {listed(f'{mark:.7g}' for mark in found)} as missing, in {counted(int(missing.sum()), 'row')}."
    return np.where(missing, np.nan, y), (Note(note, "sentinels"),)


def _is_far(mark: float, low: float, high: float) -> bool:
    """A high sentinel must lie further out than a low one, since real data has peaks."""
    if mark > 0:
        return mark - high > max(2 * (high - low), mark / 2)
    return (low >= 0 and mark <= -99) or low - mark > max((high - low) / 2, -mark / 3)
