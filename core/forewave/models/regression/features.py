"""The columns of a regression: regressors as they are, delayed, smoothed, bent, or multiplied by the time of day."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import recurse

DAY, WEEK, YEAR = 86_400.0, 604_800.0, 31_556_952.0  # in seconds


@dataclass(frozen=True)
class Cycle:
    """A season of so many `points`. With dates it lasts so many `seconds` of the local clock."""

    points: float
    seconds: float | None = None

    def angles(self, history: History, count: int) -> Floats:
        """At the first `count` points of the history and beyond."""
        if self.seconds and history.axis.is_dates:
            turns = history.clock(count - len(history)).astype("datetime64[s]").astype(float) / self.seconds
        else:
            rows = history.axis.rows[:: -1 if history.backward else 1]
            turns = (rows.start / abs(rows.step) + np.sign(rows.step) * np.arange(count)) / self.points
        return np.asarray(2 * np.pi * (turns % 1))


def wave(angles: Floats, harmonic: int) -> Floats:
    """A cosine for a positive harmonic, and a sine for a negative one."""
    return np.asarray(np.cos(harmonic * angles) if harmonic >= 0 else np.sin(-harmonic * angles))


@dataclass(frozen=True)
class Feature:
    """Regressor number `input`, in this order: `lag` points earlier, averaged over `width` points, exponentially
    smoothed over `memory` points, as far as it exceeds a `knot`, less its `mean`, and times a `harmonic` of the cycle.
    """

    input: int
    lag: int = 0
    width: int = 1
    memory: float = 0.0
    knot: float | None = None
    harmonic: int = 0
    mean: float = 0.0


def columns(features: Sequence[Feature], inputs: Floats, angles: Floats | None = None) -> Floats:
    """A row for each feature. Before its start, an input is taken to have stood at its first value."""

    @cache
    def filtered(input: int, lag: int, width: int, memory: float) -> Floats:
        u = inputs[input]
        u = np.pad(u, (lag + width - 1, 0), "edge")[: len(u) + width - 1]
        u = weighted_lags(u, np.full(width, 1 / width)) if width > 1 else u
        if not memory:
            return np.asarray(u)
        kept = math.exp(-1 / memory)
        return recurse(np.array([kept]), (1 - kept) * u, u[: math.ceil(memory)].mean(keepdims=True))

    waves = {harmonic: wave(angles, harmonic) for harmonic in {f.harmonic for f in features} if angles is not None}
    rows = np.empty((len(features), inputs.shape[1]))
    for row, feature in zip(rows, features, strict=True):
        u = filtered(feature.input, feature.lag, feature.width, feature.memory)
        row[:] = (u if feature.knot is None else np.maximum(u - feature.knot, 0.0)) - feature.mean
        if feature.harmonic:
            row *= waves[feature.harmonic]
    return rows
