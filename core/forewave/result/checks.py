"""What is refused in a forecast, and what the user must be told of it."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.linalg.roots import growth_per_step
from forewave.models.model import Blend, Model
from forewave.models.runaway import settles_at_mean
from forewave.notes import Note
from forewave.progress import tracked
from forewave.settings import Settings
from forewave.transforms.pipeline import Prepared
from forewave.wording import counted

if TYPE_CHECKING:
    from forewave.result.forecast import Result

MOST_FORECAST_VALUES = 40_000_000  # undoing the steps takes three copies of them, which must fit in 2 GB


def horizon(prepared: Prepared, settings: Settings, models: int = 1) -> int:
    """n, checked against the regressors' future values and the memory that so many models' forecasts would take."""
    n = settings.n or max(1, len(prepared.data) // 4)
    if prepared.inputs:
        known, shortest = prepared.following, min(prepared.inputs, key=len).name
        n = settings.n or known or n
        if n > known:
            cure = f"lower n to {known:,}" if known else "hold some points out"
            raise ForewaveError(
                f"{shortest} is known for {known:,} of the {counted(n, 'predicted point')}: {n - known:,} "
                f"{'is' if n - known == 1 else 'are'} missing. Add rows with its values there, or {cure}.",
                "n",
            )
    if n * models > MOST_FORECAST_VALUES:
        most = MOST_FORECAST_VALUES // models
        raise ForewaveError(f"{models} orders can predict {most:,} points at most: lower n, or use fewer orders.", "n")
    return n


def refuse_overflow(result: "Result") -> None:
    finite = np.isfinite(result.prepared.turned(result.unfloored)).all(axis=0)
    finite &= np.isfinite(result.prepared.turned(result.predicted))
    if not finite.all():
        raise ForewaveError(
            f"The forecast grows until it overflows. The largest n that works is {int(finite.argmin())}: "
            "lower n, or stabilize the model.",
            "n",
            result.settings.stabilizer(),
        )


def refuse_other_numbers(fitted: Prepared, other: Series) -> None:
    if (is_complex := np.iscomplexobj(other.y)) != np.iscomplexobj(fitted.input.y):
        new, old = ("complex", "real") if is_complex else ("real", "complex")
        raise ForewaveError(f"The model was fitted to {old} data, and cannot be applied to {new} data.")


def adapted(blend: Blend, prepared: Prepared, optional: bool) -> tuple[Blend, list[Note]]:
    """The blend for another record. If its models are `optional`, those that cannot run there are left out."""
    kept, refusals = {}, {}
    for index, model in enumerate(tracked(blend.models)):
        try:
            _refuse_too_short(prepared, model)
            moved = model.adapted(prepared.history)
            if optional:  # a model of logs, for one, refuses values only when it meets them
                moved.residuals(prepared.history)
            kept[index] = moved
        except ForewaveError as error:
            refusals[index] = error
    if not refusals:
        return replace(blend, models=tuple(kept.values())), []
    if not (optional and kept):
        raise refusals[max(refusals)]
    weights, names = blend.weights[list(kept)], blend.named([blend.models[index] for index in refusals])
    text = (
        f"{names}, with {1 - weights.sum():.0%} of the weight, cannot run on this record. "
        f"The other models share that weight. {refusals[min(refusals)]}"
    )
    rest = replace(blend, models=tuple(kept.values()), weights=weights / weights.sum())
    return rest, [Note(text, "left-out", "warning")]


def _refuse_too_short(prepared: Prepared, model: Model) -> None:
    memory = max((len(part.ar) for _, part in model.linear_parts()), default=0)
    if (missing := memory + 1 - len(prepared.series)) > 0:
        count = len(prepared.data)
        raise ForewaveError(f"{model.label} needs {counted(count + missing, 'point')}, and the record has {count:,}.")


def on_applying(fitted: Prepared, other: Prepared) -> tuple[Note, ...]:
    text = f"The model is the one fitted to {counted(len(fitted.data), 'point')} of {fitted.input.name}, unchanged."
    notes = [Note(text, "applied", "routine")]
    old, new = fitted.input.axis, other.input.axis
    if not math.isclose(old.step, new.step, rel_tol=1e-3) or (new.step_unit and old.step_unit != new.step_unit):
        steps = [f"{axis.step:g} {axis.step_unit}".strip() for axis in (new, old)]
        text = f"This record has a step of {steps[0]}, and the model was fitted at {steps[1]}. It counts in samples."
        notes.append(Note(text, "sampling", "warning"))
    if old.is_dates != new.is_dates and any(inverse.terms() for inverse in other.inverses):
        text = "Only one of the two records has dates, so the trend takes them to begin at the same time."
        notes.append(Note(text, "trend", "warning"))
    return tuple(notes)


def limits(result: "Result") -> list[Note]:
    """Notes on held-out points that are not reached, and on a floor that the data shows."""
    notes, settings, prepared = [], result.settings, result.prepared
    if not settings.n and result.n * prepared.data.axis.step < settings.holdout * prepared.input.axis.step:
        text = f"The forecast ends before the {settings.holdout:,} held-out points do: raise n to score them all."
        notes.append(Note(text, "unscored"))
    if settings.floor == "auto" and settings.chooses_model and result.n and not np.iscomplexobj(result.predicted):
        lowest = result.predicted.min()
        # Far above 0 the floor cannot matter, even to the band.
        if lowest < 2 * np.ptp(prepared.data.y) and result.floor is not None:
            text = "The data shows a floor at 0, so the forecast and its band stay at or above it."
            notes.append(Note(text, "floor", "routine" if lowest else "info"))
    return notes


def course(result: "Result") -> list[Note]:
    """A note on a forecast that runs away, grows as the data does, or dies out."""
    models, turned = result.blend.models, result.prepared.turned
    # Decays that beat can hide their growth into the past, but a model that the data confirms only carries it on.
    confirmed = [result.excess[index] for index in result.diverging if _is_confirmed(models[index], result)]
    diverging = [models[index] for index in result.diverging if result.excess[index] > 2 * max(confirmed, default=0)]
    if diverging:
        verb = "diverge: their forecasts grow" if diverging[1:] else "diverges: its forecast grows"
        unstable = any(map(_growth, diverging))
        text = f"{result.blend.named(diverging)} {verb} far beyond the data."
        return [Note(text, "diverges", "warning", result.settings.stabilizer() if unstable else None)]
    if len(models) == 1 and result.excess[0] > 1e-3 and (growth := _growth(models[0])):
        text = f"grows {100 * growth:.2g}% a step, as the data does"
        if result.backward:  # any decay does so
            return [Note(f"Into the past, the forecast {text}.", "grows", "routine")]
        return [Note(f"The forecast {text}, so the model is rightly unstable.", "grows")]
    if settles_at_mean(turned(result.prepared.data.y), turned(result.predicted)):
        text = "The forecast decays to a flat line at the mean. That is what the model implies that far ahead."
        return [Note(text, "flat")]
    return []


def _is_confirmed(model: Model, result: "Result") -> bool:
    parts = [part for _, part in model.linear_parts()]
    return (
        parts == [model] and not result.prepared.inverses and parts[0].is_confirmed(result.prepared.history, result.n)
    )


def _growth(model: Model) -> float:
    return max((growth_per_step(part.ar) for _, part in model.linear_parts()), default=0.0)
