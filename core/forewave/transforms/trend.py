"""Trend curves, fitted by least squares or by a robust loss (Huber, Robust Statistics, 1981, section 7.8)."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from forewave.arrays import Floats, rms, standardize
from forewave.data.axis import Axis
from forewave.models.runaway import runs_away
from forewave.progress import report

_DEGREES = {"mean": 0, "constant": 0, "linear": 1, "quadratic": 2, "cubic": 3}
OF_LOG_X = ("logarithmic", "power", "hyperbolic")
_FREE_RATE = ("exponential", "power")

# The weight of a residual of r robust SDs. The constants give 95% efficiency on normal errors.
_WEIGHTS: dict[str, Callable[[Floats], Floats]] = {
    "huber": lambda r: 1.345 / np.maximum(np.abs(r), 1.345),
    "bisquare": lambda r: (1 - np.minimum(np.abs(r) / 4.685, 1) ** 2) ** 2,
}
_MEDIAN_DEVIATION = 0.6744897501960817  # of a unit normal
_ROUNDS = 50
_MILD_RATES = (3.0, 2.0, 1.3, 0.8, 0.4, 0.2)
_STEEPEST_RATE = 300.0


@dataclass(frozen=True, eq=False)
class Trend:
    """offset + scale (weights @ basis), in a variable u that runs from -1 to 1 over the fitted points.

    u is linear in the row, or in ln x for the forms OF_LOG_X. Those and the exponential are all
    a + b exp(rate u); the logarithm is the limit of rate 0.
    """

    form: str
    axis: Axis
    weights: Floats
    rate: float = 0.0
    offset: float = 0.0
    scale: float = 1.0
    shift: float = 0.0  # the row of `axis` at which the grid that it is drawn on has its row 0

    def at(self, axis: Axis) -> Floats:
        """The curve on any window of the series' grid."""
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self.offset + self.scale * (self.weights @ self._basis(self._u(axis))))

    def moved_to(self, axis: Axis) -> Self:
        """The same function of x, for the grid of another record with the same sampling."""
        own, first, there = self.axis.sampling, self.axis.known[0], axis.known[0]
        if axis.is_dates != self.axis.is_dates:
            return replace(self, shift=0.0)
        if not axis.is_dates:
            return replace(self, shift=float(there - first) / own.size)
        reach = 2 * int(abs((there - first) / (own.advance(first, np.array([1]))[0] - first))) + 2
        row = bisect_left(range(-reach, reach), there, key=lambda row: own.advance(first, np.array([row]))[0])
        return replace(self, shift=float(row - reach))

    def terms(self) -> tuple[str, list[Any]]:
        """The equation, and its coefficients a, b, ... in the data's units."""
        axis, half = self.axis, self._half_width
        since = f", where t is the {axis.step_unit + 's' if axis.is_dates else axis.name} since {axis.text(0)}"
        if self.form in _DEGREES:
            curve = np.polynomial.Legendre(self.scale * self.weights, domain=[0, 2 * half * axis.sampling.size])
            factors = (curve.convert(kind=np.polynomial.Polynomial) + self.offset).coef.tolist()
            equation = " + ".join(["a", "b t", "c t²", "d t³"][: len(factors)])
            return equation + since * (len(factors) > 1), factors
        level, slope, power = self.offset + self.scale * self.weights[0], self.scale * self.weights[1], self.rate / half
        counted = self.zero_row == -1 and (axis.is_dates or axis.known[0] != axis.sampling.size)
        start = (axis.rows.start - self.zero_row) * (1 if counted else axis.sampling.size)
        where = ", where x counts the points from 1" * bool(counted)
        if not self.rate:
            return "a + b ln x" + where, [level - slope * (2 + math.log(start) / half), slope / half]
        a, b = level - slope / self.rate, slope / self.rate * math.exp(-abs(self.rate) - self.rate)
        if self.form == "exponential":
            return "a + b exp(c t)" + since, [a, b, power / axis.sampling.size]
        with np.errstate(over="ignore"):
            b *= float(np.power(start, -power))
        return ("a + b / x" + where, [a, b]) if self.form == "hyperbolic" else ("a + b x^c" + where, [a, b, power])

    def jacobian(self, axis: Axis) -> Floats:
        """A row a point and a column a parameter: the design matrix of the fit, linearised in its rate."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self._basis(self._u(axis), by_rate=self.form in _FREE_RATE).T

    @property
    def zero_row(self) -> float:
        """The row at which x is 0. Where x does not start above 0, the rows are counted from 1 instead."""
        first = 0.0 if self.axis.is_dates else float(self.axis.known[0])
        return -first / self.axis.sampling.size if first > 0 else -1.0

    @property
    def lowest_row(self) -> int:
        """The first row with x above 0. Before it, the forms OF_LOG_X stay level."""
        return min(0, math.floor(self.zero_row + 1e-6) + 1)

    def _position(self, rows: Floats) -> Floats:
        start = self.axis.rows.start
        if self.form not in OF_LOG_X:
            return rows - start
        ratio = (np.maximum(rows, float(self.lowest_row)) - start) / (start - self.zero_row)
        return np.asarray(np.log1p(np.maximum(ratio, 1e-15 - 1)))

    @property
    def _half_width(self) -> float:
        return float(self._position(np.array([float(self.axis.rows[-1])]))[0]) / 2

    def _u(self, axis: Axis) -> Floats:
        rows = np.arange(axis.rows.start, axis.rows.stop, axis.rows.step, dtype=float)
        return self._position(rows + self.shift) / self._half_width - 1

    def _basis(self, u: Floats, *, by_rate: bool = False) -> Floats:
        if self.form in _DEGREES:
            return np.asarray(np.polynomial.legendre.legvander(u, _DEGREES[self.form]).T, dtype=float)
        rate = self.rate or 1e-9
        from_peak = u - math.copysign(1, rate)  # so that no rate overflows within the data
        curve = np.expm1(rate * from_peak) / rate if self.rate else from_peak
        columns = [np.ones(len(u)), curve]
        if by_rate:
            slope = (from_peak * (rate * curve + 1) - curve) / rate if self.rate else from_peak**2 / 2
            columns.append(slope)
        return np.array(columns)

    @classmethod
    def fitted(cls, form: str, loss: str, axis: Axis, y: Floats, backward: bool) -> Self:
        """The best curve of this form, unless its rate would make it run away from the data.

        A steep curve can fit a late step or one stray point. It then gives way to the steepest mild one that stays
        with the data for three times its length.
        """
        z, offset, scale = standardize(y)
        blank = cls(form, axis, np.zeros(0), 0.0, offset, scale)
        u = blank._u(axis)
        if form not in _FREE_RATE:
            return replace(blank, rate=-blank._half_width if form == "hyperbolic" else 0.0)._refined(u, z, loss)
        best = blank._first_rate(u, z)._refined(u, z, loss, free=True)
        if not best._runs_away(y, len(y) // 4 + 1, backward):
            return best
        for rate in _MILD_RATES:
            if rate < abs(best.rate):
                mild = replace(blank, rate=math.copysign(rate, best.rate))._refined(u, z, loss)
                if not mild._runs_away(y, 3 * len(y), backward):
                    return mild
        return blank._refined(u, z, loss)

    def _runs_away(self, y: Floats, n: int, backward: bool) -> bool:
        onward = slice(None, None, -1 if backward else 1)
        return bool(runs_away(y[onward], self.at(self.axis.beyond(n, backward=backward))[onward]))

    def _refined(self, u: Floats, z: Floats, loss: str, *, free: bool = False) -> Self:
        """The fit by `loss`, at this rate or, if that is `free`, from it on."""
        trust = np.ones(len(z))
        trend, errors = self._solved(u, z, trust)
        # The bisquare has local optima, so it starts from Huber's fit, which starts from least squares.
        for stage in {"huber": ["", "huber"], "bisquare": ["", "huber", "bisquare"]}.get(loss, [""]):
            for count in range(_ROUNDS if stage or free else 0):
                report(count / _ROUNDS)
                spread = max(float(np.median(np.abs(errors))) / _MEDIAN_DEVIATION, 1e-14)
                if stage:
                    trust = _WEIGHTS[stage](np.abs(errors) / spread)
                previous, (trend, errors) = errors, trend._improved(u, z, trust) if free else trend._solved(u, z, trust)
                if rms(errors - previous) < 1e-7 * spread + 1e-15:
                    break
        return trend

    def _solved(self, u: Floats, z: Floats, trust: Floats) -> tuple[Self, Floats]:
        basis = self._basis(u)
        weights = _least_squares(basis, z, trust)
        return replace(self, weights=weights), z - weights @ basis

    def _first_rate(self, u: Floats, z: Floats) -> Self:
        """The best of a grid."""
        part = np.unique(np.linspace(0, len(u) - 1, 2000).astype(int))
        u, z = u[part], z[part]
        rates = np.geomspace(0.1, min(_STEEPEST_RATE, len(u)), 16)
        rates = np.concatenate([-rates, rates])
        misfit = np.array([rms(replace(self, rate=r)._solved(u, z, np.ones(len(u)))[1]) for r in rates])
        return replace(self, rate=float(rates[misfit.argmin()]))

    def _improved(self, u: Floats, z: Floats, trust: Floats) -> tuple[Self, Floats]:
        """The fit for new weights, after a Gauss-Newton step in the rate."""
        trend, errors = self._solved(u, z, trust)
        if not trend.weights[1]:
            return trend, errors
        step = _least_squares(trend._basis(u, by_rate=True), errors, trust)[-1] / trend.weights[1]
        for share in (1, 0.3, 0.1, 0.01):
            rate = float(np.clip(self.rate + share * step.real, -_STEEPEST_RATE, _STEEPEST_RATE))
            trial, left = replace(trend, rate=rate)._solved(u, z, trust)
            if trust @ np.abs(left) ** 2 < trust @ np.abs(errors) ** 2:
                return trial, left
        return trend, errors


def _least_squares(basis: Floats, z: Floats, trust: Floats) -> Floats:
    """By the normal equations, as the few rows of `basis` are far from parallel."""
    weighted = basis * trust
    gram = np.vecdot(weighted[:, None], basis)  # a matrix product is slow on so few and so long rows
    norms = np.sqrt(np.diag(gram)) + 1e-150
    return np.asarray(np.linalg.lstsq(gram / np.outer(norms, norms), weighted @ z / norms)[0] / norms)
