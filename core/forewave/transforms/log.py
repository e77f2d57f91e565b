"""The log transform, for data whose swings grow with its level."""

from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Number
from forewave.transforms.step import Inverse, Step


@dataclass(frozen=True)
class Exponential(Inverse):
    """The forecast becomes a median, and the band keeps its coverage."""

    shift: float

    def fit(self, fitted: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(fitted) - self.shift

    def forecast(self, values: Floats) -> Floats:
        return self.fit(values)


@documented
@dataclass(frozen=True)
class Log(Step):
    """Model the natural log of the values, for swings that grow with the level. The output is turned back.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.Log(shift=1)], order=9)
    """

    keyword = "log"
    title = "Log"
    follows_differences = False
    linear = False

    shift: float = option(0.0, Number(), "Shift", "Added before the log is taken, for data that reaches zero.")

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        if np.iscomplexobj(series.y):
            raise ForewaveError("The log cannot take complex data: remove it.")
        lowest = int(series.y.argmin())
        if series.y[lowest] + self.shift <= 0:
            raise ForewaveError(
                f"The log needs values above zero, but there is {series.y[lowest]:g} at "
                f"{series.axis.text(lowest)}. Give it a shift above {abs(series.y[lowest]):g}, or remove it.",
                "shift",
            )
        logged = replace(series, y=np.log(series.y + self.shift), name=f"ln {series.name}", unit="")
        return logged, Exponential(self.shift)

    def describe(self) -> str:
        return f"Log of y {self.shift:+g}" if self.shift else "Log"
