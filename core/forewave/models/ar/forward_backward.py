"""AR models by forward-backward least squares (Ulrych and Clayton, 1976)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from forewave.linalg.factor import Factor, factorize
from forewave.linalg.lagged import Lagged
from forewave.models.ar.least_squares import LeastSquares


@dataclass(frozen=True, eq=False)
class ForwardBackward(LeastSquares):
    """One filter predicts both ways. That doubles the rows but not the evidence, so `factor` stays one-way."""

    @cached_property
    def system(self) -> Factor:
        z = self.standardized[0]
        forward, backward = (Lagged.autoregression(values, self.constant) for values in (z, z[::-1].conj().copy()))
        if self.constant and np.iscomplexobj(z):
            return _TwoConstants.of(self.factor, factorize([backward], self.highest))
        return factorize([forward, backward], self.highest)


@dataclass(frozen=True, eq=False)
class _TwoConstants(Factor):
    """Conjugating the backward rows conjugates their level, so they are centred apart from the forward ones."""

    parts: Sequence[Factor]

    @classmethod
    def of(cls, forward: Factor, backward: Factor) -> Factor:
        r = linalg.qr(np.vstack([forward.r, backward.r[1:]]), mode="r")[0][: len(forward.r)]
        problems, regular = [*forward.problems, *backward.problems], forward.regular and backward.regular
        return cls(np.asfortranarray(r), problems, forward.cutoff, regular, (forward, backward))

    def lowered(self, taps: int) -> Factor:
        return self if taps == self.taps else self.of(*(part.lowered(taps) for part in self.parts))
