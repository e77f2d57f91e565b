"""Tables with the years or dates across the top, and a named series in each row, as statistical offices give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.formats.contents import Row
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.io.infer.cells import EMPTY, TEXT, TIME, VALUES, column_of, kind_of, text_of
from forewave.io.infer.roles import is_even, is_monotonic
from forewave.notes import Note
from forewave.progress import tracked

_YEAR = re.compile(r"(?:[A-Z]{1,2} ?)?(1[5-9]\d\d|2[01]\d\d)(?: ?(?:[\[(].*[\])]|\*+))?")  # 1990, FY1990, 1990 [YR1990]
_TITLES, _LABELS = 30, 12  # the most rows above the times, and cells before them


@dataclass(frozen=True)
class Across:
    """The times `x` stand in `row`, over the cells of `span`."""

    row: int
    span: slice
    x: Column


def times_across(rows: Sequence[Row], layout: Layout) -> Across | None:
    """Where the times are, if the first full row is a few labels and then times in order, with named rows below."""
    if layout.series_in == "columns":
        return None
    filled = [len(row) - list(row).count("") for row in rows[: 2 * _TITLES]]
    at = next((at for at, count in enumerate(filled[:_TITLES]) if count >= max(4, max(filled) / 2)), None)
    if at is None:
        return None
    cells = [text_of(cell) for cell in rows[at]]
    times = [index for index, cell in enumerate(cells) if _YEAR.fullmatch(cell) or kind_of(cell) == TIME]
    if len(times) < 3 or not 0 < times[0] <= _LABELS or times[-1] - times[0] >= len(times):
        return None
    span = slice(times[0], times[-1] + 1)
    others = cells[: span.start] + cells[span.stop :]
    below = [row for row in rows[at + 1 : at + _TITLES] if _has_values(row[span])]
    if any(kind_of(cell) in VALUES for cell in others) or not below:
        return None
    leads = [column_of([row[index] for row in below], layout) for index in range(span.start)]
    is_named = any(lead.problem and lead.labels and lead.problem.option is None for lead in leads)
    if not is_named and any(lead.is_dates or lead.problem or is_even(lead.values) for lead in leads):
        return None  # x runs down, and the years only name the columns
    if all(years := [_YEAR.fullmatch(cell) for cell in cells[span]]):
        x = Column("Year", np.array([float(year[1]) for year in years if year]))
    else:
        x = replace(column_of(rows[at][span], layout), name="Date")
    if x.problem:
        return Across(at, span, x) if x.problem.option == "date_order" else None
    # A first row of data may lie among the years by chance, but hardly in even steps or in a long ordered run.
    return Across(at, span, x) if is_even(x.values) or (is_monotonic(x.values) and len(times) > 5) else None


def _has_values(cells: Row) -> bool:
    kinds = list(islice(filter(EMPTY.__ne__, map(kind_of, cells)), 7))
    return 2 * kinds.count(TEXT) < len(kinds)


def table_across(rows: Sequence[Row], found: Across, layout: Layout, name: str, decimal: str | None) -> Table:
    span = found.span
    head, count = list(rows[found.row][span]), span.stop - span.start
    body = [row for row in rows[found.row + 1 :] if _has_values(row[span]) and list(row[span]) != head]
    check_size(count, len(body))
    columns = [
        replace(column_of([*row[span], *[""] * (span.stop - len(row))], layout, decimal), name=title)
        for row, title in zip(tracked(body), _names(body, span.start), strict=True)
    ]
    note = Note("The times run across the table, so each row was read as a series, and counts as a column.", "layout")
    return Table((found.x, *columns), name, (note,))


def _names(body: list[Row], count: int) -> list[str]:
    """From the first labels that differ, with as many more as it takes to tell the rows apart."""
    leads = [[text_of(row[index]) for row in body] for index in range(count)]
    leads.sort(key=lambda labels: not any(kind_of(label) == TEXT for label in labels[:50]))
    names = [""] * len(body)
    for labels in leads:
        longer = [" / ".join(filter(None, pair)) for pair in zip(names, labels, strict=True)]
        if len(set(longer)) > len(set(names)) or (len(body) == 1 and not names[0]):
            names = longer
    return [name or f"Column {number}" for number, name in enumerate(names, 2)]
