"""What the prediction graph shows, gathered off the GUI thread."""

from dataclasses import dataclass, field

import numpy as np

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.diagnostics.error_bars import ErrorBars
from forewave.options.declarations import Options, option
from forewave.options.kinds import Flag
from forewave.progress import tracked
from forewave.result import Result
from forewave.settings import Settings
from forewave_app.views.plot import Span

LONG = 5000  # points; a longer series opens on its forecast, above an overview

Line = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Pin:
    """An earlier forecast. It is shown only on the data that it came from."""

    label: str
    line: Line
    source: tuple[object, ...]


@dataclass(frozen=True)
class PredictionOptions(Options):
    orders: bool = option(
        True, Flag(), "Orders", "Show each order's prediction. Hiding one leaves the average as it is."
    )
    fits: bool = option(False, Flag(), "Fits", "Show each order's fit to the data.")
    labels: bool = option(True, Flag(), "Labels", "Name the orders. Above eight, point at a curve for its name.")
    bars: bool = option(False, Flag(), "Error bars", "Show how far the orders disagree.")
    interval: bool = option(True, Flag(), "Interval", "Show where the true future samples will lie.")
    transformed: bool = option(False, Flag(), "Transformed", "Show the series as the model sees it, after the steps.")
    error_bars: ErrorBars = field(default_factory=ErrorBars)
    hidden: frozenset[str] = frozenset()
    pins: tuple[Pin, ...] = ()


@dataclass(frozen=True, eq=False)
class Scene:
    """`members` maps the index of each model in sight to its line; `handles` are x start and x end."""

    result: Result
    input: Line
    data: Line
    filled: Line
    held_out: Line
    fit: Line
    against: Line
    forecast: Line
    members: dict[int, Line]
    band: tuple[Floats, ...] | None
    bars: tuple[Floats, ...] | None
    pins: tuple[Pin, ...]
    handles: Span
    x_span: Span
    y_span: Span

    @property
    def of_orders(self) -> bool:
        """Whether the models are AR orders, and not Auto's methods."""
        return bool(self.result.blend.orders)


def scene_of(result: Result, options: PredictionOptions) -> Scene:
    if options.transformed and result.prepared.inverses:
        result = result.transformed()
    prepared, ahead = result.prepared, result.predicted_axis.numbers
    source, x = prepared.input, prepared.data.axis.numbers
    edge = slice(1) if result.backward else slice(-1, None)
    joined = result.stream(x[edge], ahead)

    members = {}
    if len(result.models) > 1:
        for index, member in enumerate(tracked(result.models)):
            if member.label in options.hidden or not options.orders:
                continue
            if options.fits:
                members[index] = result.output.axis.numbers, result.stream(member.fitted, member.predicted)
            else:
                members[index] = ahead, member.predicted

    is_against = np.zeros(len(x), dtype=bool)
    prepared.turned(is_against[len(x) - len(prepared.series) :])[result.blend.against(prepared.history)] = True
    touches = is_against | np.append(False, is_against[:-1]) | np.append(is_against[1:], False)
    actual = source.on(result.predicted_axis)
    bars = options.bars and len(result.models) > 1
    x_span = _x_span(result)
    return Scene(
        result,
        input=(source.axis.numbers, source.y),
        data=(x, prepared.data.y),
        filled=(x[prepared.filled], prepared.data.y[prepared.filled]),
        held_out=(ahead[~np.isnan(actual)], actual[~np.isnan(actual)]),
        fit=(x, np.where(is_against, np.nan, result.fitted)),
        against=(x[touches], result.fitted[touches]),
        forecast=(joined, result.stream(result.fitted[edge], result.predicted)),
        members=members,
        band=(ahead, *result.band) if options.interval and result.n else None,
        bars=(ahead, result.predicted, options.error_bars.half_widths(result.forecasts)) if bars else None,
        pins=tuple(pin for pin in options.pins if pin.source == _identity(source)),
        handles=_handles(source, result.settings),
        x_span=x_span,
        y_span=_y_span(result, options, x_span),
    )


def pin_of(result: Result) -> Pin:
    settings, shared = result.settings, Settings.options()
    names = [name for name in ("x_start", "x_end", "holdout", "snr") if name in settings.given()]
    parts = [
        result.title,
        *(f"{shared[name].label} {shared[name].kind.text(getattr(settings, name))}" for name in names),
    ]
    parts += [step.describe() for step in settings.steps]
    line = result.predicted_axis.numbers, result.predicted
    return Pin(" · ".join([", ".join(parts), *result.scores()]), line, _identity(result.prepared.input))


def _identity(series: Series) -> tuple[object, ...]:
    return series.name, len(series), series.y[:64].tobytes()


def _handles(source: Series, settings: Settings) -> Span:
    first, last = source.axis.numbers[[0, -1]]
    start = first if settings.x_start is None else source.axis.number(settings.x_start)
    end = last if settings.x_end is None else source.axis.number(settings.x_end)
    return max(first, start), min(last, end)


def _x_span(result: Result) -> Span:
    x, source = result.output.axis.numbers, result.prepared.input.axis.numbers
    if len(source) <= LONG:
        return min(x[0], source[0]), max(x[-1], source[-1])
    ahead = min(result.n, LONG // 5)
    behind = max(2 * ahead, LONG // 10)
    if result.backward:
        x = x[result.n - ahead : result.n + behind]
    else:
        x = x[max(0, len(x) - result.n - behind) : len(x) - result.n + ahead]
    return x[0], x[-1]


def _y_span(result: Result, options: PredictionOptions, x_span: Span) -> Span:
    """The data in sight, and as much of the forecast as does not flatten it."""

    def seen(x: Floats, y: Floats) -> Floats:
        return y[..., (x >= x_span[0]) & (x <= x_span[1])].ravel()

    prepared, ahead = result.prepared, result.predicted_axis.numbers
    data = np.concatenate([seen(series.axis.numbers, series.y) for series in (prepared.input, prepared.data)])
    low, high = np.nanmin(data), np.nanmax(data)
    size = high - low

    def widened(values: Floats, reach: float) -> Span:
        return (
            max(values.min(initial=low), low - reach * size),
            min(values.max(initial=high), high + reach * size),
        )

    if len(result.models) > 1 and result.diverging:
        return widened(seen(ahead, np.delete(result.forecasts, result.diverging, axis=0)), 0.5)
    low, high = widened(seen(ahead, result.predicted), 4)
    return widened(seen(ahead, result.band), 0.5) if options.interval and result.n else (low, high)
