"""Filling gaps by prediction from both sides: a first fill of them all, which local models then improve."""

import numpy as np

from forewave.arrays import Floats, Ints, standardize
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.notes import Note
from forewave.progress import tracked
from forewave.restoration.first_fill import first_fill, unforeseen_jumps
from forewave.restoration.local import BANDS, CONTEXTS, LONG, SPAN, refine
from forewave.restoration.runs import around, grouped, lengths, rows_of, runs_of
from forewave.wording import counted

LONGEST = 24_000  # half a second of sound; no local model reaches across a longer gap
_REGION = 16_384  # gaps this near each other are filled together, if some are long or a forecast waits
_QUICK = 4  # how many regions, and how many groups, a forecast waits for
_SHORT = 4  # a forecast waits for no local model of a shorter gap, which its next neighbours all but settle


def filled(series: Series, *, in_logs: bool = False) -> Series:
    """The series without gaps, and a note on them. Its first and last values must be known."""
    missing = np.isnan(series.y)
    if not (count := int(np.count_nonzero(missing))):
        return series
    starts, stops = runs_of(missing).T
    longest = int((stops - starts).argmax())
    first, last = series.axis.text(int(starts[longest])), series.axis.text(int(stops[longest]) - 1)
    where = f"at {first}" if first == last else f"from {first} to {last}"
    if 2 * count > len(series):
        raise ForewaveError(
            f"There are too many gaps: {count:,} of {len(series):,} values are missing, and half at most can be "
            f"filled. The longest gap is {where}. Choose a range with fewer gaps, or a longer x step."
        )
    if len(starts) == 1:
        what = "a gap of one value" if count == 1 else f"a gap of {count:,} values"
        note = f"Filled {what} {where} by prediction from both sides."
    else:
        which = "first" if count == len(starts) else "longest"
        note = (
            f"Filled {counted(count, 'missing value')} in {len(starts):,} gaps by prediction from both sides. "
            f"The {which} gap is {where}."
        )
    y = np.where(missing, np.exp(fill_gaps(np.log(series.y))), series.y) if in_logs else fill_gaps(series.y)
    return series.with_y(y).noted(Note(note, "gaps"))


def fill_gaps(y: Floats, *, thorough: bool = False) -> Floats:
    """A copy of y with every NaN filled. Unless it is `thorough`, only the longest gaps get models of their own."""
    if np.iscomplexobj(y):
        real, imag = (fill_gaps(np.where(np.isnan(y), np.nan, part), thorough=thorough) for part in (y.real, y.imag))
        return np.asarray(real + 1j * imag)
    runs, whole = runs_of(np.isnan(y)), y.copy()
    regions = grouped(runs, _REGION if lengths(runs).max(initial=0) >= LONG or not thorough else SPAN)
    if len(regions) > _QUICK and not thorough:
        regions = [runs]
    for region in tracked(regions):
        longest = int(lengths(region).max())
        part = around(region, max(2 * longest, CONTEXTS[-1] * (BANDS if longest >= LONG else 1)), len(y))
        own = region - part.start
        groups = [each for each in grouped(own, SPAN) if lengths(each).max() <= (LONGEST if thorough else 4 * SPAN)]
        if not thorough:
            groups = [group for group in groups if lengths(group).max() >= _SHORT]
            groups = sorted(groups, key=lambda group: -lengths(group).max())[: _QUICK // len(regions)]
        whole[rows_of(region)] = _filled_region(y[part], groups)[rows_of(own)]
    return whole


def _filled_region(y: Floats, groups: list[Ints]) -> Floats:
    missing = np.isnan(y)
    gaps, known = np.flatnonzero(missing), np.flatnonzero(~missing)
    z = np.empty(len(y))
    z[known], offset, scale = standardize(y[known])
    z[gaps] = straight = np.interp(gaps, known, z[known])
    exact = False
    if (low := z.min()) < (high := z.max()):
        lined = z.copy()
        taps, exact = first_fill(z, gaps, known)
        if (jumps := unforeseen_jumps(lined, known, taps)) is not None:
            z = lined - jumps
            exact = first_fill(z, gaps, known)[1]
        if not exact:
            refine(z, groups)
        if jumps is not None:
            z += jumps
        # Only an exact model may take a fill far from the data. Otherwise too little is known of that gap.
        reach = (high - low) * (2.0 if exact else 0.5)
        strays = ~((low - reach <= z[gaps]) & (z[gaps] <= high + reach))
        run = np.cumsum(np.diff(gaps, prepend=-2) > 1)
        z[gaps] = np.where(np.isin(run, run[strays]), straight, z[gaps])
    return np.asarray(offset + scale * z if exact else np.clip(offset + scale * z, *_limits(y[known])))


def _limits(y: Floats) -> tuple[float, float]:
    """A least or greatest value that the data rests on, as sunshine does at night. Positive data stays above 0."""
    low, high = float(y.min()), float(y.max())
    rests_low, rests_high = (np.count_nonzero(y == end) >= 3 for end in (low, high))
    return low if rests_low else 0.0 if low >= 0 else -np.inf, high if rests_high else np.inf
