"""An input beside an output: the same range and local options for both."""

from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.restoration.gaps import filled
from forewave.settings import Settings
from forewave.transforms.detrend import Retrend
from forewave.transforms.pipeline import Prepared, before_step, prepare
from forewave.transforms.section import Section
from forewave.transforms.segment import segment, trimmed, without_holdout
from forewave.transforms.step import Inverse, Step


@dataclass(frozen=True, eq=False)
class Paired:
    """`u` is the processed input: one value for each processed output, and then those that follow."""

    output: Prepared
    u: Floats
    input_gaps: Bools

    @property
    def following(self) -> int:
        return len(self.u) - len(self.output.series)

    def measured(self, taps: int) -> Bools:
        """The processed outputs that were not filled, nor had an input filled, if enough of those are left."""
        count = len(self.output.series)
        measured = ~self.output.filled[-count:]
        if not self.input_gaps.any():
            return measured
        gaps = np.append(np.zeros(taps), np.cumsum(self.input_gaps))
        clean = measured & (gaps[taps:] == gaps[:-taps])
        return clean if np.count_nonzero(clean[taps - 1 :]) > 2 * taps else measured


@dataclass(frozen=True, eq=False)
class OnTest(Inverse):
    """The way back for a model whose forecast is the output of a `test` record, from its point `start` on."""

    training: Prepared
    test: Prepared
    start: int

    def fit(self, fitted: Floats) -> Floats:
        return self.training.restore_fit(fitted)

    def forecast(self, values: Floats) -> Floats:
        """As in a fit, differences are added to the observed values."""
        y, count = self.test.series.y, values.shape[-1]

        def restored(row: Floats) -> Floats:
            fitted = np.concatenate([y[: self.start], row, y[self.start + count :]])
            return self.test.restore_fit(fitted)[self.start - len(y) :][:count]

        return np.apply_along_axis(restored, -1, values)


def prepare_pair(u: Series, y: Series, settings: Settings) -> Paired:
    """Noise goes on the output alone. Nothing after the training part changes what is made of that part.

    The input goes on through the hold-out, or without one to its end.
    """
    settings, u = replace(settings, direction="forward"), replace(y, y=u.y, name=u.name, notes=())
    joint = y.with_y(np.where(np.isnan(u.y), np.nan, y.y))
    output = replace(prepare(joint, settings), input=y)
    inside = segment(joint, settings.x_start, settings.x_end)
    axis = trimmed(without_holdout(inside, settings.holdout, backward=False)).axis
    known = filled(_part(u, axis))
    room = (inside if settings.holdout else u).axis.rows.stop - axis.rows.stop
    whole = filled(trimmed(continued(known, u.on(axis.beyond(room)))))
    for index, step in enumerate(settings.steps):
        if isinstance(step, Section):  # its box is drawn around outputs
            known = _part(known, before_step(joint, settings, index + 1).axis)
            whole = continued(known, _after(known, whole))
            continue
        try:
            known, whole = _stepped(step, known, whole)
        except ForewaveError as error:
            raise ForewaveError(f"Local options act on the input too. {error}", "steps") from None
    return Paired(output, whole.y, np.isnan(u.on(known.axis)))


def continued(series: Series, following: Floats) -> Series:
    return replace(series, axis=series.axis.extended(after=len(following)), y=np.append(series.y, following))


def _stepped(step: Step, known: Series, whole: Series) -> tuple[Series, Series]:
    """One step on the training input, and on the input that goes on after it."""
    done, inverse = step.apply(known, False)
    following = _after(done, whole)
    if len(following) and isinstance(inverse, Retrend):
        following = (following - inverse.forecast(np.zeros(len(following)))) / inverse.scale
    elif len(following):
        # A step that thins keeps the last point, so end on one that the training part's grid has.
        end = len(known) + len(following) * done.axis.rows.step // known.axis.rows.step
        following = _after(done, step.apply(whole[:end], False)[0])
    return done, continued(done, following)


def _part(series: Series, axis: Axis) -> Series:
    return replace(series, axis=axis, y=series.on(axis))


def _after(start: Series, whole: Series) -> Floats:
    """The values of `whole` where the axis of `start` goes on."""
    rows = start.axis.rows
    return whole.on(start.axis.beyond((whole.axis.rows[-1] - rows[-1]) // rows.step))
