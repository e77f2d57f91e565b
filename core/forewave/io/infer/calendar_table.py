"""Tables with a row for each year and a column for each month or quarter, as climate records and R print them."""

import re
from dataclasses import replace

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.infer.dates import dates_from, month_named
from forewave.notes import Note

_NOTE = Note(
    "The table of years was read as one series, row after row. To take a column of it, set series in to columns.",
    "layout",
)


def unstacked(table: Table) -> Table:
    """Such a table as dates and values; any other as it is."""
    for count, number_of in ((12, month_named), (4, _quarter_named)):
        parts = table.columns[1 : count + 1]
        if [number_of(column.name) for column in parts] != list(range(1, count + 1)):
            continue
        years = table.columns[0].values
        if any(column.is_dates or column.problem for column in (table.columns[0], *parts)):
            continue
        rows = (years >= 1) & (years <= 9999) & (years == np.round(years))
        if rows.mean() > 0.8:  # the heading may come again
            order = np.flatnonzero(rows)[np.argsort(years[rows], kind="stable")]
            dates = dates_from(years[order, None].astype(np.int64), np.arange(1, 13, 12 // count), 1).ravel()
            values = np.column_stack([column.values[order] for column in parts]).ravel()
            series = Column("y", values, parts[0].unit, tuple(note for column in parts for note in column.notes))
            return replace(table, columns=(Column("Date", dates), series), notes=(*table.notes, _NOTE))
    return table


def _quarter_named(name: str) -> int | None:
    found = re.fullmatch(r"(?i)(?:q|qtr|quarter) ?([1-4])", name)
    return int(found[1]) if found else None
