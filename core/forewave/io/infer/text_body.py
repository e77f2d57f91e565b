"""The data lines of a text file, a block at a time: `numpy.loadtxt` takes each block that needs no care."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, cast

import numpy as np

from forewave.data.axis import DATES
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.io.infer.cells import NUMBER, TEXT, VALUES, Cells, kind_of, quoted
from forewave.io.infer.dates import is_iso
from forewave.io.infer.dialect import COMMENT, ONE_COLUMN, REMARK, Dialect, aligned

# Each mark for a gap has its own spelling of NaN, so that a column of text can have its words back.
_GAPS = {
    "NA": "+nan",
    "N/A": "+naN",
    "n/a": "+nAn",
    "#N/A": "+nAN",
    "null": "+Nan",
    "?": "+NaN",
    "": "+NAn",
    ".": "+NAN",
}
_SWAP = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Body:
    """The lines of data. `model` is a typical one, and `numeric` says which of its cells are plain numbers."""

    dialect: Dialect
    model: str
    numeric: tuple[bool, ...]
    width: int
    longest: int
    spaced: bool  # whether empty lines merely set the rows apart

    @classmethod
    def like(cls, lines: list[str], dialect: Dialect) -> "Body":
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
        if self.dialect.separator == "\t" and len(cells) == 1 and len(line.split()) == len(self.model.split()) > 1:
            return re.split(r"\s{2,}", line.strip())  # names that are lined up with spaces
        if self.dialect.separator == " " and len(cells) == self.width + 1 and cells[-1] == "|":
            return cells[:-1]
        if self.dialect.separator == " " and len(cells) != self.width:
            if (clock := re.search(r"\d\s+\d\d?:\d\d", self.model)) and len(cells) == self.width - 1:
                at = len(self.model[: clock.start() + 1].split())  # a date and its time share a name
                return [*cells[:at], "", *cells[at:]]
            phrases = r"\S+(?: \S+)*"
            patterns = (r"\S+(?: [(\[][^)\]]*[)\]])?", phrases, r'"([^"]*)"')
            tries = (*(re.findall(pattern, line) for pattern in patterns), line.split(","))
            fitting = next((cells for cells in tries if len(cells) == self.width), None)
            if fitting := fitting or aligned(line, self.model, phrases):
                return fitting
        if len(cells) == self.width - 1 and self.dialect.separator != "," and self.model[:1] == line[:1] == '"':
            return ["", *cells]  # R gives its row names no heading
        return cells if self.dialect.separator != " " or len(cells) == self.width else None

    def under(self, head: list[list[str]]) -> "Body":
        """As wide as the names, since rows may leave out their last cells."""
        names = len(head[-1]) if head else 0
        is_short = 1 < names < self.width <= 2 * names and NUMBER not in map(kind_of, head[-1])
        if self.dialect.separator == "," and is_short and self._is_split_at_commas():
            raise ForewaveError(
                f"It has {names} names, but {quoted(self.model)} has {self.width} cells: commas seem to stand both "
                "between numbers and inside them. Save it with semicolons or tabs between the columns."
            )
        extra = max(0, names - self.width) if self.width > 1 else 0
        return replace(self, width=self.width + extra)

    def _is_split_at_commas(self) -> bool:
        return bool(re.search(r"(?:^|,)-?\d+,(?:\d+|\d{3}\.\d+)(?:,|$)", self.model)) and self.model[-1] != ","

    def whole(self, path: Path, encoding: str, skipped: int, last: str) -> list[Cells] | None:
        """The columns of a file that holds only numbers and ISO dates after `skipped` lines. `last` is its end."""
        ends = zip_longest(*map(self.dialect.split, (self.model, last.rpartition("\n")[2])), fillvalue="")
        dated = [index for index, cells in enumerate(ends) if all(map(is_iso, cells))]
        types = self._types(True, dated)
        if self.dialect.decimal == "," or sum(self.numeric) + len(dated) < len(self.numeric):
            return None
        found = self._loaded(last.split("\n"), types) and self._loaded(
            path.absolute(), types, skiprows=skipped, encoding=encoding
        )
        check_size(len(found[0]) if found else 0, self.width)
        return found or None

    def columns(self, text: str, start: int, end: int) -> list[Cells]:
        block = text[start:end]
        if any(mark in block for mark in "#%!`") or ("/" in block and "//" in block):
            block = "\n".join(REMARK.sub("", line) for line in block.split("\n") if not COMMENT.match(line))
        if found := self._plain(block):
            return found
        if found := self._plain(self._with_nan(block)):
            return [_without_nan(cells) for cells in found]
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
        for gap, nan in _GAPS.items():
            if mark == " " and gap in ("", "."):
                continue
            for after in (mark, mark, "\n") if gap[:1] in block and mark + gap in block else ():
                block = block.replace(mark + gap + after, mark + nan + after)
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
        lines = block.split("\n")
        found = self._loaded(lines, self._types(block.isascii()), has_quotes='"' in block)
        if found and len(found[0]) < len(lines) and (not self.spaced or len(found[0]) != sum(map(bool, lines))):
            return None
        return found

    def _types(self, is_ascii: bool, dated: Sequence[int] = ()) -> np.dtype[Any]:
        text = f"{'S' if is_ascii else 'U'}{max(24, min(self.longest + 5, 200))}"
        return np.dtype([("", float if own else DATES if at in dated else text) for at, own in enumerate(self.numeric)])

    def _loaded(
        self, lines: Any, types: np.dtype[Any], *, has_quotes: bool = False, **where: Any
    ) -> list[Cells] | None:
        """The columns of a list of lines or of a file, if `numpy.loadtxt` takes them."""
        separator = None if self.dialect.separator == " " else self.dialect.separator
        quote = '"' if has_quotes else None
        try:
            found = np.loadtxt(lines, types, None, separator, quotechar=quote, ndmin=1, **where)
        except ValueError:
            return None
        columns: list[Any] = [found[name] for name in found.dtype.names or ()]
        for index in (index for index, column in enumerate(columns) if column.dtype.kind in "SU"):
            codes = columns[index][:, None].view(np.uint8 if columns[index].dtype.kind == "S" else np.uint32)
            longest = int(np.strings.str_len(columns[index]).max())
            if longest == codes.shape[1] or (has_quotes and (codes == ord('"')).any()):
                return None  # a cell was cut short, or its quotes were not understood
            if self.dialect.decimal == ",":
                codes[(codes == ord(",")) | (codes == ord("."))] ^= ord(",") ^ ord(".")
            columns[index] = columns[index].astype((columns[index].dtype.type, max(1, longest)))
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


def _without_nan(cells: Any) -> Cells:
    if cells.dtype.kind in "SU":
        for gap, nan in _GAPS.items():
            cells[cells == cells.dtype.type(nan)] = gap
    return cast(Cells, cells)


class _Misfit(Exception):
    """A line whose cells cannot be matched with the columns."""


def joined(pieces: list[Cells]) -> Cells:
    if pieces and all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    lists = (
        (piece if piece.dtype.kind == "f" else piece.astype(str)).tolist() if isinstance(piece, np.ndarray) else piece
        for piece in pieces
    )
    return list(chain.from_iterable(lists))
