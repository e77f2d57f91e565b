"""Which columns of a table are an input and its output."""

import re
from collections.abc import Callable, Mapping, Sized
from typing import Any

import numpy as np

from forewave.data.dataset import Dataset
from forewave.data.table import Table
from forewave.errors import ForewaveError
from forewave.io.infer.columns import column_indices
from forewave.io.infer.dataset import dataset_from, guess, value_columns
from forewave.io.infer.memory import as_dataset
from forewave.io.infer.pick import NO_COLUMN, ReadOptions, Wanted, each_of, is_none
from forewave.io.infer.stamps import stamps
from forewave.wording import counted


def with_inputs(table: Table, pick: ReadOptions, u: Wanted | None = None, *, several: bool = False) -> ReadOptions:
    """`pick` for a model of inputs and an output. The inputs are its regressors, or else `u`, or else a guess.

    A guess is one column, unless the model takes `several`.
    """
    inputs = u if pick.regressors is None or is_none(pick.regressors) else pick.regressors
    numbers, pick = _guess(table, pick.changed(regressors=None), inputs, several)
    return pick.changed(regressors=numbers, imag=NO_COLUMN)


def second_record(
    table: Table, pick: ReadOptions, other: Table, columns: Callable[[Table, ReadOptions], ReadOptions]
) -> Dataset:
    """The inputs and the output of an `other` table, which may have no output.

    They match by name the `columns` that are taken from `table`. Without the names, the same choices pick them.
    """
    first = columns(table, pick)
    named = {column.name: number for number, column in enumerate(other.columns, 1) if column.name != f"Column {number}"}
    x, y, *inputs = (
        named.get(table.columns[int(number) - 1].name) if number else None
        for number in (first.x, each_of(first.y)[0], *each_of(first.regressors))
    )
    plain, is_narrower = pick.changed(y=None, regressors=None, imag=NO_COLUMN), len(other.columns) < len(table.columns)
    plain = plain.changed(x=x) if x else plain
    if all(inputs) and y:
        return dataset_from(other, with_inputs(other, plain.changed(y=y, regressors=inputs)))
    if is_narrower and not y and (all(inputs) or len(value_columns(other, plain)) <= len(inputs)):
        given = dataset_from(other, plain.changed(y=inputs if all(inputs) else sorted(value_columns(other, plain))))
        return without_output(given)
    return dataset_from(other, columns(other, pick.changed(regressors=inputs) if all(inputs) else pick))


def without_output(inputs: Dataset) -> Dataset:
    """A record whose channels become its inputs."""
    return Dataset((inputs.series.with_y(np.full(len(inputs), np.nan)),), inputs.channels)


def as_record(u: Any, y: Any = None) -> Dataset:
    """From inputs, a column each, and an output that are in memory. A Dataset with regressors is a record already."""
    if y is None:
        data = as_dataset(u)
        return data if data.regressors else without_output(data)
    if isinstance(u, Sized) and isinstance(y, Sized) and not isinstance(u, Mapping) and len(u) != len(y):
        raise ForewaveError(
            f"The input has {counted(len(u), 'point')} and the output {len(y):,}: give one output for each input."
        )
    return as_dataset(y, u)


def _guess(table: Table, pick: ReadOptions, u: Wanted | None, several: bool) -> tuple[list[int], ReadOptions]:
    """The inputs' column numbers, and `pick` with those of x and the output.

    Left out, they go by their names, or else the inputs come before the output. x gets a column only if one is spare.
    """
    given = [] if u is None else [index + 1 for index in column_indices(table, u, "u")]
    target = None if pick.y is None else column_indices(table, pick.y, "y")[0] + 1
    numbers = [
        number
        for number, column in enumerate(table.columns, 1)
        if not column.is_dates and np.isfinite(column.values).any()
    ]
    if len(numbers) < 2:
        raise ForewaveError("The model needs an input and an output: open data with two columns of numbers.", "u")
    x = int(guess(table, pick).x or NO_COLUMN)
    times = [index + 1 for index in stamps(table, x - 1)[1]] if x else []
    lively = value_columns(table, pick)
    free = sorted(set(numbers) - {*given, target}, key=lambda n: (n in times, n not in lively, n))
    inputs = given or _named(table, free, r"(u|input)[ _]?\d*" if several else "u|input")[: None if several else 1]
    free = [number for number in free if number not in inputs]
    target = target or next(iter(_named(table, free, "y|output")), None)
    if several and not inputs:
        moving = [number for number in free if number in lively and number not in times]
        target = target or (moving[-1] if moving[1:] else None)
        inputs = [number for number in moving if target and number < target]
        if not inputs and len(numbers) == 2 and set(numbers) & set(times):
            raise ForewaveError("The data has a time and one signal. A system needs a column for its input too.", "u")
    rest = iter(sorted([n for n in free if n != target and n not in inputs][: (not inputs) + (target is None)]))
    inputs, target = inputs or [next(rest)], target or next(rest, None)
    if target is None:
        raise ForewaveError("Every column of numbers is an input. Leave one for the output.", "u")
    return inputs, pick.changed(x=NO_COLUMN if {*inputs, target} & set(times) else x, y=target)


def _named(table: Table, numbers: list[int], pattern: str) -> list[int]:
    return [number for number in numbers if re.fullmatch(pattern, table.columns[number - 1].name.lower())]
