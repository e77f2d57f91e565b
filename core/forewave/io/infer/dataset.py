"""From a table or an array to a series."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.formats.heading import split_unit
from forewave.io.infer.axes import counted_series, series_on
from forewave.io.infer.columns import choose, sheet_of
from forewave.io.infer.marks import without_marks
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.stamps import stamps
from forewave.wording import counted, listed

_CURE = "Turn on resample to put the data on an even grid by a spline, or set x to none to count the rows."


def guess(table: Table, pick: ReadOptions) -> ReadOptions:
    """`pick` with x and y as column numbers; x is `NO_COLUMN` where the rows are counted."""
    choice = choose(table, pick)
    return pick.changed(x=NO_COLUMN if choice.x is None else choice.x + 1, y=choice.y + 1)


def value_columns(table: Table, pick: ReadOptions) -> tuple[int, ...]:
    """The numbers of the columns that may be a series, best first: not x, text, dates or counters."""
    return tuple(index + 1 for index in choose(table, pick.changed(y=None)).values)


def has_choice(tables: Sequence[Table], pick: ReadOptions) -> bool:
    """Whether to ask the user: there are several sheets or series, or a doubt that an option settles."""
    if pick.sheet is None and sum(len(table) > 1 for table in tables) > 1:
        return True
    try:
        table = sheet_of(tables, pick)
        if pick.y is None and len(value_columns(table, pick)) > 1:
            return True
        series_from(table, pick)
    except ForewaveError as error:
        return error.option is not None
    return False


def series_from(table: Table, pick: ReadOptions) -> Series:
    """One column on an even axis, oldest first. Gaps are NaN, but the first and last values are known."""
    choice = choose(table, pick)
    column = _usable(table, choice.y, "y")
    if column.is_dates:
        raise ForewaveError(f"There are dates in {_title(table, choice.y)}. Choose a column of numbers.", "y")
    y, marks = without_marks(column.values, marks=not pick.keep_marks)
    if _ends_in_total(y):
        y, marks = (
            np.append(y[:-1], np.nan),
            (*marks, "The last value is the sum or mean of the others, so it is no data."),
        )
    taken = f"Took {_title(table, choice.y)} as y"
    if choice.x is None:
        series = counted_series(y, pick.x_first, pick.x_step)
        notes = [f"{taken}{_without_x(table, pick)}."]
    else:
        _usable(table, choice.x, "x")
        x, used = stamps(table, choice.x)
        name, unit = (x.name, x.unit) if x.unit or x.is_dates else split_unit(x.name)
        x = replace(x, name="x" if name == f"Column {choice.x + 1}" else name, unit=unit)
        series = series_on(x, y, resample=pick.resample, cure=_CURE)
        notes = [f"{taken}, and {listed(_title(table, index) for index in used)} as x.", *x.notes]
        if pick.is_typed:
            notes.append("The typed first x and step are not used, since x comes from a column.")
    name = "y" if column.name == f"Column {choice.y + 1}" and len(table.columns) < 3 else column.name
    notes += [*table.notes, *column.notes, *marks, *series.notes]
    return _trimmed(replace(series, name=name, unit=column.unit, notes=tuple(notes)))


def _ends_in_total(y: Floats) -> bool:
    """One column has no room for a label, but an empty row sets such a value apart."""
    if len(y) < 8 or not np.isnan(y[-2]) or np.isnan(y[:-2]).all():
        return False
    with np.errstate(all="ignore"):
        totals = np.array([np.nansum(y[:-2]), np.nanmean(y[:-2])])
        return bool(y[-1] not in y[:-2] and np.isclose(totals, y[-1], rtol=1e-8, atol=0).any())


def _title(table: Table, index: int) -> str:
    name, title = table.columns[index].name, f"column {index + 1}"
    return title if name.lower() == title else f"{title} ({name})"


def _usable(table: Table, index: int, option: str) -> Column:
    column = table.columns[index]
    if problem := column.problem:
        cure = " Or set x to none to count the rows." * (option == "x")
        raise ForewaveError(f"Could not use {_title(table, index)}. {problem}{cure}", problem.option or option)
    if not np.isfinite(column.values).any():
        raise ForewaveError(f"There are no values in {_title(table, index)}. Choose another column.", option)
    return column


def _without_x(table: Table, pick: ReadOptions) -> str:
    if pick.is_typed:
        return ", with x as typed"
    if pick.x is None and len(table.columns) > 1:
        return ". No column holds times in order, so x counts the rows from 0"
    return "; x counts the rows from 0"


def _trimmed(series: Series) -> Series:
    """Without the gaps at either end, which have no data on one side to be filled from."""
    known = ~np.isnan(series.y)
    before, after = int(known.argmax()), int(known[::-1].argmax())
    ends = [f"{counted(count, 'row')} at the {end}" for count, end in ((before, "start"), (after, "end")) if count]
    return series[before : len(series) - after].noted(f"Left out {listed(ends)} with no value.") if ends else series
