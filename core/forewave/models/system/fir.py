"""The input-output model y[t] = offset + h0 u[t] + h1 u[t-1] + ..., by minimum-norm least squares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.arrays import EPS, Bools, Floats, centre, rms, standardize
from forewave.linalg.factor import Factor, factorize, factorize_rows
from forewave.linalg.lagged import Lagged
from forewave.linalg.products import weighted_lags
from forewave.models.system.model import SystemModel
from forewave.models.system.plant import Plant
from forewave.wording import counted

USUAL_TAPS = 100


class _Whole(Lagged):
    def gram(self, taps: int) -> Floats:
        """The target's square sets only the residual. It is doubled, so that an exact fit does not look singular."""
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
class Taps:
    """One solution of a sweep, lag 0 first."""

    values: Floats
    offset: float
    rank: int

    def outputs(self, u: Floats) -> Floats:
        """The valid outputs: one for each input that has a full history."""
        outputs = weighted_lags(u, self.values)
        if self.offset:
            outputs += self.offset
        return outputs


@dataclass(frozen=True, eq=False, kw_only=True)
class FirModel(SystemModel):
    """A filter with a set number of taps. A `rank` below that number means that the input cannot tell some apart."""

    rank: int

    @property
    def label(self) -> str:
        return counted(len(self.taps), "tap")

    @property
    def invalid(self) -> int:
        return len(self.taps) - 1

    @property
    def taps(self) -> Floats:
        return np.asarray(self.plant.b[0])

    @property
    def tap_errors(self) -> Floats | None:
        """The standard errors for white residuals; None where the input leaves some taps undetermined."""
        return None if self.plant.covariance_root is None else self.plant.b_errors[0]


@dataclass(frozen=True, eq=False)
class FirEstimator:
    """Fits any number of taps up to `highest` from one factorisation, to the valid outputs that were `measured`."""

    u: Floats
    y: Floats
    measured: Bools
    highest: int

    def fit(self, counts: Sequence[int]) -> list[Taps]:
        """One solution for each number of taps, ascending."""
        (_, u_mean, u_scale), (_, y_mean, y_scale) = self._standardized
        found, regular = [], False
        for factor in self._factor.sweep(counts):
            # Fewer columns on more rows are no nearer to singular, so one full rank vouches for all shorter filters.
            solution = self._ranked(factor, regular).solve()
            regular = solution.rank == factor.taps
            offset = y_scale * (y_mean + solution.constant - u_mean * solution.weights.sum()) if factor.lead else 0.0
            found.append(Taps(y_scale / u_scale * solution.weights, float(offset), solution.rank))
        return found[::-1]

    def model(self, taps: Taps, name: str) -> FirModel:
        """With the covariance of ordinary least squares."""
        count, (_, mean, scale) = len(taps.values), self._standardized[0]
        measured = self.measured[count - 1 :]
        residuals = taps.outputs(self.u)
        residuals -= self.y[count - 1 :]
        residuals[~measured] = 0.0
        df_resid = max(1, int(np.count_nonzero(measured)) - taps.rank - self.has_offset)
        sigma, u_mean, root = rms(residuals) * math.sqrt(len(residuals) / df_resid), centre(self.u), None
        if taps.rank == count:
            rows = sigma * self._ranked(self._factor.lowered(count)).covariance_root()
            level = rows[0] + (u_mean / scale - mean * self.has_offset) * rows[1:].sum(axis=0)
            root = np.vstack([rows[1:] / scale, level])
        y_mean = taps.offset + u_mean * float(taps.values.sum())
        plant = Plant(np.ones(1), taps.values[None], np.array([u_mean]), y_mean, 0.0, root, self.has_offset)
        return FirModel(plant=plant, structure="fir", names=(name,), sigma=sigma, df_resid=df_resid, rank=taps.rank)

    @cached_property
    def has_offset(self) -> bool:
        """Whether an offset lowers MDL. All numbers of taps share the answer.

        A filter that is too short passes for one with an offset, because its missing taps multiply the input's mean.
        So the question is settled at twice the number of taps that MDL would choose.
        """
        rows, longer = int(np.count_nonzero(self.measured[self.highest - 1 :])), min(USUAL_TAPS, len(self.y) // 3)
        if rows < 4:
            return False
        penalty, most = math.log(rows), min(self.highest, rows // 2)
        if self.highest < longer:
            return rows * self._offset_gain(most) > penalty and replace(self, highest=longer).has_offset
        rss = np.maximum(self._centred.nested_rss()[1 : most + 1], self._rounding)
        taps = min(most, 2 + 2 * int(np.argmin(rows * np.log(rss) + penalty * np.arange(most))))
        gain = rows * self._offset_gain(taps)
        return gain > penalty and gain * self._independent_share(taps) > penalty

    def _offset_gain(self, taps: int) -> float:
        """The log of the ratio by which an offset lowers the residual sum of squares."""
        sums = []
        for factor in self._plain, self._centred:
            part = self._ranked(factor.only(range(taps)))
            solution = part.solve()
            residuals = part.r @ np.concatenate([[solution.constant] * part.lead, solution.weights, [-1.0]])
            sums.append(max(float(residuals @ residuals), self._rounding))
        return math.log(sums[0] / sums[1])

    @cached_property
    def _rounding(self) -> float:
        """Sums of squares below this are rounding error: that of the Gram matrix, or of the outputs themselves."""
        spread = (self.highest + 1) * EPS * float(self._centred.nested_rss()[0])
        return float(self._ranked(self._plain).floored(np.array(spread)))

    def _independent_share(self, taps: int) -> float:
        """What a residual is worth to a mean, as a share of an independent one: (1 - r) / (1 + r) at correlation r."""
        u, y = self._centred.problems[0].source, self._centred.problems[0].target
        solution = self._ranked(self._centred.lowered(taps)).solve()
        errors = (y[taps - 1 :] - solution.constant - weighted_lags(u, solution.weights)) * self.measured[taps - 1 :]
        r = max(0.0, float(errors[1:] @ errors[:-1]) / (float(errors @ errors) or 1.0))
        return (1 - r) / (1 + r)

    @cached_property
    def _standardized(self) -> list[tuple[Floats, float, float]]:
        """The input and the output, each as scaled values, their mean, and the scale."""
        scaled = (standardize(values, centred=False) for values in (self.u, self.y))
        return [(values, centre(values[self.highest - 1 :]), scale) for values, _, scale in scaled]

    @property
    def _factor(self) -> Factor:
        return self._centred if self.has_offset else self._plain

    @cached_property
    def _centred(self) -> Factor:
        """The factor of a column of ones, and the lags and the output less their means."""
        u, y = (values - mean for values, mean, _ in self._standardized)
        if not (self.measured.all() and len(y) >= 2 * self.highest - 1):
            problems = [_Partial(u, y, True, self.measured)]
            return Factor(factorize_rows(problems, self.highest), problems, 0.0, False)
        factor = factorize([_Whole(u, y, True)], self.highest)
        if factor.regular:  # it came from the Gram matrix, so take the doubling back
            column = factor.r[:, -1]
            column[-1] = math.sqrt(max(column[-1] ** 2 - float(column @ column) / 2, 0.0))
        return factor

    @cached_property
    def _plain(self) -> Factor:
        """The factor without an offset. Adding the means back is a column operation, so the data is not read again."""
        (u, u_mean, _), (y, y_mean, _) = self._standardized
        r = self._centred.r[:, 1:].copy()
        r[0] += self._centred.r[0, 0] * np.append(np.full(self.highest, u_mean), y_mean)
        problem = replace(self._centred.problems[0], source=u, target=y, centred=False)
        return Factor(np.asfortranarray(np.linalg.qr(r, mode="r")), [problem], 0.0, False)

    def _ranked(self, factor: Factor, regular: bool = False) -> Factor:
        """With the rank cut-off of NumPy's lstsq."""
        taps = factor.taps
        return Factor(factor.r, factor.problems, EPS * max(len(self.y) - taps + 1, taps), regular)


def fewest_taps(maes: Floats, best_errors: Floats, scale: float) -> int:
    """The index of the first MAE within a standard error of the least: Breiman's one-standard-error rule.

    `best_errors` are the test errors behind the least MAE, NaN at gaps. `scale` is the output's RMS, for rounding.
    """
    sizes = np.abs(best_errors[~np.isnan(best_errors)])
    error = rms(sizes - sizes.mean()) / math.sqrt(max(len(sizes) - 1, 1))
    return int(np.argmax(maes <= maes.min() + error + 1e-12 * scale))
