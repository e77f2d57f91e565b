"""The lines of a repaired channel, which the whole graph and the close-up both draw."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, Ints
from forewave.procedures.repair_result import RepairResult
from forewave.restoration.restore import Damage
from forewave.restoration.runs import rows_of
from forewave_app.theme import Theme
from forewave_app.views.legend import Key
from forewave_app.views.plot import Plot, Span
from forewave_app.views.trace import Dots, Trace

Line = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Lines:
    """`kept` has a hole for each repair, which `old` and `new` bridge. `offered` is what unticked repairs would be."""

    kept: Line
    old: Line
    new: Line
    offered: Line

    @property
    def y_span(self) -> Span:
        ys = [y for _, y in (self.kept, self.old, self.new, self.offered)]
        low, high = (ufunc.reduce([ufunc.reduce(y, initial=np.nan) for y in ys]) for ufunc in (np.fmin, np.fmax))
        return (float(low), float(high)) if low <= high else (0.0, 1.0)


def lines_of(result: RepairResult, channel: int, part: slice) -> Lines:
    patch, x, old = (
        result.patches[channel].within(part),
        result.axis.numbers[part],
        result.data.channels[channel].y[part],
    )
    y = old.astype(np.float32 if result.data.series.encoding else float)  # enough to draw sound, in half the memory
    y[rows_of(patch.runs)] = patch.values
    used, unused = patch.runs[patch.used], patch.runs[~patch.used]
    new, offered = _bridges(x, y, used), _bridges(x, y, unused)
    y[rows_of(unused)], y[rows_of(used)] = old[rows_of(unused)], np.nan
    return Lines((x, y), _bridges(x, old, used[used[:, 2] != Damage.GAP]), new, offered)


def _bridges(x: Floats, y: Floats, runs: Ints) -> Line:
    """The runs with a sample on each side, so that they join the line, and a break between those that do not meet."""
    rows = np.unique(np.clip(rows_of(runs[:, :2] + np.array([-1, 1])), 0, len(y) - 1))
    breaks = np.flatnonzero(np.diff(rows) > 1) + 1
    return np.insert(x[rows], breaks, x[rows[breaks - 1]]), np.insert(y[rows], breaks, np.nan)


class _Runs(Trace):
    """Short runs that lie far apart. Thinning them as one line would join them."""

    def redraw(self, part: slice, bounds: tuple[float, float], pixels: int) -> None:
        x, y = (values[part] for values in self.full)
        if len(x) <= 2 * pixels:
            self.setData(x, np.clip(y, *bounds), connect="finite", antialias=True)
            return
        # An upright stroke, two pixels high at least, in each column of pixels that has a sample.
        (left, right), (bottom, top) = self.getViewBox().viewRange()
        starts = np.flatnonzero(np.diff(np.floor((x - left) * (pixels / (right - left))), prepend=-np.inf))
        pixel = (top - bottom) / max(1.0, self.getViewBox().height())
        ends = np.column_stack([np.fmin.reduceat(y, starts) - pixel, np.fmax.reduceat(y, starts) + pixel])
        drawn = ~np.isnan(ends[:, 0])
        self.setData(
            x[starts[drawn]].repeat(2), np.clip(ends[drawn].ravel(), *bounds), connect="pairs", antialias=False
        )


class Traces:
    def __init__(self, plot: Plot, theme: Theme) -> None:
        self.old = plot.add(_Runs(theme.marks[2]))
        self.offered = plot.add(_Runs(theme.pale(theme.warning, 0.45)))
        self.kept, self._dots = plot.add(Trace(theme.data)), plot.add(Dots(theme.data, theme.data, 3, most=150))
        self.new = plot.add(_Runs(theme.warning, 2))

    def draw(self, lines: Lines) -> list[Key]:
        """Returns the keys of those that have something to show."""
        self._dots.set(*lines.kept)
        named = (
            (self.kept, lines.kept, Key("Data", self.kept.colour).naming("data", self.kept, self._dots)),
            (self.old, lines.old, Key("Damaged", self.old.colour).naming("damaged", self.old)),
            (self.new, lines.new, Key("Repaired", self.new.colour, "thick").naming("gaps", self.new)),
            (self.offered, lines.offered, Key("Unticked", self.offered.colour).naming("unticked", self.offered)),
        )
        for trace, line, _ in named:
            trace.set(*line)
        return [key for _, line, key in named if len(line[0])]
