"""Differences at any lags, and their undoing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Self

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.linalg.recursion import integrate
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Integer, Integers
from forewave.transforms.segment import FEWEST_POINTS
from forewave.transforms.step import Inverse, Step
from forewave.wording import counted, listed

MOST_DIFFERENCES = 8


@dataclass(frozen=True, eq=False)
class Summation(Inverse):
    observed: Series
    backward: bool
    differences: tuple[int, ...] = ()

    @cached_property
    def stages(self) -> list[Floats]:
        """The observed values, and what each difference in turn leaves of them."""
        return list(accumulate(self.differences, lambda y, lag: y[lag:] - y[:-lag], initial=self.observed.y))

    def on(self, axis: Axis) -> Self:
        axis = axis.extended(before=sum(self.differences))
        if axis.rows == self.observed.axis.rows:
            return self
        return replace(self, observed=replace(self.observed, axis=axis, y=self.observed.on(axis)))

    def fit(self, fitted: Floats) -> Floats:
        restored = self.observed.y.copy()
        restored[sum(self.differences) :] += fitted - self.stages[-1]
        return restored

    def forecast(self, values: Floats) -> Floats:
        for lag, y in zip(self.differences[::-1], self.stages[-2::-1], strict=True):
            recent = y[:lag][::-1] if self.backward else y[-lag:]
            values = integrate(values, [lag]).astype(y.dtype, copy=False)  # a new array, so it is changed in place
            values *= -1 if self.backward else 1
            values += np.tile(recent, -(-values.shape[-1] // lag))[: values.shape[-1]]
        return values

    def band(self, band: Floats) -> Floats:
        restored = band - band[1]
        restored += self.forecast(band[1])
        return np.asarray(restored)


@documented
@dataclass(frozen=True)
class Difference(Step):
    """Model the changes of the values. They are summed again in the output.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.Difference([1, 11])], order=9)
    """

    keyword = "difference"
    title = "Difference"

    lags: tuple[int, ...] = option(
        (1,),
        Integers(Integer(1, 10_000_000)),
        "Lags",
        "Subtract the value this many points earlier: 1 removes a trend, 12 the seasons of monthly data, "
        "and 1,12 both.",
    )

    if TYPE_CHECKING:  # it takes more forms than the field keeps

        def __init__(self, lags: int | Iterable[int] | str = 1) -> None: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.lags) > MOST_DIFFERENCES:
            raise ForewaveError(f"Give {MOST_DIFFERENCES} lags at most, not {len(self.lags):,}.", "lags")

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        if len(series) - sum(self.lags) < FEWEST_POINTS:
            raise ForewaveError(
                f"{self.describe()} needs {counted(sum(self.lags) + FEWEST_POINTS, 'point')}, "
                f"and there are {len(series):,}. Use shorter lags, or more data.",
                "lags",
            )
        inverse = Summation(series, backward, self.lags)
        return replace(series[sum(self.lags) :], y=inverse.stages[-1], name=f"Δ {series.name}"), inverse

    def describe(self) -> str:
        return f"Difference at lag{'s' if self.lags[1:] else ''} {listed(self.lags)}"
