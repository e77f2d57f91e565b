"""Tables with the years or dates across the top, and a named series in each row, as statistical offices give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from operator import itemgetter

import numpy as np

from forewave.data.table import Column, Table
from forewave.io.formats.contents import Cell, Row
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.io.infer.cells import EMPTY, NUMBER, TEXT, TIME, VALUES, column_of, kind_of, text_of
from forewave.io.infer.dates import period_named
from forewave.io.infer.numerals import year_in
from forewave.io.infer.roles import is_even, is_monotonic
from forewave.notes import Note
from forewave.progress import tracked

_NUMBERED = re.compile(r"[A-Za-z]+[_ ]?(\d+)")  # d_1, V2, Week 3
_FEWEST_NUMBERED = 24  # fewer numbered columns are likelier channels than times
_TITLES, _LABELS = 30, 12  # the most rows above the times, and cells before them


@dataclass(frozen=True)
class Across:
    """The times `x` stand in `row`, over the cells at `places`."""

    row: int
    places: list[int]
    x: Column


def times_across(rows: Sequence[Row], layout: Layout) -> Across | None:
    """Where the times are, if the first full row is a few labels and then times in order, with named rows below."""
    if layout.series_in == "columns":
        return None
    filled = [len(row) - list(row).count("") for row in rows[: 2 * _TITLES]]
    at = next((at for at, count in enumerate(filled[:_TITLES]) if count >= max(4, max(filled) / 2)), None)
    if at is None:
        return None
    # Years may stand above their quarters or months, and then either row may be the first full one.
    tries = (
        _across(rows, row, _dated(rows[row - 1], rows[row]), layout) for row in (at + 1, at) if 0 < row < len(rows)
    )
    return next(filter(None, tries), None) or _across(rows, at, [text_of(cell) for cell in rows[at]], layout)


def _dated(years: Row, periods: Row) -> list[str]:
    """Each quarter or month as a date, with the last year that stands above or before it."""
    cells, year = [], None
    for above, own in zip_longest(years, periods, fillvalue=""):
        year = year_in(text_of(above)) or year
        month = year and period_named(text_of(own))
        cells.append(f"{year}-{month:02}" if month else "")
    return cells


def _times_among(cells: list[str]) -> list[int]:
    """The places of the dates, the years or the numbered names, whichever there are most of. Others head totals."""
    years = [at for at, cell in enumerate(cells) if year_in(cell)]
    dates = [at for at, cell in enumerate(cells) if kind_of(cell) == TIME and not cell.startswith("FY")]
    numbered = [at for at, cell in enumerate(cells) if at and _NUMBERED.fullmatch(cell)]
    return max(years, dates, numbered if len(numbered) >= _FEWEST_NUMBERED else [], key=len)


def _across(rows: Sequence[Row], at: int, cells: list[str], layout: Layout) -> Across | None:
    places = _times_among(cells)
    if len(places) < 3 or not 0 < places[0] <= _LABELS:
        return None
    steps = np.diff(places)  # each time may have a column for flags, and each year one for its total
    if steps.max() > 3 or any(kind_of(cell) in VALUES for cell in cells[: places[0]]):
        return None
    others = [cells[index] for index in set(range(places[0], len(cells))) - set(places)]
    below = [row for row in rows[at + 1 : at + _TITLES] if _has_values(_picked(row, places))]
    if any(kind_of(cell) in (NUMBER, TIME) and not year_in(cell) for cell in others) or not below:
        return None
    leads = [column_of([row[index] for row in below], layout) for index in range(places[0])]
    is_named = any(lead.problem and lead.labels and lead.problem.option is None for lead in leads)
    is_axis = [lead.is_dates or bool(lead.problem) or is_even(lead.values) for lead in leads]
    if not is_named and any(is_axis):
        return None  # x runs down, and the years only name the columns
    times = [cells[index] for index in places]
    if all(years := [year_in(cell) for cell in times]):
        x = Column("Year", np.array(years, float))
    elif all(numbers := [_NUMBERED.fullmatch(cell) for cell in times]):
        names = leads[0].labels
        if (
            len(names) < len(below)
            or not all(name[0].isalpha() for name in names)
            or sum(is_axis) > sum(bool(lead.labels) for lead in leads)
        ):
            return None  # channels, beside a label or an x
        x = Column("x", np.array([float(number[1]) for number in numbers if number]))
    else:
        x = replace(column_of(times, layout), name="Date")
    if x.problem:
        return Across(at, places, x) if x.problem.option == "date_order" else None
    # A first row of data may lie among the years by chance, but hardly in even steps or in a long ordered run.
    return Across(at, places, x) if is_even(x.values) or (is_monotonic(x.values) and len(places) > 5) else None


def _picked(row: Row, places: list[int]) -> list[Cell]:
    return list(itemgetter(*places)([*row, *[""] * (places[-1] + 1 - len(row))]))


def _has_values(cells: Row) -> bool:
    kinds = list(islice(filter(EMPTY.__ne__, map(kind_of, cells)), 7))
    return 2 * kinds.count(TEXT) < len(kinds)


def table_across(rows: Sequence[Row], found: Across, layout: Layout, name: str, decimal: str | None) -> Table:
    places = found.places
    head = _picked(rows[found.row], places)
    body = [row for row in rows[found.row + 1 :] if _has_values(cells := _picked(row, places)) and cells != head]
    check_size(len(places), len(body))
    columns = [
        replace(column_of(_picked(row, places), layout, decimal), name=title)
        for row, title in zip(tracked(body), _names(body, places[0]), strict=True)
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
