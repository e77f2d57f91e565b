"""Read delimited text. The first lines settle the layout, and the last ones where the data ends."""

import re
from collections.abc import Iterator

from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.formats.foreign import refuse_foreign
from forewave.io.formats.layout import Layout
from forewave.io.formats.limits import MOST_VALUES, check_size
from forewave.io.infer.across import times_across
from forewave.io.infer.cells import column_of
from forewave.io.infer.dialect import COMMENT, REMARK, Dialect, dialect_of
from forewave.io.infer.frame import SAMPLE, Frame, frame_of, runs_along_rows, table_of
from forewave.io.infer.heading import named
from forewave.io.infer.text_body import Body, joined
from forewave.notes import Note
from forewave.progress import report, tracked

BLOCK = 1 << 17  # characters
_GLANCE = 100_000  # characters looked at, at either end
_BROKEN_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|""){0,1000}"(?![^,;\t|\n])')
_LATER_SEGMENT = re.compile(r"\n\s?\nChannels[\t,].*\n(?:.*\n){0,20}?X_Value.*")


def parse(text: str, layout: Layout) -> Table:
    text, notes = _tidied(text)
    first = _first_lines(text)
    kept = [index for index, line in enumerate(first) if not COMMENT.match(line)]
    lines = [REMARK.sub("", first[index]) if first[index].lstrip()[:1].isdigit() else first[index] for index in kept]
    dialect = dialect_of(lines + _later_lines(text, sum(map(len, first)) + len(first)), layout)
    if len(text) > MOST_VALUES:  # refuse before any work; runs of spaces are counted once the width is known
        check_size(text.count("\n") + text.count(dialect.separator) * (dialect.separator != " ") - SAMPLE, 1)
    rows = [dialect.split(line) for line in lines]
    across = times_across(rows, layout)
    if across or runs_along_rows(rows, layout):
        rows = [dialect.split(line) for line in text.split("\n") if not COMMENT.match(line)]
        return table_of(rows, layout if across else layout.changed(series_in="rows"), decimal=dialect.decimal)
    frame = frame_of(rows)
    if frame is None or frame.start >= len(rows):
        return Table(())
    start = sum(len(line) + 1 for line in first[: kept[frame.start]])
    end, footer = _end(text, start, frame, dialect)
    body = Body.like(lines[frame.start :], dialect)
    head = _head(first[: kept[frame.start]], body)
    body = body.under(head)
    check_size(text.count("\n") if len(text) > MOST_VALUES else 0, body.width)
    blocks, count = [], 0
    for span in _blocks(text, start, end):
        blocks.append(body.columns(text, *span))
        check_size(count := count + len(blocks[-1][0]), body.width)
    if not body.spaced and text.find("\n\n", start, end) >= 0:
        notes += (
            Note("In a file of one column, an empty line is a gap. Delete it if no value is missing there.", "layout"),
        )
    columns = [
        column_of(joined([block[index] for block in blocks]), layout, dialect.decimal)
        for index in tracked(range(body.width))
    ]
    return Table(named(columns, head), notes=notes + dialect.notes + frame.notes + footer)


def _tidied(text: str) -> tuple[str, tuple[Note, ...]]:
    """The text with one row a line."""
    text = text.removeprefix("\ufeff").rstrip("\0\x1a")
    refuse_foreign(text)
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4000])) > 2 + len(text[:4000]) // 50:
        raise ForewaveError("It is not text, nor a format that Forewave reads, or it is damaged. Save it as CSV.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", " ")
    if text.startswith("[") and text.rstrip().endswith("]") and text.count("[") == 1:  # a list, as programs print it
        text = "\n".join(text.strip("[] \n").replace(",", " ").split())
    if '"' in text[:_GLANCE] and any(line.count('"') % 2 for line in _first_lines(text)):
        text = _BROKEN_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    if text.startswith("LabVIEW Measurement") and (names := text.find("\nX_Value")) > 0:
        rest, count = _LATER_SEGMENT.subn("", text[names:])
        if count:
            return text[:names] + rest, (Note(f"The file's {count + 1:,} segments were joined end to end.", "layout"),)
    return text, ()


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
    """The rows above the data. A comment gives the names only if nothing else does, and it fits the columns."""
    lines = [line for line in lines if line.strip(" #%!/`\t") and not re.fullmatch(r"(?i)\W*sep=.\W*|```\w*", line)]
    plain = [line for line in lines if not COMMENT.match(line)]
    if plain:
        return [body.names_in(line) or [line] for line in plain[-60:]]
    lines = [COMMENT.sub(lambda mark: " " * len(mark[0]), line, count=1) for line in lines[-2:]]
    rows = [body.names_in(line) or [] for line in lines]
    if not rows or len(rows[-1]) != body.width or re.search(r": |=", lines[-1]):
        return []
    if len(rows[0]) == body.width and not all(rows[-1]) and len(rows) == 2:  # names that take two lines
        return [[" ".join(words) for words in zip(*rows, strict=True)]]
    return [row for row in rows if len(row) == body.width]
