"""Whether values are normal: the stabilized normal probability plot (Michael, 1983), and a histogram."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, centre, deviation

LEVELS = (90.0, 95.0, 99.0, 99.9)

# sqrt(n) times the points of max |s - r| at those levels, with the mean and SD estimated from the sample.
# tests/reference/snp_limits.py prints this table.
_LIMITS = {
    3: (0.2267, 0.2379, 0.2467, 0.2487),
    4: (0.2827, 0.3221, 0.3718, 0.3990),
    5: (0.3209, 0.3564, 0.4311, 0.4930),
    6: (0.3473, 0.3863, 0.4635, 0.5474),
    8: (0.3857, 0.4270, 0.5115, 0.6142),
    10: (0.4138, 0.4560, 0.5422, 0.6462),
    14: (0.4508, 0.4945, 0.5848, 0.6929),
    20: (0.4874, 0.5347, 0.6283, 0.7442),
    30: (0.5261, 0.5746, 0.6759, 0.8012),
    50: (0.5725, 0.6255, 0.7375, 0.8699),
    100: (0.6290, 0.6883, 0.8163, 0.9820),
    300: (0.7103, 0.7799, 0.9348, 1.1344),
    100_000_000: (1.1456, 1.2362, 1.4394, 1.7298),
}
_MOST_BINS = 80


def snp_limits(n: int) -> Floats:
    """One for each of `LEVELS`."""
    sizes, at = np.log(np.log(list(_LIMITS))), math.log(math.log(max(n, 3)))
    return np.array([np.interp(at, sizes, column) / math.sqrt(n) for column in zip(*_LIMITS.values(), strict=True)])


@dataclass(frozen=True, eq=False)
class Snp:
    """`departure` is s - r for the values in ascending order, and `scores` are those values in SDs from their mean."""

    r: Floats
    departure: Floats
    scores: Floats
    limits: Floats

    @cached_property
    def largest(self) -> float:
        return float(np.abs(self.departure).max())

    @property
    def crossed(self) -> float | None:
        """The highest of `LEVELS` whose limit it passes."""
        passed = [level for level, limit in zip(LEVELS, self.limits, strict=True) if self.largest > limit]
        return max(passed, default=None)

    @property
    def normal(self) -> bool:
        return (self.crossed or 0) < 95


def snp(values: Floats) -> Snp:
    """Values that are all alike depart from nothing."""
    from scipy.special import ndtr

    values = _pooled(values)
    n, spread = len(values), _sample_deviation(values)
    scores = (np.sort(values) - centre(values)) / (spread or 1.0)
    r, s = (2 / np.pi * np.arcsin(np.sqrt(share)) for share in ((np.arange(n) + 0.5) / n, ndtr(scores)))
    return Snp(r, s - r if spread else np.zeros(n), scores, snp_limits(n))


@dataclass(frozen=True, eq=False)
class Histogram:
    """`curve` is x, and the count that a normal sample of the same mean and SD would have in a bin there."""

    edges: Floats
    counts: Floats
    curve: tuple[Floats, Floats]


def histogram(values: Floats) -> Histogram:
    values = _pooled(values)
    middle, spread = centre(values), _sample_deviation(values)
    unit = spread or abs(middle) or 1.0
    scores = (values - middle) / unit
    bins = min(_MOST_BINS, math.ceil(2 * len(values) ** (1 / 3))) if spread else 1  # the Rice rule
    counts, edges = np.histogram(scores, bins)
    z = np.union1d(np.linspace(-4, 4, 161), edges) if spread else np.zeros(0)
    expected = len(values) * (edges[1] - edges[0]) * np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    return Histogram(middle + unit * edges, counts.astype(float), (middle + unit * z, expected))


def _pooled(values: Floats) -> Floats:
    """The two parts of complex values as one sample, scaled to the same mean square."""
    return math.sqrt(2) * np.append(values.real, values.imag) if np.iscomplexobj(values) else values


def _sample_deviation(values: Floats) -> float:
    return deviation(values) * math.sqrt(len(values) / max(1, len(values) - 1))
