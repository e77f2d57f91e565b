"""The time zone of a calendar axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from forewave.arrays import XValues


@dataclass(frozen=True)
class Zone:
    """`name` is an IANA name, or a fixed offset such as "UTC+01:00".

    x runs `offset` seconds ahead of UTC all year. With None, x is the local clock itself, as daily data is.
    """

    name: str
    offset: int | None = None

    def localized(self, x: XValues) -> Any:
        """x as a pandas DatetimeIndex in this zone."""
        import pandas

        if self.offset is None:
            first = np.ones(len(x), bool)  # of a time that comes twice when the clocks go back
            return pandas.DatetimeIndex(x).tz_localize(self.name, ambiguous=first, nonexistent="shift_forward")
        return pandas.DatetimeIndex(x - np.timedelta64(self.offset, "s"), tz="UTC").tz_convert(self.name)

    def clock(self, x: XValues) -> XValues:
        """What the local clock shows at x."""
        if self.offset is None or self.name == fixed_name(self.offset):
            return x
        return np.asarray(self.localized(x).tz_localize(None), x.dtype)


def fixed_name(offset: int) -> str:
    """The name of the zone that is always `offset` seconds ahead of UTC."""
    hours, minutes = divmod(abs(offset) // 60, 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
