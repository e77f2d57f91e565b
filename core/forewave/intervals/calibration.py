"""One calibration for every band: the model's formula, corrected by the model's own out-of-sample errors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from forewave.arrays import Floats

RECENCY = 0.8  # the weight of an origin beside the next one
_HORIZON_RATIO = 6.0  # between one knot on the horizon and the next
_KNOTS = 6  # on a covariate
_QUIETEST = 0.03  # a covariate takes the variance no lower than this share of its mean
_DOUBT = 6.0  # a trusted formula stands while the square of its log ratio is under this many sampling variances
_TINY = 1e-200


@dataclass(frozen=True, eq=False)
class Curve:
    """A factor on the variance: linear between the knots, and level beyond them."""

    knots: Floats
    factors: Floats

    def __call__(self, at: Floats) -> Floats:
        return np.asarray(np.interp(at, self.knots, self.factors))


@dataclass(frozen=True, eq=False)
class Calibration:
    """What the formula's variance is multiplied by. `variance` is the sampling variance of the log of that factor.

    `period` is the cycle whose phase is a covariate, where the calendar gives none.
    """

    by_log_horizon: Curve = field(default_factory=lambda: Curve(np.zeros(1), np.ones(1)))
    by_covariate: Mapping[str, Curve] = field(default_factory=dict)
    variance: float = 0.0
    period: int = 1

    def corrected(self, formula: Floats, covariates: Mapping[str, Floats]) -> Floats:
        """The standard errors of one forecast, given the formula's and the covariates at each step."""
        factor = self.by_log_horizon(np.log1p(np.arange(len(formula))))
        for name in self.by_covariate.keys() & covariates.keys():
            factor *= self.by_covariate[name](covariates[name])
        return np.asarray(formula * np.sqrt(factor))

    def df(self, df_resid: float) -> float:
        """The degrees of freedom for Student's t: the doubt in the factor adds to that in the formula."""
        return 2 / (2 / df_resid + self.variance)


def calibrate(ratios: Floats, covariates: Mapping[str, Floats], trust: float) -> Calibration:
    """Learn from a back-test. `ratios` are its errors over the formula's standard errors.

    They have a row for each origin, oldest first, and NaN past the end of the data. Each covariate has the same shape,
    and holds something known at the origin that the noise may follow, such as the level of the forecast. `trust` is 1 for a
    formula that is exact where its model is true, and 0 for one that gives only the band's shape between the knots.
    """
    origins, steps = np.nonzero(np.isfinite(ratios))
    if not len(steps):
        return Calibration()
    squares = np.minimum(np.abs(ratios[origins, steps]), 1e75) ** 2 + _TINY
    weights, horizons = RECENCY ** (origins.max() - origins), np.log1p(steps)
    knots = np.linspace(0, horizons.max(), math.ceil(horizons.max() / math.log(_HORIZON_RATIO)) + 1)

    def local_means(squares: Floats, at: Floats, knots: Floats) -> tuple[Floats, Floats]:
        """The weighted mean square about each knot, and the sampling variance of its log.

        The errors of one origin move together, so the variance comes from how the origins differ.
        """
        shares = np.array([np.interp(at, knots, corner) for corner in np.eye(len(knots))])
        sums = np.array([np.bincount(origins, weights * share * squares) for share in shares])
        sizes = np.array([np.bincount(origins, weights * share) for share in shares]) + _TINY
        means, parts = sums.sum(axis=1) / sizes.sum(axis=1) + _TINY, sizes / sizes.sum(axis=1, keepdims=True)
        scatter = ((sums / sums.sum(axis=1, keepdims=True).clip(_TINY) - parts) ** 2).sum(axis=1)
        between = scatter / np.maximum(1 - (parts**2).sum(axis=1), 0.1)
        return means, np.maximum(between, 2 / np.maximum(shares.sum(axis=1), 1))

    typical = Curve(knots, local_means(squares, horizons, knots)[0])(horizons)
    curves = {}
    for name, covariate in covariates.items():
        at = covariate[origins, steps]
        places = np.unique(np.quantile(at, np.linspace(0, 1, _KNOTS)))
        means, variances = local_means(squares / typical, at, places)
        # Empirical Bayes: the knots differ only as far as their scatter exceeds chance.
        logs = np.log((means + _QUIETEST) / (1 + _QUIETEST))
        spread = max(0.0, float(np.mean(logs**2 - max(1.0, _DOUBT * trust / 2) * variances)))
        curves[name] = Curve(places, np.exp(logs * spread / (spread + variances)))
        squares = squares / curves[name](at)

    means, variances = local_means(squares, horizons, knots)
    logs = np.log(means)
    # James and Stein's shrinkage keeps a formula that the errors agree with, and drops one that they plainly refute.
    kept = np.clip(1 - _DOUBT * trust * variances / (logs**2 + _TINY), 0, 1)
    return Calibration(Curve(knots, np.exp(kept * logs)), curves, float(np.mean(variances * (1 - trust * (1 - kept)))))
