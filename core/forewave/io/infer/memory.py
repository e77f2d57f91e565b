"""Data that is in memory already: arrays, lists and pandas objects."""

import numbers
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import DATES, Axis
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.infer.axes import along, placed
from forewave.io.infer.cells import column_of, texts
from forewave.io.infer.columns import choose
from forewave.io.infer.indicators import indicators, with_zeros
from forewave.io.infer.pick import ReadOptions
from forewave.io.infer.roles import TIME_NAME, is_even
from forewave.io.infer.zones import in_one_zone

_CURE = "Sort or resample the series first, or pass its values alone to count the rows."


def as_dataset(data: Any, regressors: Any = None) -> Dataset:
    """A Dataset from an array-like of shape (N,) or (N, channels), or from a pandas Series or DataFrame.

    None, NaN and masked values are gaps. `regressors` has a row for each value and then for each predicted point;
    if both it and the data have dates, rows are matched by those. It may also name columns of a DataFrame.
    """
    x, names = None, [regressors] if isinstance(regressors, str) else regressors
    if hasattr(data, "columns") and isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        if absent := [name for name in names if name not in data.columns]:
            raise ForewaveError(f"The data has no column {absent[0]!r} to take as a regressor.", "regressors")
        data, regressors = data.drop(columns=list(names)), data[list(names)] if names else None
    if isinstance(data, Series | Dataset):
        dataset = data if isinstance(data, Dataset) else Dataset((data,))
    else:
        x, columns = _columns(data, "y")
        dataset = Dataset(_channels(x, columns))
    return dataset if regressors is None else replace(dataset, regressors=_regressors(regressors, dataset.axis, x))


def as_table(frame: Any) -> tuple[Table, ReadOptions]:
    """A DataFrame with all its columns, text too, and the options that find its x."""
    pandas = sys.modules["pandas"]
    columns = [_pandas_column(str(name), values, pandas) for name, values in frame.items()]
    if frame.index.dtype.kind in "iu" and (at := _time_column(columns)) is not None:
        return Table(tuple(columns)), ReadOptions(x=at + 1, keep_marks=True)
    x = _pandas_column(str(frame.index.name or "x"), frame.index, pandas, is_index=True)
    table = Table(tuple(columns) if x.problem else (x, *columns))
    return table, ReadOptions(x=0 if x.problem else 1, keep_marks=True)


def as_series(data: Any) -> Series:
    """The same, where there must be one channel."""
    dataset = as_dataset(data)
    if dataset.channels[1:]:
        raise ForewaveError(
            f"The data has the shape {dataset.y.shape}, but a series has one dimension. Give one column."
        )
    return dataset.series


def _channels(x: Column | None, columns: list[Column]) -> tuple[Series, ...]:
    rows = len(columns[0].values)
    if len(columns) > rows:
        raise ForewaveError(f"The data has the shape {(rows, len(columns))}. Give one column for each channel.")
    for column in columns:
        if column.problem:
            raise column.problem
        if np.isnan(column.values).all():
            raise ForewaveError("All the values are missing. Give at least a few numbers.")
    if x is None:
        channels = [Series(Axis.even(rows), column.values) for column in columns]
    else:
        channels = placed(x, [column.values for column in columns], resample=False, cure=_CURE)
        channels[0] = channels[0].noted(*x.notes)
    return tuple(replace(series, name=column.name) for series, column in zip(channels, columns, strict=True))


def _regressors(given: Any, axis: Axis, x: Column | None) -> tuple[Series, ...]:
    """On the grid of `axis`, which was made from the rows at `x`."""
    dates: Column | None
    if isinstance(given, Series | Dataset):
        own = given.channels if isinstance(given, Dataset) else (given,)
        dates = Column("x", given.x, zone=given.axis.zone)
        columns = [Column(series.name, series.y, series.unit) for series in own]
    else:
        try:
            dates, columns = _columns(given, "u")
        except ForewaveError as error:
            raise ForewaveError(f"Could not use the regressors. {error}", "regressors") from None
    columns = [part for column in columns for part in (indicators(column) if column.problem else [with_zeros(column)])]
    rows, needed = len(columns[0].values), len(axis if x is None else x.values)
    if dates and dates.is_dates and axis.is_dates:
        at = dates.values
        if dates.zone and axis.zone and dates.zone.offset is not None and axis.zone.offset is not None:
            at = at + np.timedelta64(axis.zone.offset - dates.zone.offset, "s")
    elif rows < needed:
        raise ForewaveError(
            f"The regressors have {rows:,} rows and the data has {needed:,}. "
            "Give a row for each value, and then one for each predicted point.",
            "regressors",
        )
    elif x is None:
        grid = axis.extended(after=rows - needed)
        return tuple(Series(grid, column.values, column.name, column.unit) for column in columns)
    else:
        at = np.concatenate([x.values, axis.beyond(rows - needed).x])
    return tuple(replace(along(axis, at, column.values), name=column.name, unit=column.unit) for column in columns)


def _columns(data: Any, letter: str) -> tuple[Column | None, list[Column]]:
    """The x values, if the data has any, and its other columns. Nameless ones are y, or y1, y2 and so on."""
    if isinstance(data, Mapping) and data:
        from pandas import DataFrame

        data = DataFrame(dict(data))
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.Series):
        data = data.to_frame(letter if data.name is None else data.name)
    if not (pandas and isinstance(data, pandas.DataFrame) and data.size):
        array = _array(data)
        names = [f"{letter}{number}" for number in range(1, array.shape[1] + 1)] if array.shape[1] > 1 else [letter]
        return None, [_column(name, values) for name, values in zip(names, array.T, strict=True)]
    columns = [_pandas_column(str(name), values, pandas) for name, values in data.items()]
    if len(columns) > 1 and data.index.dtype.kind in "iu" and (at := _time_column(columns)) is not None:
        return columns.pop(at), columns
    x = _pandas_column("x" if data.index.name is None else str(data.index.name), data.index, pandas, is_index=True)
    for column in columns:
        if column.is_dates:
            raise ForewaveError(f"There are dates in {column.name}. Give numbers, with the dates as their index.")
    return None if x.problem or x.is_complex else x, columns


def _time_column(columns: list[Column]) -> int | None:
    """The first column of dates, or one that is named as a time and would be x in a file."""
    dated = [at for at, column in enumerate(columns) if column.is_dates or column.unit == "s"]
    if dated or not any(TIME_NAME.fullmatch(column.name) for column in columns):
        return dated[0] if dated else None
    at = choose(Table(tuple(columns)), ReadOptions()).x
    return at if at is not None and TIME_NAME.fullmatch(columns[at].name) else None


def _pandas_column(name: str, values: Any, pandas: Any, *, is_index: bool = False) -> Column:
    kind = values.dtype.kind
    if isinstance(values.dtype, pandas.PeriodDtype):
        values, kind = pandas.PeriodIndex(values).to_timestamp(), "M"
    elif kind == "O" and pandas.api.types.infer_dtype(values) in ("date", "datetime"):
        values, kind = (
            pandas.to_datetime(list(values), utc=getattr(next(iter(values)), "tzinfo", None) is not None),
            "M",
        )
    if kind == "M":
        index = pandas.DatetimeIndex(values)
        local = index.tz_localize(None).to_numpy().astype(DATES)
        if index.tz is None:
            return Column(name, local)
        zone = getattr(index.tz, "key", None) or getattr(index.tz, "zone", None)  # of zoneinfo, and of pytz
        return replace(in_one_zone(local, index.tz_convert(None).to_numpy().astype(DATES), zone), name=name)
    if kind == "m":
        return Column(name, np.array(pandas.TimedeltaIndex(values).total_seconds()), "s")
    if kind in "fiuc" or (kind == "b" and not is_index):
        return _column(name, values.to_numpy(complex if kind == "c" else float, na_value=np.nan))
    if is_index and isinstance(values, pandas.MultiIndex):
        return texts([""], "")
    cells = values.to_numpy(object, na_value=None)
    if is_index:  # labels say nothing of x, unless they are dates that step evenly
        dates = column_of([str(cell) for cell in cells], ReadOptions())
        return replace(dates, name=name) if dates.is_dates and is_even(dates.values) else texts([""], "")
    column = _column(name, cells)
    if column.problem and (dates := column_of([str(cell or "") for cell in cells], ReadOptions())).is_dates:
        return replace(dates, name=name)
    return column


def _array(data: Any) -> Any:
    """With a column for each channel."""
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
    if array.ndim > 2:
        raise ForewaveError(f"The data has the shape {array.shape}. Give one column for each channel.")
    return (data if np.ma.is_masked(data) else array).reshape(len(array), -1)


def _column(name: str, values: Any) -> Column:
    """Floats, or complex numbers. Other values are the column's problem, since a regressor may be text."""
    array = np.asarray(values)
    others: Any = [] if array.dtype.kind in "fiubc" else array[:1]
    if array.dtype.kind == "O":
        others = [v for v in array if v is not None and not isinstance(v, numbers.Complex | Decimal | np.bool_)]
    if len(others):
        odd = others[0]
        what = "text" if isinstance(odd, str | bytes) else f"values of type {type(odd).__name__}"
        problem = ForewaveError(f"The data holds {what}, such as {str(odd)[:40]!r}. Give numbers, with NaN for a gap.")
        return replace(texts(["" if cell is None else str(cell) for cell in array], odd), name=name, problem=problem)
    is_complex = array.dtype.kind == "c" or (array.dtype.kind == "O" and any(map(np.iscomplexobj, array)))
    try:
        with np.errstate(over="ignore"):
            y: Floats = np.array(array, dtype=complex if is_complex else float)
    except OverflowError:
        raise ForewaveError("The data holds a number too large for a float. Scale it down.") from None
    if np.ma.is_masked(values):
        y[np.ma.getmaskarray(values)] = np.nan
    if (infinite := np.isinf(y)).any():
        raise ForewaveError(f"The data is infinite at index {infinite.argmax():,}. Put NaN there to make it a gap.")
    return Column(name, y)
