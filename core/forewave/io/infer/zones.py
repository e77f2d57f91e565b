"""Which time zone a column of times is in, and whether x should be its local clock or UTC."""

import datetime
import zoneinfo

import numpy as np

from forewave.arrays import XValues
from forewave.data.axis import Zone, fixed_name
from forewave.data.sampling import time_of_day
from forewave.data.table import Column
from forewave.notes import Note

# Offsets alone do not name a city, so the zones that stand for a whole region are tried first.
_REGIONS = ("CET", "WET", "EET", "EST5EDT", "CST6CDT", "MST7MDT", "PST8PDT", "Australia/Sydney", "Pacific/Auckland")


def in_one_zone(local: XValues, universal: XValues, name: str | None = None) -> Column:
    """Local time, unless a change of the clocks makes it uneven. `name` is the zone's, where that is known."""
    known = ~np.isnat(local)
    if not known.any():
        return Column("", local)
    offsets = (local - universal)[known].astype("timedelta64[s]").astype(np.int64)
    is_fixed = not np.ptp(offsets)
    name = name or (fixed_name(int(offsets[0])) if is_fixed else _zone_with(universal[known], offsets))
    if not np.ptp(time_of_day(local[known])):
        return Column("", local, zone=Zone(name) if name else None)
    if is_fixed:
        return Column("", local, zone=Zone(str(name), int(offsets[0])))
    note = Note("The times change their offset from UTC, so they are given in UTC.", "time-zone")
    return Column("", universal, notes=(note,), zone=Zone(name or "UTC", 0))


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
