"""Read delimited text. The first lines settle the layout, and the last ones where the data ends."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.foreign import refuse_foreign
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import MOST_VALUES, check_size
from forewave.io.formats.text import TextFile
from forewave.io.infer.across import times_across
from forewave.io.infer.cells import TEXT, Cells, column_of, kind_of, spread, text_of
from forewave.io.infer.dates import is_iso
from forewave.io.infer.dialect import COMMENT, REMARK, Dialect, dialect_of
from forewave.io.infer.frame import SAMPLE, Frame, frame_of, kinds_of, runs_along_rows, table_of
from forewave.io.infer.heading import named
from forewave.io.infer.printed import tabulated
from forewave.io.infer.text_body import Body, joined
from forewave.notes import Note
from forewave.progress import report, tracked

BLOCK = 1 << 17  # characters
_GLANCE = 100_000  # characters looked at, at either end
_FEW_BYTES, _MANY_BYTES = (
    300_000,
    80_000_000,
)  # one call of loadtxt cannot be cancelled, so a longer file goes in blocks
_PROSE = "It seems to be a document, a log or a program: its numbers form no table. Save the data alone as CSV."
_BROKEN_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|""){0,1000}"(?![^,;\t|\n])')
_LATER_SEGMENT = re.compile(r"\n\s?\nChannels[\t,].*\n(?:.*\n){0,20}?X_Value.*")


@dataclass(frozen=True)
class _Plan:
    """How to read the data of a text: it lies from `start` to `end`, below `skipped` lines."""

    body: Body
    head: list[list[str]]
    comments: list[str]
    start: int
    end: int
    skipped: int
    notes: tuple[Note, ...]

    def table(self, cells: list[Cells], layout: Layout, notes: tuple[Note, ...] = ()) -> Table:
        columns = [column_of(own, layout, self.body.dialect.decimal) for own in tracked(cells)]
        typical = [*self.body.dialect.split(self.body.model), *[""] * len(cells)]
        columns = list(map(_with_example, columns, cells, typical))
        return Table(named(columns, self.head, self.comments), notes=notes + self.notes)


def _with_example(column: Column, cells: Cells, typical: str) -> Column:
    """Dates and codes such as 007 keep a cell that shows their form. A date's day must differ from its month."""
    if re.fullmatch(r"0\d+", typical := typical.strip()):
        return replace(column, example=(typical, float(typical)))
    if not column.is_dates:
        return column
    if is_iso(typical):
        return replace(column, example=(typical, None))
    days = column.values[:: (stride := len(cells) // 1000 + 1)].astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    row = stride * int(np.argmax(~np.isnat(days) & ((days - months).astype(np.int64) != months.astype(np.int64) % 12)))
    return replace(column, example=(text_of(cells[row]), column.values[row]))


def parse_file(file: TextFile, layout: Layout) -> Table:
    """`numpy.loadtxt` is a third faster on a file than on lines, so it gets any file whose ends show only plain rows.

    If it meets anything else in between, the file is read again with care.
    """
    if _FEW_BYTES < file.path.stat().st_size < _MANY_BYTES:
        with suppress(ForewaveError):
            ends, encoding = file.ends(layout.encoding)
            text = _with_newlines(ends)
            plan = _plan(text, layout) if _tidied(text)[0] == text and text.count("\n") > 100 else None
            is_plain = isinstance(plan, _Plan) and plan.start < len(text) // 4 and not text[plan.end :].strip("\n")
            if isinstance(plan, _Plan) and is_plain and (plan.body.spaced or not file.has_empty_line()):
                last = text[text.rfind("\n", 0, plan.end - 2000) + 1 : plan.end]
                if cells := plan.body.whole(file.path, encoding, plan.skipped, last):
                    return plan.table(cells, layout)
    return parse(file.text(layout.encoding), layout)


def parse(text: str, layout: Layout) -> Table:
    text, notes = _tidied(_with_newlines(text))
    plan = _plan(text, layout)
    if isinstance(plan, Table):
        return plan
    body = plan.body
    if not body.spaced and text.find("\n\n", plan.start, plan.end) >= 0:
        advice = "In a file of one column, an empty line is a gap. Delete it if no value is missing there."
        notes += (Note(advice, "layout"),)
    blocks, count = [], 0
    for span in _blocks(text, plan.start, plan.end):
        blocks.append(body.columns(text, *span))
        check_size(count := count + len(blocks[-1][0]), body.width)
    return plan.table([joined([block[index] for block in blocks]) for index in range(body.width)], layout, notes)


def _plan(text: str, layout: Layout) -> _Plan | Table:
    """The plan, or the table itself if its series run along the rows."""
    first = _first_lines(text)
    kept = [index for index, line in enumerate(first) if not COMMENT.match(line)]
    lines = [REMARK.sub("", first[index]) if first[index].lstrip()[:1].isdigit() else first[index] for index in kept]
    dialect = dialect_of(lines + _later_lines(text, sum(map(len, first)) + len(first)), layout)
    if len(text) > MOST_VALUES:  # refuse before any work; runs of spaces are counted once the width is known
        check_size(text.count("\n") + text.count(dialect.separator) * (dialect.separator != " ") - SAMPLE, 1)
    rows = [dialect.split(line) for line in lines]
    across = times_across(rows, layout)
    if across or runs_along_rows(rows, layout):
        if not across and not layout.series_in and 2 * sum(map(_words, rows)) > sum(map(len, rows)):
            raise ForewaveError(_PROSE)
        rows = [dialect.split(line) for line in text.split("\n") if not COMMENT.match(line)]
        return table_of(rows, layout if across else layout.changed(series_in="rows"), decimal=dialect.decimal)
    frame = frame_of(rows)
    if frame is None or frame.start >= len(rows):
        return Table(())
    if not layout.separator and _is_prose(rows, frame, dialect):
        raise ForewaveError(_PROSE)
    start = sum(len(line) + 1 for line in first[: kept[frame.start]])
    end, footer = _end(text, start, frame, dialect)
    body = Body.like(lines[frame.start :], dialect)
    head = _head(first[: kept[frame.start]], body)
    body = body.under(head)
    check_size(text.count("\n") if len(text) > MOST_VALUES else 0, body.width)
    comments = [line for line in first[: kept[frame.start]] if COMMENT.match(line) or dialect.separator == " "]
    return _Plan(body, head, comments, start, end, kept[frame.start], dialect.notes + frame.notes + footer)


def _words(row: list[str]) -> int:
    return sum(kind_of(cell) == TEXT for cell in spread(row, 20)) * len(row) // max(1, len(spread(row, 20)))


def _is_prose(rows: list[list[str]], frame: Frame, dialect: Dialect) -> bool:
    """Whether the numbers are only strays among words: a table's rows come together, and are alike."""
    others = sum(any(row) for row in rows[: frame.start])
    below = [kinds_of(row) for row in rows[frame.start : frame.start + 200] if any(row)]
    held = [at for at, kinds in enumerate(below) if frame.holds(kinds)]
    count, after = len(held), len(below) - held[-1] - 1 if held else 0
    others += len(below) - count
    if count < 3:
        return others > 2
    if 2 * count < len(below) - after or after > 10 + 3 * count:
        return True
    is_wordy = dialect.separator == " " and 2 * frame.kinds.count(TEXT) > len(frame.kinds)
    return is_wordy and (others > count or sum(below[at] == frame.kinds for at in held) < 0.7 * count)


def _with_newlines(text: str) -> str:
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text.removeprefix("\ufeff"), final=True)


def _tidied(text: str) -> tuple[str, tuple[Note, ...]]:
    """The text with one row a line."""
    text = text.rstrip("\0\x1a")
    refuse_foreign(text)
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4000])) > 2 + len(text[:4000]) // 50:
        raise ForewaveError("It is not text, nor a format that Forewave reads, or it is damaged. Save it as CSV.")
    text = text.replace("\0", " ")
    if text.startswith("[") and text.rstrip().endswith("]") and text.count("[") == 1:  # a list, as programs print it
        text = "\n".join(text.strip("[] \n").replace(",", " ").split())
    if '"' in text[:_GLANCE] and any(line.count('"') % 2 for line in _first_lines(text)):
        text = _BROKEN_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    if text.startswith("LabVIEW Measurement") and (names := text.find("\nX_Value")) > 0:
        rest, count = _LATER_SEGMENT.subn("", text[names:])
        if count:
            return text[:names] + rest, (Note(f"The file's {count + 1:,} segments were joined end to end.", "layout"),)
    return tabulated(text, [line for line in _first_lines(text) if not COMMENT.match(line)]), ()


def _first_lines(text: str) -> list[str]:
    """The lines up to the last of the first `SAMPLE` that are not comments."""
    lines: list[str] = []
    start, wanted = 0, SAMPLE
    while wanted and start < len(text):
        end = text.find("\n", start) % (len(text) + 1)
        lines.append(text[start:end])
        wanted -= len(lines) > 50 * SAMPLE or not COMMENT.match(lines[-1])
        start = end + 1
    return lines


def _later_lines(text: str, start: int) -> list[str]:
    """Lines from all through the rest of the text."""
    pieces = (text[at : at + 2000].split("\n", 2) for at in range(start, len(text), max(2000, len(text) // 200)))
    return [piece[1] for piece in pieces if len(piece) > 2 and not COMMENT.match(piece[1])]


def _end(text: str, start: int, frame: Frame, dialect: Dialect) -> tuple[int, tuple[Note, ...]]:
    """Where the data ends, and a note on what follows it."""
    end = len(text)
    while end > start and text[end - 1] == "\n":
        end -= 1
    tail = text[max(start, end - _GLANCE) : end].split("\n")[1:][-SAMPLE:]
    rows = [[] if COMMENT.match(line) else dialect.split(line) for line in tail]
    if end == len(text) and len(rows) > 1 and len(rows[-1]) == 1 < len(rows[-2]):
        rows[-1] = [f"{tail[-1]}..."]  # the file was cut off within this line
    cut, notes = frame.footer(rows)
    return end - sum(len(line) + 1 for line in tail[len(tail) - cut :]), notes


def _blocks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    at = start
    while at < end:
        report((at - start) / (end - start))
        stop = text.find("\n", at + BLOCK, end) % (end + 1)
        yield at, stop
        at = stop + 1


def _head(lines: list[str], body: Body) -> list[list[str]]:
    """The rows above the data. A last comment gives the names if it fits the columns, and no other line does."""
    lines = [line for line in lines if line.strip(" #%!/`\t") and not re.fullmatch(r"(?i)\W*sep=.\W*|```\w*", line)]
    plain = [line for line in lines if not COMMENT.match(line)]
    rows = [body.names_in(line) or [line] for line in plain[-60:]]
    is_named = rows and (len(rows[-1]) == body.width or not COMMENT.match(lines[-1]))
    return rows if is_named else rows + _commented_names(lines, body)


def _commented_names(lines: list[str], body: Body) -> list[list[str]]:
    lines = [COMMENT.sub(lambda mark: " " * len(mark[0]), line, count=1) for line in lines[-2:] if COMMENT.match(line)]
    rows = [body.names_in(line) or [] for line in lines]
    if not rows or len(rows[-1]) != body.width or re.search(r": |=", lines[-1]):
        return []
    if len(rows[0]) == body.width and not all(rows[-1]) and len(rows) == 2:  # names that take two lines
        return [[" ".join(words) for words in zip(*rows, strict=True)]]
    return [row for row in rows if len(row) == body.width]
