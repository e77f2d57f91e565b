"""One calibration for every band: the model's formula, corrected by the model's own out-of-sample errors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy

from forewave.arrays import Floats, Ints

RECENCY = 0.8  # the weight of an origin beside the next one
_HORIZON_RATIO = 6.0  # between one knot on the horizon and the next
_KNOTS = 6  # on a covariate
_QUIETEST = 0.03  # a covariate takes the variance no lower than this share of its mean
_DOUBT = 6.0  # a trusted formula stands while the square of its log ratio is under this many sampling variances
_FEWEST_DF = 1.0  # what the formula is worth, however few the errors
_TINY, _LARGEST = 1e-100, 1e50


@dataclass(frozen=True, eq=False)
class Curve:
    """A factor on the variance: geometric between the knots, and level beyond them."""

    knots: Floats
    factors: Floats

    def __call__(self, at: Floats) -> Floats:
        return np.asarray(np.exp(np.interp(at, self.knots, np.log(self.factors))))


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


def calibrate(ratios: Floats, origins: Sequence[int], covariates: Mapping[str, Floats], trust: float) -> Calibration:
    """Learn from a back-test. `ratios` are its errors over the formula's standard errors.

    They have a row for each of the ascending `origins`, and NaN where nothing was measured. Each covariate has the same
    shape, and holds something known at the origin that the noise may follow, such as the level of the forecast. `trust`
    is 1 for a formula that is exact where its model is true, and 0 for one that only shapes the band between the knots.
    """
    scored = np.isfinite(ratios)
    if not scored.any():
        return Calibration()
    sample = _Sample(RECENCY ** np.arange(len(origins))[::-1, None] * scored, np.subtract(origins, origins[0]))
    ratios = np.where(scored, ratios, 0.0)
    ratios = ratios / np.maximum(1, np.abs(ratios) / _LARGEST)
    horizons = np.broadcast_to(np.log1p(np.arange(ratios.shape[1])), ratios.shape)
    farthest = horizons[scored].max()
    knots = np.linspace(0, farthest, math.ceil(farthest / math.log(_HORIZON_RATIO)) + 1)

    typical = np.sqrt(Curve(knots, sample.mean_squares(ratios, horizons, knots)[0])(horizons))
    curves = {}
    for name, at in covariates.items():
        if len(places := np.unique(np.quantile(at[scored], np.linspace(0, 1, _KNOTS)))) > 1:
            means, variances = sample.mean_squares(ratios / typical, at, places)
            # Empirical Bayes: the knots differ only as far as their scatter exceeds chance.
            logs = np.log((means + _QUIETEST) / (1 + _QUIETEST))
            spread = max(0.0, float(np.mean(logs**2 - _DOUBT * trust / 2 * variances)))
            curves[name] = Curve(places, np.exp(logs * spread / (spread + variances)))
            ratios = ratios / np.sqrt(curves[name](at))

    means, variances = sample.mean_squares(ratios, horizons, knots)
    logs = np.log(means)
    # James and Stein's shrinkage keeps a formula that the errors agree with, and drops one that they plainly refute.
    kept = np.clip(1 - _DOUBT * trust * variances / (logs**2 + _TINY), 0, 1)
    doubts = np.maximum(variances * (1 - trust * (1 - kept)), _TINY)
    # The band has one t for all horizons, so each knot's own doubt goes into its factor.
    df = _FEWEST_DF + 2 / np.append(doubts, doubts.mean())
    *each, common = scipy.special.stdtrit(df, 0.975)
    return Calibration(Curve(knots, np.exp(kept * logs) * (np.array(each) / common) ** 2), curves, 2 / df[-1])


@dataclass(frozen=True, eq=False)
class _Sample:
    """The `weights` of a back-test's errors, by origin and step. Each origin lies `offsets` after the first."""

    weights: Floats
    offsets: Ints

    def mean_squares(self, errors: Floats, at: Floats, knots: Floats) -> tuple[Floats, Floats]:
        """The weighted mean square of the errors about each knot, and the sampling variance of its log."""
        found = np.array([self._mean_square(errors, np.interp(at, knots, top)) for top in np.eye(len(knots))])
        return found[:, 0], found[:, 1]

    def _mean_square(self, errors: Floats, shares: Floats) -> tuple[float, float]:
        """The variance is the larger of what the origins' scatter and the errors' correlation imply."""
        weights, reach = self.weights * shares, errors.shape[1]
        sizes, sums = weights.sum(axis=1), (weights * np.abs(errors) ** 2).sum(axis=1)
        if not (size := sizes.sum()):
            return 1.0, 2.0
        total = sums.sum() + size * _TINY
        between = ((sums / total - sizes / size) ** 2).sum() / max(1 - (sizes @ sizes) / size**2, 0.1)
        # Forecasts of one point from several origins count once, and so do errors within a correlation time.
        targets = np.bincount((self.offsets[:, None] + np.arange(reach)).ravel(), weights.ravel())
        spectrum = (np.abs(np.fft.fft(np.sqrt(weights / total) * errors, 2 * reach)) ** 2).sum(axis=0)
        return total / size, min(2.0, max(between, 2 * max(1.0, np.mean(spectrum**2)) * (targets @ targets) / size**2))
