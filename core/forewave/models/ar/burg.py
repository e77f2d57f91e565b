"""AR models by Burg's method (Burg, 1975): each order adds one reflection, and every model is stable."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from forewave.arrays import EPS, Floats
from forewave.linalg.factor import Solution
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.progress import tracked


@dataclass(frozen=True, eq=False)
class Burg(LeastSquares):
    """The sample mean gives the constant. Criteria and standard errors come from the least-squares factor."""

    @cached_property
    def reflections(self) -> Floats:
        """Each minimises the sum of the squared forward and backward errors."""
        z = self.standardized[0]
        forward, backward, found = z.copy(), z.copy(), np.zeros(self.highest)
        energy = exact = 2 * float(blas.ddot(z, z))
        rounding = energy * (16 * EPS) ** 2
        for order in tracked(range(self.highest)):
            energy -= forward[0] ** 2 + backward[-1] ** 2
            forward, backward = forward[1:], backward[:-1]
            if energy < 0.01 * exact:  # the recursion has cancelled too many digits
                energy = exact = blas.ddot(forward, forward) + blas.ddot(backward, backward)
            if energy <= rounding:
                break
            found[order] = k = min(1.0, max(-1.0, 2 * blas.ddot(forward, backward) / energy))
            # Each becomes itself less k times the other. This order needs no copy.
            blas.daxpy(backward, forward, a=-k)
            blas.daxpy(forward, blas.dscal(1 - k * k, backward), a=-k)
            energy *= 1 - k * k
        return found

    def nested_rss(self) -> Floats:
        return np.cumprod(np.append(super().nested_rss()[0], 1 - self.reflections**2), dtype=float)

    def fit(self, orders: Sequence[int], signal: int | None = None) -> list[ArModel]:
        ar, models, wanted = np.zeros(0), [], set(orders)
        for k in self.reflections[: max(orders)].tolist():
            ar = np.append(ar - k * ar[::-1], k)
            if len(ar) in wanted:
                models.append(self._model(Solution(ar, 0.0, len(ar)), None))
        return models
