"""A result as a file, or as plain data."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from forewave.data.axis import iso_text
from forewave.data.series import Series
from forewave.data.table import Table
from forewave.io.formats import write_table
from forewave.procedures.api import declared
from forewave.result import BaseResult, Extras

Content = Literal["stream", "extended", "forecast", "table", "modes"]


@declared(Extras)
def write(
    data: BaseResult | Series | Table,
    path: str | Path,
    format: str | None = None,
    *,
    content: Content | None = None,
    input: bool = False,
    interval: bool = False,
    orders: bool = False,
) -> None:
    """Save a result, a series or a table. If it fails, the old file is still whole.

    Parameters
    ----------
    data : Result, Series or Table
        What to save.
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
    write_table(data.table() if isinstance(data, Series) else data, path, format)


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
