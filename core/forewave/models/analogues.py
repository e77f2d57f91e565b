"""The method of analogues (Lorenz, 1969): what followed the stretches that are most like the latest one.

It needs no steady period, so it follows heartbeats, voices and notes whose timing drifts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, Ints, standardize
from forewave.data.history import History
from forewave.errors import ForewaveError
from forewave.linalg.recursion import integrate
from forewave.models.ar.quick import QuickAr, fit_burg
from forewave.models.model import Model
from forewave.models.transformed import remembered

_NEIGHBOURS = 10
_SEARCHED = 30_000
_HIGHEST = 16
_FEWEST = 12
_ALIKE = 1e-13  # a distance between standardized stretches that is only rounding


@dataclass(frozen=True, eq=False)
class _Match:
    """The latest standardized values z are those `lags` earlier, times `weights`, plus a `mismatch` that `rest` models.

    A stretch whose sequel runs into the end of the data goes on by repeating its first `repeats` points.
    """

    z: Floats
    offset: float
    scale: float
    lags: Ints
    repeats: Ints
    weights: Floats
    mismatch: History
    rest: QuickAr

    def sequel(self, index: int, n: int) -> Floats:
        first = len(self.z) - self.lags[index]
        return np.resize(self.z.take(first + np.arange(min(n, self.repeats[index])), mode="clip"), n)


@dataclass(frozen=True)
class Analogues(Model):
    """Stretches are compared with weights that fall by e in `memory` points. The match is state, found in each history.

    With a `ridge`, a regression on the stretches and on their neighbours one sample off sets the weights, which
    follows a change of amplitude and a period between samples. `levelled` keeps the latest level, and not theirs.
    """

    memory: int
    ridge: float = 0.0
    levelled: bool = True

    @property
    def label(self) -> str:
        return "Analogues"

    @property
    def df_resid(self) -> float:
        return 3 * self.memory

    def forecast(self, history: History, n: int) -> Floats:
        match = self._match(history)
        path = match.rest.forecast(match.mismatch, n)
        for index, weight in enumerate(match.weights):
            path += weight * match.sequel(index, n)
        return np.asarray(match.offset + match.scale * path)

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        """Those of the mismatch, and how far the two best sequels part."""
        match = self._match(history)
        apart = match.sequel(0, n) - match.sequel(min(1, len(match.lags) - 1), n)
        spread = np.sqrt(np.cumsum(integrate(apart - apart[0], differences) ** 2) / np.arange(1, n + 1)) / 2
        return np.asarray(match.scale * np.hypot(match.rest.standard_errors(match.mismatch, n, differences), spread))

    def residuals(self, history: History) -> Floats:
        """The analogues describe only the latest stretch. The earlier errors are those of a short AR model."""
        match = self._match(history)
        latest = match.scale * match.rest.residuals(match.mismatch)
        earlier = fit_burg(history.values, min(_HIGHEST, len(history) // 3), penalty=2).residuals(history)
        return np.append(earlier[: -len(latest)], latest)

    @remembered
    def _match(self, history: History) -> _Match:
        if len(history) < _FEWEST:
            raise ForewaveError(f"Analogues need {_FEWEST} points.")
        z, offset, scale = standardize(history.values[-_SEARCHED:])
        memory = min(self.memory, len(z) // 5)
        length = min(3 * memory, len(z) // 2)
        window = np.exp(np.arange(1.0 - length, 1) / memory)
        window /= window.sum()
        latest = z[-length:] - window @ z[-length:]
        repeats, weights = _nearest(z, latest, window)
        lags = np.concatenate([repeats, repeats - 1, repeats + 1]) if self.ridge else repeats
        stretches = z[len(z) - length - lags[:, None] + np.arange(length)]
        if self.ridge:
            weights, repeats = np.append(weights, np.zeros(2 * len(weights))), np.tile(repeats, 3)
            centred = stretches - (stretches @ window)[:, None]
            left = latest - weights @ centred
            gram = (centred * window) @ centred.T + (self.ridge * (window @ left**2) + 1e-10) * np.eye(len(lags))
            weights += np.linalg.solve(gram, centred @ (window * left))
        mismatch = z[-length:] - weights @ stretches
        level = float(window @ mismatch) * self.levelled
        rest = fit_burg(mismatch - level, min(_HIGHEST, length // 3), penalty=2, centred=False).about(level)
        return _Match(z, offset, scale, lags, repeats, weights, History.of(mismatch), rest)


def _nearest(z: Floats, latest: Floats, window: Floats) -> tuple[Ints, Floats]:
    """How far back the stretches most like `latest` lie, whatever their level; and weights that fall with distance."""
    earlier = z[:-1]
    variances = np.correlate(earlier**2, window) - np.correlate(earlier, window) ** 2
    distances = variances - 2 * np.correlate(earlier, window * latest) + window @ latest**2
    distances = np.maximum(distances[::-1], _ALIKE)
    dips = 1 + np.flatnonzero((distances[1:-1] < distances[:-2]) & (distances[1:-1] <= distances[2:]))
    nearest = dips[np.argsort(distances[dips], kind="stable")[:_NEIGHBOURS]] if len(dips) else np.ones(1, int)
    weights = (distances[nearest[0]] / distances[nearest]) ** 2
    return nearest + 1, weights / weights.sum()
