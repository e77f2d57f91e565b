"""The errors of A(q) y = B(q) u + c as a separable least-squares problem (Golub and Pereyra, 1973).

Only the polynomial that divides the errors is searched: A for the output error, and C for the equation error of
ARX and ARMAX. B, the constant and the initial state are linear, and are solved for at each step.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import EPS, Bools, Floats
from forewave.linalg.descent import Slopes, descend
from forewave.linalg.division import divider
from forewave.models.arma.spec import ArmaSpec, reflections
from forewave.models.system.noise import Colour

HIGHEST_ORDER = 12  # that is tried unasked
_STEPS = 3
_RIDGE = 16 * EPS  # keeps the Cholesky factor defined where columns depend on each other


@dataclass(frozen=True, eq=False)
class Record:
    """Standardized inputs, a row each, and the output. Only the `measured` outputs from `first` on count.

    Without an `offset` the output is 0 for inputs of 0. Without a `state` the plant starts at rest, at inputs of 0.
    `trust` weights the errors of the rows that count. `origin` is where the inputs and the output are measured from.
    """

    u: Floats
    y: Floats
    measured: Bools
    first: int = 0
    offset: bool = True
    state: bool = True
    trust: Floats | None = None
    origin: tuple[Floats | float, float] = (0.0, 0.0)

    @cached_property
    def count(self) -> int:
        return int(self.measured[self.first :].sum())

    @cached_property
    def is_step_test(self) -> bool:
        """The inputs change so seldom that they are taken to have stood at their first values before the record."""
        return bool(np.count_nonzero(np.diff(self.u)) <= _STEPS * len(self.u))

    def shifted(self, u: Floats, y: float) -> "Record":
        """Measured from these inputs and this output, which are given as distances from the means."""
        moved = u - self.origin[0], y - self.origin[1]
        return replace(self, u=self.u - moved[0][:, None], y=self.y - moved[1], origin=(u, y))

    @property
    def from_start(self) -> "Record":
        """Measured from the first inputs. Lags that reach before the record then find the inputs standing there."""
        return self.shifted(self.u[:, 0] + self.origin[0], 0.0)

    def weighted(self, rows: Floats, colour: Colour) -> Floats:
        """The part of each row that counts, whitened."""
        rows, measured = rows[..., self.first :], self.measured[self.first :]
        rows = colour.whitened(rows) if self.count == len(measured) else colour.whitened(rows * measured) * measured
        return rows if self.trust is None else rows * self.trust


@dataclass(frozen=True)
class Shape:
    """The number of poles, and for each input the lags that have a coefficient."""

    order: int
    lags: tuple[range, ...]

    @property
    def parameters(self) -> int:
        return self.order + sum(map(len, self.lags))

    @property
    def reach(self) -> int:
        return max((lags[-1] for lags in self.lags if lags), default=0)

    def with_lags(self, index: int, lags: range) -> "Shape":
        return Shape(self.order, (*self.lags[:index], lags, *self.lags[index + 1 :]))


@dataclass(frozen=True, eq=False)
class Regression:
    """The least-squares solution for one `divisor`, which is C for an `equation` error and A otherwise.

    `ridge` times the sum of the squares of B is added to that of the errors.
    """

    record: Record
    shape: Shape
    divisor: Floats
    equation: bool = False
    colour: Colour = field(default_factory=Colour)
    ridge: float = 0.0

    @property
    def states(self) -> int:
        """FIR has some too, for the first rows, which unknown inputs before the record reach."""
        unknown = min(max(self.shape.reach - self.record.first, 0), HIGHEST_ORDER) * (not self.record.is_step_test)
        return (self.shape.order or unknown) * self.record.state

    @cached_property
    def sources(self) -> Floats:
        """An impulse at the first row that counts, the output if it is fed back, and the inputs: each divided."""
        record = self.record
        rows = np.zeros((1 + self.equation + len(record.u), len(record.y)))
        rows[0, record.first] = 1.0
        rows[1 : 1 + self.equation], rows[1 + self.equation :] = record.y, record.u
        return self._divide(rows)

    @cached_property
    def rows(self) -> Floats:
        """What the initial state, the constant, an equation's A and then B multiply; the target comes last."""
        record, order, sources = self.record, self.shape.order, self.sources
        # With the state, a step through the divisor spans a level, and also the ramp of a plant that integrates.
        level = np.cumsum(sources[0]) if record.state else np.ones(len(record.y))
        parts = [(sources[0], range(self.states)), (level, range(record.offset))]
        if self.equation:
            parts.append((-sources[1], range(1, order + 1)))
        parts += zip(sources[1 + self.equation :], self.shape.lags, strict=True)
        return lagged([*parts, (sources[1] if self.equation else record.y, range(1))])

    @cached_property
    def weighted(self) -> Floats:
        return self.record.weighted(self.rows, self.colour)

    @cached_property
    def weights(self) -> Floats:
        """The normal equations square the condition number. One step of iterative refinement wins the digits back."""
        rows, target = self.weighted[:-1], self.weighted[-1]
        weights = self._solve(rows @ target)
        return np.asarray(weights + self._solve(rows @ (target - weights @ rows) - self._ridges * weights))

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(self.weighted[-1] - self.weights @ self.weighted[:-1])

    @cached_property
    def loss(self) -> float:
        return float(self.errors @ self.errors) / self.record.count

    @cached_property
    def sensitivities(self) -> Floats:
        """The errors' derivatives by the divisor's coefficients, a row each."""
        divided = self.weights @ self.rows[:-1] - self.equation * self.rows[-1]
        return self.record.weighted(lagged([(self._divide(divided), range(1, len(self.divisor)))]), self.colour)

    @property
    def a(self) -> Floats:
        start = self.states + self.record.offset
        return np.append(1.0, self.weights[start : start + self.shape.order]) if self.equation else self.divisor

    @property
    def b(self) -> Floats:
        """A row for each input, from lag 0 on."""
        b = np.zeros((len(self.shape.lags), self.shape.reach + 1))
        b[self.present] = self.weights[len(self.weights) - sum(map(len, self.shape.lags)) :]
        return b

    @property
    def present(self) -> Bools:
        """Where `b` has a fitted coefficient."""
        every = range(self.shape.reach + 1)
        return np.array([[lag in lags for lag in every] for lags in self.shape.lags], bool).reshape(-1, len(every))

    @property
    def constant(self) -> float:
        if not self.record.offset:
            return 0.0
        return float(self.weights[self.states] * (1.0 if self.record.state else self.a.sum()))

    def at(self, divisor: Floats) -> "Regression":
        return Regression(self.record, self.shape, divisor, self.equation, self.colour, self.ridge)

    def descended(self, tolerance: float, trials: int = 40) -> "Regression":
        """At the nearest optimum among stable divisors, by Gauss-Newton steps in their reflection coefficients."""
        if len(self.divisor) == 1:
            return self
        spec = _spec(len(self.divisor) - 1)
        best: list[Regression] = []

        def objective(point: Floats) -> tuple[float, Callable[[bool], Slopes]]:
            terms, around = spec.terms(point)
            trial = self.at(np.append(1.0, terms[1:]))
            if not best or trial.loss < best[0].loss:
                best[:] = [trial]
            return trial.loss, lambda _: trial._slopes(spec.jacobian(around)[1:])

        descend(objective, np.append(0.0, reflections(self.divisor[1:])), spec.bounds, tolerance, trials=trials)
        return best[0]

    def _slopes(self, jacobian: Floats) -> Slopes:
        """Kaufman's form: the derivatives, less the part of them that the linear weights would take up."""
        rows = self.sensitivities
        rows = jacobian.T @ (rows - self._solve(self.weighted[:-1] @ rows.T).T @ self.weighted[:-1])
        return 2 / self.record.count * (rows @ self.errors), 2 / self.record.count * (rows @ rows.T)

    @property
    def in_b(self) -> Bools:
        """Which of the weights are B's."""
        return np.arange(len(self.rows) - 1)[::-1] < self.shape.parameters - self.shape.order

    @cached_property
    def _ridges(self) -> Floats | float:
        return np.where(self.in_b, self.ridge, 0.0) if self.ridge else 0.0

    @cached_property
    def _divide(self) -> Callable[[Floats], Floats]:
        return divider(self.divisor, len(self.record.y))

    @cached_property
    def _solve(self) -> Callable[[Floats], Floats]:
        gram = self.weighted[:-1] @ self.weighted[:-1].T
        if not len(gram):
            return lambda products: products
        diagonal = np.einsum("ii->i", gram)
        diagonal *= 1 + _RIDGE * len(gram)
        diagonal += self._ridges
        diagonal[diagonal == 0] = 1.0
        factor = lapack.dpotrf(gram)[0]
        return lambda products: lapack.dpotrs(factor, products)[0]


def lagged(parts: Sequence[tuple[Floats, range]]) -> Floats:
    """A row for each lag of each source, with zeros before its start."""
    count = len(parts[0][0])
    rows = np.zeros((sum(len(lags) for _, lags in parts), count))
    for row, (source, lag) in zip(rows, ((source, lag) for source, lags in parts for lag in lags), strict=True):
        row[lag:] = source[: max(count - lag, 0)]
    return rows


def stable(polynomial: Floats) -> Floats:
    """The polynomial with its roots drawn inside the unit circle."""
    if np.abs(np.roots(polynomial)).max(initial=0.0) < 1:
        return polynomial
    return np.append(1.0, _spec(len(polynomial) - 1).terms(np.append(0.0, reflections(polynomial[1:])))[0][1:])


@cache
def _spec(order: int) -> ArmaSpec:
    return ArmaSpec(0, order, constant=False)
