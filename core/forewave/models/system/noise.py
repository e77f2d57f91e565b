"""The colour of a simulation error, as an AR model, and the filter that whitens it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from forewave.arrays import Floats
from forewave.linalg.division import divider
from forewave.linalg.products import weighted_lags
from forewave.models.ar import burg

_HIGHEST = 20
_LARGEST = 1 - 1e-6  # a reflection of 1 would give the first error no weight


@dataclass(frozen=True, eq=False)
class Colour:
    """A stationary AR model, by its reflection coefficients. With none it is white."""

    reflections: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of(cls, errors: Floats, penalty: float | None = None) -> "Colour":
        """By Burg's method, at the order with the least MDL, or with another `penalty` for each coefficient."""
        count = len(errors)
        found = np.clip(burg.reflections(errors, min(_HIGHEST, count // 10)), -_LARGEST, _LARGEST)
        mdl = np.cumsum(np.append(0.0, count * np.log1p(-(found**2)) + (penalty or math.log(max(count, 1)))))
        return cls(found[: int(mdl.argmin())])

    @property
    def order(self) -> int:
        return len(self.reflections)

    @cached_property
    def polynomial(self) -> Floats:
        return np.append(1.0, -burg.step_up(self.reflections, [self.order])[0])

    @property
    def log_determinant(self) -> float:
        """That of the errors' covariance matrix, for innovations of unit variance."""
        return -float(np.arange(1, self.order + 1) @ np.log1p(-(self.reflections**2)))

    def whitened(self, rows: Floats) -> Floats:
        """Each row's innovations. The first ones use the shorter predictors (Prais and Winsten), so none is lost."""
        if not (self.order and rows.size):
            return rows
        white = np.empty(rows.shape)
        white.ravel()[self.order :] = weighted_lags(rows.ravel(), self.polynomial)
        white[..., : self.order] = rows[..., : self.order] @ self._start
        return white

    def spread(self, rows: Floats) -> Floats:
        """S, with S S' the covariance of the rows' products with errors of this colour and unit innovations."""
        return divider(self.polynomial, rows.shape[-1])(np.ascontiguousarray(rows[..., ::-1]))

    @cached_property
    def _start(self) -> Floats:
        start = np.eye(self.order)
        for index, ar in enumerate(burg.step_up(self.reflections, range(self.order))):
            start[:index, index] = -ar[::-1]
        return np.asarray(start * np.sqrt(np.cumprod(1 - self.reflections[::-1] ** 2)[::-1]))
