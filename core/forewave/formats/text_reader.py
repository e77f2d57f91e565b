"""Read delimited text. The first lines settle the layout, and `numpy.loadtxt` takes the bulk, block by block."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from forewave.errors import ForewaveError
from forewave.formats.cells import NUMBER, TEXT, VALUES, Cells, column_of, kind_of, quoted
from forewave.formats.dialect import COMMENT, ONE_COLUMN, Dialect, aligned, dialect_of
from forewave.formats.frame import SAMPLE, Frame, frame_of, runs_along_rows, table_of
from forewave.formats.heading import named
from forewave.formats.layout import Layout
from forewave.formats.limits import check_size
from forewave.progress import report, tracked
from forewave.table import Table

BLOCK = 1 << 17  # characters
_BROKEN_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|""){0,1000}"(?![^,;\t|\n])')
_LATER_SEGMENT = re.compile(r"\n\s?\nChannels[\t,].*\n(?:.*\n){0,20}?X_Value.*")
_REMARK = re.compile(r"[ \t]#(?: .*|[a-z].*)")
_SWAP = str.maketrans(",.", ".,")


def read(path: Path, layout: Layout) -> tuple[Table, ...]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(path.read_bytes(), cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise ForewaveError("It is neither text in a known encoding nor a known format. Save it as CSV in UTF-8.")
    return (parse(str(decoded), layout),)


def parse(text: str, layout: Layout) -> Table:
    text, notes = _tidied(text)
    first = _first_lines(text)
    kept = [index for index, line in enumerate(first) if not COMMENT.match(line)]
    lines = [_REMARK.sub("", first[index]) if first[index].lstrip()[:1].isdigit() else first[index] for index in kept]
    dialect = dialect_of(lines + _later_lines(text, sum(map(len, first)) + len(first)), layout)
    check_size(sum(line.count(dialect.separator) for line in lines) if dialect.separator != " " else 0, 1)
    rows = [dialect.split(line) for line in lines]
    if runs_along_rows(rows, layout):
        check_size(text.count(dialect.separator) if dialect.separator != " " else 0, 1)
        rows = [dialect.split(line) for line in text.split("\n") if not COMMENT.match(line)]
        return table_of(rows, layout.changed(series_in="rows"), decimal=dialect.decimal)
    frame = frame_of(rows)
    if frame is None or frame.start >= len(rows):
        return Table(())
    start = sum(len(line) + 1 for line in first[: kept[frame.start]])
    end, footer = _end(text, start, frame, dialect)
    body = _Body.like(lines[frame.start :], frame, dialect)
    head = _head(first[: kept[frame.start]], body)
    body = body.under(head)
    if (end - start) > 10**7:
        check_size(text.count("\n", start, end), body.width)
    check_size(0, body.width)
    blocks = [body.columns(text, *span) for span in _blocks(text, start, end)]
    columns = [
        column_of(_joined([block[index] for block in blocks]), layout, dialect.decimal)
        for index in tracked(range(body.width))
    ]
    return Table(named(columns, head), notes=notes + frame.notes + footer)


def _tidied(text: str) -> tuple[str, tuple[str, ...]]:
    """The text with one row a line."""
    text = text.removeprefix("\ufeff").rstrip("\0\x1a")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text[:4000])) > 2 + len(text[:4000]) // 50:
        raise ForewaveError("It is not text, nor a format that Forewave reads, or it is damaged. Save it as CSV.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", " ")
    if '"' in text[:BLOCK] and any(line.count('"') % 2 for line in _first_lines(text)):
        text = _BROKEN_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    if text.startswith("LabVIEW Measurement") and (names := text.find("\nX_Value")) > 0:
        rest, count = _LATER_SEGMENT.subn("", text[names:])
        if count:
            return text[:names] + rest, (f"The file's {count + 1:,} segments were joined end to end.",)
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


def _end(text: str, start: int, frame: Frame, dialect: Dialect) -> tuple[int, tuple[str, ...]]:
    """Where the data ends, and a note on what follows it."""
    end = len(text)
    while end > start and text[end - 1] == "\n":
        end -= 1
    tail = text[max(start, end - BLOCK) : end].split("\n")[1:][-SAMPLE:]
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


def _head(lines: list[str], body: "_Body") -> list[list[str]]:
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
    return rows[-1:]


@dataclass(frozen=True)
class _Body:
    """The lines of data. `model` is a typical one, and `numeric` says which of its cells are plain numbers."""

    dialect: Dialect
    model: str
    numeric: tuple[bool, ...]
    width: int
    longest: int
    spaced: bool  # whether empty lines merely set the rows apart

    @classmethod
    def like(cls, lines: list[str], frame: Frame, dialect: Dialect) -> "_Body":
        filled = [line for line in lines[:200] if line.strip()] or [""]
        rows = [dialect.split(line) for line in filled]
        lengths = [len(row) for row in rows]
        usual = max(set(lengths), key=lambda length: (lengths.count(length), length))
        width = max(usual, lengths[0]) if dialect.separator != "," or usual > 2 else usual
        numeric = []
        for cells in list(zip_longest(*rows[:30], fillvalue=""))[:width]:
            kinds = [kind_of(cell) for cell in cells]
            doubtful = dialect.decimal is None and any("." in cell or "," in cell for cell in cells)
            numeric.append(kinds.count(NUMBER) > kinds.count(TEXT) and not doubtful)
        numeric += [False] * (width - len(numeric))
        longest = max((len(cell) for row in rows for cell in row), default=0)
        spaced = width > 1 or sum(not line.strip() for line in lines[:200]) >= max(2, len(filled) - 1)
        return cls(dialect, filled[lengths.index(width)], tuple(numeric), width, longest, spaced)

    def names_in(self, line: str) -> list[str] | None:
        if self.width == 1 and self.dialect.separator in (" ", ONE_COLUMN):
            return [line.strip().strip('"')]
        cells = self.dialect.split(line)
        if self.dialect.separator == " " and len(cells) != self.width:
            phrases = r"\S+(?: \S+)*"
            tries = (re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", line), re.findall(phrases, line), line.split(","))
            fitting = next((cells for cells in tries if len(cells) == self.width), None)
            if fitting := fitting or aligned(line, self.model, phrases):
                return fitting
        if len(cells) == self.width - 1 and self.dialect.separator != "," and self.model[:1] == line[:1] == '"':
            return ["", *cells]  # R gives its row names no heading
        return cells if self.dialect.separator != " " or len(cells) == self.width else None

    def under(self, head: list[list[str]]) -> "_Body":
        """As wide as the names, since rows may leave out their last cells."""
        names = len(head[-1]) if head else 0
        if self.dialect.separator == "," and 1 < names < self.width <= 2 * names and self._is_split_at_commas():
            raise ForewaveError(
                f"It has {names} names, but {quoted(self.model)} has {self.width} cells: commas seem to stand both "
                "between numbers and inside them. Save it with semicolons or tabs between the columns."
            )
        extra = max(0, names - self.width) if self.width > 1 else 0
        return _Body(self.dialect, self.model, self.numeric, self.width + extra, self.longest, self.spaced)

    def _is_split_at_commas(self) -> bool:
        return bool(re.search(r"(?:^|,)-?\d+,(?:\d+|\d{3}\.\d+)(?:,|$)", self.model)) and self.model[-1] != ","

    def columns(self, text: str, start: int, end: int) -> list[Cells]:
        block = text[start:end]
        if any(mark in block for mark in "#%!`") or ("/" in block and "//" in block):
            block = "\n".join(_REMARK.sub("", line) for line in block.split("\n") if not COMMENT.match(line))
        if (found := self._plain(block)) or (found := self._plain(self._with_nan(block))):
            return found
        try:
            rows = [self._row(line) for line in block.split("\n") if not self.spaced or line.strip()]
        except _Misfit as misfit:
            line = misfit.args[0]
            number = text.count("\n", 0, max(start, text.find(f"\n{line}", start - bool(start)) + 1)) + 1
            if end == len(text) and block.endswith(line) and len(self.dialect.split(line)) < self.width:
                return self.columns(text, start, max(start, text.rfind("\n", start, end)))  # cut off
            raise ForewaveError(
                f"Line {number:,} ({quoted(line)}) has {len(self.dialect.split(line))} cells where others have "
                f"{len(self.numeric)}, so its columns are in doubt. Correct the line, or give the separator.",
                "separator",
            ) from None
        return [[row[index] for row in rows] for index in range(self.width)]

    def _with_nan(self, block: str) -> str:
        """The block with its commonest marks for a gap spelled as `loadtxt` wants them."""
        mark = self.dialect.separator
        block += "\n"
        for gap in ("NA",) if mark == " " else ("", "NA"):
            for after in (mark, mark, "\n"):
                block = block.replace(mark + gap + after, f"{mark}nan{after}")
        return block[:-1]

    def _plain(self, block: str) -> list[Cells] | None:
        """The columns, if the block holds nothing that needs care."""
        separator, swapped = self.dialect.separator, self.dialect.decimal == ","
        if not block.strip() or (swapped and separator == ","):
            return None
        if swapped:
            block = block.translate(_SWAP)
        if all(self.numeric) and "D" in block:
            block = block.replace("D", "E")
        size = max(32, min(self.longest + 8, 200))
        text = f"{'S' if block.isascii() else 'U'}{size}"
        lines = block.split("\n")
        try:
            found = np.loadtxt(
                lines,
                dtype=[("", float if numeric else text) for numeric in self.numeric],
                delimiter=None if separator == " " else separator,
                comments=None,
                quotechar='"' if '"' in block else None,
                ndmin=1,
            )
        except ValueError:
            return None
        if len(found) < len(lines) and (not self.spaced or len(found) != sum(map(bool, lines))):
            return None
        columns: list[Any] = [found[name] for name in found.dtype.names or ()]
        for index in (index for index, numeric in enumerate(self.numeric) if not numeric):
            longest = np.strings.str_len(columns[index]).max()
            if longest == size or ('"' in block and (np.strings.count(columns[index], '"') if text[0] == "U" else np.strings.count(columns[index], b'"')).any()):
                return None
            columns[index] = cells = columns[index].astype(f"{text[0]}{max(1, longest)}")
            if swapped:
                codes = cells.view(np.uint8 if text[0] == "S" else np.uint32)
                codes[(codes == ord(",")) | (codes == ord("."))] ^= ord(",") ^ ord(".")
        return columns + [np.zeros(len(found), "S1")] * (self.width - len(columns))

    def _row(self, line: str) -> list[str]:
        cells = self.dialect.split(line)
        if len(cells) == self.width:
            return cells
        has_values = bool(cells) and kind_of(cells[0]) != TEXT
        if has_values and any(kind_of(cell) in VALUES for cell in cells[self.width :]):
            raise _Misfit(line)
        if self.dialect.separator == " " and any(self.numeric[len(cells) :]):  # which cell is missing?
            if placed := aligned(line, self.model):
                cells = placed
            elif len(cells) > 1 and (has_values or not self.numeric[0]) and NUMBER in map(kind_of, cells):
                raise _Misfit(line)
        return (cells + [""] * self.width)[: self.width]


class _Misfit(Exception):
    """A line whose cells cannot be matched with the columns."""


def _joined(pieces: list[Cells]) -> Cells:
    if pieces and all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    lists = (
        (piece if piece.dtype.kind == "f" else piece.astype(str)).tolist() if isinstance(piece, np.ndarray) else piece
        for piece in pieces
    )
    return list(chain.from_iterable(lists))
