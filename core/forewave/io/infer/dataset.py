"""From a table to a data set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from forewave.arrays import Floats
from forewave.data.dataset import Dataset
from forewave.data.series import Series
from forewave.data.table import Column, Table
from forewave.errors import ForewaveError
from forewave.io.infer.axes import counted_series, placed
from forewave.io.infer.columns import Choice, choose, main_sheets, sheet_of
from forewave.io.infer.complex_parts import complex_part
from forewave.io.infer.heading import split_unit
from forewave.io.infer.indicators import MOST_LABELS, indicators, with_zeros
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.sentinels import without_sentinels
from forewave.io.infer.stamps import stamps
from forewave.notes import Note, Remedy
from forewave.wording import counted, listed

_CURE = "Turn on resample to put the data on an even grid, or set x to none to count the rows."


def guess(table: Table, pick: ReadOptions) -> ReadOptions:
    """`pick` with its columns as numbers; x is `NO_COLUMN` where the rows are counted."""
    choice = choose(table, pick)
    y, imag, regressors = ([index + 1 for index in part] for part in (choice.channels, choice.imag, choice.regressors))
    x = NO_COLUMN if choice.x is None else choice.x + 1
    return pick.changed(x=x, y=y, imag=imag or pick.imag, regressors=regressors or None)


def as_in_version_1(table: Table, pick: ReadOptions) -> ReadOptions:
    """`pick` with the y that a version 1 project left to be guessed, where that guess has changed since.

    It was the first column after x that was neither a constant nor a counter, however few its values.
    """
    try:
        choice = choose(table, pick)
    except ForewaveError:
        return pick
    first = min((index for index in choice.values if index > (choice.x or 0) or choice.x is None), default=choice.y)
    is_same = pick.y is not None or first == choice.y or table.columns[choice.y].name.lower() == "y"
    return pick if is_same else pick.changed(y=first + 1)


def value_columns(table: Table, pick: ReadOptions) -> tuple[int, ...]:
    """The numbers of the columns that may be a series, best first: not x, text, dates or counters."""
    return tuple(index + 1 for index in choose(table, pick.changed(y=None, imag=None, regressors=None)).values)


def has_choice(tables: Sequence[Table], pick: ReadOptions) -> bool:
    """Whether to ask the user: several sheets hold data, or there is a doubt that an option settles.

    Several columns are no reason, as the best is taken and the others are a click away.
    """
    if pick.sheet is None and len(main_sheets(tables)) > 1:
        return True
    try:
        dataset_from(sheet_of(tables, pick), pick)
    except ForewaveError as error:
        return error.option is not None
    return False


def series_from(table: Table, pick: ReadOptions) -> Series:
    """The first channel alone."""
    return dataset_from(table, pick).series


def data_from(table: Table, pick: ReadOptions) -> Series | Dataset:
    """A Series for one real channel and nothing else; otherwise the Dataset."""
    data = dataset_from(table, pick)
    return data if data.channels[1:] or data.regressors or np.iscomplexobj(data.series.y) else data.series


def dataset_from(table: Table, pick: ReadOptions, *, trim: bool = True) -> Dataset:
    """The columns on an even axis, oldest first. Gaps are NaN, and those at the ends go if it may `trim`."""
    choice = choose(table, pick)
    parts = zip_longest(choice.channels, choice.imag)
    channels = [_channel(table, index, imag, pick) for index, imag in parts]
    regressors = [column for index in choice.regressors for column in _regressors(table, index, pick)]
    if choice.x is None:
        series = [counted_series(column.values, pick.x_first, pick.x_step) for column in (*channels, *regressors)]
        notes = [_taken(table, choice, _without_x(table, pick))]
    else:
        x, used = stamps(table, choice.x)
        if not x.is_dates:
            _usable(table, choice.x, "x")
        name, unit = (x.name, x.unit) if x.unit or x.is_dates else split_unit(x.name)
        x = replace(x, name="x" if name == f"Column {choice.x + 1}" else name, unit=unit)
        ys, us = ([column.values for column in columns] for columns in (channels, regressors))
        series = placed(x, ys, us, resample=pick.resample, cure=_CURE)
        notes = [_taken(table, choice, f", and {_titles(table, used)} as x"), *x.notes]
        if pick.is_typed:
            notes.append(Note("The typed first x and step are not used, since x comes from a column.", "ignored"))
    notes += [*table.notes, *channels[0].notes]
    others = (*channels[1:], *regressors)
    notes += [note.reworded(f"In {column.name}: {note}") for column in others for note in column.notes]
    notes += [*series[0].notes, *_offer_of_inputs(table, choice, channels[0])]
    series = [
        replace(own, name=column.name, unit=column.unit, notes=(), encoding=table.encoding)
        for own, column in zip(series, (*channels, *regressors), strict=True)
    ]
    inputs = tuple(one[_measured([one])] for one in series[len(channels) :])
    data = Dataset(tuple(series[: len(channels)]), inputs).noted(*notes)
    return _trimmed(data) if trim else data


def _offer_of_inputs(table: Table, choice: Choice, y: Column) -> list[Note]:
    """Columns that go on past the last y are as a rule its drivers, with their planned values."""
    if choice.regressors or choice.x is None or not np.isnan(y.values[-1:]).any():
        return []
    future, used = slice(len(y.values) - int(np.isnan(y.values[::-1]).argmin()), None), {choice.x, *choice.channels}
    found = [
        index
        for index, column in enumerate(table.columns)
        if index not in used
        and not column.is_dates
        and len(column.labels) <= MOST_LABELS
        and (np.isfinite(column.values[future]) if column.codes is None else column.codes[future] >= 0).any()
    ]
    if not found:
        return []
    names = listed(table.columns[index].name for index in found)
    text = f"There are values of {names} past the last of {y.name}. As regressors, they may improve its forecast."
    return [Note(text, "possible-regressors", remedy=Remedy("Use them", regressors=tuple(i + 1 for i in found)))]


def _taken(table: Table, choice: Choice, on_x: str) -> Note:
    roles = {"y": choice.channels, "the imaginary part": choice.imag}
    roles["regressors" if choice.regressors[1:] else "a regressor"] = choice.regressors
    taken = ", ".join(f"{_titles(table, indices)} as {role}" for role, indices in roles.items() if indices)
    return Note(f"Took {taken}{on_x}.", "columns", "routine")


def _numbers(table: Table, index: int, option: str, pick: ReadOptions) -> Column:
    """A column of values, with NaN for its sentinels and for a total."""
    column = _usable(table, index, option)
    if column.is_dates:
        raise ForewaveError(f"There are dates in {_title(table, index)}. Choose a column of numbers.", option)
    if column.is_complex:
        return replace(column, values=np.where(np.isfinite(column.values), column.values, np.nan))
    y, notes = without_sentinels(column.values, keep=pick.keep_marks)
    if _ends_in_total(y):
        y = np.append(y[:-1], np.nan)
        notes += (Note("The last value is the sum or mean of the others, so it is no data.", "rows-left-out"),)
    return replace(column, values=y, notes=column.notes + notes)


def _channel(table: Table, index: int, imag: int | None, pick: ReadOptions) -> Column:
    column = _numbers(table, index, "y", pick)
    if imag is None:
        return replace(column, name="y") if column.name == f"Column {index + 1}" and len(table.columns) < 3 else column
    other = _numbers(table, imag, "imag", pick)
    if column.is_complex or other.is_complex:
        raise ForewaveError("The data is complex already. Leave out the imaginary part.", "imag")
    name = part.stem or "y" if (part := complex_part(column.name)) else column.name
    return replace(column, name=name, values=column.values + 1j * other.values, notes=column.notes + other.notes)


def _regressors(table: Table, index: int, pick: ReadOptions) -> list[Column]:
    column = table.columns[index]
    is_text = column.problem and column.problem.option is None and column.codes is not None
    return indicators(column) if is_text else [with_zeros(_numbers(table, index, "regressors", pick))]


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


def _titles(table: Table, indices: Sequence[int]) -> str:
    return listed(_title(table, index) for index in indices)


def _usable(table: Table, index: int, option: str) -> Column:
    column = table.columns[index]
    if problem := column.problem:
        cure = " Or set x to none to count the rows." * (option == "x")
        raise ForewaveError(f"Could not use {_title(table, index)}. {problem}{cure}", problem.option or option)
    if not (np.isfinite(column.values[0]) or np.isfinite(column.values).any()):
        raise ForewaveError(f"There are no values in {_title(table, index)}. Choose another column.", option)
    return column


def _without_x(table: Table, pick: ReadOptions) -> str:
    if pick.is_typed:
        return ", with x as typed"
    if pick.x is None and len(table.columns) > 1:
        return ". No column holds times in order, so x counts the rows from 0"
    return "; x counts the rows from 0"


def _measured(channels: Sequence[Series]) -> slice:
    """From the first to the last point at which every channel has a value."""
    known = np.logical_and.reduce([~np.isnan(channel.y) for channel in channels])
    return slice(int(known.argmax()), len(known) - int(known[::-1].argmax()))


def _trimmed(data: Dataset) -> Dataset:
    """Without the gaps at either end, which have no data on one side to be filled from."""
    part = _measured(data.channels)
    future = 0 if data.regressors else len(data) - part.stop  # there, such rows hold the regressors' future
    ends = [f"{counted(count, 'row')} at the {end}" for count, end in ((part.start, "start"), (future, "end")) if count]
    if ends:
        return data[part].noted(Note(f"Left out {listed(ends)} with no value.", "rows-left-out"))
    return data[part] if part.stop < len(data) else data
