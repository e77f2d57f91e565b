"""A result as a file, or as plain data."""

import math
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from forewave.data.axis import iso_text
from forewave.data.table import Table
from forewave.io.formats import write_table
from forewave.io.infer.memory import as_dataset, as_table
from forewave.procedures.api import Data, declared
from forewave.result import BaseResult, Extras

Content = Literal["stream", "extended", "forecast", "table", "modes"]


@declared(Extras)
def write(
    data: Data,
    path: str | Path,
    format: str | None = None,
    *,
    content: Content | None = None,
    input: bool = False,
    interval: bool = False,
    orders: bool = False,
) -> None:
    """Save a result, or data. If it fails, the old file is still whole.

    Parameters
    ----------
    data : Result, Series, Dataset, Table, array_like or pandas.DataFrame
        What to save. The keywords from `content` on are for a result.
    path : str or path-like
        Its extension chooses the format.
    format : str, optional
        Chooses among the formats that share an extension, such as "xls95".
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> fw.write(fw.predict(fw.sample("sunspots"), n=11), "forecast.xlsx", content="table")
    """
    if isinstance(data, BaseResult):
        data = data.table(Extras(content, input, interval, orders))
    write_table(data if isinstance(data, Table) else _table_of(data), path, format)


def _table_of(data: Data) -> Table:
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        return as_table(data)[0]
    dataset = as_dataset(data)
    every, rows = (*dataset.channels, *dataset.regressors), dataset.axis.rows
    # Regressors may run on past either end of the channels.
    before = max((rows.start - each.axis.rows.start) // rows.step for each in every)
    after = max((each.axis.rows[-1] - rows[-1]) // rows.step for each in every) if rows else 0
    axis = dataset.axis.extended(before, after)
    first, *others = (replace(each, axis=axis, y=each.on(axis)).table() for each in every)
    return replace(first, columns=(*first.columns, *(table.columns[1] for table in others)))


def plain(value: Any) -> Any:
    """In the types that JSON has: dates as ISO text, complex numbers as [re, im], and no value as None."""
    match value:
        case Mapping():
            return {name: plain(item) for name, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
        case np.ndarray() if value.dtype.kind == "M":
            return iso_text(value).tolist()
        case np.ndarray() if value.dtype.kind == "c":
            return plain(np.stack([value.real, value.imag], axis=-1))
        case np.ndarray() if value.dtype.kind == "f" and not np.isfinite(value).all():
            return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
        case np.ndarray():
            return value.tolist()
        case np.generic():
            return plain(np.array([value]))[0]
        case complex():
            return plain([value.real, value.imag])
        case float() if not math.isfinite(value):
            return None
    return value
