"""The one weighting rule: back-test error, shrunk towards a prior where there is little to test on."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import Bools, Floats

_RECENCY = 0.85  # the weight of an origin beside the next one
_NEAR = 0.75  # step h counts h to the minus this, as far errors are few that are independent
_LUCK = 0.02  # of the best mean square; an origin that is hit by chance must not count without limit
_HALF_TRUST = 50  # points tested on, at which the back-test and the prior count alike
_POWERS = (1.0, 13.0)  # of the error, with nothing to test on and with plenty
_SLIGHT = 0.04  # of the largest weight


@dataclass(frozen=True, eq=False)
class Evidence:
    """`log_errors` has a row for each candidate and a column for each origin, which counts by its share."""

    log_errors: Floats
    shares: Floats
    priors: Floats
    span: int

    @classmethod
    def of(cls, errors: Floats, priors: Floats, span: int, rounding: float) -> "Evidence":
        """`errors` are indexed by candidate, origin and step, and are NaN where nothing is scored."""
        steps = np.arange(1.0, errors.shape[2] + 1) ** -_NEAR * ~np.isnan(errors[0])
        totals = steps.sum(axis=1)
        squares = (np.fmin(np.nan_to_num(np.abs(errors)) / rounding, 1e100) ** 2 * steps).sum(axis=2)
        squares /= np.maximum(totals, 1e-9)
        shares = _RECENCY ** np.arange(len(totals))[::-1] * np.sqrt(totals) + 1e-9
        shares /= shares.sum()
        return cls(np.log(squares + _LUCK * (squares @ shares).min() + 1) / 2, shares, priors, span)

    @property
    def errors(self) -> Floats:
        """The geometric mean over the origins of each candidate's RMS error, over that of the first."""
        logs = self.log_errors @ self.shares
        return np.asarray(np.exp(logs - logs[0]))

    @property
    def trust(self) -> float:
        return self.span / (self.span + _HALF_TRUST)

    def merits(self, without: int | None = None) -> Floats:
        """The logs of the weights, up to a constant. An origin that they are `without` remains a fair test of them."""
        shares = self.shares * (np.arange(len(self.shares)) != without)
        logs, power = self.log_errors @ shares / (shares.sum() or 1.0), np.interp(self.trust**2, (0, 1), _POWERS)
        return np.asarray((1 - self.trust) * np.log(self.priors) - power * logs)

    def weights(self, allowed: Bools, without: int | None = None) -> Floats:
        merits = self.merits(without)
        weights = np.exp(np.where(allowed, merits - merits[allowed].max(), -np.inf))
        weights[weights < _SLIGHT] = 0.0
        return np.asarray(weights / weights.sum())
