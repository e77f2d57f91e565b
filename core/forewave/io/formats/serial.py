"""Dates as spreadsheets hold them: days since the end of 1899."""

import numpy as np

from forewave.arrays import Floats, XValues
from forewave.data.axis import DATES
from forewave.data.sampling import DAY

EPOCH = np.datetime64("1899-12-30", "us")
FIRST = np.datetime64("1900-03-01", "us")  # before it, spreadsheets count a 29 February 1900


def to_serial(dates: XValues, epoch: np.datetime64 = EPOCH, unit: int = DAY) -> Floats:
    return np.asarray((dates.astype(DATES) - epoch) / np.timedelta64(unit, "us"))


def from_serial(counts: Floats, epoch: np.datetime64 = EPOCH, unit: int = DAY) -> XValues:
    """To the millisecond, which hides the rounding of the count."""
    counts = np.where(np.abs(counts) < 1e18 / unit, counts, np.nan)
    return np.asarray(epoch + np.rint(counts * (unit / 1000)).astype("timedelta64[ms]"))
