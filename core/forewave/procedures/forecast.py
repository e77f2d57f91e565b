"""The last stage of every procedure: extend the models, and say what the user must know about the outcome."""

from collections.abc import Callable, Sequence
from typing import TypeGuard, cast

import numpy as np

from forewave.diagnostics.selection import Selection
from forewave.errors import ForewaveError
from forewave.linalg.roots import outside
from forewave.models.ar.order import grows_with_the_data
from forewave.models.growth import flattens
from forewave.models.linear import LinearModel
from forewave.models.model import Blend
from forewave.progress import tracked
from forewave.result import Result
from forewave.settings import Settings
from forewave.transforms.pipeline import Prepared
from forewave.wording import listed

MOST_FORECAST_VALUES = 100_000_000


def horizon(prepared: Prepared, settings: Settings, models: int = 1) -> int:
    """n, checked against the memory that the forecasts of so many models would take."""
    n = settings.n or max(1, len(prepared.data) // 4)
    if n * models > MOST_FORECAST_VALUES:
        most = MOST_FORECAST_VALUES // models
        raise ForewaveError(f"{models} orders can predict {most:,} points at most: lower n, or use fewer orders.", "n")
    return n


def forecast(
    prepared: Prepared,
    settings: Settings,
    blend: Blend,
    title: str,
    select: Callable[[], Selection],
    notes: Sequence[str] = (),
) -> Result:
    n = horizon(prepared, settings)
    with np.errstate(over="ignore", invalid="ignore"):
        paths = np.array([model.extend(n) for model in tracked(blend.models)])
        result = Result(prepared, settings, blend, paths, title, select)
        finite = np.isfinite(prepared.turned(result.predicted))
        if not finite.all():
            raise ForewaveError(
                f"The forecast grows until it overflows. The largest n that works is {int(finite.argmin())}: "
                "lower n, or stabilize the model.",
                "n",
            )
        return result.noted(*prepared.series.notes, *notes, *_unscored(result), *_outcome(result))


def _unscored(result: Result) -> list[str]:
    held = result.settings.holdout
    if result.settings.n or result.n * result.prepared.data.axis.step >= held * result.prepared.input.axis.step:
        return []
    return [f"The forecast ends before the {held:,} held-out points do: raise n to score them all."]


def _outcome(result: Result) -> list[str]:
    models, values = result.blend.models, result.prepared.values
    # Roots are costly, so they are looked at only when the forecast has left the data's range.
    strays = len(models) == 1 and result.overshoot[0] > 1.001
    suspects = models if strays else [models[index] for index in result.diverging]
    if suspects and all(_is_unstable(model) and grows_with_the_data(model, result.n) for model in suspects):
        return [f"The forecast grows {_growth(suspects[0])}, as the data does, so the model is rightly unstable."]
    if diverging := [models[index].label for index in result.diverging]:
        if len(diverging) == 1:
            return [f"{diverging[0]} diverges: its forecast grows far beyond the data."]
        names = listed([diverging[0].replace("Order ", "Orders "), *(d.removeprefix("Order ") for d in diverging[1:])])
        return [f"{names} diverge: their forecasts grow far beyond the data."]
    if suspects and _is_unstable(suspects[0]):
        return [f"{result.blend.label} is unstable: a root outside the unit circle grows {_growth(suspects[0])}."]
    if flattens(values, result.blend.average(result.paths)) and flattens(result.prepared.data.y, result.predicted):
        return ["The forecast decays to a flat line at the mean. That is what the model implies that far ahead."]
    return []


def _is_unstable(model: object) -> TypeGuard[LinearModel]:
    return isinstance(model, LinearModel) and bool(outside(model.roots).any())


def _growth(model: object) -> str:
    return f"{100 * (np.abs(cast(LinearModel, model).roots).max() - 1):.2g}% a step"
