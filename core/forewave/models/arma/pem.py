"""The prediction error of an ARMA model, with its exact gradient and Hessian (Ljung, 1999, chapter 10)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from forewave.arrays import Floats, Ints
from forewave.linalg.descent import Slopes
from forewave.linalg.division import Divider, divider
from forewave.models.arma.spec import ArmaSpec


@dataclass(frozen=True, eq=False)
class PredictionError:
    """The mean square of the one-step errors of standardized `values` from `first` on, with earlier ones zero."""

    values: Floats
    spec: ArmaSpec
    first: int

    @property
    def count(self) -> int:
        return len(self.values) - self.first

    def __call__(self, point: Floats) -> tuple[float, Callable[[bool], Slopes]]:
        terms, around = self.spec.terms(point)
        errors, divide = self._errors(terms)

        def slopes(exact: bool) -> Slopes:
            """Gauss-Newton's Hessian is the safer guide from afar, and the exact one converges faster."""
            rows, scale = self._sensitivities(errors, divide), 2 / self.count
            gradient, hessian = -scale * (rows @ errors), blas.dgemm(scale, rows.T, rows.T, trans_a=True)
            if exact and self.spec.reach:
                # The errors are curved only along the MA terms. One pass backward in time gives all of that.
                adjoint = delayed(divide(errors[::-1])[::-1].copy(), -self.spec.ma_lags)
                bend = blas.dgemm(scale, rows.T, adjoint.T, trans_a=True)
                hessian[:, len(self._regressors) :] += bend
                hessian[len(self._regressors) :] += bend.T
            return self.spec.chain(around, gradient, hessian, exact)

        return float(errors @ errors) / self.count, slopes

    def errors(self, point: Floats) -> Floats:
        return self._errors(self.spec.terms(point)[0])[0]

    def information(self, point: Floats) -> Floats:
        """J'J, for the derivatives J of the errors by the point."""
        terms, around = self.spec.terms(point)
        rows = self.spec.jacobian(around).T @ self._sensitivities(*self._errors(terms))
        return rows @ rows.T

    @cached_property
    def _regressors(self) -> Floats:
        """The rows that the constant and the AR terms multiply."""
        rows = np.ones((1 + len(self.spec.ar_lags), self.count))
        for row, lag in zip(rows[1:], self.spec.ar_lags.tolist(), strict=True):
            row[:] = self.values[self.first - lag : -lag]
        return rows

    def _errors(self, terms: Floats) -> tuple[Floats, Divider]:
        divide = divider(self.spec.polynomials(terms)[1], self.count)
        return divide(self.values[self.first :] - terms[: len(self._regressors)] @ self._regressors), divide

    def _sensitivities(self, errors: Floats, divide: Divider) -> Floats:
        """Minus the errors' derivatives, a row for each term."""
        return np.concatenate([divide(self._regressors), delayed(divide(errors), self.spec.ma_lags)])


def liveliest(values: Floats, length: int) -> Floats:
    """The stretch that weighs most in the loss, and so is no silence."""
    stretches = values[: len(values) // length * length].reshape(-1, length)
    return np.asarray(stretches[np.diff(stretches).var(axis=1).argmax()])


def delayed(values: Floats, lags: Ints) -> Floats:
    """A row for each lag, of either sign, with zeros beyond the ends."""
    rows = np.zeros((len(lags), len(values)))
    for index, lag in enumerate(lags.tolist()):
        if lag > 0:
            rows[index, lag:] = values[:-lag]
        else:
            rows[index, :lag] = values[-lag:]
    return rows
