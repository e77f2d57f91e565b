"""What AR and ARMA models share: y[t] = c + a1 y[t-1] + ... + e[t] + m1 e[t-1] + ..."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, rms
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import impulse, integrate, recurse
from forewave.linalg.roots import Roots, roots_of


@dataclass(frozen=True, eq=False)
class LinearModel:
    """`parameters` counts what was estimated. Subclasses add the fit and the parameters' uncertainty."""

    values: Floats
    ar: Floats
    ma: Floats
    constant: float
    parameters: int

    @cached_property
    def residuals(self) -> Floats:
        """One-step errors from t = p on, with earlier errors zero."""
        return recurse(-self.ma, weighted_lags(self.values, np.append(1.0, -self.ar)) - self.constant)

    @property
    def df_resid(self) -> float:
        return max(1, len(self.values) - len(self.ar) - self.parameters)

    @cached_property
    def sigma(self) -> float:
        return rms(self.residuals) * float(np.sqrt(len(self.residuals) / self.df_resid))

    @cached_property
    def roots(self) -> Roots:
        return roots_of(self.ar)

    @cached_property
    def zeros(self) -> Roots:
        return roots_of(-self.ma)

    @property
    def coefficient_errors(self) -> Floats | None:
        """The standard errors of (constant, *ar, *ma); None where they are not defined."""
        return None

    def extend(self, n: int, origin: int | None = None) -> Floats:
        """The n values that follow the first `origin` values (default: all)."""
        known = self.values[:origin]
        drive = np.full(n, self.constant)
        if q := len(self.ma):
            shocks = np.append(np.zeros(q), self.residuals[: len(known) - len(self.ar)][-q:])[-q:]
            drive[:q] += np.convolve(shocks, self.ma)[q - 1 :][:n]
        return recurse(self.ar, drive, known)

    def response(self, n: int, differences: Sequence[int] = ()) -> Floats:
        """The effect of a unit shock on the next n values."""
        drive = impulse(n)
        drive[1 : len(self.ma) + 1] = self.ma[: n - 1]
        return integrate(recurse(self.ar, drive), differences)

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        shocks = np.hypot.accumulate(self.response(n, differences))
        return np.asarray(self.sigma * np.hypot(shocks, self.parameter_errors(n, differences)))

    def parameter_errors(self, n: int, differences: Sequence[int]) -> Floats:
        """The SD that uncertain parameters add to the forecast, in units of sigma."""
        return np.zeros(n)
