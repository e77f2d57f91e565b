"""The input-output model y[t] = h0 u[t] + h1 u[t-1] + ..., by minimum-norm least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from forewave.arrays import EPS, Bools, Floats, rms, standardize
from forewave.linalg.factor import Factor, factorize, factorize_rows
from forewave.linalg.lagged import Lagged
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import impulse, integrate
from forewave.models.uncertainty import delta_method, horizons


class _Whole(Lagged):
    def gram(self, taps: int) -> Floats:
        """The target's own square sets the residual alone. Doubled, it keeps an exact fit from looking singular."""
        gram = super().gram(taps)
        gram[-1, -1] *= 2
        return gram


@dataclass(frozen=True, eq=False)
class _Partial(Lagged):
    """A problem in which only some rows count."""

    kept: Bools

    def rows(self, taps: int, start: int, stop: int) -> Floats:
        rows = super().rows(taps, start, stop)
        rows[~self.kept[start:stop]] = 0.0
        return rows


@dataclass(frozen=True, eq=False)
class FirEstimator:
    """Fits any number of taps up to `highest` from one factorisation, to the valid outputs that were `measured`."""

    u: Floats
    y: Floats
    measured: Bools
    highest: int

    def fit(self, counts: Sequence[int], ahead: Floats) -> list["FirModel"]:
        """One model for each number of taps, ascending."""
        models, gain = [], self._standardized[1][2] / self._standardized[0][2]
        for factor in self._factor.sweep(counts):
            solution = self._ranked(factor).solve()
            models.append(FirModel(self, gain * solution.weights, solution.rank, ahead))
        return models[::-1]

    def covariance_root(self, taps: int) -> Floats:
        """L, with sigma^2 L L' the covariance of the taps."""
        return self._ranked(self._factor.lowered(taps)).covariance_root()[1:] / self._standardized[0][2]

    @cached_property
    def _standardized(self) -> list[tuple[Floats, float, float]]:
        return [standardize(values, centred=False) for values in (self.u, self.y)]

    @cached_property
    def _factor(self) -> Factor:
        (u, _, _), (y, _, _) = self._standardized
        if self.measured.all() and len(y) >= 2 * self.highest - 1:
            return factorize([_Whole(u, y, False)], self.highest)
        problems = [_Partial(u, y, False, self.measured)]
        return Factor(factorize_rows(problems, self.highest), problems, 0.0, False)

    def _ranked(self, factor: Factor) -> Factor:
        """With the rank cut-off of NumPy's lstsq."""
        return replace(factor, cutoff=EPS * max(factor.rows, factor.taps), regular=False)


@dataclass(frozen=True, eq=False)
class FirModel:
    """`taps` has lag 0 first. `ahead` is the input that the forecast answers, after its own history."""

    estimator: FirEstimator = field(repr=False)
    taps: Floats
    rank: int
    ahead: Floats = field(repr=False)

    @property
    def label(self) -> str:
        return f"{len(self.taps)} tap{'s' * (len(self.taps) > 1)}"

    @property
    def values(self) -> Floats:
        return self.estimator.y

    def outputs(self, u: Floats) -> Floats:
        """The valid outputs: one for each input that has a full history."""
        return weighted_lags(u, self.taps)

    @cached_property
    def fitted(self) -> Floats:
        """Before the first valid output, the input is taken to have stood at its first value."""
        u = self.estimator.u
        return self.outputs(np.append(np.full(len(self.taps) - 1, u[0]), u))

    @property
    def against(self) -> slice:
        return slice(0, len(self.taps) - 1)

    @cached_property
    def residuals(self) -> Floats:
        """Zero where the output was not measured."""
        return ((self.values - self.fitted) * self.estimator.measured)[len(self.taps) - 1 :]

    @property
    def df_resid(self) -> float:
        return max(1, int(self.estimator.measured[len(self.taps) - 1 :].sum()) - self.rank)

    @cached_property
    def sigma(self) -> float:
        return rms(self.residuals) * float(np.sqrt(len(self.residuals) / self.df_resid))

    @cached_property
    def tap_errors(self) -> Floats | None:
        """The standard errors for white residuals; None where the input leaves some taps undetermined."""
        if self.rank < len(self.taps):
            return None
        return np.asarray(self.sigma * np.hypot.reduce(self.estimator.covariance_root(len(self.taps)), axis=1))

    def extend(self, n: int) -> Floats:
        """The last n outputs for `ahead`."""
        return self.outputs(self.ahead[-(n + len(self.taps) - 1) :]) if n else np.zeros(0)

    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        if not n:
            return np.zeros(0)
        count = len(self.taps)
        noise = np.hypot.accumulate(integrate(impulse(n), differences))
        recent, at = self.ahead[-(n + count - 1) :], horizons(n)
        lags = (recent[count - 1 - lag :][:n] for lag in range(count))
        gradient = np.column_stack([integrate(lag, differences)[at] for lag in lags])
        taps = delta_method(gradient, self.estimator.covariance_root(count), n)
        return np.asarray(self.sigma * np.hypot(noise, taps))
