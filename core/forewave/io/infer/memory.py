"""Data that is in memory already: arrays, lists and pandas objects."""

import numbers
import os
import sys
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import DATES, Axis
from forewave.data.series import Series
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.formats.dates import in_one_zone
from forewave.io.infer.axes import series_on

_CURE = "Sort or resample the series first, or pass its values alone to count the rows."


def as_series(data: Any) -> Series:
    """A Series from an array-like (x = 0, 1, 2, ...) or a pandas Series. None, NaN and masked values are gaps."""
    if isinstance(data, Series):
        return data
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame) and data.shape[1] == 1:
        data = data.iloc[:, 0]
    if not (pandas and isinstance(data, pandas.Series)):
        y = _values(data)
        return Series(Axis.even(len(y)), y)
    y = _values(
        data.to_numpy(dtype=float, na_value=np.nan)
        if data.dtype.kind in "fiub"
        else data.to_numpy(object, na_value=None)
    )
    x = _index(data.index, pandas)
    series = Series(Axis.even(len(y)), y) if x is None else series_on(x, y, resample=False, cure=_CURE).noted(*x.notes)
    return replace(series, name="y" if data.name is None else str(data.name))


def _index(index: Any, pandas: Any) -> Column | None:
    name = "x" if index.name is None else str(index.name)
    if index.inferred_type in ("date", "datetime"):
        index = pandas.to_datetime(index, utc=getattr(index[0], "tzinfo", None) is not None)
    if isinstance(index, pandas.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pandas.DatetimeIndex):
        local = index.tz_localize(None).to_numpy().astype(DATES)
        if index.tz is None:
            return Column(name, local)
        times = in_one_zone(local, index.tz_convert(None).to_numpy().astype(DATES))
        return Column(name, times.values, notes=times.notes)
    if isinstance(index, pandas.TimedeltaIndex):
        return Column(name, np.array(index.total_seconds()), "s")
    return Column(name, np.array(index.to_numpy(float, na_value=np.nan))) if index.dtype.kind in "fiu" else None


def _values(data: Any) -> Floats:
    if isinstance(data, str | bytes | os.PathLike):
        raise ForewaveError("The data is text, not numbers. To open a file, use forewave.read(path).")
    try:
        array = np.asarray(data)
    except ValueError:
        raise ForewaveError("The data has rows of different lengths. Give one list of numbers.") from None
    if array.ndim == 0:
        raise ForewaveError(f"The data must be a list or an array of numbers, not one {type(data).__name__}.")
    if not array.size:
        raise ForewaveError("The data is empty. Give at least a few numbers.")
    if array.shape[1:] not in ((), (1,)):
        raise ForewaveError(f"The data has the shape {array.shape}, but a series has one dimension. Give one column.")
    y = _real(array.ravel())
    if np.ma.is_masked(data):
        y[np.ma.getmaskarray(data).ravel()] = np.nan
    if not np.isfinite(y).all():
        if (infinite := np.isinf(y)).any():
            raise ForewaveError(f"The data is infinite at index {infinite.argmax():,}. Put NaN there to make it a gap.")
        if np.isnan(y).all():
            raise ForewaveError("All the values are missing. Give at least a few numbers.")
    return y


def _real(array: Any) -> Floats:
    odd = None if array.dtype.kind in "fiub" else array[0]
    if array.dtype.kind == "O":
        odd = next((v for v in array if v is not None and not isinstance(v, numbers.Real | Decimal | np.bool_)), None)
    if isinstance(odd, complex | np.complexfloating):
        raise ForewaveError("The data is complex. Predict its real and imaginary parts one at a time.")
    if odd is not None:
        what = "text" if isinstance(odd, str | bytes) else f"values of type {type(odd).__name__}"
        raise ForewaveError(f"The data holds {what}, such as {str(odd)[:40]!r}. Give numbers, with NaN for a gap.")
    try:
        with np.errstate(over="ignore"):
            return np.array(array, dtype=float)
    except OverflowError:
        raise ForewaveError("The data holds a number too large for a float. Scale it down.") from None
