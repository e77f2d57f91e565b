"""Choosing the order, and each input's delay and number of coefficients, by MDL on the simulation error."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.models.system.delays import LONG, correlated_lags, first_delays, step_delays
from forewave.models.system.estimate import (
    EXACT,
    Estimate,
    criterion,
    equation_error,
    output_error,
    ranked_lags,
    steiglitz_mcbride,
)
from forewave.models.system.noise import Colour
from forewave.models.system.regression import HIGHEST_ORDER, Record, Regression, Shape
from forewave.progress import report

_PATIENCE = 2  # orders tried beyond the best; a resonance needs two more poles at once
_NEAR = 3.0  # a move is tried if it promises an MDL within this of the present one
_MARGIN = 4  # how far one move may shift either end of an input's lags
LONGEST_FIR = 100


@dataclass(frozen=True)
class Wanted:
    """What the user fixed. `terms` is the number of coefficients for each input, and `most` that of all parameters.

    The inputs are `periodic` if they hold only a few frequencies.
    """

    structure: str = "auto"
    order: int | None = None
    terms: int | None = None
    delays: tuple[int, ...] | None = None
    most: int = 10_000
    periodic: bool = False

    @property
    def robust(self) -> bool:
        """Whether outliers and drift are allowed for. ARX and ARMAX, when asked for, are the textbook estimates."""
        return self.structure not in ("arx", "armax")


@dataclass(frozen=True, eq=False)
class Search:
    whole: Record
    wanted: Wanted

    @cached_property
    def echoes(self) -> list[range]:
        return [correlated_lags(u, self.whole.y) for u in self.whole.u]

    @cached_property
    def delays(self) -> tuple[int, ...]:
        """The first guess. Sinusoids fit many delays alike, so they start from none."""
        if self.wanted.delays or self.wanted.periodic or not len(self.whole.u):
            return self.wanted.delays or (0,) * len(self.whole.u)
        if self.whole.is_step_test:
            return step_delays(self.whole)
        return first_delays(replace(self.whole, offset=True, state=True), [lags.start for lags in self.echoes])

    @cached_property
    def record(self) -> Record:
        """All candidates are scored on the same rows: those after the first guess at the delay."""
        first = 0 if self.whole.is_step_test else min(max(self.delays), len(self.whole.y) // 3)
        record = replace(self.whole, first=first)
        return record.from_start if record.offset else record

    def candidates(self) -> list[Estimate]:
        """The best model of each order that was tried, ascending. Order 0 is FIR."""
        wanted, inputs = self.wanted, len(self.whole.u)
        found: list[Estimate] = []
        if wanted.structure == "fir" or wanted.order == 0 or (wanted.structure == "auto" and wanted.order is None):
            found.append(self.moved(self._first_fit(0, self.delays, None)))
        if wanted.structure == "fir":
            return found
        highest = min(
            HIGHEST_ORDER if wanted.order is None else wanted.order, max(wanted.most - inputs, 0) if inputs else 0
        )
        rational: list[Estimate] = []
        for order in range(1, highest + 1):
            report(order / (highest + 1))
            best = min(rational, key=lambda estimate: estimate.score, default=None)
            if wanted.order is None and best and (order > best.shape.order + _PATIENCE or best.loss <= EXACT):
                break
            rational.append(self._of_order(order, rational[-1] if rational else None))
        return found + rational or [self.moved(self._first_fit(0, self.delays, None))]

    def refitted(self, start: Regression) -> Estimate:
        if start.equation:
            return equation_error(start.record, start.shape, self.wanted.structure == "armax")
        return output_error(start)

    def moved(self, best: Estimate) -> Estimate:
        """Move each input's lags to where the linearised problem promises a lower MDL, while that holds true."""
        tried, settled, index = {best.shape}, 0, 0
        while settled < len(best.shape.lags):
            settled += 1
            for shape in self._moves(best.fit, index):
                if shape not in tried:
                    tried.add(shape)
                    if (other := self.refitted(replace(best.fit, shape=shape))).beats(best, index):
                        best, settled = other, 0
                        break
            index = (index + 1) % len(best.shape.lags)
        return best

    def _of_order(self, order: int, lower: Estimate | None) -> Estimate:
        """From Steiglitz and McBride's start, and from the order below where that did better."""
        best = self.moved(self._first_fit(order, self.delays, lower))
        if lower and best.mdl > lower.mdl and not lower.fit.equation:
            start = replace(lower.fit, shape=replace(lower.shape, order=order), divisor=np.append(lower.fit.a, 0.0))
            if start.shape.parameters <= self.wanted.most:
                best = min(best, self.moved(self.refitted(start)), key=_mdl)
        return best

    def _first_fit(self, order: int, delays: tuple[int, ...], lower: Estimate | None) -> Estimate:
        wanted = self.wanted
        room, lags = max(1, (wanted.most - order) // max(len(delays), 1)), []
        for delay, echoes in zip(delays, self.echoes, strict=True):
            # The noise model hides the missing tail of a short filter, so one that must stand alone starts long.
            least = len(self.whole.y) // (4 * len(delays)) if wanted.structure == "fir" else 0
            usual = order + 1 if order else min(max(LONG, echoes.stop - delay, least), LONGEST_FIR)
            lags.append(range(delay, delay + min(wanted.terms or usual, room)))
        shape = Shape(order, tuple(lags))
        if order and wanted.structure in ("arx", "armax"):
            return self.refitted(Regression(self.record, shape, np.ones(1), True))
        a, colour = (np.append(lower.fit.a, 0.0), lower.colour) if lower else (np.eye(order + 1)[0], Colour())
        if self.whole.is_step_test:  # the colour of a lower order's errors is the response that it missed
            colour = Colour()
        a = steiglitz_mcbride(self.record, shape, a, colour) if order else a
        return self.refitted(Regression(self.record, shape, a, False, colour))

    def _moves(self, fit: Regression, index: int) -> list[Shape]:
        shape, wanted = fit.shape, self.wanted
        lags = shape.lags[index] or range(self.delays[index], self.delays[index] + 1)
        growth = _MARGIN if shape.order else max(_MARGIN, 2 * len(lags))
        longest = min(
            shape.order + LONG // 2 if shape.order else LONGEST_FIR,
            wanted.most - shape.parameters + len(shape.lags[index]),
        )
        starts = range(max(lags.start - _MARGIN, 0), min(lags.stop, lags.start + LONG) + _MARGIN)
        # On a few sinusoids a FIR filter fits any delay, a wrong one with large taps that cancel.
        is_fixed = wanted.delays or (wanted.periodic and wanted.structure == "fir")
        starts = range(lags.start, lags.start + 1) if is_fixed else starts
        span = range(starts.start, min(lags.stop + growth, max(lags.stop, lags.start + longest + _MARGIN)))
        sizes = [len(lags)] if wanted.terms else range(1, longest + 1)
        windows = [range(start, start + size) for start in starts for size in sizes if start + size <= span.stop]
        if not (wanted.terms or wanted.delays):
            windows.append(range(span.start, span.start))
        now = criterion(fit.loss * fit.record.count, fit.record.count, shape)
        ranked = ranked_lags(fit, index, span, windows)
        return [other for score, other in ranked[:3] if score < now + _NEAR and other != shape]


def _mdl(estimate: Estimate) -> float:
    return estimate.mdl
