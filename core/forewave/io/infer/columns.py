"""Which sheet and columns to take: those that the user names, or else the best guess."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from forewave.arrays import XValues
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.heading import split_unit
from forewave.io.infer.pick import ReadOptions
from forewave.io.infer.spacing import grid_of
from forewave.io.infer.stamps import known, stamps

_TIME_NAME = re.compile(
    r"(?i)(t|x|x.value|(decimal.?|elapsed.?)?(time|date|year)s?|date.?time|time.?stamp|months?|days?|zeit|datum|"
    r"(milli)?seconds|secs?|(t|time)_\w{1,7}|\w{1,12}[_ ](date|datum))( ?[(\[].*)?"
)
_GLANCE = 2000  # rows that a guess looks at


@dataclass(frozen=True)
class Choice:
    """Columns by index. `x` is None where rows are counted; `values` are all that might be y, best first."""

    x: int | None
    y: int
    values: tuple[int, ...]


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


def choose(table: Table, pick: ReadOptions) -> Choice:
    if not len(table):
        raise ForewaveError(f"{table.name or 'The table'} holds no rows of numbers. Choose another sheet.", "sheet")
    y = None if pick.y is None else column_index(table, pick.y)
    counted = pick.counts_rows
    x = _guess_x(table, y) if counted or pick.x is None else column_index(table, pick.x, "x")
    values = _candidates(table, x)
    if y is None and not values:
        problems = [column.problem for column in table.columns if column.problem]
        cause = f" {problems[-1]}" if problems else ""
        raise ForewaveError(f"There is no column of values to predict, only times or text.{cause}", "y")
    return Choice(None if counted else x, values[0] if y is None else y, values)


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


def _guess_x(table: Table, y: int | None) -> int | None:
    """Dates in order, else an even column, else one that was surely meant as x, so that its fault is reported."""
    columns, wanted = table.columns, _wanted(table)
    if len(wanted) < 2:
        return None
    near = [index for index in dict.fromkeys(wanted[:20] + wanted[-3:]) if index != y]
    dated = [index for index in near if _is_dated(columns[index])]
    for index in dated:
        if columns[index].problem or _is_monotonic(stamps(table, index)[0].values):
            return index
    plain = [index for index in near if index not in dated]
    named = [index for index in plain if _TIME_NAME.fullmatch(columns[index].name) or columns[index].is_clock]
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
            if y not in used and len(np.unique(x[:_GLANCE])) > 1:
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
        # T is as often a temperature, and x a position.
        is_named = _TIME_NAME.fullmatch(column.name) and (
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
