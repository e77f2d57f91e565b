"""The outputs of many data sets on one sheet: side by side along x, or one below another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from forewave.automation.outcome import Outcome
from forewave.data.table import Column, Table

_FULL_SHEET = 20_000_000  # cells, blank ones included


def side_by_side(outcomes: Sequence[Outcome]) -> list[Column]:
    """The series of one table line up on one x column. Any other set has its own, unless it is that of the last."""
    columns: list[Column] = []
    last: Column | None = None
    for group in _groups(outcomes):
        x = _common_x(group)
        if not (last and _is_same(x, last)):
            columns.append(last := x)
        for outcome in group:
            own, *others = outcome.table.columns
            rows = None if own.values is x.values else np.searchsorted(x.values, own.values)
            for column in others:
                values = column.values
                if rows is not None:
                    values = np.full(len(x.values), np.nan, values.dtype)
                    values[rows] = column.values
                name = (
                    outcome.name if column is others[0] and column.role != "actual" else f"{outcome.name} {column.name}"
                )
                columns += Column(name, values, column.unit).real_parts()
    return columns


def stacked(outcomes: Sequence[Outcome], name: str) -> Table:
    """Tables with a row for each mode, one below another, after a column of the sets' names."""
    tables = [outcome.table for outcome in outcomes]
    kinds: dict[str, Column] = {}
    for table in sorted(tables, key=lambda table: -len(table.columns)):
        kinds |= {column.heading: column for column in table.columns if column.heading not in kinds}
    own = [{column.heading: column.values for column in table.columns} for table in tables]
    columns = [Column("Name", np.array([each.name for each in outcomes for _ in range(len(each.table))], dtype=object))]
    for heading, kind in kinds.items():
        blank = "" if kind.is_text else np.nan
        parts = [found.get(heading, np.full(len(table), blank)) for found, table in zip(own, tables, strict=True)]
        columns.append(replace(kind, values=np.concatenate(parts)))
    return Table(tuple(columns), name)


def pages(outcomes: Sequence[Outcome], most_columns: int) -> Iterator[list[Outcome]]:
    """As many whole sets on each sheet as fit there."""
    page: list[Outcome] = []
    width = rows = 0
    last: Column | None = None
    for group in _groups(outcomes):
        x = _common_x(group)
        for outcome in group:
            own = len(outcome.table.in_real_parts().columns)
            more, rows = own - bool(last and _is_same(x, last)), max(rows, len(x.values))
            if page and width + more > min(most_columns, _FULL_SHEET // rows):
                yield page
                page, width, more, rows = [], 0, own, len(x.values)
            page.append(outcome)
            width, last = width + more, x
    if page:
        yield page


def rows_of(columns: Sequence[Column], start: int, stop: int, name: str = "") -> Table:
    """Those rows, with blanks below the end of a shorter column."""

    def part(column: Column) -> Column:
        values = column.values[start:stop]
        if missing := stop - start - len(values):
            blank = "" if column.is_text else "NaT" if column.is_dates else np.nan
            values = np.concatenate([values, np.full(missing, blank, values.dtype)])
        return Column(column.name, values, column.unit)

    return Table(tuple(map(part, columns)), name)


def _groups(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    groups: dict[object, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome if outcome.group is None else outcome.group, []).append(outcome)
    return list(groups.values())


def _common_x(group: Sequence[Outcome]) -> Column:
    """All on one grid, so equal places have equal bits."""
    distinct = list({id(x): x for x in (outcome.table.columns[0].values for outcome in group)}.values())
    x = group[0].table.columns[0]
    return replace(x, values=np.unique(np.concatenate(distinct))) if distinct[1:] else x


def _is_same(x: Column, other: Column) -> bool:
    if x.heading != other.heading or x.values.dtype != other.values.dtype:
        return False
    return x.values is other.values or np.array_equal(x.values, other.values)
