"""The exact Gaussian likelihood of an ARMA model, with its gradient.

The series is the MA filter of a pure AR process. That process's values before the start are a small
least-squares problem, and their inverse covariance has a closed form (Gohberg and Semencul, 1972).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats, Ints
from forewave.errors import ForewaveError
from forewave.linalg.descent import Objective, Slopes
from forewave.linalg.division import divider
from forewave.models.arma.pem import delayed
from forewave.models.arma.spec import ArmaSpec

_MOST_WORK = 2_000_000_000  # products in one evaluation


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`loss` is `variance` times the Nth root of the covariance's determinant, and falls as the likelihood rises.

    `shocks` are the expected e[t], given all the values. With the `start`, they are the values made white.
    """

    loss: float
    variance: float
    shocks: Floats
    start: Floats
    gradient: Callable[[], Floats]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Of standardized `values`. A point's first coordinate is the mean here, not the constant."""

    values: Floats
    spec: ArmaSpec

    def evaluate(self, point: Floats) -> Evaluation | None:
        """None where an AR root is too near the circle for the process to have a variance."""
        spec, count, size = self.spec, len(self.values), self._size
        terms, around = spec.terms(point)
        poles, zeros = spec.polynomials(terms)
        (ar_now, ar_past), (ma_now, ma_past) = self._blocks(poles), self._blocks(zeros)
        precision = ar_now @ ar_now.T - ar_past.T @ ar_past
        coupling = ar_now @ ma_past - ma_now @ ar_past
        divide, centred = divider(zeros, count), self.values - terms[0]
        shocks, response = divide(np.convolve(centred, poles)[:count]), _response(zeros, count)
        alive = len(response)
        echoes = np.concatenate([response[None], delayed(response, np.arange(1, size))])
        overlap = echoes @ echoes.T
        prior, failed = lapack.dpotrf(precision)
        posterior, also_failed = lapack.dpotrf(precision + coupling.T @ overlap @ coupling)
        if failed or also_failed:
            return None
        past = lapack.dpotrs(posterior, (echoes @ shocks[:alive]) @ coupling)[0]
        shocks[:alive] -= coupling @ past @ echoes
        squares = max(float(shocks @ shocks + past @ precision @ past), 1e-300)
        loss = squares / count * math.exp(2 * np.log(posterior.diagonal() / prior.diagonal()).sum() / count)

        def gradient() -> Floats:
            # Half the derivatives of N log(loss), from the last quantity above back to the first.
            weight, identity = count / squares, np.eye(size)
            adjoint = weight * divide(shocks[::-1])[::-1].copy()
            spread = lapack.dpotrs(posterior, identity)[0]
            by_precision = weight * past[:, None] * past + spread - lapack.dpotrs(prior, identity)[0]
            by_coupling = overlap @ coupling @ spread - adjoint[:size, None] * past
            # Read with a longer row, each echo moves back by its delay.
            pulls = np.zeros(size * (alive + size + 1))
            pulls[:-size].reshape(size, -1)[:, :alive] = coupling @ spread @ coupling.T @ echoes
            by_response = divider(zeros, alive)(pulls.reshape(size, -1).sum(axis=0)[:alive][::-1])[::-1]
            by_poles = self._gathered(
                by_precision @ ar_now + by_coupling @ ma_past.T,
                -ar_past @ by_precision - ma_now.T @ by_coupling,
            )
            by_zeros = self._gathered(-by_coupling @ ar_past.T, ar_now.T @ by_coupling)
            by_mean = -adjoint.sum() * poles.sum() - adjoint[: len(poles)] @ (poles.cumsum() - poles.sum())
            by_ar = -by_poles[spec.ar_lags] - delayed(centred, spec.ar_lags) @ adjoint
            by_ma = by_zeros[spec.ma_lags] - delayed(shocks, spec.ma_lags) @ adjoint
            by_ma -= delayed(response, spec.ma_lags) @ by_response
            by_terms: Floats = np.concatenate([[by_mean], by_ar, by_ma])
            return by_terms @ spec.jacobian(around) * (2 * loss / count)

        return Evaluation(loss, squares / count, shocks, prior @ past, gradient)

    def objective(self, hessian: Floats) -> Objective:
        """For one descent: a guess at the Hessian, which each step improves (BFGS with Powell's damping)."""
        last: tuple[Floats, Floats] | None = None

        def slopes(point: Floats, gradient: Floats) -> Slopes:
            nonlocal last, hessian
            if last:
                step, change = point - last[0], gradient - last[1]
                expected = hessian @ step
                foreseen, seen = float(step @ expected), float(step @ change)
                if seen < 0.2 * foreseen:
                    change += (0.2 * foreseen - seen) / (foreseen - seen) * (expected - change)
                    seen = 0.2 * foreseen
                if foreseen > 0:
                    hessian = hessian + change[:, None] * change / seen - expected[:, None] * expected / foreseen
            last = point, gradient
            return gradient, hessian

        def objective(point: Floats) -> tuple[float, Callable[[bool], Slopes]]:
            if found := self.evaluate(point):
                return found.loss, lambda _: slopes(point, found.gradient())
            return math.inf, lambda _: (0 * point, hessian)

        return objective

    def hessian(self, point: Floats) -> Floats | None:
        """By central differences of the gradient."""
        step, rows = 1e-6, []
        for offset in step * np.eye(len(point)):
            above, below = self.evaluate(point + offset), self.evaluate(point - offset)
            if not above or not below:
                return None
            rows.append((above.gradient() - below.gradient()) / (2 * step))
        return (np.array(rows) + np.array(rows).T) / 2

    @property
    def _size(self) -> int:
        return max(self.spec.memory, self.spec.reach, 1)

    @cached_property
    def _lags(self) -> Ints:
        """The lag from each of the first values to the first ones, and to those before the start; or one too many."""
        lags = np.subtract.outer(np.arange(self._size), np.arange(self._size))
        both = np.array([lags, lags + self._size])
        return np.where((both < 0) | (both > self._size), self._size + 1, both)

    def _blocks(self, polynomial: Floats) -> Floats:
        padded = np.zeros(self._size + 2)
        padded[: len(polynomial)] = polynomial
        return padded[self._lags]

    def _gathered(self, now: Floats, past: Floats) -> Floats:
        """From derivatives by the two blocks to derivatives by their polynomial."""
        return np.asarray(np.bincount(self._lags.ravel(), np.concatenate([now, past]).ravel()), dtype=float)


def check_size(spec: ArmaSpec, count: int) -> None:
    longest = max(spec.memory, spec.reach)
    if count * longest**2 > _MOST_WORK:
        raise ForewaveError(
            f"With lags up to {longest:,}, the exact likelihood takes {_MOST_WORK // longest**2:,} points at most. "
            "Use the prediction error method, which is as good on a series this long.",
            "method",
        )


def _response(zeros: Floats, count: int) -> Floats:
    """The impulse response of 1 / zeros until it has died out: subnormal numbers are slow."""
    length = 256 + 4 * len(zeros)
    while True:
        length = min(length, count)
        response = divider(zeros, length)(np.eye(1, length)[0])
        if length == count or np.abs(response[-len(zeros) :]).max() < 1e-12:
            return response
        length *= 3
