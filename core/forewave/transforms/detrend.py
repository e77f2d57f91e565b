"""Extract a trend, model what is left, and add the two forecasts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from forewave.arrays import EPS, Floats, deviation, rms
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.models.coefficient import Coefficient
from forewave.notes import Note
from forewave.options.declarations import option
from forewave.options.docstrings import documented
from forewave.options.kinds import Choice, Flag
from forewave.transforms.step import Inverse, Step
from forewave.transforms.trend import OF_LOG_X, Trend

TRENDS = {
    "mean": "Mean",
    "constant": "Constant",
    "linear": "Linear",
    "quadratic": "Quadratic",
    "cubic": "Cubic",
    "logarithmic": "Logarithmic, a + b ln x",
    "exponential": "Exponential, a + b exp(c x)",
    "power": "Power, a + b x^c",
    "hyperbolic": "Hyperbolic, a + b / x",
}


@dataclass(frozen=True, eq=False)
class Retrend(Inverse):
    """The step's output on `axis` is (y - trend) / `scale`."""

    trend: Trend
    axis: Axis
    backward: bool
    scale: float = 1.0

    @cached_property
    def curve(self) -> Floats:
        return self.trend.at(self.axis)

    def on(self, axis: Axis) -> Self:
        return self if axis.rows == self.axis.rows else replace(self, axis=axis)

    def ahead(self, n: int) -> Axis:
        """The forecast's points, nearest first."""
        return self.axis.beyond(n, backward=self.backward)[:: -1 if self.backward else 1]

    def jacobians(self, n: int) -> tuple[Floats, Floats]:
        """The trend's design matrix over the processed points and over the forecast, both in the model's order."""
        fitted = self.trend.jacobian(self.axis[:: -1 if self.backward else 1])
        return fitted, self.trend.jacobian(self.ahead(n))

    def fit(self, fitted: Floats) -> Floats:
        return self.curve + self.scale * fitted

    def forecast(self, values: Floats) -> Floats:
        return self.trend.at(self.ahead(values.shape[-1])) + self.scale * values

    def terms(self) -> tuple[str, tuple[Coefficient, ...]]:
        equation, values = self.trend.terms()
        return equation, tuple(map(Coefficient, "abcd", values))


@documented
@dataclass(frozen=True)
class Detrend(Step):
    """Subtract a fitted curve, and add it back to the fit and the forecast.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> import forewave as fw
    >>> result = fw.predict(fw.sample("sunspots"), steps=[fw.Detrend("linear", loss="huber")], order=9)
    """

    keyword = "detrend"
    title = "Detrend"
    learns = True

    trend: str = option("linear", Choice(TRENDS), "Trend", "The curve to subtract, and add to the forecast.")
    loss: str = option(
        "least-squares",
        Choice({"least-squares": "Least squares", "huber": "Robust (Huber)", "bisquare": "Robust (bisquare)"}),
        "Fit by",
        "Huber's loss limits the pull of outliers, and the bisquare ignores far ones.",
    )
    scale: bool = option(False, Flag(), "Divide by the SD", "Give what is left a standard deviation of 1.")

    def unused(self) -> dict[str, str]:
        return {"loss": "For a robust level, choose Constant."} if self.trend == "mean" else {}

    def curve(self, series: Series, backward: bool = False) -> Trend:
        """The fitted trend; `.at(axis)` gives its values."""
        loss = "least-squares" if self.unused() else self.loss
        return Trend.fitted(self.trend, loss, series.axis, series.y, backward)

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        trend = self.curve(series, backward)
        left = series.y - trend.at(series.axis)
        if rms(left) < EPS * abs(trend.offset) + 1e-14 * trend.scale:  # a model of rounding errors may explode
            left = np.zeros_like(left)
        scale = (deviation(left) or 1.0) if self.scale else 1.0
        output = replace(series, y=left / scale, unit="" if self.scale else series.unit)
        if backward and self.trend in OF_LOG_X and trend.lowest_row > -10 * len(series):
            edge = replace(series.axis, rows=range(trend.lowest_row, 1)).text(0)
            output = output.noted(
                Note(f"The {self.trend} trend begins at {edge}, and is held level before that.", "trend")
            )
        return output, Retrend(trend, series.axis, backward, scale)

    def reapply(self, series: Series, backward: bool, fitted: Inverse) -> tuple[Series, Inverse]:
        earlier = cast(Retrend, fitted)
        inverse = replace(earlier, trend=earlier.trend.moved_to(series.axis), axis=series.axis)
        left = (series.y - inverse.curve) / inverse.scale
        return replace(series, y=left, unit="" if self.scale else series.unit), inverse

    def describe(self) -> str:
        words = "Subtract the mean" if self.trend == "mean" else f"Detrend, {self.trend}"
        robust = self.loss != "least-squares" and not self.unused()
        return words + ", robust" * robust + ", divide by the SD" * self.scale
