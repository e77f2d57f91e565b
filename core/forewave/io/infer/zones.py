"""Which time zone a column of times is in, and whether x should be its local clock or UTC."""

import datetime
import zoneinfo
from dataclasses import replace

import numpy as np

from forewave.arrays import XValues
from forewave.data.axis import Zone, fixed_name
from forewave.data.sampling import time_of_day
from forewave.data.table import Column
from forewave.notes import Note

# Offsets alone do not name a city, so the zones that stand for a whole region are tried first.
_REGIONS = ("CET", "WET", "EET", "EST5EDT", "CST6CDT", "MST7MDT", "PST8PDT", "Australia/Sydney", "Pacific/Auckland")
_HOUR = np.timedelta64(1, "h")


def in_one_zone(local: XValues, universal: XValues, name: str | None = None) -> Column:
    """Local time, unless a change of the clocks makes it uneven. `name` is the zone's, where that is known."""
    known = ~np.isnat(local)
    if not known.any():
        return Column("", local)
    offsets = (local - universal)[known].astype("timedelta64[s]").astype(np.int64)
    is_fixed = not np.ptp(offsets)
    name = name or (fixed_name(int(offsets[0])) if is_fixed else _zone_with(universal[known], offsets))
    steps = np.abs(np.diff(universal[known]))
    # Clocks that change only while a market or a shop is closed leave its hours as they are.
    is_closed = not is_fixed and steps[np.diff(offsets) != 0].min() >= max(8 * _HOUR, 3 * np.median(steps))
    if is_closed or not np.ptp(time_of_day(local[known])):
        return Column("", local, zone=Zone(name) if name else None)
    if is_fixed:
        return Column("", local, zone=Zone(str(name), int(offsets[0])))
    note = Note("The times change their offset from UTC, so they are given in UTC.", "time-zone")
    return Column("", universal, notes=(note,), zone=Zone(name or "UTC", 0))


def without_summer_time(column: Column) -> Column:
    """Local times that go through an hour twice in autumn, as standard time. Others stay as they are."""
    if not column.is_dates or column.zone:
        return column
    x = column.values
    if len(x) > 1 and x[0] > x[-1]:
        turned = without_summer_time(replace(column, values=x[::-1]))
        return replace(turned, values=turned.values[::-1])
    turns = np.flatnonzero(x[1:] <= x[:-1])
    if not 0 < len(turns) <= 1 + len(x) // 4000 or (x[turns] - x[turns + 1] >= _HOUR).any():
        return column
    if not (
        np.is_busday(x[turns].astype("datetime64[D]"), weekmask="Sun") & (time_of_day(x[turns]) <= 4 * _HOUR)
    ).all():
        return column
    import pandas

    for name in _REGIONS:
        try:
            times = pandas.DatetimeIndex(x).tz_localize(name, ambiguous="infer", nonexistent="NaT")
        except Exception:  # the class differs between versions of pandas
            continue
        universal = np.asarray(times.tz_convert(None), x.dtype)
        if (np.diff(universal[~np.isnat(universal)]) > np.timedelta64(0, "s")).all():
            offset = int(times[turns[0] + 1].utcoffset().total_seconds())
            note = Note("An hour comes twice where the clocks go back, so x is given in standard time.", "time-zone")
            zone = Zone(name, offset, is_guess=True)
            return replace(
                column, values=universal + np.timedelta64(offset, "s"), zone=zone, notes=(*column.notes, note)
            )
    return column


def _zone_with(universal: XValues, offsets: XValues) -> str | None:
    """A zone whose clocks change just when these offsets do, so that the changes to come are known too."""
    changes = np.flatnonzero(np.diff(offsets))[:200]
    rows = [0, *changes, *(changes + 1), len(offsets) - 1]
    moments = [(universal[row].item().replace(tzinfo=datetime.UTC), int(offsets[row])) for row in rows]

    def fits(name: str) -> bool:
        zone = zoneinfo.ZoneInfo(name)
        return all(at.astimezone(zone).utcoffset() == datetime.timedelta(seconds=offset) for at, offset in moments)

    names = zoneinfo.available_timezones() - {"localtime"}
    return next(filter(fits, [*(name for name in _REGIONS if name in names), *sorted(names)]), None)
