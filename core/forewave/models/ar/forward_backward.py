"""AR models by forward-backward least squares (Ulrych and Clayton, 1976)."""

from dataclasses import dataclass
from functools import cached_property

from forewave.linalg.factor import Factor, factorize
from forewave.linalg.lagged import Lagged
from forewave.models.ar.least_squares import LeastSquares


@dataclass(frozen=True, eq=False)
class ForwardBackward(LeastSquares):
    """One filter predicts both ways. That doubles the rows but not the evidence, so `factor` stays one-way."""

    @cached_property
    def system(self) -> Factor:
        z = self.standardized[0]
        problems = [Lagged.autoregression(values, self.constant) for values in (z, z[::-1].copy())]
        return factorize(problems, self.highest)
