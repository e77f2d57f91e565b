"""The fitted effect of the regressors."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.models.coefficient import Coefficient
from forewave.models.regression.features import Cycle, Feature, columns
from forewave.notes import Note
from forewave.wording import listed


@dataclass(frozen=True, eq=False)
class Regression:
    """The sum of the `features` of the regressors `names`, times their `weights`, whose covariance is `root` root'.

    `cycle` is the one that features are multiplied by. `sigma` is the SD of the noise, once that is made white.
    """

    names: tuple[str, ...]
    features: tuple[Feature, ...]
    weights: Floats
    root: Floats
    df_resid: float
    sigma: float
    cycle: Cycle | None = None

    def design(self, history: History) -> Floats:
        """A row for each feature, as far as the history's inputs are known."""
        angles = self.cycle.angles(history, history.inputs.shape[1]) if self.cycle else None
        return columns(self.features, history.inputs, angles)

    def effects(self, history: History) -> Floats:
        """A row for each regressor."""
        design = self.design(history)
        return np.array([self.weights[own] @ design[own] for own in map(self.of, range(len(self.names)))])

    def of(self, input: int) -> list[int]:
        """The indices of one regressor's features."""
        return [index for index, feature in enumerate(self.features) if feature.input == input]

    def slopes(self, history: History) -> tuple[Coefficient, ...]:
        """For each regressor, the lasting change in y for one unit more of it, averaged over the history."""
        found = []
        for input, name in enumerate(self.names):
            own, u = self.of(input), history.inputs[input, : len(history)]
            parts = (self.features[index] for index in own)
            shares = np.array([0.0 if f.harmonic else 1.0 if f.knot is None else np.mean(u > f.knot) for f in parts])
            error = math.hypot(*(shares @ self.root[own]).tolist()) or None
            found.append(Coefficient(name, float(shares @ self.weights[own]), error, self.df_resid))
        return tuple(found)

    def response(self, input: int, values: Floats) -> tuple[Floats, Floats]:
        """The effect of one regressor that stays at each of `values`, averaged over the cycle, and its error."""
        own = [index for index in self.of(input) if not self.features[index].harmonic]
        knots = (self.features[index].knot for index in own)
        rows = np.array([values if knot is None else np.maximum(values - knot, 0.0) for knot in knots], ndmin=2)
        rows = rows.reshape(len(own), len(values))
        rows = rows - rows[:, [len(values) // 2]]
        return self.weights[own] @ rows, np.asarray(np.hypot.reduce(self.root[own].T @ rows, initial=0.0))

    def notes(self) -> list[Note]:
        if not (idle := [name for input, name in enumerate(self.names) if not self.of(input)]):
            return []
        verb, whose = ("were", "their") if idle[1:] else ("was", "its")
        text = f"{listed(idle)} {verb} left out: the data shows no effect of {whose} own"
        return [Note(f"{text}, beyond the level, the season and any other inputs.", "idle-regressors")]

    def form(self, input: int) -> str:
        """How a regressor enters, in words."""
        own = [self.features[index] for index in self.of(input)]
        lags = sorted({feature.lag + feature.width - 1 for feature in own} - {0})
        words = [f"lags up to {lags[-1]}" if lags[3:] else f"lag{'s' * (len(lags) > 1)} {listed(lags)}"] if lags else []
        words += ["builds up slowly"] * any(feature.memory for feature in own)
        words += ["bends"] * any(feature.knot is not None for feature in own)
        words += ["varies over the cycle"] * any(feature.harmonic for feature in own)
        return "; ".join(words) or ("linear" if own else "left out")
