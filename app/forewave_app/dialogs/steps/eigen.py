"""Eigendecomposition filtration: modes chosen by click or box."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from forewave.data.series import Series
from forewave.transforms.eigen import EigenFilter, Eigenmodes
from forewave.transforms.section import within
from forewave_app.dialogs.steps.graph import FilterGraph, Preview, heights
from forewave_app.dialogs.steps.selector import Selector
from forewave_app.views.legend import Key
from forewave_app.views.trace import Dots

_DECADES = 16


class EigenGraph(FilterGraph):
    hint = (
        "Drag a box around modes to select them, with Ctrl to add to the selection. "
        "Click a mode to switch it alone. A sinusoid takes two modes of about the same size."
    )
    titles = ("Before", "Reconstructed from the kept modes", "Removed")

    def __init__(self) -> None:
        super().__init__()
        colours = self.colours
        self.modes: Eigenmodes | None = None
        self._added_to: tuple[int, ...] = ()
        self.dots = self.chooser.add(Dots(colours.data, colours.paper, 6, most=2000))
        self.kept_dots = self.chooser.add(Dots(colours.accent, colours.accent, 6, most=2000))
        self.chooser.bottom.name("Mode")
        self.chooser.bottom.whole = True
        self.chooser.left.name("Variance (%)")
        self.selector = Selector(self.chooser, colours, lasting=False)
        self.selector.began.connect(self._begin)
        self.selector.dragged.connect(self._drag)
        self.selector.clicked.connect(self._switch)
        self.chooser.hovered.connect(self._describe)
        self._describe(None)

    @staticmethod
    def detail(step: EigenFilter, before: Series, backward: bool) -> Eigenmodes:
        return step.decompose(before)

    def summary(self, preview: Preview) -> str:
        modes = preview.detail
        kept = preview.step.kept(len(modes))
        return (
            f"Keeps {kept.sum():,} of {len(modes):,} modes, with {100 * modes.shares[kept].sum():.4g}% of the variance."
        )

    def follow(self, step: EigenFilter) -> None:
        super().follow(step)
        if self.modes:
            x, y = self.dots.full
            self.kept_dots.set(x, np.where(step.kept(len(x)), y, np.nan))

    def display(self, preview: Preview) -> None:
        super().display(preview)
        if preview.detail:
            self.modes = modes = preview.detail
            y = heights(100 * modes.shares, 100 * modes.shares[0], _DECADES)
            self.dots.set(np.arange(1.0, len(y) + 1), y)
            self.chooser.frame((1, len(y)), (y.min(), y.max()), (0.03, 0.1))

    def _index(self, point: QPointF) -> int:
        return min(max(round(point.x()), 1), len(self.dots.full[0])) - 1

    def _describe(self, point: QPointF | None) -> None:
        keys = [Key("Kept", self.colours.accent, "dot"), Key("Dropped", self.colours.data, "ring")]
        if self.modes and point is not None:
            index = self._index(point)
            share, frequency = 100 * self.modes.shares[index], self.modes.frequencies[index]
            keys.append(Key(f"Mode {index + 1}: {share:.3g}%, at frequency {frequency:.3g}", mark="none"))
        self.chooser.legend.set(keys)

    def _begin(self, modifiers: Qt.KeyboardModifier) -> None:
        self._added_to = self.step.modes or () if modifiers & Qt.KeyboardModifier.ControlModifier else ()

    def _drag(self, box: dict[str, float]) -> None:
        x, y = self.dots.full
        boxed = x[within(x, box["left"], box["right"]) & within(y, box["bottom"], box["top"])]
        if len(boxed):
            self.edited.emit(self.step.changed(modes=[*self._added_to, *boxed]))

    def _switch(self, point: QPointF) -> None:
        if self.modes:
            kept = self.step.kept(len(self.modes))
            kept[self._index(point)] ^= True
            self.edited.emit(self.step.keeping(kept))
