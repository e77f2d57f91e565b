"""What AR and ARMA models share: y[t] = c + a1 y[t-1] + ... + e[t] + m1 e[t-1] + ..."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from forewave.arrays import Floats, deviation, rms, standardize
from forewave.data.history import History
from forewave.linalg.factor import factorize
from forewave.linalg.lagged import Lagged
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import impulse, integrate, recurse
from forewave.linalg.roots import Roots, roots_of
from forewave.linalg.routines import squared
from forewave.models.coefficient import Coefficient
from forewave.models.model import Model
from forewave.models.runaway import runs_away

_NEAR = 4096  # steps
_EXACT, _CLOSE = 1e-6, 0.1


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    """`sigma` is the SD of e. So many `parameters` were estimated, from so many `rows`.

    Subclasses add the start of the fit and the parameters' uncertainty.
    """

    ar: Floats
    ma: Floats
    constant: float
    sigma: float = 1.0
    parameters: int = 0
    rows: int = 0

    @property
    def label(self) -> str:
        return f"ARMA({len(self.ar)},{len(self.ma)})"

    @property
    def df_resid(self) -> float:
        return max(1, self.rows - self.parameters)

    @cached_property
    def roots(self) -> Roots:
        """The poles."""
        return roots_of(self.ar)

    @cached_property
    def zeros(self) -> Roots:
        return roots_of(-self.ma)

    @property
    def unstabilized_roots(self) -> Roots | None:
        """The poles before stabilization, where that moved any."""
        return None

    @property
    def coefficient_errors(self) -> Floats | None:
        """The standard errors of (constant, *ar, *ma); None where they are not defined."""
        return None

    def errors_run_away(self, history: History, n: int) -> bool:
        """Whether one standard error takes the forecast too far from the data, within a quarter of its length."""
        near = min(n, len(history) // 4 + 1, _NEAR)
        with np.errstate(over="ignore", invalid="ignore"):
            path, errors = self.forecast(history, near), self.standard_errors(history, near)
            return bool(runs_away(history.values, np.array([path - errors, path + errors])).any())

    def is_exact(self, values: Floats) -> bool:
        """Whether the values obey a recursion of this order, to rounding."""
        return self.is_confirmed(History.of(values), 1, _EXACT)

    def is_confirmed(self, history: History, n: int, tolerance: float = _CLOSE) -> bool:
        """Whether its forecast is known to within `tolerance` of its size, however far it grows.

        A long recursion fits any smooth curve closely, so the order must also foretell the last quarter from the rest.
        """
        past, truth = np.split(history.values, [len(history) * 3 // 4])
        order = min(len(self.ar), (len(past) - 2) // 2)
        if order < 1 or not self.sigma <= tolerance * deviation(history.values):
            return False
        z, offset, scale = standardize(past)
        with np.errstate(over="ignore", invalid="ignore"):
            size = max(rms(self.forecast(history, n) - offset), rms(truth - offset))
            if not rms(self.standard_errors(history, n)) <= tolerance * size:
                return False
            earlier = factorize([Lagged.autoregression(z, True)], order).solve()
            foretold = offset + scale * recurse(earlier.weights, np.full(len(truth), earlier.constant), z)
            return rms(foretold - truth) <= tolerance * rms(truth - offset)

    @property
    def ar_covariance_root(self) -> Floats | None:
        """L, where L L^H is the covariance of `ar`; None where that is not known."""
        return None

    def residuals(self, history: History) -> Floats:
        """From t = p on, with earlier errors zero."""
        return recurse(-self.ma, weighted_lags(history.values, np.append(1.0, -self.ar)) - self.constant)

    def against(self, history: History) -> slice:
        return slice(0, len(self.ar))

    def forecast(self, history: History, n: int) -> Floats:
        drive = np.full(n, self.constant)
        if (q := len(self.ma)) and n:
            shocks = np.append(np.zeros(q), self.residuals(history)[-q:])[-q:]
            drive[:q] += np.convolve(shocks, self.ma)[q - 1 :][:n]
        return recurse(self.ar, drive, history.values)

    def response(self, n: int, differences: Sequence[int] = ()) -> Floats:
        """The effect of a unit shock on the next n values."""
        drive = impulse(n)
        drive[1 : len(self.ma) + 1] = self.ma[: n - 1]
        return integrate(recurse(self.ar, drive), differences)

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        return self.sigma * self.error_growth(history, n, differences)

    def error_growth(self, history: History, n: int, differences: Sequence[int]) -> Floats:
        """The standard errors in units of sigma: those of the future shocks, and of the parameters."""
        shocks = np.cumsum(squared(self.response(n, differences)))
        return np.asarray(np.sqrt(shocks + self.parameter_errors(history, n, differences) ** 2))

    def parameter_errors(self, history: History, n: int, differences: Sequence[int]) -> Floats:
        """The SD that uncertain parameters add to the forecast, in units of sigma."""
        return np.zeros(n)

    def coefficients(self) -> tuple[Coefficient, ...]:
        """Those that are not fixed at 0."""
        terms: list[tuple[str, str, int | None]] = [("c", "", None)]
        terms += [(f"a{lag}", f"y[t-{lag}]", lag) for lag in range(1, len(self.ar) + 1)]
        terms += [(f"m{lag}", f"e[t-{lag}]", lag) for lag in range(1, len(self.ma) + 1)]
        values, errors = [self.constant, *self.ar.tolist(), *self.ma.tolist()], self.coefficient_errors
        rows = zip(terms, values, [None] * len(terms) if errors is None else errors.tolist(), strict=True)
        return tuple(
            Coefficient(name, value, error, self.df_resid, term, lag)
            for (name, term, lag), value, error in rows
            if value or error
        )

    def remarks(self) -> tuple[str, ...]:
        return (f"The residuals e have SD {self.sigma:.4g}.",)

    def linear_parts(self) -> list[tuple[float, "LinearModel"]]:
        return [(1.0, self)]

    def as_data(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("ar", "ma", "constant", "sigma", "roots")}
