"""Include or exclude a box of x and y."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Choice, Number, Position
from forewave.transforms.segment import FEWEST_POINTS, between
from forewave.transforms.step import Inverse, Step, span
from forewave.wording import counted


def within(values: Floats, low: float | None, high: float | None) -> Bools:
    return (values >= (-np.inf if low is None else low)) & (values <= (np.inf if high is None else high))


@documented
@dataclass(frozen=True)
class Section(Step):
    """Process only the points inside a box, or only those outside it.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.Section(x_start=1750, y_max=180)], order=9)
    """

    keyword = "section"
    title = "Section"
    selects = True

    x_start: float | str | None = option(None, Position(), "x start", "The box's left edge.", unset="First")
    x_end: float | str | None = option(None, Position(), "x end", "The box's right edge.", unset="Last")
    y_min: float | None = option(None, Number(), "y min", "The box's lower edge.", unset="No limit")
    y_max: float | None = option(None, Number(), "y max", "The box's upper edge.", unset="No limit")
    mode: str = option(
        "include",
        Choice({"include": "Include", "exclude": "Exclude"}),
        "The box",
        "Process only the points in the box, or all but those. Points left out inside the range become gaps.",
    )

    def kept(self, series: Series) -> Bools:
        inside = within(series.y.real, self.y_min, self.y_max)
        first, stop = between(series.axis, self.x_start, self.x_end)
        inside[:first] = inside[stop:] = False
        return inside if self.mode == "include" else ~inside

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        kept = self.kept(series)
        if len(rows := np.flatnonzero(kept)) < FEWEST_POINTS:
            raise ForewaveError(
                f"The section leaves {counted(len(rows), 'point')}, and a fit needs {FEWEST_POINTS}. "
                f"Move the box: x runs from {series.axis.text(0)} to {series.axis.text(-1)}, "
                f"and y from {series.y.real.min():g} to {series.y.real.max():g}."
            )
        return series.with_y(np.where(kept, series.y, np.nan))[int(rows[0]) : int(rows[-1]) + 1], Inverse()

    def describe(self) -> str:
        box = span("x", self.x_start, self.x_end) + span("y", self.y_min, self.y_max)
        return f"{self.mode.capitalize()} {', '.join(box) or 'all points'}"
