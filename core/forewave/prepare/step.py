"""A step (a local option) takes a series, and gives a series and the way back."""

from dataclasses import dataclass
from typing import ClassVar

from forewave.arrays import Floats
from forewave.options import Options
from forewave.series import Series


class Inverse:
    """Takes a model's output back to the units that the step was given. This base changes nothing."""

    differences: tuple[int, ...] = ()

    def fit(self, fitted: Floats) -> Floats:
        """Undo the step in a fit, oldest first. Points that the step used up are put back in front."""
        return fitted

    def forecast(self, values: Floats) -> Floats:
        """Undo the step along the last axis of forecasts, nearest point first."""
        return values

    def band(self, band: Floats) -> Floats:
        """Undo the step in the rows lower, middle, upper, whose width already allows for all `differences`."""
        return self.forecast(band)


@dataclass(frozen=True)
class Step(Options):
    """A step that `filters` changes the signal for good, so the band is that of the filtered signal."""

    keyword: ClassVar[str]
    title: ClassVar[str]
    filters: ClassVar[bool] = False

    def apply(self, series: Series, backward: bool) -> tuple[Series, Inverse]:
        """`series` has no gaps. The result may mark new ones, and its axis may be a slice of the old one."""
        raise NotImplementedError
