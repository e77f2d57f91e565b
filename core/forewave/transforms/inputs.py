"""Regressors beside a series: the same range and steps for both."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats
from forewave.data.axis import Axis
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.notes import Note
from forewave.restoration.gaps import filled
from forewave.transforms.step import Inverse, Step
from forewave.wording import counted


def where_known(series: Series, regressors: Sequence[Series]) -> Series:
    """`series`, with gaps before the first and after the last point at which all the regressors are known."""
    known = np.ones(len(series), bool)
    for regressor in regressors:
        if np.iscomplexobj(regressor.y) or np.iscomplexobj(series.y):
            raise ForewaveError("Regressors need real data. Use the real part or the magnitude.", "regressors")
        known &= ~np.isnan(regressor.on(series.axis))
    if not known.any():
        raise ForewaveError("The regressors have no values where the series has. Check their rows.", "regressors")
    inside = np.logical_or.accumulate(known) & np.logical_or.accumulate(known[::-1])[::-1]
    return series if inside.all() else series.with_y(np.where(inside, series.y, np.nan))


def matched(regressors: Sequence[Series], names: Sequence[str]) -> tuple[Series, ...]:
    """The regressors that a model was fitted with, in their order: by name, or else by place."""
    by_name = {regressor.name: regressor for regressor in regressors}
    if all(name in by_name for name in names):
        return tuple(by_name[name] for name in names)
    if len(regressors) == len(names) and not by_name.keys() & set(names):
        return tuple(replace(regressor, name=name) for regressor, name in zip(regressors, names, strict=True))
    missing = ", ".join(name for name in names if name not in by_name)
    raise ForewaveError(f"The model was fitted with regressors, and this record lacks {missing}.", "regressors")


def stepped(
    regressor: Series,
    stages: Sequence[Axis],
    steps: Sequence[Step | None],
    backward: bool,
    like: Sequence[Inverse] = (),
) -> tuple[Series, tuple[Inverse, ...]]:
    """The regressor after the steps, over the processed points and on as far as it is known.

    `stages` are the series' axes before the first step and after each. A step that is None acts on the series alone.
    Each step learns from the processed points only, or takes what it learnt from `like`.
    """
    known = _filled(_part(regressor, stages[0]))
    whole = _joined(known, _beyond(known, regressor, backward), backward)
    present = np.flatnonzero(~np.isnan(whole.y))
    whole, inverses = _filled(whole[int(present[0]) : int(present[-1]) + 1]), []
    for index, (step, axis) in enumerate(zip(steps, stages[1:], strict=True)):
        inverse = Inverse()
        if step is None:
            known = _part(known, axis)
        else:
            try:
                known, inverse = step.reapply(known, backward, like[index]) if like else step.apply(known, backward)
                # A step that thins keeps the point at the predicted end, which must lie on the series' grid.
                stride = axis.rows.step // whole.axis.rows.step
                spare = len(_beyond(_part(whole, stages[index]), whole, backward)) % stride
                whole = step.reapply(whole[spare:] if backward else whole[: len(whole) - spare], backward, inverse)[0]
            except ForewaveError as error:
                raise ForewaveError(f"Local options act on {regressor.name} too. {error}", "steps") from None
        whole = _joined(known, _beyond(known, whole, backward), backward)
        inverses.append(inverse)
    return replace(whole, name=regressor.name, notes=()), tuple(inverses)


def input_notes(regressors: Sequence[Series], axis: Axis, backward: bool) -> list[Note]:
    """On the regressors' gaps, future values far from any that the model saw, and one that ends before the others."""
    notes, reach = [], {}
    for regressor in regressors:
        known = _part(regressor, axis)
        whole = _joined(known, _beyond(known, regressor, backward), backward)
        present = np.flatnonzero(~np.isnan(whole.y))
        whole = whole[int(present[0]) : int(present[-1]) + 1]
        reach[regressor.name] = len(whole) - len(axis)
        if (gaps := np.flatnonzero(np.isnan(whole.y))).size:
            text = f"{regressor.name} lacks {counted(len(gaps), 'value')}, first at {whole.axis.text(int(gaps[0]))}."
            notes.append(Note(f"{text} Each was filled from its neighbours; if a blank means 0, type the 0.", "gaps"))
        low, high = float(np.nanmin(known.y)), float(np.nanmax(known.y))
        if low < high and (far := np.flatnonzero((whole.y < 2 * low - high) | (whole.y > 2 * high - low))).size:
            text = f"{regressor.name} is {whole.y[far[0]]:.6g} at {whole.axis.text(int(far[0]))}, but the model saw it"
            notes.append(
                Note(f"{text} only from {low:.6g} to {high:.6g}. Check that value.", "extrapolation", "warning")
            )
    if reach and 0 < min(reach.values()) < max(reach.values()):
        name = min(reach, key=reach.__getitem__)
        text = f"{name} is known for only {counted(reach[name], 'point')} beyond the data, so no more can be predicted."
        notes.append(Note(text, "regressors-end"))
    return notes


def _filled(regressor: Series) -> Series:
    try:
        return filled(regressor)
    except ForewaveError as error:
        raise ForewaveError(f"In {regressor.name}: {error} If a blank means 0, type the 0.", "regressors") from None


def _part(series: Series, axis: Axis) -> Series:
    return replace(series, axis=axis, y=series.on(axis))


def _beyond(start: Series, whole: Series, backward: bool) -> Floats:
    """The values of `whole` where the axis of `start` goes on."""
    rows, others = start.axis.rows, whole.axis.rows
    count = (rows[0] - others[0] if backward else others[-1] - rows[-1]) // rows.step
    return whole.on(start.axis.beyond(max(0, count), backward=backward))


def _joined(series: Series, more: Floats, backward: bool) -> Series:
    y = np.append(more, series.y) if backward else np.append(series.y, more)
    return replace(series, axis=series.axis.onward(len(more), backward=backward), y=y)
