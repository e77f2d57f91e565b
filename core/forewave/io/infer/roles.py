"""Which column is x and which may be y, judged mostly by their values."""

import re
from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from forewave.arrays import Floats, Ints, XValues
from forewave.data.sampling import time_of_day
from forewave.data.table import Column, Table
from forewave.io.infer.spacing import grid_of
from forewave.io.infer.stamps import PART_NAME, is_whole, known, stamps

TIME_NAME = re.compile(
    r"(?i)(\w+\.)?(t|x|x.value|(decimal.?|elapsed.?)?(time|date|year)s?|date.?time|time.?stamp|months?|days?|zeit|datum|"
    r"(milli)?seconds|secs?|elapsed|(t|time)_\w{1,7}|\w{1,12}[_ ](date|datum)|"
    r"(flow|sim|test|rel(ative)?)[-_ ]?time)_?( ?[(\[].*| ?/ ?m?s)?"
)
_POSITION = re.compile(r"(?i)(lat(itude)?|lon(g|gitude)?|lng)( ?[(\[_].*)?")
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|no\.|nr\.?|code|flag|qc|status)|.+[ _]no|(qc|flag)[ _].*)|.*[a-z]I[Dd]")
_GLANCE = 2000  # rows that a guess looks at
_NEAR = 20  # columns that it looks at


class Rank(IntEnum):
    """How likely a column is to be the one to predict."""

    MEASURED = 0
    CODED = 1  # a few values: a flag, but perhaps an on-off input or a product that seldom sells
    DERIVED = 2  # a counter, a constant, or a function of the date


def count_of(column: Column) -> int:
    """How many values it holds, or would once its problem is put right."""
    if not column.problem:
        return int(np.count_nonzero(np.isfinite(column.values)))
    if column.problem.option is None:
        return 0
    return len(column.values) if column.codes is None else int(np.count_nonzero(column.codes >= 0))


def _is_dated(column: Column) -> bool:
    problem = column.problem
    return column.is_dates or bool(problem and problem.option == "date_order")


def _is_one_date(column: Column) -> bool:
    """Whether a date whose order is in doubt is the same in all rows, as the time of an export is."""
    return _is_dated(column) and len(column.labels) == 1 < len(column.values)


def is_even(x: XValues) -> bool:
    x = known(x[:_GLANCE])
    return len(x) > 2 and x.dtype.kind != "c" and bool(grid_of(x if x[0] < x[-1] else x[::-1]))


def is_monotonic(x: XValues) -> bool:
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


def is_ordered(x: XValues) -> bool:
    x = known(x)
    return len(x) > 2 and x[0] != x[-1] and bool(np.mean(x[1:] >= x[:-1] if x[0] < x[-1] else x[1:] <= x[:-1]) > 0.9)


def _is_named_time(column: Column) -> bool:
    return column.is_clock or bool(TIME_NAME.fullmatch(column.name))


def _numbers_rows(column: Column) -> bool:
    """Whether it counts up by ones, and is neither named as a time nor a run of years."""
    values = known(column.values[:_GLANCE])
    if _is_named_time(column) or column.is_dates or len(values) < 3 or 1500 <= values[0] <= 2200:
        return False
    return bool(np.mean(np.diff(values / 2) == 0.5) >= 0.75)


def _only_cycles(column: Column) -> bool:
    """Whether it counts by ones and goes back only where a byte or a word overflows, or a day or a year ends."""
    counts = known(column.values)
    if column.is_clock or counts.dtype.kind != "f" or len(counts) < 2:
        return False
    steps, cycle = np.diff(counts / 2), counts.max() / 2 - counts.min() / 2 + 0.5
    cycles = np.array((4, 7, 12, 24, 48, 52, 60) if PART_NAME.fullmatch(column.name) else [2**n for n in range(4, 33)])
    return bool(
        (steps < 0).any() and counts.min() in (0, 1) and cycle in cycles / 2 and (steps[steps < 0] == 0.5 - cycle).all()
    )


def guess_x(table: Table, taken: set[int]) -> int | None:
    """Dates in order, else an even column, else one that was surely meant as x, so that its fault is reported.

    Of even columns, one that is named as a time comes first, and one that only numbers the rows comes last.
    """
    columns, counts = table.columns, [count_of(column) for column in table.columns]
    filled = [index for index, count in enumerate(counts) if count]
    if len(filled) < 2:
        return None
    longest = max(counts)
    # x is about as long as the longest column. A short one holds settings beside the data.
    full = [
        index
        for index in filled
        if counts[index] >= 0.9 * longest
        or _is_dated(columns[index])
        or _is_named_time(columns[index])
        or (index < _NEAR and stamps(table, index)[0].is_dates)
    ]
    near = [i for i in dict.fromkeys(full[:_NEAR] + full[-3:]) if i not in taken and not columns[i].is_complex]
    near = [index for index in near if not _is_one_date(columns[index])]
    for index in near:
        if _is_dated(columns[index]) and ((x := stamps(table, index)[0]).problem or is_monotonic(x.values)):
            return index
    read = {index: stamps(table, index) for index in near}
    nested = [index for index, (x, used) in read.items() if used[1:] and not x.is_dates and not taken & set(used)]
    if nested and not any(x.is_dates for x, _ in read.values()):
        return nested[0]
    dated = [index for index, (x, used) in read.items() if x.is_dates and not taken & set(used)]
    parts = {part for index in dated for part in read[index][1] if len(read[index][1]) > 1}
    plain = [index for index in near if not read[index][0].is_dates and index not in parts]
    named = [index for index in plain if _is_named_time(columns[index])]
    first = [index for index in full[:1] if index in plain]
    counters = [index for index in plain if _numbers_rows(columns[index])]
    # A first column that is in order was meant as x even if it is uneven. Else x may be a last column of times.
    later = [] if first and is_monotonic(read[first[0]][0].values) else plain
    later = [index for index in later if is_monotonic(columns[index].values)]
    years = [index for index in later if np.mean(np.abs(columns[index].values[:_GLANCE] - 1750) <= 750) > 0.5]
    packed = [index for index in dated if index not in parts and not columns[index].is_dates]
    for index in (*named, *packed, *first, *years):
        if index not in counters and is_even(read[index][0].values):
            return index
    for index in dated:
        if len(np.unique(read[index][0].values[:_GLANCE])) > 1 and (_is_dated(columns[index]) or index in parts):
            return index
    for index in sorted((*first, *later), key=counters.__contains__):
        if is_even(columns[index].values):
            return index
    for index in (*packed, *named, *first):
        x = read[index][0]
        if (index in counters or PART_NAME.fullmatch(x.name)) and _only_cycles(x):
            continue
        if x.problem:
            if index in named:
                return index
        elif x.is_dates:
            if len(np.unique(x.values[:_GLANCE])) > 1 and (
                index in full[:1] or is_ordered(x.values) or _is_named_time(x)
            ):
                return index
        elif is_monotonic(x.values) or _is_nearly_even(x.values) or (index in named and is_ordered(x.values)):
            return index
    return None


def candidates(table: Table, x: int | None) -> tuple[int, ...]:
    """Columns of values by their rank, and then those after x before those before it.

    Derived columns are given only for want of others.
    """
    columns, counts = table.columns, [count_of(column) for column in table.columns]
    times, used = (None, ()) if x is None else stamps(table, x)
    at = 0 if x in (None, len(columns) - 1) else x or 0
    order = [*range(at, len(columns)), *reversed(range(at))]
    found = [index for index in order if index not in used and counts[index] and not _is_dated(columns[index])]
    if len(found) < 2:
        return tuple(found)
    dated = (stamps(table, index) for index in found[:_NEAR])
    parts = {part for dates, used in dated if dates.is_dates for part in used}
    calendar = list(_calendar(times.values[:_GLANCE])) if times and times.is_dates else []
    longest = max(counts)
    position = [index for index, column in enumerate(columns[: 5 * _NEAR]) if _POSITION.fullmatch(column.name)]

    def rank(index: int) -> Rank:
        column = columns[index]
        if index in parts:
            return Rank.DERIVED
        is_short = counts[index] < 0.9 * longest and column.problem and index < (x or 0)
        if is_short or counts[index] <= min(20, longest / 4):
            return Rank.CODED if index > (x or 0) else Rank.DERIVED  # settings stand before the data
        return max(_rank(column, calendar), Rank.CODED if index in position and position[1:] else Rank.MEASURED)

    ranks = {index: rank(index) for index in found[: 5 * _NEAR]}
    found.sort(key=lambda index: (columns[index].name.lower() != "y", ranks.get(index, Rank.MEASURED)))
    return tuple([index for index in found if ranks.get(index) != Rank.DERIVED] or found)


def only_counts(column: Column) -> bool:
    """Whether it is a clock or steps evenly, and so is more like an axis than a measurement."""
    return column.is_clock or (
        not column.problem and not column.is_complex and _is_counter(known(column.values[:_GLANCE]))
    )


def _rank(column: Column, calendar: list[Ints]) -> Rank:
    if column.is_complex or column.problem:
        return Rank.MEASURED
    values = known(column.values[:_GLANCE])
    # T is as often a temperature, and x a position.
    is_named = TIME_NAME.fullmatch(column.name) and (is_ordered(values) or not re.match(r"(?i)[tx](_|\b)", column.name))
    is_constant = len(values) > 2 and np.nanmin(column.values) == np.nanmax(column.values)
    if column.is_clock or (is_named and column.name.lower() != "x") or is_constant or _is_counter(values):
        return Rank.DERIVED
    if _IDENTIFIER.fullmatch(column.name) and is_whole(values, 0, 1e18):
        return Rank.CODED
    if len(values) < 8:
        return Rank.MEASURED
    sizes = np.unique(values, return_counts=True)[1]
    if sizes.max() < 0.8 * len(values) and is_whole(values, 0, 3e7) and _follows(column.values[:_GLANCE], calendar):
        return Rank.DERIVED
    distinct = (
        len(sizes) if len(sizes) > 10 else len(np.unique(known(column.values[:: 1 + len(column.values) // 50_000])))
    )
    seldom_changes = np.mean(values[1:] != values[:-1]) < 0.4
    return Rank.CODED if distinct <= min(len(values) / 3, 10 if seldom_changes else 5) else Rank.MEASURED


def _is_counter(values: Floats) -> bool:
    """Whether it steps evenly, as far as it is rounded, or counts by ones and now and then stalls or starts again."""
    if len(values) <= 5:
        return False
    steps = np.diff(values / 2)
    if is_whole(values, -1e15, 1e15):
        changes = np.flatnonzero(steps)  # a count of frames or weeks goes up once in so many rows
        is_stairs = len(changes) > 3 and (steps[changes] == 0.5).all() and not np.ptp(np.diff(changes))
        return bool((steps[0] and (steps == steps[0]).all()) or np.mean(steps == 0.5) >= 0.75 or is_stairs)
    grid = grid_of(values if values[0] < values[-1] else values[::-1])
    return bool(grid and not grid.absent and not grid.stray)


def _calendar(dates: XValues) -> Iterator[Ints]:
    """The parts of each date: its year, month, week, day, day of the month, of the year and of the week, and time."""
    days, months, years = (dates.astype(f"datetime64[{unit}]") for unit in "DMY")
    count = days.astype(np.int64)
    yield from (months.astype(np.int64), months.astype(np.int64) % 12, count, count % 7)
    yield from ((count + 3) // 7, (count + 4) // 7)  # weeks from Monday and from Sunday
    yield from (part.astype(np.int64) for part in (years, days - months, days - years, time_of_day(dates)))


def _follows(values: Floats, calendar: list[Ints]) -> bool:
    """Whether rows that share some part of their date always share their value, and enough of them do to tell."""
    present = np.isfinite(values)
    for part in calendar:
        order = np.argsort(part[present], kind="stable")
        same = np.diff(part[present][order]) == 0
        if same.sum() >= max(4, len(same) / 3) and not np.diff(values[present][order])[same].any():
            return True
    return False
