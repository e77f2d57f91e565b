"""Which sheet and columns to take: those that the user names, or else the best guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from forewave.arrays import XValues
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.infer.heading import split_unit
from forewave.io.infer.pick import ReadOptions, Wanted, each_of, is_none
from forewave.io.infer.spacing import grid_of
from forewave.io.infer.stamps import known, stamps

TIME_NAME = re.compile(
    r"(?i)(t|x|x.value|(decimal.?|elapsed.?)?(time|date|year)s?|date.?time|time.?stamp|months?|days?|zeit|datum|"
    r"(milli)?seconds|secs?|(t|time)_\w{1,7}|\w{1,12}[_ ](date|datum))( ?[(\[].*)?"
)
_PAIRS = (("re(?:al)?(?:[ _]?part)?", "im(?:ag|aginary)?(?:[ _]?part)?"), ("i", "q"))  # I and Q are a receiver's names
_GLANCE = 2000  # rows that a guess looks at


@dataclass(frozen=True)
class Choice:
    """Columns by index. `x` is None where rows are counted; `values` are all that might be y, best first.

    `imag` has the imaginary part of each channel, or is empty.
    """

    x: int | None
    channels: tuple[int, ...]
    values: tuple[int, ...]
    imag: tuple[int, ...] = ()
    regressors: tuple[int, ...] = ()

    @property
    def y(self) -> int:
        return self.channels[0]


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _find(wanted: int | str, names: Sequence[tuple[str, str]], noun: str, option: str) -> int:
    """The index of a name or number. Each item has a short and a full name."""
    if isinstance(wanted, str):
        for form in (str, _plain, lambda name: _plain(split_unit(name)[0])):
            asked = wanted if form is str else _plain(wanted)
            found = [index for index, own in enumerate(names) if asked in map(form, own)]
            if len(found) > 1:
                raise ForewaveError(
                    f'{noun.capitalize()}s {found[0] + 1} and {found[1] + 1} are both "{wanted}". Give the number.',
                    option,
                )
            if found:
                return found[0]
    number = int(wanted) if re.fullmatch(r"\d{1,9}", str(wanted)) else 0
    if 1 <= number <= len(names):
        return number - 1
    if isinstance(wanted, int) and any(str(wanted) in own for own in names):
        return _find(str(wanted), names, noun, option)
    nearest = get_close_matches(str(wanted), [name for name, _ in names[:1000]], n=1) if not number else []
    choices = ", ".join(f"{index} ({name})" for index, (name, _) in enumerate(names[:12], 1))
    more = f", and so on to {len(names):,}" if len(names) > 12 else ""
    hint = f' Did you mean "{nearest[0]}"?' if nearest else ""
    raise ForewaveError(f"There is no {noun} {wanted!r}.{hint} The {noun}s are {choices}{more}.", option)


def sheet_of(tables: Sequence[Table], pick: ReadOptions) -> Table:
    """The table that `pick.sheet` names, or else the first that holds more than a few notes."""
    if pick.sheet is not None:
        return tables[_find(pick.sheet, [(table.name, table.name) for table in tables], "sheet", "sheet")]
    enough = min(8, max(map(len, tables)))
    return next(table for table in tables if len(table) >= enough)


def column_index(table: Table, wanted: int | str, option: str = "y") -> int:
    """The index of a column given by name, in any letter case, or by number from 1."""
    return _find(wanted, [(column.name, column.heading) for column in table.columns], "column", option)


def column_indices(table: Table, wanted: Wanted | None, option: str) -> tuple[int, ...]:
    """The same for any number of columns. A name that holds a comma may have been taken for a list."""
    items = each_of(wanted)
    if len(items) > 1:
        whole = _plain(",".join(map(str, items))).replace(" ", "")
        for index, column in enumerate(table.columns):
            if "," in column.heading and whole in (
                _plain(name).replace(" ", "") for name in (column.name, column.heading)
            ):
                return (index,)
    return tuple(dict.fromkeys(column_index(table, item, option) for item in items))


def choose(table: Table, pick: ReadOptions) -> Choice:
    if not len(table):
        raise ForewaveError(f"{table.name or 'The table'} holds no rows of numbers. Choose another sheet.", "sheet")
    channels, regressors = column_indices(table, pick.y, "y"), column_indices(table, pick.regressors, "regressors")
    imag = () if is_none(pick.imag) else column_indices(table, pick.imag, "imag")
    taken, counted = {*channels, *imag, *regressors}, pick.counts_rows
    x = _guess_x(table, taken) if counted or pick.x is None else column_index(table, pick.x, "x")
    values = _candidates(table, x)
    if not channels:
        channels = tuple(index for index in values if index not in taken)[:1]
        if not channels:
            problems = [column.problem for column in table.columns if column.problem]
            cause = f" {problems[-1]}" if problems else ""
            raise ForewaveError(f"There is no column of values to predict, only times or text.{cause}", "y")
        if pick.imag is None and (pair := _complex_pair(table, channels[0])):
            channels, imag = pair[:1], pair[1:]
    if imag and (len(imag) != len(channels) or set(imag) & set(channels)):
        raise ForewaveError("Each y column needs one other column for its imaginary part.", "imag")
    if both := set(regressors) & {*channels, *imag}:
        name = table.columns[min(both)].name
        raise ForewaveError(f"{name} cannot be both predicted and a regressor. Choose another column.", "regressors")
    return Choice(None if counted else x, channels, values, imag, regressors)


class Part(NamedTuple):
    """What a name says of a complex value: "S11 Re" has the stem "S11", and is the real one of a `pair` of words."""

    stem: str
    pair: tuple[str, str]
    is_imaginary: bool


def complex_part(name: str) -> Part | None:
    for pair in _PAIRS:
        for is_imaginary, word in enumerate(pair):
            if found := re.search(rf"(?:(?<![^\W_])|(?<=[a-z\d])(?=[A-Z]))(?i:{word})(?![^\W_])", name):
                stem = re.sub(r"\(\)|\[\]", "", name[: found.start()] + name[found.end() :]).strip(" _.:-")
                return Part(" ".join(re.sub(r"^\((.*)\)$", r"\1", stem).split()), pair, bool(is_imaginary))
    return None


def _complex_pair(table: Table, index: int) -> tuple[int, int] | None:
    """The real and the imaginary column, if this column is named as one of them and the other is there."""
    if not (own := complex_part(table.columns[index].name)):
        return None
    parts = [None if column.problem else complex_part(column.name) for column in table.columns]
    real, imag = own._replace(is_imaginary=False), own._replace(is_imaginary=True)
    return (parts.index(real), parts.index(imag)) if real in parts and imag in parts else None


def _count(column: Column) -> int:
    """How many values it holds, or would once its problem is put right."""
    if column.problem:
        return 0 if column.problem.option is None else len(column.values)
    return int(np.count_nonzero(np.isfinite(column.values)))


def _wanted(table: Table) -> list[int]:
    """The columns of values, without those that hold only a few settings beside the data."""
    counts = [_count(column) for column in table.columns]
    few = min(20, max(counts) / 4)
    full = [index for index, count in enumerate(counts) if count > few]
    return full if len(full) > 1 else [index for index, count in enumerate(counts) if count]


def _is_dated(column: Column) -> bool:
    problem = column.problem
    return column.is_dates or bool(problem and problem.option == "date_order")


def _is_even(x: XValues) -> bool:
    x = known(x[:_GLANCE])
    return len(x) > 2 and bool(grid_of(x if x[0] < x[-1] else x[::-1]))


def _is_monotonic(x: XValues) -> bool:
    x = known(x)
    return bool((x[1:] > x[:-1]).all() or (x[1:] < x[:-1]).all())


def _is_nearly_even(x: XValues) -> bool:
    """Whether x is a time axis with a fault, such as a repeated row, which the user must hear of."""
    steps = np.diff(known(x[:_GLANCE]) / 2)
    usual = np.quantile(steps, 0.5, method="lower") if len(steps) > 3 else 0
    turns = np.count_nonzero(np.sign(steps) == -np.sign(usual))
    return bool(
        usual and np.mean(np.abs(steps - usual) <= 0.02 * abs(usual)) >= 0.75 and turns <= 1 + len(steps) // 100
    )


def _is_ordered(x: XValues) -> bool:
    x = known(x)
    return len(x) > 2 and x[0] != x[-1] and bool(np.mean(x[1:] >= x[:-1] if x[0] < x[-1] else x[1:] <= x[:-1]) > 0.9)


def _guess_x(table: Table, taken: set[int]) -> int | None:
    """Dates in order, else an even column, else one that was surely meant as x, so that its fault is reported."""
    columns, wanted = table.columns, _wanted(table)
    if len(wanted) < 2:
        return None
    near = [
        index
        for index in dict.fromkeys(wanted[:20] + wanted[-3:])
        if index not in taken and not columns[index].is_complex
    ]
    dated = [index for index in near if _is_dated(columns[index])]
    for index in dated:
        if columns[index].problem or _is_monotonic(stamps(table, index)[0].values):
            return index
    plain = [index for index in near if index not in dated]
    named = [index for index in plain if TIME_NAME.fullmatch(columns[index].name) or columns[index].is_clock]
    likely = {index: stamps(table, index) for index in (*named, *wanted[:1]) if index in plain}
    alone = {index: column.values for index, (column, used) in likely.items() if len(used) == 1}
    for index, x in alone.items():
        if _is_even(x):
            return index
    if not (wanted[0] in alone and _is_monotonic(alone[wanted[0]])):
        for index in plain:  # a decimal date after its year and month, or a last column of times
            if _is_even(columns[index].values) and _is_monotonic(columns[index].values):
                return index
    for index, (column, used) in ({index: stamps(table, index) for index in dated} | likely).items():
        x = column.values
        if column.problem:
            if index in named:
                return index
        elif column.is_dates:
            if not taken & set(used) and len(np.unique(x[:_GLANCE])) > 1:
                return index
        elif _is_monotonic(x) or _is_nearly_even(x) or (index in named and _is_ordered(x)):
            return index
    return None


def _candidates(table: Table, x: int | None) -> tuple[int, ...]:
    """Columns of values: those after x, then those before it; times, counters and constants only for want of others."""
    columns = table.columns
    used = () if x is None else stamps(table, x)[1]
    order = [*range((x or 0), len(columns)), *reversed(range(x or 0))]
    found = [index for index in order if index not in used and _count(columns[index]) and not _is_dated(columns[index])]
    wanted = set(_wanted(table))
    parts = {part for index in found[:20] if len(used := stamps(table, index)[1]) > 1 for part in used}

    def is_dull(index: int) -> bool:
        column, values = columns[index], known(columns[index].values[:_GLANCE])
        if column.is_complex:
            return False
        # T is as often a temperature, and x a position.
        is_named = TIME_NAME.fullmatch(column.name) and (
            _is_ordered(values) or not re.match(r"(?i)t(_|\b)", column.name)
        )
        is_time = column.is_clock or index in parts or bool(is_named and column.name.lower() != "x")
        is_constant = len(values) > 2 and np.nanmin(column.values) == np.nanmax(column.values)
        return index not in wanted or is_time or is_constant or (len(values) > 5 and _is_counter(values))

    lively = [index for at, index in enumerate(found) if at >= 20 or not is_dull(index)]
    return tuple(sorted(lively or found, key=lambda index: columns[index].name.lower() != "y"))


def _is_counter(values: XValues) -> bool:
    steps = np.diff(values / 2)
    return bool(steps[0] and (np.abs(steps / 2 - steps[0] / 2) <= 1e-6 * abs(steps[0])).all())
