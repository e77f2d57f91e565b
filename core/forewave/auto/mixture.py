"""A blend of different methods, whose band allows for not knowing which is right."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats, rms
from forewave.linear.recursion import integrate
from forewave.models.model import Blend

_DOUBT = 2.0  # SDs of chance in the ratio of two sizes of noise


class Mixture(Blend):
    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        paths = np.array([model.extend(n) for model in self.models])
        apart = integrate(paths - self.average(paths), differences)
        disagreement = np.hypot.reduce(np.sqrt(self.weights)[:, None] * apart)
        return np.asarray(np.hypot(self._unrest() * super().standard_errors(n, differences), disagreement))

    def _unrest(self) -> float:
        """How much larger the latest errors are than all of them, beyond chance. The models suppose them alike."""
        latest = self.residuals[-max(1, len(self.residuals) // 4) :]
        ratio = rms(latest) / (rms(self.residuals) or 1.0)
        return ratio if ratio > 1 + _DOUBT * np.sqrt(0.375 / len(latest)) else 1.0
