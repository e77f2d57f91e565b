"""A transfer function about an operating point: what every structure of input-output model comes down to."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from forewave.arrays import EPS, Bools, Floats, Ints
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import impulse, recurse
from forewave.linalg.roots import Roots
from forewave.models.system.regression import lagged


@dataclass(frozen=True, eq=False)
class Plant:
    """A(q) (y - y_mean) = B1(q) (u1 - u_mean[0]) + B2(q) (u2 - u_mean[1]) + ... + constant.

    `a` and each row of `b` start at lag 0, as for `scipy.signal.lfilter`. The covariance of (a[1:], b's rows,
    constant) is L L' for the `covariance_root` L, which is None where the data leaves some of them undetermined.
    A plant that `integrates` has no equilibrium within reach of its record, so it starts at `y_mean`.
    """

    a: Floats
    b: Floats
    u_mean: Floats
    y_mean: float
    constant: float
    covariance_root: Floats | None = field(default=None, repr=False)
    has_offset: bool = True
    integrates: bool = False

    @property
    def order(self) -> int:
        return len(self.a) - 1

    @property
    def delays(self) -> Ints:
        """For each input, the lag of the first coefficient that is not 0."""
        return np.asarray(np.argmax(self.b != 0, axis=1))

    @cached_property
    def poles(self) -> Roots:
        return np.roots(self.a).astype(complex)

    def zeros(self, index: int = 0) -> Roots:
        return np.roots(np.trim_zeros(self.b[index])).astype(complex)

    @property
    def gains(self) -> Floats:
        """The change in the steady output for a unit change of each input."""
        return np.asarray(self.b.sum(axis=1) / self.a.sum())

    @property
    def offset(self) -> float:
        """The steady output for inputs of 0."""
        return float(self.y_mean + self.constant / self.a.sum() - self.gains @ self.u_mean) if self.has_offset else 0.0

    @property
    def level(self) -> float:
        """The output at which a simulation starts."""
        return self.y_mean + (0.0 if self.integrates else self.constant / float(self.a.sum()))

    def simulate(self, u: Floats) -> Floats:
        """One output for each column of `u`, from equilibrium at the mean inputs."""
        drive = np.full(u.shape[1], self.constant * self.integrates)
        for values, mean, b in zip(u, self.u_mean, self.b, strict=True):
            drive += weighted_lags(np.append(np.zeros(len(b) - 1), values - mean), b)
        return self.divided(drive) + self.level

    def matched(self, u: Floats, y: Floats, measured: Bools) -> Floats:
        """The same from the initial state that suits the outputs `y` best. `u` may go on after them."""
        first, before = self.first, self.b.shape[1] - 1
        output = self.simulate(np.hstack([np.repeat(u[:, :1], before, axis=1), u]))[before:]
        if self.order and len(y) > first:
            count = min(len(output) - first, self.settling(EPS))
            free = lagged([(self.divided(impulse(count)), range(self.order))])
            known = np.flatnonzero(measured[first : first + count])
            state = np.linalg.lstsq(free[:, known].T, (y - output[: len(y)])[first + known])[0]
            output[first : first + count] += state @ free
            output[:first] = output[first]
        return output

    @property
    def first(self) -> int:
        """The first output that inputs before the record reach only through the initial state."""
        return max(0, self.b.shape[1] - 1 - self.order)

    def settling(self, share: float) -> int:
        """About how many samples it takes for a response to fall to this share of its size."""
        slowest = float(np.clip(np.abs(self.poles).max(initial=0.0), EPS, 1 - 1e-9))
        return len(self.b[0]) + self.order + int(math.log(share) / math.log(slowest))

    def start_up(self, count: int) -> Floats:
        """For each of the first outputs, the share of its spread that comes from inputs before the record."""
        length = min(self.settling(1e-6), 2 * count + self.b.shape[1])
        response = np.convolve(
            self.divided(impulse(length)), np.abs(self.b).max(axis=0) if self.b[1:].size else self.b[0]
        )
        tail = np.hypot.accumulate(response[length - 1 :: -1])[::-1]
        return np.pad(tail[1:] / (tail[0] or 1.0), (0, count))[:count]

    def divided(self, values: Floats) -> Floats:
        """Filtered by 1 / A, from rest."""
        return recurse(-self.a[1:], values)

    def errors(self, by_a: Floats, by_b: Floats, by_constant: Floats | float = 0.0) -> Floats:
        """The standard errors of some quantities, by the delta method; NaN where the parameters have none.

        The arguments are the quantities' derivatives, with a row for each quantity.
        """
        if self.covariance_root is None:
            return np.full(len(by_a), np.nan)
        root = self.covariance_root
        paths = by_a @ root[: self.order] + by_b.reshape(len(by_b), self.b.size) @ root[self.order : -1]
        return np.asarray(np.hypot.reduce(paths + np.multiply.outer(by_constant, root[-1]), axis=1))

    @property
    def a_errors(self) -> Floats:
        return self.errors(np.eye(self.order + 1)[:, 1:], np.zeros((self.order + 1, self.b.size)))

    @property
    def b_errors(self) -> Floats:
        if self.covariance_root is None:
            return np.full(self.b.shape, np.nan)
        return np.asarray(np.hypot.reduce(self.covariance_root[self.order : -1], axis=1).reshape(self.b.shape))

    @property
    def gain_errors(self) -> Floats:
        by_b = np.repeat(np.eye(len(self.b)), self.b.shape[1], axis=1)
        return self.errors(-np.outer(self.gains, np.ones(self.order)), by_b) / abs(float(self.a.sum()))

    @property
    def offset_error(self) -> float:
        by_a, by_b = np.full((1, self.order), self.y_mean - self.offset), -np.repeat(self.u_mean, self.b.shape[1])
        return float(self.errors(by_a, by_b[None], 1.0)[0] / abs(self.a.sum()))
