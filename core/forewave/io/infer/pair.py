"""Which columns of a table are an input and its output."""

from dataclasses import replace

import numpy as np

from forewave.data.series import Series
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.columns import column_index, column_indices
from forewave.io.infer.dataset import guess, series_from, value_columns
from forewave.io.infer.pick import NO_COLUMN, ReadOptions
from forewave.io.infer.stamps import stamps
from forewave.notes import Note


def pair_from(table: Table, pick: ReadOptions, u: int | str | None) -> tuple[Series, Series]:
    """The input and the output, on the input's axis: it may go on after the last output."""
    source, pick = guess_pair(table, pick, u)
    y = series_from(table, pick)
    try:
        given = series_from(table, pick.changed(y=source))
    except ForewaveError as error:
        raise ForewaveError(str(error), "u" if error.option == "y" else error.option) from None
    on_input = [note.reworded(f"In the input: {note}") for note in given.notes[1:] if note not in y.notes]
    y = y.noted(Note(f"Took column {source} as the input.", "columns", "routine"), *on_input)
    name = table.columns[source - 1].name
    return replace(given, name=name), replace(y, axis=given.axis, y=y.on(given.axis))


def with_inputs(table: Table, pick: ReadOptions) -> ReadOptions:
    """`pick` for a model of an input and its output: where it names no regressor, the input is guessed."""
    if pick.regressors is not None:
        return pick
    source, pick = guess_pair(table, pick, None)
    return pick.changed(regressors=source)


def guess_pair(table: Table, pick: ReadOptions, u: int | str | None) -> tuple[int, ReadOptions]:
    """The input's column number, and `pick` with those of x and the output.

    Left out, they go by their names, or else the input comes first. x gets a column only if one is spare.
    """
    source = None if u is None else column_index(table, u, "u") + 1
    target = None if pick.y is None else column_indices(table, pick.y, "y")[0] + 1
    numbers = [
        number
        for number, column in enumerate(table.columns, 1)
        if not column.is_dates and np.isfinite(column.values).any()
    ]
    if len(numbers) < 2:
        raise ForewaveError("FIR needs an input and an output: open data with two columns of numbers.", "u")
    x = int(guess(table, pick).x or NO_COLUMN)
    times = [index + 1 for index in stamps(table, x - 1)[1]] if x else []
    lively = value_columns(table, pick)
    free = sorted(set(numbers) - {source, target}, key=lambda n: (n in times, n not in lively, n))
    source = source or _named(table, free, ("u", "input"))
    target = target or _named(table, free, ("y", "output"))
    rest = iter(sorted(free[: (source is None) + (target is None)]))
    source, target = source or next(rest), target or next(rest)
    return source, pick.changed(x=NO_COLUMN if {source, target} & set(times) else x, y=target)


def _named(table: Table, free: list[int], names: tuple[str, ...]) -> int | None:
    """Take the column with one of these names out of `free`."""
    found = next((number for number in free if table.columns[number - 1].name.lower() in names), None)
    if found:
        free.remove(found)
    return found
