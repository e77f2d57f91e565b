"""Range, gaps, noise and steps, in that order; and the way back to the data's units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.arrays import Bools, Floats, deviation
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.progress import tracked
from forewave.restoration.gaps import filled
from forewave.settings import NO_NOISE, Settings
from forewave.transforms.log import Log
from forewave.transforms.segment import segment, trimmed, without_holdout
from forewave.transforms.step import Inverse, Step

_FILTERED = (
    "The fit, the forecast and its band are those of the filtered signal. "
    "A hold-out is scored against the unfiltered data."
)
_SEEN = (
    "Earlier local options saw the points that the section cuts off, so those are no fair test of the forecast. "
    "Put the section first."
)


@dataclass(frozen=True, eq=False)
class Prepared:
    """`series` is what the models see of `input`. `unfilled` keeps each stage that had gaps, with its gaps."""

    input: Series
    series: Series
    backward: bool = False
    inverses: tuple[Inverse, ...] = ()
    unfilled: tuple[Series, ...] = ()
    filtered: bool = False  # the fit, the forecast and the band are those of a filtered signal
    level: float = 95.0  # of the band, in per cent

    @cached_property
    def values(self) -> Floats:
        """The series in the direction of prediction."""
        return np.ascontiguousarray(self.turned(self.series.y))

    def turned(self, values: Floats) -> Floats:
        """From the direction of prediction to that of time, or back."""
        return values[..., ::-1] if self.backward else values

    @cached_property
    def data(self) -> Series:
        """The processed points in the input's units: what a perfect fit would be."""
        y = self.restore_fit(self.series.y)
        return Series(self.series.axis.extended(before=len(y) - len(self.series)), y, self.input.name, self.input.unit)

    @cached_property
    def filled(self) -> Bools:
        """Which points of `data` were gaps."""
        filled = np.zeros(len(self.data), dtype=bool)
        for stage in self.unfilled:
            filled |= stage.with_y(np.isnan(stage.y).astype(float)).on(self.data.axis) == 1
        return filled

    @cached_property
    def scored(self) -> Bools:
        """Which points of `data` were both measured and fitted."""
        scored = ~self.filled
        scored[: len(self.data) - len(self.series)] = False
        return scored

    @property
    def differences(self) -> tuple[int, ...]:
        return tuple(lag for inverse in self.inverses for lag in inverse.differences)

    def restore_fit(self, fitted: Floats) -> Floats:
        for inverse in reversed(self.inverses):
            fitted = inverse.fit(fitted)
        return fitted

    def restore_forecast(self, values: Floats) -> Floats:
        for inverse in reversed(self.inverses):
            values = inverse.forecast(values)
        return values

    def restore_band(self, band: Floats) -> Floats:
        from scipy.special import ndtri

        for index, inverse in reversed(list(enumerate(self.inverses))):
            earlier = [lag for other in self.inverses[:index] for lag in other.differences]
            if (errors := inverse.least_errors(band.shape[1], earlier)) is not None:
                reach = ndtri(0.5 + self.level / 200) * errors
                band = np.array([np.minimum(band[0], band[1] - reach), band[1], np.maximum(band[2], band[1] + reach)])
            band = inverse.band(band)
        return band


def prepare(data: Series, settings: Settings) -> Prepared:
    steps, backward = settings.steps, settings.backward
    unfilled: list[Series] = []

    def whole(series: Series, coming: Sequence[Step]) -> Series:
        if not np.isnan(series.y).any():
            return series
        unfilled.append(series)
        # A gap filled with a negative value would stop the log.
        return filled(series, in_logs=Log() in coming and float(np.nanmin(series.y)) > 0)

    series = segment(data, settings.x_start, settings.x_end)
    series = whole(trimmed(without_holdout(series, settings.holdout, backward)), steps)
    series = _with_noise(series, settings.snr, settings.seed)
    inverses = []
    for index, step in enumerate(tracked(steps)):
        end = 0 if backward else -1
        start = series.axis.rows[end]
        try:
            series, inverse = step.apply(series, backward)
            series = whole(series, steps[index + 1 :])
        except ForewaveError as error:
            raise ForewaveError(str(error), "steps") from None
        cut = series.axis.rows[end] != start and not inverse.differences
        if cut and any(earlier.learns for earlier in steps[:index]):
            series = series.noted(_SEEN)
        inverses.append(inverse)
    if filtered := any(step.filters for step in steps):
        series = series.noted(_FILTERED)
    fitted = _fitted_to(series.axis, inverses)
    return Prepared(data, series, backward, fitted, tuple(unfilled), filtered, settings.level)


def before_step(data: Series, settings: Settings, index: int) -> Series:
    """The series that step `index` is given."""
    return prepare(data, replace(settings, steps=settings.steps[:index])).series


def after_step(series: Series, step: Step, backward: bool = False) -> Series:
    """What `step` makes of the series from `before_step`."""
    return filled(step.apply(series, backward)[0])


def _fitted_to(axis: Axis, inverses: Sequence[Inverse]) -> tuple[Inverse, ...]:
    """Each inverse on the points that the later steps left, whether they cut, thinned or differenced."""
    narrowed = []
    for inverse in reversed(inverses):
        narrowed.append(inverse.on(axis))
        axis = axis.extended(before=sum(inverse.differences))
    return tuple(reversed(narrowed))


def _with_noise(series: Series, snr: float, seed: int) -> Series:
    if snr >= NO_NOISE:
        return series
    noise = np.random.default_rng(seed).standard_normal(len(series))
    return series.with_y(series.y + deviation(series.y) * 10 ** (-snr / 20) * noise)
