"""The before-and-after graphs."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Signal

from forewave.arrays import Floats, deviation
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.transforms.detrend import Detrend
from forewave_app import theme
from forewave_app.theme import SPACE
from forewave_app.views.legend import Key
from forewave_app.views.plot import Canvas, Plot
from forewave_app.views.trace import Trace


@dataclass(frozen=True, eq=False)
class Preview:
    """`detail` is the graph's own, and may be there even when the step has a `problem`."""

    step: Any
    before: Series
    detail: Any = None
    after: Series | None = None
    problem: ForewaveError | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """Those that the step adds."""
        return self.after.notes[len(self.before.notes) :] if self.after else ()


class StepGraph(Canvas):
    """What the step is given, above what it gives. `edited` carries a step that the mouse has changed."""

    edited = Signal(object)
    hint: ClassVar[str] = ""
    titles: ClassVar[tuple[str, str, str]] = ("Before", "", "After")  # of the three curves

    def __init__(self) -> None:
        super().__init__(colours := theme.current())
        self.colours = colours
        self.preview: Preview | None = None
        self.step: Any = None
        self._first_range: Any = None
        self.setAccessibleName("Preview")
        self.upper, self.lower = self.stacked(), self.stacked()
        self.lower.box.setXLink(self.upper.box)
        for plot, other in ((self.upper, self.lower), (self.lower, self.upper)):
            plot.box.sigRangeChangedManually.connect(lambda _, other=other: setattr(other, "zoomed", True))
        self.before, self.overlay = self.upper.add(Trace(colours.data)), self.upper.add(Trace(colours.accent))
        self.after = self.lower.add(Trace(colours.accent))
        before, overlay, after = self.titles
        self.upper.legend.set([Key(before, colours.data)] + [Key(overlay, colours.accent)] * bool(overlay))
        self.lower.legend.set([Key(after, colours.accent)])

    def zoom_like(self, plot: Plot) -> None:
        """Start on the part that the user has zoomed to in another plot."""
        self._first_range = plot.box.viewRange()[0] if plot.zoomed else None

    def stacked(self, row: int | None = None) -> Plot:
        """A plot whose left edge is in line with the others'."""
        row = len(self.plots) + 1 if row is None else row
        plot = self.add_plot(row)
        plot.left.setWidth(10 * SPACE)
        self.ci.layout.setRowStretchFactor(row, 3 if row else 4)
        return plot

    @staticmethod
    def detail(step: Any, before: Series, backward: bool) -> Any:
        """What more the graph needs; computed off the GUI thread."""

    def curves(self, preview: Preview) -> tuple[Floats | None, Series | None]:
        """What is drawn over the data, and what below it."""
        return None, preview.after

    def summary(self, preview: Preview) -> str:
        before, after = len(preview.before), len(preview.after or preview.before)
        return f"{before:,} points become {after:,}." if after != before else ""

    def follow(self, step: Any) -> None:
        """Take the step as it is now, which may be newer than the preview."""
        self.step = step

    def display(self, preview: Preview) -> None:
        before, (overlay, below) = preview.before, self.curves(preview)
        if self.preview is None:
            _draw(self.upper, self.before, before, before)
            self.upper.bottom.setStyle(showValues=False)  # the plot below has the same x
            self.upper.bottom.showLabel(False)
        self.preview = preview
        self.overlay.setVisible(overlay is not None)
        self.after.setVisible(below is not None)
        if overlay is not None:
            self.overlay.set(before.axis.numbers, overlay.real)
        _draw(self.lower, self.after, below or before, before)
        if self._first_range:
            self.upper.zoomed = self.lower.zoomed = True
            self.upper.box.setXRange(*self._first_range, padding=0)
            self._first_range = None


def _draw(plot: Plot, trace: Trace, series: Series, whole: Series) -> None:
    plot.name_x(series.axis)
    plot.left.name(series.name + ", real part" * np.iscomplexobj(series.y), series.unit)
    trace.set(series.axis.numbers, series.y.real)
    plot.frame(whole.axis.numbers[[0, -1]], trace.extent())  # type: ignore[arg-type]


class DetrendGraph(StepGraph):
    hint = "The model is fitted to what is left, and the trend is added back to the forecast."
    titles = ("Before", "Trend", "After")

    @staticmethod
    def detail(step: Detrend, before: Series, backward: bool) -> Floats:
        return step.curve(before, backward).at(before.axis)

    def curves(self, preview: Preview) -> tuple[Floats | None, Series | None]:
        return preview.detail, preview.after

    def summary(self, preview: Preview) -> str:
        before, after = (deviation(series.y) for series in (preview.before, preview.after or preview.before))
        return f"The SD goes from {before:.4g} to {after:.4g}."


class FilterGraph(StepGraph):
    """With a `chooser` of components on top, whose y is the logarithm of their strength."""

    titles = ("Before", "After", "Removed")

    def __init__(self) -> None:
        super().__init__()
        self.chooser = self.stacked(0)
        self.chooser.left.logarithms = True
        removed = self.colours.marks[1]
        self.after.setPen(removed)
        self.lower.legend.set([Key(self.titles[-1], removed)])

    def curves(self, preview: Preview) -> tuple[Floats | None, Series | None]:
        before, after = preview.before, preview.after
        return (after.y, before.with_y(before.y - after.y)) if after else (None, None)


def heights(strengths: Floats, greatest: float, decades: float) -> Floats:
    """Logarithms, down to `decades` under the `greatest`, below which there is only rounding."""
    return np.asarray(np.log10(np.maximum(strengths, (greatest or 1.0) * 10**-decades)))
