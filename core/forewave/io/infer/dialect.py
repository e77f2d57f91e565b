"""How the lines of a text file split into cells."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from forewave.errors import ForewaveError
from forewave.io.formats.layout import DECIMALS, SEPARATORS, Layout
from forewave.io.infer.cells import EMPTY, TEXT, kind_of, quoted, spread
from forewave.io.infer.numerals import decimal_of, number_in, thousands_of
from forewave.io.infer.spacing import grid_of
from forewave.notes import Note

COMMENT = re.compile(r"[ \t]*(?:#(?!(?:N/A|NV|[A-Z/0]+[!?]|##+)(?:$|[,;\t|]| +[-\d#]))|%|!|//|```)")
REMARK = re.compile(r"[ \t]#[ a-z].*")  # a comment after the data on a line
ONE_COLUMN = "\x1f"  # a separator that no line holds
_FUSED = re.compile(r"(?<![\w.:/])(\d*\.\d+(?:[ED][-+]\d\d)?)(?=-\d*\.\d+(?![\d.]))")  # a minus fills a fixed width
_WORDS = re.compile(r'"[^"]*"|[^ \t]+')


@dataclass(frozen=True)
class Dialect:
    """A space as `separator` stands for any run of white space. `decimal` is None while nothing proves it."""

    separator: str
    decimal: str | None = None
    notes: tuple[Note, ...] = ()

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            line = _FUSED.sub(r"\1 ", line) if "-" in line else line
            return [word.strip('"') for word in _WORDS.findall(line)] if '"' in line else line.split()
        if '"' in line:
            try:
                return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            except csv.Error:
                pass  # a cell of absurd length
        return line.split(self.separator)


def aligned(line: str, model: str, words: str = r"\S+") -> list[str] | None:
    """The words of a line under the columns of a fixed-width `model` line, if each stands under just one."""
    if "  " not in line or len(model) > 2000:
        return None
    spans = [word.span() for word in re.finditer(r"\S+", model)]
    cells = [""] * len(spans)
    for word in re.finditer(words, line):
        under = [at for at, (left, right) in enumerate(spans) if word.start() < right and left < word.end()]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = word[0]
    return cells


def dialect_of(lines: Sequence[str], layout: Layout) -> Dialect:
    """The dialect that finds most values in a sample of lines, without comments."""
    lines = [line[:2000] for line in lines if line.strip()]
    few = spread(lines, 40)
    if layout.separator:
        separator = SEPARATORS[layout.separator]
    else:
        present = [mark for mark in SEPARATORS.values() if any(mark in line.strip(" ") for line in few)]
        scores = {mark: _digits_read(few, mark) for mark in [*present, ONE_COLUMN]}
        best = max(scores.values())
        # Titles and settings may hold any mark, so one that splits most lines goes first.
        close = [
            mark for mark in scores if scores[mark] >= 0.9 * best and 2 * sum(mark in line for line in few) > len(few)
        ]
        separator = close[0] if close else max(scores, key=lambda mark: (scores[mark], mark == ONE_COLUMN))
        if (
            separator in ", "
            and scores[ONE_COLUMN] >= scores[separator] * 0.9
            and _is_one_column(lines, separator, layout)
        ):
            separator = ONE_COLUMN
        if separator == "\t" and _is_padded(few):
            separator = " "
    if layout.decimal:
        return Dialect(separator, DECIMALS[layout.decimal])
    rows = [Dialect(separator).split(line)[:40] for line in spread(lines)]
    cells = [cell for row in rows for cell in row if kind_of(cell) not in (EMPTY, TEXT)]
    decimal = decimal_of(cells)
    if (
        not decimal
        and separator in ";,"
        and (cell := next((cell for cell in cells if "," in cell and number_in(cell, ".")), ""))
    ):
        decimal = "," if separator == ";" else "."  # semicolons are used where commas are decimal marks
        role = "the decimal mark" if decimal == "," else "a thousands mark"
        return Dialect(separator, decimal, _doubt("comma", cell, role))
    if not decimal and any("." in cell for cell in cells) and not any("," in cell for cell in cells):
        decimal = None if any(thousands_of(column) for column in zip_longest(*rows, fillvalue="")) else "."
        dotted = [cell for cell in cells if "." in cell and number_in(cell, ".")]
        if decimal and separator == ";" and dotted and all(number_in(cell, ",") for cell in dotted):
            return Dialect(separator, decimal, _doubt("point", dotted[0], "the decimal mark"))
    return Dialect(separator, decimal)


def _doubt(mark: str, cell: str, role: str) -> tuple[Note, ...]:
    return (
        Note(f"The {mark} in {quoted(cell)} was taken for {role}. If it is not, give the decimal mark.", "decimal"),
    )


def _is_padded(lines: Sequence[str]) -> bool:
    """Whether tabs only line the columns up, so that their number varies while that of the words does not."""
    lines = [line for line in lines if line.strip()[:1].isdigit()]
    if len({line.count("\t") for line in lines}) == 1:
        return False
    lines = [line.rstrip() for line in lines]
    return len({line.count("\t") for line in lines}) > 1 and len({len(line.split()) for line in lines}) == 1


def _digits_read(lines: Sequence[str], separator: str) -> int:
    cells = (cell for line in lines for cell in Dialect(separator).split(line)[:400])
    return sum(sum(map(str.isdigit, cell)) for cell in cells if kind_of(cell) not in (EMPTY, TEXT))


def _is_one_column(lines: Sequence[str], separator: str, layout: Layout) -> bool:
    """Settle lines such as 12,5 or 1 234, which are one number or two."""
    numbers = [line.strip() for line in lines if kind_of(line) not in (EMPTY, TEXT)]
    rows = [Dialect(separator).split(line) for line in numbers]
    if any(row[-1] == "" for row in rows):
        return False  # a separator at the end of the line
    if not any(len(row) > 1 for row in rows) or (separator == "," and layout.decimal == "comma"):
        return True
    heading = lines[: [line.strip() for line in lines].index(numbers[0])]
    names = len(Dialect(separator).split(heading[-1])) if heading else 0
    padded = any(re.match(r"0\d", cell) for row in rows for cell in row[1:]) or any(row[0] == "-0" for row in rows)
    ragged = len(set(map(len, rows[:-1]))) > 1
    if separator == " ":
        return ragged or (padded and not any(":" in line for line in numbers))
    first = np.array([(number_in(row[0], ".") or (np.nan,))[0] for row in rows])
    counts = len(first) > 2 and bool(grid_of(first) or grid_of(first[::-1]))
    if names > 1 and (counts or not (padded or ragged)):
        return False
    if padded or ragged or (names == 1 and not counts):
        return True
    if counts or layout.decimal or (first[1:] > first[:-1]).all():
        return False
    raise ForewaveError(
        f"A line such as {quoted(numbers[0])} may be one number or two. "
        "Give the separator (comma) for two columns, or the decimal mark (comma) for one.",
        "separator",
    )
