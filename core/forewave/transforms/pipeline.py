"""Range, gaps, noise and steps, in that order; and the way back to the data's units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from forewave.arrays import Bools, Floats, deviation
from forewave.data.axis import Axis
from forewave.data.dataset import Dataset
from forewave.data.history import History
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.models.model import Model
from forewave.models.regression.model import Regression
from forewave.notes import Note
from forewave.progress import tracked
from forewave.restoration.gaps import filled
from forewave.settings import NO_NOISE, Settings
from forewave.transforms.effects import Effects
from forewave.transforms.inputs import input_notes, matched, stepped, where_known
from forewave.transforms.log import Log
from forewave.transforms.segment import FEWEST_POINTS, segment, trimmed, without_holdout
from forewave.transforms.step import Inverse, Step

_FILTERED = Note(
    "The fit, the forecast and its band are those of the filtered signal. "
    "A hold-out is scored against the unfiltered data.",
    "filtered",
)
_SEEN = Note(
    "Earlier local options saw the points that the section cuts off, so those are no fair test of the forecast. "
    "Put the section first.",
    "leak",
    "warning",
)


@dataclass(frozen=True, eq=False)
class Prepared:
    """`series` is what the models see of `input`, and `inputs` what they see of its regressors.

    Each of the `steps` has one of the `inverses`, and one for each regressor among the `input_inverses`.
    `unfilled` keeps each stage that had gaps, with its gaps. Any `effects` come last among the inverses.
    """

    input: Series
    series: Series
    backward: bool = False
    steps: tuple[Step, ...] = ()
    inverses: tuple[Inverse, ...] = ()
    unfilled: tuple[Series, ...] = ()
    regressors: tuple[Series, ...] = ()
    inputs: tuple[Series, ...] = ()
    input_inverses: tuple[tuple[Inverse, ...], ...] = ()
    effects: Effects | None = None

    def less(self, regression: Regression) -> "Prepared":
        """With the regressors' effect taken out of the series, so that any model can forecast the rest."""
        effects = Effects(regression, self.history)
        series = self.series.with_y(self.series.y - effects.past).noted(*regression.notes())
        return replace(self, series=series, inverses=(*self.inverses, effects), effects=effects)

    @property
    def filtered(self) -> bool:
        """Whether the fit, the forecast and the band are those of a filtered signal."""
        return any(step.filters for step in self.steps)

    @property
    def following(self) -> int:
        """For how many points beyond the series all the regressors are known."""
        return min((len(each) for each in self.inputs), default=len(self.series)) - len(self.series)

    @cached_property
    def history(self) -> History:
        """What the models are given."""
        axis, names = self.series.axis, tuple(each.name for each in self.inputs)
        gaps = np.isnan([each.on(axis) for each in self.regressors]).any(axis=0) | self.filled[-len(axis) :]
        inputs = np.array([self.turned(each.y)[: len(axis) + self.following] for each in self.inputs], ndmin=2)
        filled = gaps[:: -1 if self.backward else 1] if gaps.any() else None
        return History(self.values, axis, self.backward, inputs[: len(names)], names, filled)

    @cached_property
    def measured(self) -> Floats:
        """The input at the processed points, with its gaps."""
        return self.input.on(self.data.axis)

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

    def judged(self, paths: Floats) -> tuple[Floats, Floats]:
        """The values and the forecasts by which a runaway is judged, in the direction of prediction.

        They are in the data's units, unless regressors act: those may rightly take a forecast anywhere.
        """
        return (self.values, paths) if self.effects else (self.turned(self.data.y), self.restore_forecast(paths))

    def fit_of(self, model: Model) -> Floats:
        """A model's fit, in the input's units and oldest first."""
        return self.restore_fit(self.turned(model.fitted(self.history)))

    def restore_fit(self, fitted: Floats) -> Floats:
        for inverse in reversed(self.inverses):
            fitted = inverse.fit(fitted)
        return fitted

    def restore_forecast(self, values: Floats) -> Floats:
        for inverse in reversed(self.inverses):
            values = inverse.forecast(values)
        return values

    def restore_band(self, band: Floats, level: float) -> Floats:
        from scipy.special import ndtri

        for index, inverse in reversed(list(enumerate(self.inverses))):
            earlier = [lag for other in self.inverses[:index] for lag in other.differences]
            if (errors := inverse.least_errors(band.shape[1], earlier)) is not None:
                reach = ndtri(0.5 + level / 200) * errors
                band = np.array([np.minimum(band[0], band[1] - reach), band[1], np.maximum(band[2], band[1] + reach)])
            band = inverse.band(band)
        return band


def prepare(
    data: Dataset | Series, settings: Settings, like: Prepared | None = None, fewest: int = FEWEST_POINTS
) -> Prepared:
    """One channel, ready for the models. The steps fit nothing if they are to be `like` those of another record."""
    source, regressors = (data, ()) if isinstance(data, Series) else (data.only_channel, data.regressors)
    steps, backward = settings.steps, settings.backward
    kept = [index for index, step in enumerate(like.steps) if not step.selects] if like else []
    if like:
        steps = tuple(like.steps[index] for index in kept)
        regressors = matched(regressors, [each.name for each in like.regressors])
    unfilled: list[Series] = []

    def whole(series: Series, coming: Sequence[Step]) -> Series:
        if not np.isnan(series.y).any():
            return series
        unfilled.append(series)
        # A gap filled with a negative value would stop the log.
        return filled(series, in_logs=Log() in coming and float(np.nanmin(series.y)) > 0)

    series = without_holdout(segment(source, settings.x_start, settings.x_end), settings.holdout, backward)
    series = whole(trimmed(where_known(series, regressors) if regressors else series, fewest), steps)
    series = _with_noise(series, settings.snr, settings.seed)
    inverses, stages = [], [series.axis]
    for index, step in enumerate(tracked(steps)):
        try:
            series, inverse = (
                step.reapply(series, backward, like.inverses[kept[index]]) if like else step.apply(series, backward)
            )
            series = whole(series, steps[index + 1 :])
        except ForewaveError as error:
            raise ForewaveError(str(error), "steps") from None
        end = 0 if backward else -1
        cut = series.axis.rows[end] != stages[-1].rows[end] and not inverse.differences
        if cut and any(earlier.learns for earlier in steps[:index]):
            series = series.noted(_SEEN)
        inverses.append(inverse)
        stages.append(series.axis)
    if any(step.filters for step in steps):
        series = series.noted(_FILTERED)
    shared = [step if settings.acts_on_inputs(step) and not step.selects else None for step in steps]
    inputs = [
        stepped(each, stages, shared, backward, [like.input_inverses[row][index] for index in kept] if like else ())
        for row, each in enumerate(regressors)
    ]
    series = series.noted(*input_notes(regressors, stages[0], backward))
    fitted = _fitted_to(series.axis, inverses)
    own, undone = tuple(each for each, _ in inputs), tuple(each for _, each in inputs)
    prepared = Prepared(source, series, backward, steps, fitted, tuple(unfilled), regressors, own, undone)
    return prepared.less(like.effects.regression) if like and like.effects else prepared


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
    random = np.random.default_rng(seed)
    noise: Any = random.standard_normal(len(series))
    if np.iscomplexobj(series.y):  # each part takes half of the power
        noise = (noise + 1j * random.standard_normal(len(series))) / np.sqrt(2)
    return series.with_y(series.y + deviation(series.y) * 10 ** (-snr / 20) * noise)
