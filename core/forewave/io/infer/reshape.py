"""Tables whose series are not their columns: long ones, calendars, and one series wrapped over lines."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from forewave.arrays import Ints, XValues
from forewave.data.axis import x_text
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.limits import check_size
from forewave.io.infer.calendars import AS_IT_IS, are_real, from_calendar, is_nameless
from forewave.io.infer.roles import TIME_NAME, candidates, is_even, is_monotonic
from forewave.io.infer.stamps import PART_NAME, filled_down, is_whole, stamps
from forewave.io.infer.zones import without_summer_time
from forewave.notes import Note
from forewave.progress import tracked
from forewave.wording import counted, listed

_MOST_ZONED = 200  # series whose clock changes are looked for, one by one
_MOST_KEYS = 8  # columns that are tried as the names of a long table


def reshaped(table: Table) -> Table:
    """With a column for each series."""
    if len(table.columns) < 3 or not len(table):
        return table
    return from_calendar(table) or _from_long(table) or _from_wrapped(table) or table


def _from_wrapped(table: Table) -> Table | None:
    """One series printed several values to a line, as seismic records are.

    There, the step from a line's end to the next one's start is like those along a line, and the step down is larger.
    """
    *parts, time = table.columns
    is_timed = any(note.kind == "axis" for note in time.notes)  # by the heading's step, which is that of the values
    table = replace(table, columns=tuple(parts)) if is_timed else table
    if len(table) < 12 or len(table.columns) < 3 or not is_nameless(table) or not are_real(table.columns):
        return None
    glance = np.column_stack([column.values[: min(len(table) - 1, 2000)] for column in table.columns[:1000]])
    with np.errstate(all="ignore"):
        along = np.abs(np.diff(glance, axis=1)).mean(axis=0)
        down, wrap = np.abs(np.diff(glance, axis=0)).mean(), np.abs(glance[1:, 0] - glance[:-1, -1]).mean()
        steps = np.append(along, wrap)
    if not (steps.max() < 1.5 * steps.min() and 1.5 * steps.mean() < down):
        return None
    values = np.column_stack([column.values for column in table.columns]).ravel()
    note = Note(f"The values run on from line to line, and were read as one series. {AS_IT_IS}", "layout")
    columns = [Column("Column 1", values)]
    if is_timed:
        start, step = time.values[0], (time.values[-1] - time.values[0]) / (len(table) - 1)
        columns.append(replace(time, values=start + step * np.arange(len(values))))
    return replace(table, columns=tuple(columns), notes=(*table.notes, note))


def _from_long(table: Table) -> Table | None:
    """Rows of a time, one or more names, and values, as databases give them: a series for each name."""
    if (at := _time_of_long(table)) is None:
        return None
    x, used = stamps(table, at)
    x = replace(x, values=filled_down(x.values))
    if is_monotonic(x.values) and is_even(x.values):
        return None
    values = [index for index in candidates(table, at) if not table.columns[index].problem]
    if not values:
        return None
    rows = np.isfinite(x.values) & np.logical_or.reduce([np.isfinite(table.columns[index].values) for index in values])
    times, places = np.unique(x.values[rows], return_inverse=True)
    keys = _keys(table, rows, used) if len(times) > 1 else {}
    if not (found := _naming(keys, places, times, set(values))):
        return None
    chosen, groups = found
    firsts = np.unique(groups, return_index=True)[1]
    names = [" / ".join(keys[index][0][keys[index][1][row]] for index in chosen) for row in firsts]
    # A number that is the same all through each series, such as a station's height, only describes it.
    values = [index for index in values if index not in chosen]
    own = {index: table.columns[index].values[rows] for index in values}
    values = [index for index in values if not np.array_equal(own[index], own[index][firsts][groups])] or values
    if x.is_dates and len(names) <= _MOST_ZONED and _repeats(groups, places, times):
        x = _in_standard_time(replace(x, values=x.values[rows]), groups)
        times, places = np.unique(x.values, return_inverse=True)
    check_size(len(times), len(names) * len(values))
    repeats = _repeats(groups, places, times)
    columns = [replace(x, values=times)]
    for index in values:
        source = table.columns[index]
        wide = np.full((len(names), len(times)), np.nan, source.values.dtype)
        wide[groups, places] = own[index]
        for group, name in enumerate(tracked(names)):
            title = f"{name}: {source.name}" if values[1:] else name
            columns.append(Column(title, wide[group], source.unit, source.notes, repeats.get(group)))
    by = listed(table.columns[index].name for index in chosen)
    note = Note(f"The table was read as {counted(len(names), 'column')}, one for each {by}. {AS_IT_IS}", "layout")
    return replace(table, columns=tuple(columns), notes=(*table.notes, note))


def _in_standard_time(x: Column, groups: Ints) -> Column:
    """Each series' times without the hour that comes twice in autumn, if that is all that repeats in every one."""
    times, found = x.values.copy(), x
    for group in range(groups.max() + 1):
        found = without_summer_time(replace(x, values=x.values[groups == group]))
        if found.zone is x.zone or np.isnat(found.values).any():
            return x
        times[groups == group] = found.values
    return replace(found, values=times)


def _time_of_long(table: Table) -> int | None:
    """Dates, else a column that is named as a time or holds years, else the first numbers after a name."""
    near = [
        index
        for index, column in enumerate(table.columns[:20])
        if not column.problem and not column.is_complex and np.isfinite(column.values[:1000]).any()
    ]
    dated = (index for index in near if stamps(table, index)[0].is_dates)
    named = (index for index in near if table.columns[index].is_clock or TIME_NAME.fullmatch(table.columns[index].name))
    years = (index for index in near if is_whole(table.columns[index].values, 1500, 2200))
    whole = [index for index in near[:3] if is_whole(table.columns[index].values, -1e15, 1e15)]
    first = (whole if near and table.columns[near[0]].name.lower() in ("y", "value") else near)[:1]
    first = first if any(column.labels for column in table.columns[:20]) else []
    return next((index for found in (dated, named, years, first) for index in found), None)


Key = tuple[list[str], Ints]  # labels, and the index of each row's


def _keys(table: Table, rows: XValues, used: tuple[int, ...]) -> dict[int, Key]:
    """The columns that could name the series: those of text first, and then those of whole numbers that repeat."""
    texts: dict[int, Key] = {}
    numbers: dict[int, Key] = {}
    for index, column in enumerate(table.columns[:40]):
        if index in used or column.values.dtype.kind != "f":
            continue
        if column.codes is not None and column.problem and column.problem.option is None:
            codes = column.codes
            if len(column.labels) == np.count_nonzero(codes >= 0):  # each name stands once, beside its first row
                codes = np.maximum.accumulate(codes)
            if (codes[rows] >= 0).mean() > 0.9:
                texts[index] = [*column.labels, "(blank)"], codes[rows] % (len(column.labels) + 1)
        elif (
            not PART_NAME.fullmatch(column.name)
            and is_whole(column.values, 0, 1e15)
            and np.isfinite(column.values[rows]).all()
        ):
            labels, codes = np.unique(column.values[rows], return_inverse=True)
            if len(labels) <= len(codes) / 3:
                numbers[index] = [f"{column.name} {label:.0f}" for label in labels], codes
    varied = [(index, key) for index, key in (texts | numbers).items() if len(key[1]) and np.ptp(key[1])]
    return dict(varied[:_MOST_KEYS])


def _naming(
    keys: dict[int, Key], places: Ints, times: XValues, values: set[int]
) -> tuple[tuple[int, ...], Ints] | None:
    """The fewest keys under which each time comes once, and each row's series, numbered as they first appear."""
    shares_times = len(places) - len(times) >= max(2, 0.02 * len(places))
    for count in (1, 2, 3) if shares_times else (1,):
        found: list[tuple[int, int, int, tuple[int, ...], Ints]] = []
        for chosen in tracked([some for some in combinations(keys, count) if values - set(some)]):
            groups = _groups([keys[index][1] for index in chosen])
            cells = np.sort(groups * len(times) + places)
            repeats, size = int(np.count_nonzero(np.diff(cells) == 0)), int(groups.max()) + 1
            # Chance can tell repeated rows apart too, but it leaves series that are short or mostly empty.
            fill = len(places) / (size * len(times))
            allowed = max(0.01 * len(places), size * (len(times) >= 24))  # each may have the autumn's hour twice
            if repeats > allowed or len(places) < 2 * size or (set(chosen) & values and fill < 0.6):
                continue
            if shares_times or (
                size <= 50 and all(is_even(times[np.sort(places[groups == at])]) for at in range(size))
            ):
                found.append((repeats, size, len(found), chosen, groups))
        if found:
            return min(found)[3:]
    return None


def _groups(keys: list[Ints]) -> Ints:
    groups = np.zeros(len(keys[0]), np.int64)
    for codes in keys:
        _, firsts, groups = np.unique(groups * (codes.max() + 1) + codes, return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[groups])


def _repeats(groups: Ints, places: Ints, times: XValues) -> dict[int, ForewaveError]:
    """The problem of each series that has two rows for one time."""
    cells = np.sort(groups * len(times) + places)
    twice = (divmod(int(cell), len(times)) for cell in cells[1:][np.diff(cells) == 0][::-1])
    return {
        group: ForewaveError(f"It has two rows for {x_text(times, place)}. Add them up, or delete one.", "y")
        for group, place in twice
    }
