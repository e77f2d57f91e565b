"""Which columns of a table are an input and its output."""

from forewave.errors import ForewaveError
from forewave.reading import NO_COLUMN, Pick, guess, series_from
from forewave.series import Series
from forewave.table import Table


def pair_from(table: Table, pick: Pick, u: int | str | None) -> tuple[Series, Series]:
    """Left out, they are the first two columns of numbers, beside x if there is room for one."""
    numbers = [number for number, column in enumerate(table.columns, 1) if not column.is_dates]
    if len(numbers) < 2:
        raise ForewaveError("FIR needs an input and an output, and this data has one column of numbers.", "u")
    try:
        source = None if u is None else guess(table, Pick(x=NO_COLUMN, y=u)).y
    except ForewaveError as error:
        raise ForewaveError(str(error), "u") from None
    target = None if pick.y is None else guess(table, Pick(x=NO_COLUMN, y=pick.y)).y
    x = guess(table, pick.changed(y=target or numbers[-1])).x
    if x in (source, target) or (len(numbers) == 2 and x in numbers):
        x = NO_COLUMN
    free = (number for number in numbers if number not in (x, source, target))
    source, target = source or next(free), target or next(free)
    y = series_from(table, pick.changed(x=x, y=target))
    given = series_from(table, pick.changed(x=x, y=source))
    return Series(y.axis, given.on(y.axis), given.name, given.unit), y
