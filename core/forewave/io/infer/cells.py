"""From a column of cells, as a text file or a sheet holds them, to numbers or dates."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from forewave.arrays import Bools, XValues
from forewave.data.axis import DATES
from forewave.data.sampling import ONE_DAY
from forewave.data.table import Column
from forewave.errors import ForewaveError
from forewave.io.formats.contents import Cell
from forewave.io.formats.layout import DECIMALS, Layout
from forewave.io.infer.dates import LONGEST, is_time, month_named, period_named, times_in
from forewave.io.infer.numerals import MISSING, complex_in, decimal_of, is_complex, number_in, thousands_of, year_in
from forewave.notes import Note
from forewave.progress import report
from forewave.wording import counted

Cells = Sequence[Cell] | XValues

EMPTY, NUMBER, QUANTITY, TIME, TEXT = " ", "n", "q", "d", "t"
VALUES = NUMBER + QUANTITY + TIME
ALONG_ROWS = Note("Each row of the file was read as a series, and counts as a column.", "layout")
_ONES = str.maketrans("23456789", "11111111")  # cells that differ only in their digits are of one kind
_TIMES = (datetime.date, datetime.datetime, datetime.time, datetime.timedelta)
_SERIAL_ZERO = datetime.datetime(1899, 12, 31)
_LEAP_DAY = datetime.datetime(1900, 3, 1)  # spreadsheets count a 29 February before it
_SPAN_OF_YEARS = re.compile(r"FY ?\d{4}|(FY ?)?\d{4}[-–/](\d\d|\d{4})")
_FOOTNOTE = re.compile(r"[bdeprsu]{1,3}")  # statistical offices' letters for a break, an estimate and so on
_SUBTOTAL = re.compile(r"(?i)total|\b(sum|summe|gesamt|mean|average|avg|annual|ytd)\b")


def kind_of(cell: Cell) -> str:
    if not isinstance(cell, str):
        return TIME if isinstance(cell, _TIMES) else NUMBER
    return _kind_of_text(cell[:400].strip().translate(_ONES))


@lru_cache(maxsize=4096)
def _kind_of_text(cell: str) -> str:
    if MISSING.fullmatch(cell):
        return EMPTY
    found = number_in(cell, ".") or number_in(cell, ",")
    if found and not found[1]:
        return NUMBER
    if is_time(cell) or _SPAN_OF_YEARS.fullmatch(cell):  # 1990 JAN is no quantity
        return TIME
    return QUANTITY if (found and not month_named(found[1])) or is_complex(cell) else TEXT


def text_of(cell: Cell) -> str:
    """A cell as one line of text."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    text = cell.decode() if isinstance(cell, bytes) else str(cell)
    return " ".join(re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]", "", text).split())


def quoted(cell: Cell) -> str:
    text = text_of(cell)
    return f'"{text[:40]}{"..." * (len(text) > 40)}"'


def spread(cells: Cells, count: int = 150) -> list[Cell]:
    """The first cells, and some from all the way down."""
    picked = [*cells[:count], *cells[count :: len(cells) // count | 1]]
    return [cell.decode() if isinstance(cell, bytes) else cell for cell in picked]


def unreadable(rows: int, problem: ForewaveError) -> Column:
    return Column("", np.full(rows, np.nan), problem=problem)


def texts(cells: Cells, example: Cell) -> Column:
    """A column of text, which may name the series of a long table, or become indicators."""
    column = _labelled(cells, ForewaveError(f"It holds text, such as {quoted(example)}."))
    if period_named(text_of(example)) and len(column.labels) < 30:  # beside a column of years, they make dates
        return replace(
            column, values=np.array([period_named(word) or np.nan for word in (*column.labels, "")])[column.codes] * 1.0
        )
    return column


def _labelled(cells: Cells, problem: ForewaveError) -> Column:
    """A column that gives no values, with its cells kept as text."""
    distinct: dict[Cell, int] = {}
    rows, runs = cells, None
    if isinstance(cells, np.ndarray):  # names mostly come in runs, and only the first of each is looked up
        starts = np.append(True, cells[1:] != cells[:-1])
        rows, runs = cells[starts].tolist(), np.cumsum(starts) - 1
    found = np.array([distinct.setdefault(cell, len(distinct)) for cell in rows], np.int64)
    found = found if runs is None else found[runs]
    words = [_label(cell) for cell in distinct]
    places = {label: place for place, label in enumerate(dict.fromkeys(filter(None, words)))}
    codes = np.array([places.get(word, -1) for word in words], np.int64)[found]
    return replace(unreadable(len(cells), problem), labels=tuple(places), codes=codes)


def _label(cell: Cell) -> str:
    if isinstance(cell, str | bytes) and (text := cell if isinstance(cell, str) else cell.decode()).isprintable():
        return text.strip()
    return text_of(cell) if cell == cell else ""


def column_of(cells: Cells, layout: Layout, decimal: str | None = None) -> Column:
    """The nameless column. `decimal` is the file's mark, for a column whose own cells leave it open."""
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind in "fM":
            return Column("", np.ascontiguousarray(cells))
        if not any(cells[:100]) and not np.strings.str_len(cells).any():
            return Column("", np.full(len(cells), np.nan))
    elif cells and cells[0] == "" and cells.count("") == len(cells):
        return Column("", np.full(len(cells), np.nan))
    elif (types := set(map(type, cells))) <= {float, int, bool}:
        return Column("", np.fromiter(cells, float, len(cells)))
    elif types - {str} <= set(_TIMES) and types != {str} and (elapsed := _elapsed(cells)):
        return elapsed
    elif types <= {datetime.date, datetime.datetime}:
        return Column("", _typed_dates(cells, timed=datetime.datetime in types))
    elif decimal == "." and types == {str} and "_" not in "".join(cells):
        with suppress(ValueError):  # anything but plain numbers and empty cells
            return Column("", np.array([float(cell or "nan") for cell in cells]))
    sample = spread(cells)
    kinds = Counter(map(kind_of, sample))
    if kinds[TEXT] > sum(kinds[kind] for kind in VALUES) and not _is_sparse(sample):
        return texts(cells, next(cell for cell in sample if kind_of(cell) == TEXT))
    try:
        if any(isinstance(cell, str) and is_complex(cell) for cell in sample[:20] + sample[-20:]):
            return _complex(cells)
        if kinds[TIME] > kinds[NUMBER] + kinds[QUANTITY]:
            return _times(cells, layout)
        return _numbers(cells.astype(str).tolist() if isinstance(cells, np.ndarray) else cells, layout, decimal)
    except ForewaveError as problem:
        return _labelled(cells, problem)


def _is_sparse(sample: list[Cell]) -> bool:
    """Whether these are varied numbers among many marks for a gap, such as MM."""
    words, numbers = ({text_of(cell) for cell in sample if kind_of(cell) == kind} for kind in (TEXT, NUMBER))
    return _are_marks(words) and len(numbers) > len(words) + 1


def _are_marks(words: set[Cell]) -> bool:
    return len(words) <= 3 and not any(re.search(r"\d", text_of(word)) for word in words)


def _elapsed(cells: Cells) -> Column | None:
    """A workbook's times as seconds. Past 24 hours, they come as dates at the start of 1900."""
    seconds, is_timed = [], False
    for cell in cells:
        is_timed |= type(cell) in (datetime.time, datetime.timedelta)
        if isinstance(cell, datetime.time):
            cell = datetime.datetime.combine(_SERIAL_ZERO, cell, None)
        elif type(cell) is datetime.date:
            cell = datetime.datetime.combine(cell, datetime.time())
        if isinstance(cell, datetime.datetime):
            if cell.year > 1902:
                return None
            cell = cell - _SERIAL_ZERO + datetime.timedelta(days=cell >= _LEAP_DAY)
        elif isinstance(cell, str) and kind_of(cell) != EMPTY:
            return None
        seconds.append(np.nan if isinstance(cell, str) else cell.total_seconds())
    # Without a time of less than a day, hours within the first weeks of 1900 are still no dates.
    is_timed |= bool(
        np.nanmin(seconds) < 3 * 86_400 and np.nanmax(seconds) < 58 * 86_400 and (np.array(seconds) % 86_400 > 0).any()
    )
    return Column("", np.array(seconds), "s", is_clock=True) if is_timed else None


def _typed_dates(cells: Cells, *, timed: bool) -> XValues:
    """Several times faster than NumPy's own conversion."""
    days = np.fromiter(map(datetime.date.toordinal, cells), np.int64, len(cells))
    dates = (np.datetime64("0000-12-31") + days * ONE_DAY).astype(DATES)
    if timed:
        dates += np.array(
            [
                (c.hour * 3600 + c.minute * 60 + c.second) * 10**6 + c.microsecond
                if type(c) is datetime.datetime
                else 0
                for c in cells
            ],
            "timedelta64[us]",
        )
    return dates


def _times(cells: Cells, layout: Layout) -> Column:
    words = {text_of(cell) for cell in spread(cells, 20) if kind_of(cell) == TIME}
    if len(words) > 1 and all(map(year_in, words)):  # financial years, since 2001-02 is followed by 2002-03
        years = np.array([year_in(text_of(cell)) or np.nan for cell in cells], float)
        return _checked(Column("", years), cells, np.isnan(years), "year")
    if not isinstance(cells, np.ndarray):
        cells = np.array([(cell if type(cell) is str else text_of(cell))[: LONGEST + 1] for cell in cells])
    column = times_in(cells, layout.date_order)
    return _checked(column, cells, np.isnan(column.values), "time" if column.is_clock else "date")


def _complex(cells: Cells) -> Column:
    numbers = [complex_in(text_of(cell)) for cell in cells]
    values = np.array([np.nan if number is None else number for number in numbers], complex)
    return _checked(Column("", values), cells, np.isnan(values), "number")


def _numbers(cells: Sequence[Cell], layout: Layout, decimal: str | None) -> Column:
    rows = [row for row, cell in enumerate(cells) if type(cell) is not float and cell != ""]
    texts = [cell if type(cell := cells[row]) is str else text_of(cell) for row in rows]
    mark = DECIMALS[layout.decimal] if layout.decimal else _own_decimal(texts, rows, decimal)
    found: list[tuple[float, str] | None] = []
    for start in range(0, len(texts), 50_000):
        report(start / len(texts))
        found += [number_in(text, mark) for text in texts[start : start + 50_000]]
    if any(number and not number[1] for number in found) or float in map(type, cells):
        found = [(number[0], "") if number and _FOOTNOTE.fullmatch(number[1]) else number for number in found]
    units = Counter(number[1] for number in found if number)
    units[""] += len(cells) - len(rows) - cells.count("")
    unit = units.most_common(1)[0][0]
    values = np.array([cell if type(cell) is float and not unit else np.nan for cell in cells], float)
    values[rows] = [number[0] if number and number[1] == unit else np.nan for number in found]
    return _checked(Column("", values, unit), cells, np.isnan(values), "number")


def _own_decimal(texts: list[str], rows: list[int], decimal: str | None) -> str:
    marked = [text for text in texts if "," in text or "." in text]
    if mark := decimal_of(spread(marked)) or decimal:
        return mark
    if mark := decimal_of(marked if any("," in text for text in marked) else ()):
        return mark
    thousands = thousands_of(spread(texts))
    if thousands == ",":
        return "."
    for row, text in zip(rows, texts, strict=True):
        if (thousands or ",") in text and (point := number_in(text, ".")) and (comma := number_in(text, ",")):
            raise ForewaveError(
                f"{quoted(text)} in row {row + 1:,} of the data may be {point[0]:g} or {comma[0]:g}. "
                "Give the decimal mark: point or comma.",
                "decimal",
            )
    return "."


def _is_subtotal(label: str) -> bool:
    """Whether a label among dates stands for a longer period, as "Total 2021", "FY2021" and "2021 Q1" do."""
    return bool(_SUBTOTAL.search(label) or year_in(label) or re.fullmatch(r"[\d -]*Q[1-4][\d -]*", label))


def _checked(column: Column, cells: Cells, unread: Bools, wanted: str) -> Column:
    """A stray cell is a gap, with a note. Many mean that the column has not been understood.

    But a word or two that keep coming, such as ERR, are the file's own marks for a gap.
    """
    rows = np.flatnonzero(unread).tolist()
    words = {
        word
        for word in {cells[row] for row in rows if cells[row] == cells[row]}
        if not MISSING.fullmatch(text_of(word)) and not (wanted == "date" and _is_subtotal(text_of(word)))
    }
    strays = [row for row in rows if cells[row] in words] if words else []
    if not strays:
        return column
    first = f"{quoted(cells[strays[0]])} in row {strays[0] + 1:,} of the data"
    if not _are_marks(words) and len(strays) > max(1, 0.05 * (len(cells) - unread.sum())):
        raise ForewaveError(
            f"{counted(len(strays), 'cell')} cannot be read as {wanted}s like the rest, first {first}. "
            "Correct them, or leave them empty.",
            "decimal" if wanted == "number" else "date_order",
        )
    others = f", as are {len(strays) - 1:,} more" if len(strays) > 1 else ""
    note = f"{first} is not a {wanted} like the rest, and is taken as missing{others}."
    return replace(column, notes=(*column.notes, Note(note, "stray-cells")))
