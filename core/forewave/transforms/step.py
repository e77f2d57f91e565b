"""A step (a local option) takes a series, and gives a series and the way back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.models.coefficient import Coefficient
from forewave.options.declarations import Options
from forewave.options.kinds import Choice

KEEP_OR_DROP = Choice({"keep": "Keep", "drop": "Drop"})


class Inverse:
    """Takes a model's output back to the units that the step was given. This base changes nothing."""

    differences: tuple[int, ...] = ()

    def on(self, axis: Axis) -> Self:
        """The inverse for the part of the step's output that later steps leave."""
        return self

    def fit(self, fitted: Floats) -> Floats:
        """Undo the step in a fit, oldest first. Points that the step used up are put back in front."""
        return fitted

    def forecast(self, values: Floats) -> Floats:
        """Undo the step along the last axis of forecasts, nearest point first."""
        return values

    def band(self, band: Floats) -> Floats:
        """Undo the step in the rows lower, middle, upper, whose width already allows for all `differences`."""
        return self.forecast(band)

    def least_errors(self, n: int, differences: Sequence[int]) -> Floats | None:
        """A floor under the forecast's standard errors, once earlier `differences` are undone too."""
        return None

    def terms(self) -> tuple[str, tuple[Coefficient, ...]] | None:
        """The equation of a curve that the step fitted, and its coefficients."""
        return None


@dataclass(frozen=True)
class Step(Options):
    """`keyword` names the step in text, and `title` in menus."""

    keyword: ClassVar[str]
    title: ClassVar[str]
    filters: ClassVar[bool] = False  # it changes the signal for good, so the band is the filtered signal's
    learns: ClassVar[bool] = False  # each value that it gives depends on later and earlier ones
    follows_differences: ClassVar[bool] = True  # differences can still be undone after it
    linear: ClassVar[bool] = True  # it does to a sum of series what it does to each
    selects: ClassVar[bool] = False  # it only picks points of one record

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        """`series` has no gaps. The result may mark new ones, and its axis may be a slice of the old one."""
        raise NotImplementedError

    def reapply(self, series: Series, backward: bool, fitted: Inverse) -> tuple[Series, Inverse]:
        """The same on another series, with the parameters that an earlier `apply` fitted."""
        return self.apply(series, backward)

    def describe(self) -> str:
        """A few words for a list of steps."""
        raise NotImplementedError


def span(name: str, low: float | str | None, high: float | str | None) -> list[str]:
    """Words for a pair of limits; none if neither is set."""
    first, last = (f"{limit:.6g}" if isinstance(limit, float) else limit for limit in (low, high))
    if first and last:
        return [f"{name} {first} to {last}"]
    return [f"{name} from {first}"] if first else [f"{name} up to {last}"] if last else []
