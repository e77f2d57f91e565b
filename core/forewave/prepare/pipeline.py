"""Range, gaps, noise and steps, in that order; and the way back to the data's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Bools, Floats, deviation
from forewave.prepare.gaps import fill_gaps
from forewave.prepare.segment import segment, trimmed, without_holdout
from forewave.prepare.step import Inverse
from forewave.progress import tracked
from forewave.series import Series
from forewave.settings import NO_NOISE, Settings
from forewave.wording import counted


@dataclass(frozen=True, eq=False)
class Prepared:
    """`series` is what the models see of `input`. `unfilled` keeps each stage that had gaps, with its gaps."""

    input: Series
    series: Series
    backward: bool = False
    inverses: tuple[Inverse, ...] = ()
    unfilled: tuple[Series, ...] = ()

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
        return Series(
            self.series.axis.extended(before=len(y) - len(self.series)), y, self.input.name, self.input.unit
        )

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
        for inverse in reversed(self.inverses):
            band = inverse.band(band)
        return band


def prepare(data: Series, settings: Settings) -> Prepared:
    unfilled: list[Series] = []

    def whole(series: Series) -> Series:
        series = trimmed(series)
        gaps = np.flatnonzero(np.isnan(series.y))
        if not len(gaps):
            return series
        unfilled.append(series)
        where = f"{'at' if len(gaps) == 1 else 'the first at'} {series.axis.text(int(gaps[0]))}"
        note = (
            f"Filled a gap of {counted(len(gaps), 'missing value')} by prediction from both sides, {where}."
        )
        return series.with_y(fill_gaps(series.y)).noted(note)

    series = segment(data, settings.x_start, settings.x_end)
    series = whole(without_holdout(series, settings.holdout, settings.backward))
    series = _with_noise(series, settings.snr, settings.seed)
    inverses = []
    for step in tracked(settings.steps):
        series, inverse = step.apply(series, settings.backward)
        series = whole(series)
        inverses.append(inverse)
    return Prepared(data, series, settings.backward, tuple(inverses), tuple(unfilled))


def _with_noise(series: Series, snr: float, seed: int) -> Series:
    if snr >= NO_NOISE:
        return series
    noise = np.random.default_rng(seed).standard_normal(len(series))
    return series.with_y(series.y + deviation(series.y) * 10 ** (-snr / 20) * noise)
