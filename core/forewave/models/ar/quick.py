"""AR models that are quick to fit at any order, for methods that fit many. They keep no covariance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from forewave.arrays import Floats, centre, rms, standardize
from forewave.data.history import History
from forewave.linalg.lagged import Lagged
from forewave.models.ar.burg import reflections, step_up
from forewave.models.ar.model import ArModel

AMPLE = 100_000  # points; more would not improve an AR model enough to wait for
_RIDGE = 1e-10  # of the values' energy; it lets Cholesky's method solve for a clean signal
_NO_MA = np.zeros(0)


@dataclass(frozen=True, eq=False)
class QuickAr(ArModel):
    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        """Akaike's final prediction error stands for the doubt in the coefficients. That in a mean acts as a bias."""
        response = replace(self, ar=self.ar[:n]).response(n, differences)  # longer lags never act on these shocks
        shocks = np.hypot.accumulate(np.abs(response)) * math.sqrt(1 + self.order / max(1, self.rows))
        bias = np.abs(np.cumsum(response)) * (self.parameters > self.order) / math.sqrt(max(1, self.rows))
        return np.asarray(self.sigma * np.hypot(shocks, bias))

    def fitted(self, history: History) -> Floats:
        """In the direction of prediction, as its residuals are."""
        return super().fitted(History.of(history.values))

    def against(self, history: History) -> slice:
        return slice(0, self.order)

    def about(self, mean: float) -> "QuickAr":
        """The same model, returning to another mean."""
        return replace(self, constant=mean * (1 - self.ar.sum()))


@dataclass(frozen=True, eq=False)
class BurgPass:
    """One pass of Burg's method over `count` values of RMS `size` about `mean`, which holds every lower order."""

    reflections: Floats
    mean: float
    size: float
    count: int
    centred: bool

    @classmethod
    def of(cls, values: Floats, highest: int, *, centred: bool = True) -> "BurgPass":
        values = values[-AMPLE:]
        mean = centre(values) if centred else 0.0
        return cls(reflections(values - mean, highest), mean, rms(values - mean), len(values), centred)

    def model(self, order: int, penalty: float | None = None) -> QuickAr:
        """That of the order. With a `penalty` for each coefficient (2 gives AICc), that of the best order up to it."""
        found, count = self.reflections[:order], self.count
        log_variances = np.cumsum(np.log(np.append(1.0, np.maximum(1 - np.abs(found) ** 2, 1e-32))))
        if penalty is not None:
            orders = np.arange(order + 1)
            order = int(np.argmin(log_variances + penalty * orders / np.maximum(count - orders - 2, 0.5)))
        parameters = order + self.centred
        sigma = self.size * math.exp(log_variances[order] / 2) * math.sqrt(count / max(1, count - parameters))
        return QuickAr(step_up(found[:order], [order])[0], _NO_MA, 0.0, sigma, parameters, count).about(self.mean)


def fit_burg(values: Floats, order: int, *, penalty: float | None = None, centred: bool = True) -> QuickAr:
    return BurgPass.of(values, order, centred=centred).model(order, penalty)


def fit_forward_backward(values: Floats, order: int) -> QuickAr:
    """Least squares forward and backward at once, which holds the phase of clean tones better than Burg's method."""
    z, mean, scale = standardize(values[-AMPLE:])
    # With the target first, the Gram matrix of the backward rows is that of the forward ones turned end for end.
    upper = Lagged(z, z, False).gram(order + 1)[:-1, :-1]
    upper = upper + upper[::-1, ::-1].T
    lags, products = upper[1:, 1:], upper[0, 1:].conj()
    lags[np.diag_indices(order)] += _RIDGE * (upper[0, 0].real + 1)
    ar = linalg.cho_solve(linalg.cho_factor(lags, check_finite=False), products, check_finite=False)
    rows = len(z) - order
    variance = max(0.0, (upper[0, 0] - np.vdot(products, ar)).real) / 2 / max(1, rows - order / 2 - 1)
    return QuickAr(ar, _NO_MA, 0.0, scale * math.sqrt(variance), order + 1, len(z)).about(mean)


def fit_forward(values: Floats, highest: int, penalty: float) -> QuickAr:
    """Least squares forward only, which keeps a decay's damping. Each coefficient must be worth the `penalty`."""
    z, mean, scale = standardize(values[-AMPLE:])
    gram, rows = Lagged.autoregression(z, True).gram(highest), len(z) - highest
    gram[np.diag_indices_from(gram)] += _RIDGE * (gram[-1, -1].real + 1)
    # One factor holds every order: its last column has what the constant and each lag in turn explain.
    factor = linalg.cholesky(gram, check_finite=False)
    squares, orders = np.cumsum(np.abs(factor[:0:-1, -1]) ** 2)[::-1], np.arange(highest + 1)
    size = 1 + int(np.argmin(np.log(squares) + penalty * orders / np.maximum(rows - orders - 2, 0.5)))
    solved = linalg.solve_triangular(factor[:size, :size], factor[:size, -1], check_finite=False)
    ar, sigma = solved[1:], scale * math.sqrt(squares[size - 1] / max(1, rows - size))
    return QuickAr(ar, _NO_MA, scale * solved[0] + mean * (1 - ar.sum()), sigma, size, len(z))
