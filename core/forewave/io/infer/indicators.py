"""Regressors from a column of text, or from one that marks events and is blank elsewhere."""

from dataclasses import replace

import numpy as np

from forewave.data.table import Column
from forewave.errors import ForewaveError

MOST_LABELS = 32


def indicators(column: Column) -> list[Column]:
    """A column of 0 and 1 for each label but the commonest, which the model's constant stands for.

    An empty cell is a label like the others, as in a column that names the holidays and nothing else.
    """
    if column.codes is None or len(column.labels) > MOST_LABELS:
        raise ForewaveError(
            f"{column.name} holds text with more than {MOST_LABELS} different values, too many for a regressor.",
            "regressors",
        )
    counts = np.bincount(column.codes + 1, minlength=len(column.labels) + 1)
    codes = [code for code in range(len(column.labels)) if code + 1 != counts.argmax()]
    if not codes:
        raise ForewaveError(f"{column.name} never changes, so it is no use as a regressor.", "regressors")
    return [Column(f"{column.name} = {column.labels[code]}", (column.codes == code).astype(float)) for code in codes]


def with_zeros(column: Column) -> Column:
    """One number among a majority of blanks marks events, such as promotions. The blanks are then no gaps."""
    blank = np.isnan(column.values)
    if not len(blank) / 2 < blank.sum() < len(blank) or np.ptp(column.values[~blank]):
        return column
    return replace(column, values=np.where(blank, 0.0, column.values))
