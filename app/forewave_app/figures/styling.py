"""Giving a drawn view the titles, limits and curves of a style."""

import math
from typing import Any

import numpy as np

from forewave.data.axis import DATES, as_numbers
from forewave.errors import ForewaveError
from forewave_app.figures.style import Style
from forewave_app.views.plot import Plot, Scale
from forewave_app.views.trace import Trace
from forewave_app.views.view import View

_MARGIN = 0.05


def curves_of(view: View[Any]) -> dict[str, str]:
    """The keyword of each curve that can be left out, with its words in the legend."""
    texts: dict[str, list[str]] = {}
    for key in (key for plot in plots_of(view) for key in plot.legend.keys if key.curve):
        texts.setdefault(key.curve, []).append(key.text)
    return {curve: own[0] if len(set(own)) == 1 else curve.capitalize() for curve, own in texts.items()}


def apply_style(view: View[Any], style: Style) -> None:
    """Titles and limits are those of the main graph, which is the first. Graphs that share its x follow."""
    plots = plots_of(view)
    if not plots:
        if names := [name for name in style.given() if name.startswith(("x_", "y_"))]:
            raise ForewaveError(f"The axes of the {view.title} figure cannot be changed.", names[0])
    else:
        _set_axes(view.along_x if plots[0] in view.along_x else plots[:1], plots[0], style)
    _choose_curves(view, style)


def _set_axes(along_x: list[Plot], main: Plot, style: Style) -> None:
    for plot in along_x:
        _set_axis(plot, 0, style.x_title, style.x_min, style.x_max)
        if style.x_min is not None or style.x_max is not None:
            _follow_x(plot)
    _set_axis(main, 1, style.y_title, style.y_min, style.y_max)


def plots_of(view: View[Any]) -> list[Plot]:
    return [plot for plot in view.canvas.plots if plot.isVisible() and plot.scene()]


def _choose_curves(view: View[Any], style: Style) -> None:
    offered = curves_of(view)
    if unknown := [curve for curve in style.curves or () if curve not in offered]:
        cure = f"Its curves are {', '.join(offered)}." if offered else "It has no choice of curves."
        raise ForewaveError(f"The {view.title} figure has no curve {unknown[0]!r}. {cure}", "curves")
    for plot in plots_of(view):
        kept = []
        for key in plot.legend.keys:
            if style.curves is None or key.curve in ("", *style.curves):
                kept.append(key)
            else:
                for item in key.items:
                    item.setOpacity(0)  # a view may show a hidden item again when its range moves
        plot.legend.set(kept if style.legend else [])


def _set_axis(plot: Plot, axis: int, title: str | None, low: float | str | None, high: float | str | None) -> None:
    scale, letter = (plot.bottom, plot.left)[axis], "xy"[axis]
    if title is not None:
        scale.retitle(title)
    if low is None and high is None:
        return
    now = plot.box.viewRange()[axis]
    ends = [
        own if typed is None else _place(scale, typed, f"{letter}_{end}")
        for typed, own, end in zip((low, high), now, ("min", "max"), strict=True)
    ]
    if not ends[0] < ends[1]:
        raise ForewaveError(
            f"The {letter} axis would end before it starts. Give both its limits, the lower one first.",
            f"{letter}_{'max' if low is None else 'min'}",
        )
    plot.zoomed = True
    plot.box.setAspectLocked(False)
    plot.box.setRange(**{f"{letter}Range": ends}, padding=0)


def _follow_x(plot: Plot) -> None:
    """A view may open on part of its data. Widen y for the data that the new limits bring into sight."""
    (left, right), (low, high) = plot.box.viewRange()
    items = (item for key in plot.legend.keys if key.curve == "data" for item in key.items)
    ends = [item.extent(left, right) for item in items if isinstance(item, Trace) and len(item.full[0])]
    least, most = np.nanmin([low, *np.ravel(ends)]), np.nanmax([high, *np.ravel(ends)])
    margin = _MARGIN * (most - least)
    plot.box.setYRange(least - margin * (least < low), most + margin * (most > high), padding=0)


def _place(scale: Scale, value: float | str, option: str) -> float:
    """A typed limit in the graph's own coordinates."""
    try:
        if scale.is_dates:  # a bare number is a year
            text = value if isinstance(value, str) else f"{value:04g}"
            return float(as_numbers(np.array([text], dtype=DATES))[0])
        return math.log10(float(value)) if scale.logarithms else float(value)
    except ValueError:
        wanted = "a date such as 2024-01-31" if scale.is_dates else "above 0" if scale.logarithms else "a number"
        raise ForewaveError(f"A limit of this axis must be {wanted}, not {value}.", option) from None
