"""An input beside an output: the same range and local options for both."""

from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Bools, Floats, centre
from forewave.errors import ForewaveError
from forewave.prepare.pipeline import Prepared, prepare
from forewave.prepare.segment import segment, trimmed, without_holdout
from forewave.prepare.step import Step
from forewave.series import Series
from forewave.settings import Settings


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


def prepare_pair(u: Series, y: Series, settings: Settings) -> Paired:
    """Noise goes on the output alone. Nothing after the training part changes what is made of that part."""
    joint = y.with_y(np.where(np.isnan(u.y), np.nan, y.y))
    output = replace(prepare(joint, settings), input=y)
    inside = segment(joint, settings.x_start, settings.x_end)
    axis = trimmed(without_holdout(inside, settings.holdout, backward=False)).axis
    u = replace(u, axis=y.axis)
    known = prepare(replace(u, axis=axis, y=u.on(axis)), Settings()).series
    whole = _continued(known, u.on(axis.beyond(len(u)))[: _room(u, inside, known, settings)])
    try:
        for step in settings.steps:
            known, whole = _stepped(step, known, whole)
    except ForewaveError as error:
        raise ForewaveError(f"Local options act on the input too. {error}", error.option) from None
    axis = output.series.axis
    training = known.on(axis)
    lost = np.isnan(training)
    training[lost] = centre(known.y)
    values = np.append(training, _until_gap(whole.on(axis.beyond(len(whole)))))
    return Paired(output, values, lost | np.isnan(u.on(axis)))


def _room(u: Series, inside: Series, known: Series, settings: Settings) -> int:
    """The points to predict: those held out, or else all that follow."""
    return (inside if settings.holdout else u).axis.rows.stop - known.axis.rows.stop


def _continued(known: Series, following: Floats) -> Series:
    joined = replace(known, axis=known.axis.extended(after=len(following)), y=np.append(known.y, following))
    return prepare(joined, Settings()).series


def _stepped(step: Step, known: Series, whole: Series) -> tuple[Series, Series]:
    """One step on the training input, and on the input that goes on after it."""
    alone = Settings(steps=(step,))
    done, redone = prepare(known, alone), prepare(whole, alone).series
    axis = done.series.axis.beyond(len(whole))
    following = _until_gap(whole.on(axis))
    axis = axis[: len(following)]
    if np.array_equal(redone.on(done.series.axis), done.series.y) and not np.isnan(redone.on(axis)).any():
        return done.series, redone
    # The step learns from all its data, as a trend does: take off what it learnt from the training part.
    return done.series, _continued(done.series, following - done.restore_forecast(np.zeros(len(following))))


def _until_gap(values: Floats) -> Floats:
    return values[: np.append(np.isnan(values), True).argmax()]
