"""What the prediction graph shows, gathered off the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from forewave.arrays import Bools, Floats, deviation
from forewave.data.series import Series
from forewave.diagnostics.error_bars import ErrorBars
from forewave.options.declarations import option
from forewave.options.kinds import Choice, Flag, Sweep
from forewave.procedures.procedure import Procedure
from forewave.progress import tracked
from forewave.project.compare import pinned_forecasts
from forewave.result import Result
from forewave.settings import Settings
from forewave_app.views.plot import Span
from forewave_app.views.view import ProjectOptions

FEW = 5  # models that are drawn unless the user picks them; more make a smear
_LEAST_PAST, _MOST_AHEAD = 72, 1000  # points in the first picture
_DECAYED = 0.5  # of the SD at the start
PARTS: dict[str, Callable[[Any], Floats]] = {"real": np.real, "imaginary": np.imag, "magnitude": np.abs}

Line = tuple[Floats, Floats]
_NONE: Line = (np.zeros(0), np.zeros(0))


@dataclass(frozen=True)
class PredictionOptions(ProjectOptions):
    """`picked` has the labels of the models to draw; None leaves that to the graph."""

    orders: bool | None = option(
        None, Flag(), "Orders", "Show single orders' predictions. The average always holds them all.", "AR's only"
    )
    fits: bool = option(False, Flag(), "Fits", "Show each order's fit to the data.")
    labels: bool = option(True, Flag(), "Labels", "Name the orders. Above eight, point at a curve for its name.")
    bars: bool = option(False, Flag(), "Error bars", "Show how far the orders disagree.")
    interval: bool = option(True, Flag(), "Interval", "Show where the true future samples will lie.")
    transformed: bool = option(False, Flag(), "Transformed", "Show the series as the model sees it, after the steps.")
    whole: bool = option(False, Flag(), "All data", "Show all of the data, and not just the part near the forecast.")
    part: str = option("real", Choice({part: part.capitalize() for part in PARTS}), "Part", "Of complex data.")
    error_bars: ErrorBars = field(default_factory=ErrorBars)
    picked: frozenset[str] | None = None


@dataclass(frozen=True, eq=False)
class Scene:
    """`members` maps the index of each model in sight to its line; `handles` are x start and x end.

    `left_out` is the input where it is not what the model was given. `pins` have their places among the project's.
    """

    result: Result
    input: Line
    left_out: Line
    data: Line
    filled: Line
    held_out: Line
    fit: Line
    against: Line
    forecast: Line
    predicted: Line
    members: dict[int, Line]
    band: tuple[Floats, ...] | None
    bars: tuple[Floats, ...] | None
    pins: dict[int, tuple[str, Line]]
    handles: Span
    x_span: Span
    y_span: Span

    @property
    def of_orders(self) -> bool:
        return _sweeps(self.result)

    @property
    def is_complex(self) -> bool:
        return bool(np.iscomplexobj(self.result.predicted))

    @property
    def whole_span(self) -> Span:
        x, ahead = self.input[0], self.forecast[0]
        return min(x[0], ahead[0]), max(x[-1], ahead[-1])


def scene_of(result: Result, options: PredictionOptions) -> Scene:
    transformed = options.transformed and bool(result.prepared.inverses)
    pins = {} if transformed else _pins(result, options)
    if transformed:
        result = result.transformed()
    prepared, ahead = result.prepared, result.predicted_axis.numbers
    source, x = prepared.input, prepared.data.axis.numbers
    part_name = options.part if np.iscomplexobj(source.y) else "real"
    part = PARTS[part_name]
    y, fitted, predicted = part(prepared.data.y), part(result.fitted), part(result.predicted)
    edge = slice(1) if result.backward else slice(-1, None)
    joined = result.stream(x[edge], ahead)

    members = {}
    for index in tracked(_drawn_models(result, options)):
        member = result.models[index]
        if options.fits:
            members[index] = result.axis.numbers, part(result.stream(member.fitted, member.predicted))
        else:
            members[index] = ahead, part(member.predicted)

    is_against = np.zeros(len(x), dtype=bool)
    prepared.turned(is_against[len(x) - len(prepared.series) :])[result.blend.against(prepared.history)] = True
    actual, whole = part(source.on(result.predicted_axis)), (source.axis.numbers, part(source.y))
    is_all_given = len(x) == len(source) and not result.settings.steps and np.array_equal(y[:99], whole[1][:99], True)
    band = (ahead, *part(result.band)) if options.interval and result.n and part_name != "magnitude" else None
    bars = options.bars and len(result.models) > 1
    x_span = _x_span(result, whole=options.whole)
    return Scene(
        result,
        input=whole,
        left_out=_NONE if is_all_given else whole,
        data=(x, np.where(prepared.filled, np.nan, y)),
        filled=_runs(x, y, prepared.filled),
        held_out=_NONE if np.isnan(actual).all() else (joined, result.stream(y[edge], actual)),
        fit=(x, np.where(is_against, np.nan, fitted)),
        against=_runs(x, fitted, is_against),
        forecast=(joined, result.stream(y[edge], predicted)),
        predicted=(ahead, predicted),
        members=members,
        band=band,
        bars=(ahead, predicted, options.error_bars.half_widths(part(result.forecasts))) if bars else None,
        pins={place: (label, (line[0], part(line[1]))) for place, (label, line) in pins.items()},
        handles=_handles(source, result.settings),
        x_span=x_span,
        y_span=_y_span(result, part, [whole, (x, y)], band, x_span),
    )


def _sweeps(result: Result) -> bool:
    """Whether the models are a sweep of orders, and not different methods."""
    order = result.settings.options().get("order")
    return order is not None and isinstance(order.kind, Sweep)


def _drawn_models(result: Result, options: PredictionOptions) -> list[int]:
    """Unless they are picked: a few orders, evenly spread, with any that run away; or the heaviest models."""
    models, sweeps = result.models, _sweeps(result)
    if len(models) < 2 or not (sweeps if options.orders is None else options.orders):
        return []
    if options.picked is not None:
        return [index for index, member in enumerate(models) if member.label in options.picked]
    if not sweeps:
        return sorted(np.argsort(-result.blend.weights, kind="stable")[:FEW].tolist())
    spread = np.linspace(0, len(models) - 1, FEW).round().astype(int).tolist()
    return sorted({*spread, *result.diverging[:FEW]})


def _pins(result: Result, options: PredictionOptions) -> dict[int, tuple[str, Line]]:
    if not (project := options.project):
        return {}
    pins = enumerate(pinned_forecasts(project, result))
    return {place: (each.label, (each.forecast.axis.numbers, each.forecast.y)) for place, each in pins if each.forecast}


def _runs(x: Floats, y: Floats, chosen: Bools) -> Line:
    """The chosen points, each run of them joined to its two neighbours and parted from the next run."""
    if not chosen.any():
        return _NONE
    rows = np.flatnonzero(chosen | np.append(False, chosen[:-1]) | np.append(chosen[1:], False))
    breaks = np.flatnonzero(~chosen[rows[:-1]] & ~chosen[rows[1:]]) + 1
    return np.insert(x[rows], breaks, x[rows[breaks]]), np.insert(y[rows], breaks, np.nan)


def _handles(source: Series, settings: Settings) -> Span:
    first, last = source.axis.numbers[[0, -1]]
    start = first if settings.x_start is None else source.axis.number(settings.x_start)
    end = last if settings.x_end is None else source.axis.number(settings.x_end)
    return max(first, start), min(last, end)


def _x_span(result: Result, *, whole: bool) -> Span:
    """The forecast gets a third of the width, unless that hides little of the data, or most of a decay."""
    x, source = result.axis.numbers, result.prepared.input.axis.numbers
    ahead = min(result.n, _MOST_AHEAD)
    behind = max(2 * ahead, _LEAST_PAST, 3 * min(result.season, _MOST_AHEAD)) if ahead else 5 * _MOST_AHEAD
    y = result.prepared.turned(result.prepared.data.y)
    has_decayed = ahead == result.n and deviation(y[-behind:]) < _DECAYED * deviation(y[:behind])
    whole |= cast(Procedure, result.settings).gives == "modes"  # they are read from the decay
    if whole or has_decayed or (ahead == result.n and 3 * len(source) <= 4 * behind):
        return min(x[0], source[0]), max(x[-1], source[-1])
    near = result.prepared.turned(x)[max(0, len(x) - result.n - behind) : len(x) - result.n + ahead]
    return min(near[0], near[-1]), max(near[0], near[-1])


def _y_span(
    result: Result, part: Callable[[Any], Floats], data: list[Line], band: tuple[Floats, ...] | None, x_span: Span
) -> Span:
    """The data in sight, and as much of the forecast as does not flatten it."""

    def seen(x: Floats, y: Floats) -> Floats:
        return y[..., np.searchsorted(x, x_span[0]) : np.searchsorted(x, x_span[1], "right")].ravel()

    ahead, values = result.predicted_axis.numbers, np.concatenate([seen(*line) for line in data])
    low, high = np.nanmin(values), np.nanmax(values)
    size = high - low

    def widened(values: Floats, reach: float) -> Span:
        return (
            max(values.min(initial=low), low - reach * size),
            min(values.max(initial=high), high + reach * size),
        )

    if len(result.models) > 1 and result.diverging:
        return widened(seen(ahead, part(np.delete(result.forecasts, result.diverging, axis=0))), 0.5)
    low, high = widened(seen(ahead, part(result.predicted)), 4)
    return widened(seen(ahead, np.array(band[1:])), 0.5) if band else (low, high)
