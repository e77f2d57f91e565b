"""The residuals of one model: against x, as a histogram, as the SNP, or as the fit against the data."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from forewave.arrays import Bools, Floats, rms
from forewave.diagnostics.normality import LEVELS, Histogram, histogram
from forewave.diagnostics.residuals import Residuals
from forewave.options.declarations import option
from forewave.options.kinds import Choice
from forewave.result import Result
from forewave_app.theme import Theme, faded
from forewave_app.views.diagnostic import (
    NOTHING,
    Chooser,
    Diagnostic,
    ModelOptions,
    Picked,
    pick_residuals,
    rule,
    span,
)
from forewave_app.views.legend import Key
from forewave_app.views.plot import Span
from forewave_app.views.trace import Cloud, Trace, nearest

MODES = {
    "basic": "Basic",
    "percent": "Per cent",
    "standardized": "Standardized",
    "histogram": "Histogram",
    "snp": "SNP",
    "actual": "Predicted against actual",
}
_SIZES = ("Within 1 SE", "1–2 SE", "2–3 SE", "Over 3 SE")

Points = tuple[Floats, Floats]


@dataclass(frozen=True)
class ResidualOptions(ModelOptions):
    mode: str = option("basic", Choice(MODES), "Show", "How the residuals are shown.")


@dataclass(frozen=True, eq=False)
class Picture:
    """`sized` has the points of each size in standard errors; `untested` and `held_out` are drawn apart."""

    result: Result
    picked: Picked
    residuals: Residuals
    mode: str
    verdict: str
    x_span: Span
    y_span: Span
    sized: list[Points] = field(default_factory=lambda: [(NOTHING, NOTHING)] * len(_SIZES))
    untested: Points = (NOTHING, NOTHING)
    held_out: Points = (NOTHING, NOTHING)
    bins: Histogram | None = None
    note: str = ""


def picture_of(result: Result, options: ResidualOptions) -> Picture:
    picked, mode = pick_residuals(result, options.model), options.mode
    residuals = Residuals(result.prepared, picked.model)
    common = result, picked, residuals, mode, residuals.verdict
    if mode == "histogram":
        bins = histogram(residuals.standardized[residuals.tested] if residuals.tested.any() else residuals.sample)
        return Picture(*common, span(bins.edges, [-4, 4]), span([0], bins.counts, bins.curve[1]), bins=bins)
    if mode == "snp":
        snp = residuals.snp
        reach = max(snp.largest, snp.limits[-1])
        return Picture(*common, (0, 1), (-reach, reach), _by_size(snp.r, snp.departure, snp.scores))

    tested, untested = residuals.tested, residuals.measured & ~residuals.tested
    if mode == "actual":
        predicted = next((each.predicted for each in result.models if each.model is picked.model), result.predicted)
        actual = result.prepared.input.on(result.predicted_axis)
        # Qt cannot invert a plot whose two axes are both of an extreme size.
        size = rms(residuals.observed) or 1.0
        unit = 1.0 if 1e-100 < size < 1e100 else 10.0 ** round(np.log10(size))
        x, y, actual, predicted = (
            each.real / unit for each in (residuals.observed, residuals.fitted, actual, predicted)
        )
        held_out = _ascending(actual, predicted, ~np.isnan(actual))
        scores = _ascending(x, residuals.standardized, tested)[1]
        sized, x_span = _by_size(*_ascending(x, y, tested), scores), span(x, actual)
        # A forecast that diverges must not flatten the rest.
        width = x_span[1] - x_span[0]
        y_span = span(x, y[tested], np.clip(held_out[1], x_span[0] - width, x_span[1] + width))
        note = f"In units of {unit:g}" * (unit != 1)
        return Picture(*common, x_span, y_span, sized, _ascending(x, y, untested), held_out, note=note)

    x, y = result.prepared.series.axis.numbers, getattr(residuals, mode).real
    reach = _reach(y[tested], y[untested], wild=mode == "percent")
    beyond = np.count_nonzero(np.abs(y[residuals.measured]) > reach)
    note = f"{beyond:,} beyond the frame" if beyond else ""
    note = "The data is zero, so it has no per cent" if np.isnan(y).all() else note
    note = f"Real part. {note}" if np.iscomplexobj(residuals.errors) else note
    sized = _by_size(x[tested], y[tested], residuals.standardized[tested])
    return Picture(*common, (x[0], x[-1]), (-reach, reach), sized, (x[untested], y[untested]), note=note)


def _by_size(x: Floats, y: Floats, scores: Floats) -> list[Points]:
    sizes = np.minimum(np.abs(scores), len(_SIZES) - 1).astype(int)
    return [(x[sizes == size], y[sizes == size]) for size in range(len(_SIZES))]


def _ascending(x: Floats, y: Floats, kept: Bools) -> Points:
    order = np.flatnonzero(kept)[np.argsort(x[kept])]
    return x[order], y[order]


def _reach(tested: Floats, untested: Floats, *, wild: bool) -> float:
    """Half the frame's height. A poor reverse fit, or data near zero when `wild`, must not flatten the rest."""
    sizes = np.abs(tested[np.isfinite(tested)])
    if not len(sizes):
        return 0.0
    reach = min(sizes.max(), 4 * np.quantile(sizes, 0.9) or np.inf) if wild else sizes.max()
    return float(max(reach, np.abs(untested[np.abs(untested) < 2 * reach]).max(initial=0)))


class ResidualsView(Diagnostic[Picture]):
    title = "Residuals"
    default_options = ResidualOptions()
    compute = staticmethod(picture_of)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.picture: Picture | None = None
        self.mode = Chooser(self, "mode", "How the residuals are shown")
        self.mode.offer(MODES, self.options.mode)
        self.model = Chooser(self, "model", "Whose residuals are shown")
        self.plot = plot = self.add_plot(self._describe)
        self._colours = (theme.accent, theme.marks[0], theme.warning, theme.error)
        self._level = rule(plot, theme.muted, dashed=False)
        self.limits = [(rule(plot, colour), rule(plot, colour)) for colour in self._colours]
        self.bars = plot.add(pg.BarGraphItem(x0=[0], x1=[1], height=[0], pen=pg.mkPen(None)))
        self.curve = plot.add(Trace(theme.text, 1.5))
        self.untested = plot.add(Cloud(theme.muted, None, 5))
        self.points = [plot.add(Cloud(colour, colour, 3.5)) for colour in self._colours]
        self.held_out = plot.add(Cloud(theme.marks[2], None, 6))

    def draw(self, picture: Picture) -> None:
        self.picture, plot, mode = picture, self.plot, picture.mode
        self.about(picture.result, mode)
        self.mode.offer(MODES, mode)
        self.model.offer_models(picture.picked)
        self.along_x = [plot] * (mode in ("basic", "percent", "standardized"))
        self.conclude(picture.verdict)
        self._name_axes(picture)
        clouds = (*self.points, self.untested, self.held_out)
        for item in (*clouds, self.curve):
            item.set(NOTHING, NOTHING)
        plot.frame(picture.x_span, picture.y_span)
        for cloud, points in zip(clouds, (*picture.sized, picture.untested, picture.held_out), strict=True):
            cloud.set(*points)

        keys = [Key(size, colour, "dot") for size, colour in zip(_SIZES, self._colours, strict=True)]
        self._level.setVisible(mode != "actual")
        self.bars.setVisible(picture.bins is not None)
        for lines in self.limits:
            for line in lines:
                line.setVisible(mode == "snp")
        if picture.bins:
            keys = [Key(key.text, faded(key.colour, 0.75), "area") for key in keys] + self._draw_bins(picture.bins)
        elif mode == "snp":
            keys += self._draw_limits(picture.residuals)
        elif mode == "actual":
            self.curve.set(np.array(picture.x_span), np.array(picture.x_span))
            keys.append(Key("Perfect", self.theme.text))
        start = "Reverse fit" if picture.result.blend.orders else "Start-up"
        keys += [Key(f"{start}, not tested", self.theme.muted, "ring")] if len(picture.untested[0]) else []
        keys += [Key("Test data", self.theme.marks[2], "ring")] if len(picture.held_out[0]) else []
        keys += [Key(picture.note, mark="none")] if picture.note else []
        plot.legend.set([Key(picture.picked.label, mark="none"), *keys])

    def _name_axes(self, picture: Picture) -> None:
        prepared, plot = picture.result.prepared, self.plot
        unit = prepared.data.unit
        across, up = {
            "basic": (None, ("Residual", unit)),
            "percent": (None, ("Residual", "%")),
            "standardized": (None, ("Residual", "SE")),
            "histogram": (("Residual", "SE"), ("Count", "")),
            "snp": (("Stabilized normal probability r", ""), ("s − r", "")),
            "actual": (("Actual", unit), ("Predicted", unit)),
        }[picture.mode]
        plot.left.whole = picture.mode == "histogram"
        plot.left.name(*up)
        if across:
            plot.bottom.name(*across)
        else:
            plot.name_x(prepared.series.axis)

    def _draw_bins(self, bins: Histogram) -> list[Key]:
        left, right = bins.edges[:-1], bins.edges[1:]
        sizes = np.minimum(np.abs(left + right) / 2, len(_SIZES) - 1).astype(int)
        brushes = [faded(self._colours[size], 0.75) for size in sizes]
        gap = 0.03 * (right - left)
        self.bars.setOpts(x0=left + gap, x1=right - gap, height=bins.counts, brushes=brushes)
        self.curve.set(*bins.curve)
        return [Key("Normal curve", self.theme.text)]

    def _draw_limits(self, residuals: Residuals) -> list[Key]:
        snp = residuals.snp
        for (upper, lower), limit in zip(self.limits, snp.limits, strict=True):
            upper.setValue(limit)
            lower.setValue(-limit)
        keys = [Key(f"{level:g}%", colour, "dash") for level, colour in zip(LEVELS, self._colours, strict=True)]
        return [*keys, Key(f"Crosses the {snp.crossed:g}% limit" if snp.crossed else "Within all limits", mark="none")]

    def _describe(self, point: QPointF) -> str:
        if not (picture := self.picture):
            return ""
        residuals, axis = picture.residuals, picture.result.prepared.series.axis
        if bins := picture.bins:
            index = int(np.searchsorted(bins.edges, point.x())) - 1
            if not 0 <= index < len(bins.counts):
                return ""
            return f"{bins.edges[index]:.3g} to {bins.edges[index + 1]:.3g} SE: {bins.counts[index]:,.0f}"
        if picture.mode == "snp":
            snp = residuals.snp
            index = nearest(snp.r, point.x())
            return f"r {snp.r[index]:.3f}   s − r {snp.departure[index]:.4f}   95% limit ±{snp.limits[1]:.4f}"
        if picture.mode == "actual":
            return f"actual {point.x():.6g}   predicted {point.y():.6g}"
        index = nearest(axis.numbers, point.x())
        if not residuals.measured[index]:
            return f"x {axis.text(index)}   a filled gap, which is not scored"
        return f"x {axis.text(index)}   residual {residuals.basic[index]:.6g}   {residuals.standardized[index]:.2f} SE"


class HistogramView(ResidualsView):
    title = "Histogram of the residuals"
    default_options = ResidualOptions(mode="histogram")


class ActualView(ResidualsView):
    title = MODES["actual"]
    default_options = ResidualOptions(mode="actual")


class SnpView(ResidualsView):
    title = "SNP"
    default_options = ResidualOptions(mode="snp")
