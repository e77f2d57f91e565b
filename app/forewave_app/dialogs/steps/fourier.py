"""Fourier filtration: a band, amplitude limits and single bins, chosen on the spectrum."""

import math

import numpy as np
from PySide6.QtCore import QPointF

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.transforms.fourier import Bins, FourierFilter
from forewave_app.dialogs.steps.graph import FilterGraph, Preview, heights
from forewave_app.dialogs.steps.selector import REACH, Selector, rounded
from forewave_app.views.diagnostic import frequency_unit
from forewave_app.views.legend import Key
from forewave_app.views.trace import Dots, Trace

_DECADES = 10
_MOST_DOTS = 300


class FourierGraph(FilterGraph):
    hint = (
        "Drag across the spectrum to select a band. Drag the lower or upper edge to limit the amplitude. "
        "Click a bin to switch it alone. The wheel zooms."
    )

    def __init__(self) -> None:
        super().__init__()
        colours, add = self.colours, self.chooser.add
        self.spectrum, self.kept = add(Trace(colours.data)), add(Trace(colours.accent))
        self.dropped_dots = add(Dots(colours.data, colours.paper, most=_MOST_DOTS))
        self.kept_dots = add(Dots(colours.accent, colours.accent, most=_MOST_DOTS))
        self.lone_dots = add(Dots(colours.accent, colours.accent))
        self.chooser.legend.set([Key("Kept", colours.accent), Key("Dropped", colours.data)])
        self.selector = Selector(self.chooser, colours, bands=True)
        self.selector.dragged.connect(self._drag)
        self.selector.clicked.connect(self._switch)

    @staticmethod
    def detail(step: FourierFilter, before: Series, backward: bool) -> tuple[Bins, Floats]:
        bins = step.bins(before)
        return bins, heights(bins.amplitudes, bins.amplitudes[bins.frequencies != 0].max(), _DECADES)

    def summary(self, preview: Preview) -> str:
        kept = preview.detail[0].kept
        return f"Keeps {np.count_nonzero(kept):,} of {len(kept):,} bins."

    def follow(self, step: FourierFilter) -> None:
        super().follow(step)
        bottom, top = (math.log10(limit) if limit else None for limit in (step.weakest, step.strongest))
        self.selector.place(left=step.low, right=step.high, bottom=bottom, top=top)

    def display(self, preview: Preview) -> None:
        super().display(preview)
        if preview.detail is None:
            return
        bins, y = preview.detail
        x, kept = bins.frequencies, bins.kept
        self.chooser.bottom.name("Frequency", frequency_unit(preview.before.axis))
        self.chooser.left.name(f"Amplitude ({preview.before.unit})" if preview.before.unit else "Amplitude")
        self.spectrum.set(x, y)
        self.dropped_dots.set(x, y)
        for item in (self.kept, self.kept_dots):
            item.set(x, np.where(kept, y, np.nan))
        lone = kept & ~np.r_[False, kept[:-1]] & ~np.r_[kept[1:], False]  # a line cannot show these
        self.lone_dots.set(x[lone], y[lone])
        # The mean, in bin 0, may be nothing or may dwarf the rest, and must not flatten the picture.
        rest = y[x != 0]
        self.chooser.frame((x[0], x[-1]), (rest.min(), min(y.max(), rest.max() + 3)), (0.02, 0.1))

    def _drag(self, moved: dict[str, float]) -> None:
        (width, height), changes = self.selector.pixel(), {}
        lowest = self.preview.detail[0].frequencies[0] if self.preview and self.preview.detail else 0.0
        for side, at in moved.items():
            if side in ("left", "right"):
                changes["low" if side == "left" else "high"] = rounded(max(at, lowest), width)
            else:
                amplitude = 10 ** min(max(at, -300), 300)
                limit = rounded(amplitude, amplitude * height) if math.isfinite(at) else None
                changes["weakest" if side == "bottom" else "strongest"] = limit
        self.edited.emit(self.step.changed(**changes))

    def _switch(self, point: QPointF) -> None:
        """Of the bins within reach, the one whose top is nearest, so that a peak is easy to hit."""
        if self.preview and self.preview.detail:
            (x, y), (width, height) = self.spectrum.full, self.selector.pixel()
            across = np.abs(x - point.x()) / width
            near = np.flatnonzero(across <= max(across.min(), min(REACH, across.min() + REACH / 2)))
            nearest = near[np.hypot(across[near], (y[near] - point.y()) / height).argmin()]
            self.edited.emit(self.step.toggled(self.preview.before, x[nearest]))
