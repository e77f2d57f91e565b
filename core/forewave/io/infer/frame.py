"""Where the data lies among a file's rows, between its titles and its footers, and which way it runs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from operator import itemgetter

import numpy as np

from forewave.data.table import Table
from forewave.io.formats.contents import Cell, Row
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import check_size
from forewave.io.infer.across import table_across, times_across
from forewave.io.infer.cells import ALONG_ROWS, EMPTY, NUMBER, TEXT, TIME, VALUES, column_of, kind_of, quoted, text_of
from forewave.io.infer.heading import named
from forewave.io.infer.numerals import number_in
from forewave.io.infer.spacing import grid_of
from forewave.notes import Note
from forewave.progress import tracked
from forewave.wording import counted

SAMPLE = 1000  # the data must begin within this many rows
_WIDEST = 40  # cells of a row that are looked at
_SUMMARY = re.compile(r"(?i)(grand |sub)?(totals?|sum|summe|mean|average|avg|median|min|max|count|std\w*)\b")


def kinds_of(row: Row) -> str:
    return "".join(map(kind_of, row[:_WIDEST]))


def _count(kinds: str) -> int:
    return sum(map(kinds.count, VALUES))


def _is_blank(row: Row) -> bool:
    return row.count("") == len(row) or not any(map(text_of, row))


@dataclass(frozen=True)
class Frame:
    """The data begins at row `start`, and its rows typically hold these `kinds` of cell."""

    start: int
    kinds: str
    notes: tuple[Note, ...] = ()

    @property
    def key(self) -> int:
        """The first column of values."""
        return min(self.kinds.index(kind) for kind in VALUES if kind in self.kinds)

    def holds(self, kinds: str) -> bool:
        """Whether a row is data, if perhaps with a gap or a stray word."""
        own = kinds[self.key : self.key + 1]
        return own == self.kinds[self.key] or (own == EMPTY and TEXT not in kinds[: self.key] and self.fits(kinds))

    def fits(self, kinds: str) -> bool:
        """Whether a row has values, and nothing else in their columns or in the empty ones before them."""
        pairs = list(zip(self.kinds, kinds, strict=False))
        checked = [
            (usual, own)
            for at, (usual, own) in enumerate(pairs)
            if usual in VALUES or (usual == EMPTY and at < self.key)
        ]
        return all(own in (usual, EMPTY) for usual, own in checked) and any(own in VALUES for _, own in checked)

    def is_names(self, kinds: str) -> bool:
        return all(kinds[at : at + 1] == TEXT for at, usual in enumerate(self.kinds) if usual in VALUES)

    def keyless(self, kinds: str) -> str:
        return kinds[: self.key] + EMPTY + kinds[self.key + 1 :]

    def footer(self, tail: Sequence[Row]) -> tuple[int, tuple[Note, ...]]:
        """How many of the last rows are not data, and a note if they say anything."""
        end = len(tail)
        for at in range(max(1, end - 30, end * 2 // 3), end):  # a small table of its own, such as a summary
            follows_break = _is_blank(tail[at - 1]) and not any(map(_is_blank, tail[max(0, at - 4) : at - 2]))
            if follows_break and kinds_of(tail[at])[self.key : self.key + 1] == TEXT:
                end = at
                break
        while end and (not self.holds(kinds_of(tail[end - 1])) or self._is_summary(tail, end - 1)):
            end -= 1
        said = [" ".join(map(text_of, row)) for row in tail[end:] if kinds_of(row).strip()]
        if not said:
            return len(tail) - end, ()
        note = f"Left out {counted(len(said), 'row')} below the data, from {quoted(said[0])}."
        return len(tail) - end, (Note(note, "rows-left-out"),)

    def _is_summary(self, rows: Sequence[Row], at: int) -> bool:
        """Whether a row is labelled as a total or the like. A label that comes often names a series."""
        return any(
            _SUMMARY.match(text_of(label)) and sum(label in row[index : index + 1] for row in rows) < 3
            for index, label in enumerate(rows[at][: self.key])
        )


def frame_of(rows: Sequence[Row]) -> Frame | None:
    """The frame of a table that begins with these rows; None if they hold no values."""
    kinds = [kinds_of(row) for row in rows]
    runs = [(own, len(list(run))) for own, run in groupby(filter(str.strip, kinds), str.rstrip) if _count(own)]
    if not runs:
        return None
    # Settings above the data also come in runs, but these begin with a word.
    usual, _ = max(reversed(runs), key=lambda run: run[1] * _count(run[0]) * (1 if run[0].lstrip()[0] == TEXT else 4))
    frame = Frame(0, usual)
    used = [index for index, own in enumerate(kinds) if own.strip()]
    needed = frame.key + min(2, _count(usual))  # a lone number above wider rows is their count
    fit = {own for own in set(kinds) if len(own) >= needed and frame.fits(own)}
    fitting = [at for at, index in enumerate(used) if kinds[index] in fit]

    def is_setting(at: int) -> bool:
        """Whether names follow so soon that this row is still part of the heading."""
        soon = used[at + 1 : min(at + 3, len(used) - 2)]
        if len(usual) == 1:
            return at == 0 and any(kinds[index] == TEXT for index in soon[:1])
        return any(kinds[index].count(TEXT) > 1 and not _count(kinds[index]) for index in soon)

    start = used[next((at for at in fitting if not is_setting(at)), fitting[-1] if fitting else 0)]
    while start and len(kinds[start - 1]) >= needed and (frame.holds(kinds[start - 1]) or _is_gap(rows[start - 1])):
        start -= 1
    if not any(frame.is_names(own) for own in kinds[:start]):
        # Titles may hold numbers too, such as a latitude and a longitude, but far fewer than the data below them.
        short = next((at for at, own in enumerate(kinds[start:]) if len(own) >= len(usual) - 1), 0)
        start += short if short <= 3 and len({len(own) for own in kinds[start + short : start + 8]}) == 1 else 0
    if start > 1 and frame.is_names(kinds[start - 2]) and frame.fits(frame.keyless(kinds[start - 1])):
        start -= 1  # under the names, so data with a stray word for its x
    if _numbers_columns(rows[start]) and all(own[:1] != EMPTY for own in kinds[start + 1 : start + 3]):
        start += 1
    elif start == 0 and _only_counts(rows[0], rows[1:50]):
        return Frame(
            1, usual, (Note("The first row only numbers the columns, and was taken as their heading.", "layout"),)
        )
    skipped = any(used[at] < start - 1 for at in fitting)
    note = Note(f"The {counted(start, 'row')} above the data were taken as its heading.", "layout")
    return Frame(start, usual, (note,) * skipped)


def _is_gap(row: Row) -> bool:
    return not kinds_of(row).strip() and any(letter.isalpha() for cell in row[:_WIDEST] for letter in text_of(cell))


def _numbers_columns(row: Row) -> bool:
    """Whether this is the heading that pandas gives to nameless columns."""
    return len(row) > 1 and [text_of(cell) for cell in row] == ["", *map(str, range(len(row) - 1))]


def _only_counts(row: Row, below: Sequence[Row]) -> bool:
    """The same heading without an index, 0, 1, ..., which is no data if the decimals below do not go on from it."""
    if not row or [text_of(cell) for cell in row] != list(map(str, range(len(row)))):
        return False
    columns = [[number_in(text_of(cell), ".") for cell in cells] for cells in zip(*below, strict=False)]
    if (
        len(below) < 5
        or not all(isinstance(cell, str) and "." in cell for cell in below[0])
        or not all(map(all, columns))
    ):
        return False
    values = np.array([[number[0] for number in column if number] for column in columns])
    heads, reach = np.arange(len(values)), 2 * np.abs(np.diff(values)).max(axis=1)
    apart = (heads < values.min(axis=1) - reach) | (heads > values.max(axis=1) + reach)
    return len(row) > 2 or bool(apart.any()) or values[0, 0] == 0


def runs_along_rows(rows: Sequence[Row], layout: Layout) -> bool:
    """Whether each series is a row: the table is wider than long, and has neither names above nor an x column."""
    if layout.series_in:
        return layout.series_in == "rows"
    width = max(map(len, rows), default=0)
    if width < 4 or sum(len(row) >= width / 2 for row in rows) >= width:
        return False
    wide = [row for row in rows if sum(cell != "" for cell in row) >= max(3, width / 2)]
    if not wide or 2 * _count(kinds_of(wide[0][1:])) < len(wide[0][1:_WIDEST]):
        return False
    margin = next(index for index in range(width) if any(row[index : index + 1] not in ([], [""]) for row in wide))
    down = [row[margin] for row in wide if len(row) > margin]
    if len(wide) > 3 and _is_axis(down[1:], layout):
        return False
    labelled = all(kind_of(cell) == TEXT for cell in down[1:] or down)
    return (
        labelled or _is_axis(wide[0][margin + 1 : SAMPLE], layout) or width > (3 if len(wide) < 4 else 10) * len(wide)
    )


def _is_axis(cells: Sequence[Cell], layout: Layout) -> bool:
    if len(cells) > 2 and all(kind_of(cell) == TIME for cell in cells[:3]):
        return True
    x = column_of(cells, layout).values
    x = x[np.isfinite(x)]
    return len(x) > 2 and kind_of(cells[0]) == NUMBER and bool(grid_of(x) or grid_of(x[::-1]))


def table_of(rows: Sequence[Row], layout: Layout, name: str = "", decimal: str | None = None) -> Table:
    """The table in a sheet's rows. It has no columns if they hold no values."""
    if across := times_across(rows, layout):
        return table_across(rows, across, layout, name, decimal)
    notes: tuple[Note, ...] = ()
    if runs_along_rows(rows[:SAMPLE], layout):
        rows = [row for row in rows if not _is_blank(row[1:])]
        check_size(max(map(len, rows), default=0), len(rows))
        rows = list(zip_longest(*rows, fillvalue=""))
        notes = (ALONG_ROWS,)
    frame = frame_of(rows[:SAMPLE])
    if frame is None:
        return Table((), name)
    end = len(rows)
    while _is_blank(rows[end - 1]):
        end -= 1
    cut, footer = frame.footer(rows[max(frame.start + 1, end - SAMPLE) : end])
    body = rows[frame.start : end - cut]
    widths = set(map(len, body))
    width = max(widths, default=0)
    check_size(len(body), width)
    if len(widths) > 1:
        body = [[*row, *[""] * (width - len(row))] for row in body]
    columns = [column_of(list(map(itemgetter(index), body)), layout, decimal) for index in tracked(range(width))]
    return Table(named(columns, rows[: frame.start]), name, notes + frame.notes + footer)
