"""Section: a box dragged over the data."""

from contextlib import suppress

import numpy as np

from forewave.arrays import Floats
from forewave.data.series import Series
from forewave.errors import ForewaveError
from forewave.transforms.section import Section
from forewave_app.dialogs.steps.graph import Preview, StepGraph
from forewave_app.dialogs.steps.selector import Selector, rounded


class SectionGraph(StepGraph):
    hint = (
        "Drag a box over the data, or straight across for a range of x alone. Drag an edge to move it, "
        "or to the border for no limit. The wheel zooms."
    )
    titles = ("Left out", "Kept", "After, with any gaps filled")

    def __init__(self) -> None:
        super().__init__()
        self.selector = Selector(self.upper, self.colours)
        self.selector.dragged.connect(self._drag)

    @staticmethod
    def detail(step: Section, before: Series, backward: bool) -> Floats:
        return np.where(step.kept(before), before.y, np.nan)

    def curves(self, preview: Preview) -> tuple[Floats | None, Series | None]:
        return preview.detail, preview.after

    def summary(self, preview: Preview) -> str:
        return f"Keeps {np.count_nonzero(~np.isnan(preview.detail)):,} of {len(preview.before):,} points."

    def follow(self, step: Section) -> None:
        super().follow(step)
        if self.preview:
            with suppress(ForewaveError):  # the preview explains an x that is not on the axis
                axis = self.preview.before.axis
                left, right = (None if x is None else axis.number(x) for x in (step.x_start, step.x_end))
                self.selector.place(left=left, right=right, bottom=step.y_min, top=step.y_max)

    def _drag(self, moved: dict[str, float]) -> None:
        if not self.preview:
            return
        axis, height = self.preview.before.axis, self.selector.pixel()[1]
        edges, x = self.selector.edges, axis.numbers
        first, last = int(x.searchsorted(edges["left"])), int(x.searchsorted(edges["right"], "right")) - 1
        if first > last:  # no point is in the box yet
            return
        limits = {
            "left": ("x_start", axis.text(first) if first else None),
            "right": ("x_end", axis.text(last) if last < len(x) - 1 else None),
            "bottom": ("y_min", rounded(edges["bottom"], height)),
            "top": ("y_max", rounded(edges["top"], height)),
        }
        self.edited.emit(self.step.changed(**dict(limits[side] for side in moved)))
