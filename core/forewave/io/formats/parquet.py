"""Read Parquet files, if pyarrow is installed."""

from pathlib import Path
from typing import Any

from forewave.data.axis import DATES, Zone
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_bytes, check_size
from forewave.progress import tracked


def read(path: Path) -> tuple[Table]:
    try:
        from pyarrow import parquet
    except ImportError:
        raise ForewaveError("It is a Parquet file, which needs pyarrow: run pip install pyarrow.") from None

    with parquet.ParquetFile(path) as file:
        about = file.metadata
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        check_size(about.num_rows, about.num_columns)
        check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, it holds")
        # Lists are left out, as their size is not known until they are unpacked.
        names = [field.name for field in file.schema_arrow if not field.type.num_fields]
        return (Table(tuple(_column(name, file.read([name])[0]) for name in tracked(names))),)


def _column(name: str, cells: Any) -> Column:
    from pyarrow import float64, types

    if types.is_decimal(cells.type) or types.is_boolean(cells.type):
        cells = cells.cast(float64())
    name = "" if name.startswith("__index_level_") else name  # pandas' word for a nameless index
    zone = getattr(cells.type, "tz", None)
    return Column(name, cells.to_numpy().astype(DATES), zone=Zone(zone, 0)) if zone else Column(name, cells.to_numpy())
