"""The split between signal and noise in an SVD fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forewave.arrays import EPS, Floats


@dataclass(frozen=True, eq=False)
class Subspace:
    """`signal` is the size in use. The singular values are those of `order`, the lowest one fitted."""

    signal: int
    order: int
    singular_values: Callable[[], Floats]
    suggested: Callable[[], int]

    def levels(self) -> Floats:
        """The singular values in dB below the largest, down to rounding."""
        values = self.singular_values()
        return np.asarray(20 * np.log10(np.maximum(values / (values[0] or 1.0), EPS)))
