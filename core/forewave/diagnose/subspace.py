"""The split between signal and noise in an SVD fit."""

from collections.abc import Callable
from dataclasses import dataclass

from forewave.arrays import Floats


@dataclass(frozen=True, eq=False)
class Subspace:
    """`signal` is the size in use. The singular values are those of `order`, the lowest one fitted."""

    signal: int
    order: int
    singular_values: Callable[[], Floats]
    suggested: Callable[[], int]
