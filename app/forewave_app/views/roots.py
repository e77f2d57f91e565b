"""The roots on the unit circle, and beside it their modulus against frequency."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF

from forewave.arrays import Floats
from forewave.diagnostics.components import MOST_ROOTS, rates
from forewave.linalg.roots import Roots, outside, stabilized
from forewave.progress import tracked
from forewave.result import Result
from forewave.wording import counted
from forewave_app.theme import SPACE, Theme, faded
from forewave_app.views.diagnostic import (
    Chooser,
    Diagnostic,
    ModelOptions,
    Picked,
    frequency_text,
    frequency_unit,
    pick,
    rule,
    under,
)
from forewave_app.views.legend import Key
from forewave_app.views.trace import Cloud

_QUICK = 3e7  # the sum of the cubes of the orders whose roots take no time to find
_FARTHEST = 3.0  # the modulus that the frames go out to
_CROWD = 150  # roots; more are drawn smaller


@dataclass(frozen=True, eq=False)
class Placed:
    """Each root has a kind, an owner, and a place on either plot. `moved` are the kind "Before", and where to."""

    result: Result
    picked: Picked
    kinds: Any
    owners: list[str]
    roots: Roots
    moved: tuple[Roots, Roots]

    def places(self, plot: int, roots: Roots) -> tuple[Floats, Floats]:
        return (self.rates(roots)[0], np.abs(roots)) if plot else (roots.real, roots.imag)

    @property
    def signed(self) -> bool:
        """Complex data tells positive frequencies from negative ones."""
        return np.iscomplexobj(self.result.prepared.values)

    def rates(self, roots: Roots) -> tuple[Floats, Floats]:
        return rates(roots, self.result.prepared.series.axis.step, backward=self.result.backward, signed=self.signed)


def place_roots(result: Result, options: ModelOptions) -> Placed:
    quick = sum(float(len(part.ar)) ** 3 for _, part in result.blend.linear_parts()) < _QUICK
    picked = pick(result, options.model, "All orders" if result.blend.orders else "All models", whole_first=quick)
    found: list[tuple[str, str, Roots]] = []
    after = [np.zeros(0, complex)]
    for member in tracked(result.blend.models if picked.model is result.blend else [picked.model]):
        for _, part in member.linear_parts():
            if len(part.ar) > MOST_ROOTS:  # the last cycle of a very long season
                continue
            out = outside(part.roots)
            found += [("Root", member.label, part.roots[~out]), ("Outside", member.label, part.roots[out])]
            found.append(("Zero", member.label, part.zeros))
            if (before := part.unstabilized_roots) is not None:
                found.append(("Before", member.label, before[outside(before)]))
                after.append(stabilized(before, getattr(result.settings, "stabilize", ""))[outside(before)])
    kinds = np.array([kind for kind, _, roots in found for _ in roots], dtype=str)
    roots = np.concatenate([after[0], *(roots for _, _, roots in found)])
    owners = [owner for _, owner, roots in found for _ in roots]
    return Placed(result, picked, kinds, owners, roots, (roots[kinds == "Before"], np.concatenate(after)))


class RootsView(Diagnostic[Placed]):
    title = "Roots"
    default_options = ModelOptions()
    compute = staticmethod(place_roots)

    def __init__(self, theme: Theme, options: Any = None) -> None:
        super().__init__(theme, options)
        self.placed: Placed | None = None
        self.model = Chooser(self, "model", "Whose roots are shown")
        self.circle = self.add_plot(partial(self._describe, 0), wheel_zooms_x=False)
        self.unrolled = self.add_plot(partial(self._describe, 1), wheel_zooms_x=False)
        self.circle.box.setAspectLocked()
        self.circle.bottom.name("Real")
        self.circle.left.name("Imaginary")
        self.unrolled.left.name("Modulus")
        turn = np.exp(2j * np.pi * np.linspace(0, 1, 721))
        self.circle.add(pg.PlotCurveItem(turn.real, turn.imag, pen=theme.muted, antialias=True))
        rule(self.circle, theme.grid, upright=True, dashed=False)
        rule(self.unrolled, theme.muted, dashed=False).setValue(1)
        self._keys = {
            "Root": Key("Root", theme.accent, "dot"),
            "Zero": Key("Zero", theme.marks[0], "ring"),
            "Before": Key("Before stabilization", theme.warning, "cross"),
            "After": Key("Moved to", theme.warning, "ring"),
            "Outside": Key("Outside the circle", theme.error, "dot"),
        }
        looks = {"Root": (True, 4.5, "o"), "Zero": (False, 7, "o"), "Before": (True, 7, "x")}
        looks |= {"After": (False, 9, "o"), "Outside": (True, 7, "o")}
        self.moves, self.marks = [], []
        for plot in self.canvas.plots:
            self.moves.append(plot.add(pg.PlotCurveItem(pen=faded(theme.warning, 0.8), antialias=True)))
            marks = {}
            for kind, (filled, size, symbol) in looks.items():
                colour = str(self._keys[kind].colour)
                marks[kind] = plot.add(Cloud(colour, colour if filled else None, size, symbol))
            self.marks.append(marks)
        self.canvas.ci.geometryChanged.connect(self._fit_circle)
        self.circle.box.sigResized.connect(self._keep_whole)

    def draw(self, placed: Placed) -> None:
        self.placed, axis = placed, placed.result.prepared.series.axis
        self.about(placed.result)
        self.model.offer_models(placed.picked)
        moduli = np.abs(placed.roots)
        reach = float(np.clip(moduli.max(initial=0), 1, _FARTHEST))
        self.circle.frame((-reach, reach), (-reach, reach), (0.05, 0.05))
        self.unrolled.bottom.name("Frequency", frequency_unit(axis))
        nyquist = 0.5 / axis.step
        self.unrolled.frame(
            (-nyquist * placed.signed, nyquist), (min(0.9, moduli.min(initial=1)), reach), (0.015, 0.08)
        )
        groups = {kind: placed.roots[placed.kinds == kind] for kind in self._keys} | {"After": placed.moved[1]}
        for plot, (moves, marks) in enumerate(zip(self.moves, self.marks, strict=True)):
            moves.setData(*placed.places(plot, np.column_stack(placed.moved).ravel()), connect="pairs")
            marks["Root"].setSize(3 if len(groups["Root"]) > _CROWD else 5.5)
            for kind, roots in groups.items():
                x, y = placed.places(plot, roots)
                marks[kind].set(np.sort(x), y[np.argsort(x)])
        keys = [key for kind, key in self._keys.items() if len(groups[kind])]
        if len(groups["Zero"]) and len(groups["Root"]):
            keys[0] = replace(keys[0], text="Pole")
        far = np.count_nonzero(moduli > _FARTHEST)
        keys += [Key(f"{far:,} beyond the frame", mark="none")] if far else []
        self.unrolled.legend.set([Key(placed.picked.label, mark="none"), Key("Unit circle", self.theme.muted), *keys])
        self.conclude(_finding(groups, placed))

    def _fit_circle(self) -> None:
        size = self.canvas.ci.size()
        self.canvas.ci.layout.setColumnFixedWidth(0, min(0.6 * size.width(), size.height() + 4 * SPACE))

    def _keep_whole(self) -> None:
        if not self.circle.zoomed:
            self.circle.go_home()

    def _describe(self, plot: int, point: QPointF) -> str:
        placed = self.placed
        if not placed or (index := under(self.canvas.plots[plot], point, *placed.places(plot, placed.roots))) is None:
            return ""
        axis, root = placed.result.prepared.series.axis, placed.roots[[index]]
        (frequency,), (damping,) = placed.rates(root)
        name = f"{placed.owners[index]}{' zero' if placed.kinds[index] == 'Zero' else ''}"
        per = f"per {axis.step_unit or 'x unit'}"
        return f"{name}: {frequency_text(frequency, axis)}   modulus {abs(root[0]):.6g}   damping {damping:.4g} {per}"


def _finding(groups: dict[str, Roots], placed: Placed) -> str:
    if len(out := groups["Outside"]):
        growth = 100 * (np.abs(out).max() - 1)
        slight = " That is under 1% over the whole forecast." * bool(growth * placed.result.n < 1)
        return f"{counted(len(out), 'root')} outside the circle, growing by up to {growth:.2g}% a step.{slight}"
    if len(moved := groups["Before"]):
        return f"Stabilization moved {counted(len(moved), 'root')}."
    if len(groups["Root"]):
        return "Stable: every root lies on or inside the circle. Signal lies near it, and noise further in."
    return "This model uses no past values, so it has no poles and is stable."
