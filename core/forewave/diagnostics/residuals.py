"""A model's residuals, and what they say of it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import EPS, Bools, Floats, deviation, rms
from forewave.diagnostics.correlation import LjungBox, ljung_box
from forewave.diagnostics.normality import Snp, snp
from forewave.models.model import Model
from forewave.transforms.pipeline import Prepared
from forewave.wording import counted

_FEWEST = 8  # residuals that a test needs


@dataclass(frozen=True, eq=False)
class Residuals:
    """One for each point of `prepared.series`, oldest first.

    They are the one-step errors in the model's own direction. The first points in that direction have none, and
    take the fit's errors instead. Neither those nor filled gaps are `tested`.
    """

    prepared: Prepared
    model: Model

    @cached_property
    def errors(self) -> Floats:
        """In the units that the model saw."""
        history, first = self.prepared.history, self._untested
        early = history.values[:first] - self.model.fitted(history)[:first]
        return self.prepared.turned(np.append(early, self._own))

    @cached_property
    def _own(self) -> Floats:
        return self.model.residuals(self.prepared.history)

    @cached_property
    def measured(self) -> Bools:
        return self.prepared.history.measured[:: -1 if self.prepared.backward else 1]

    @cached_property
    def tested(self) -> Bools:
        own = np.arange(len(self.errors)) >= self._untested
        return self.measured & (own[::-1] if self.prepared.backward else own)

    @property
    def observed(self) -> Floats:
        return self.prepared.data.y[-len(self.errors) :]

    @cached_property
    def basic(self) -> Floats:
        """The data less the fit, in the data's units."""
        if not self.prepared.inverses:
            return self.errors
        return self.observed - self.prepared.restore_fit(self.prepared.series.y - self.errors)[-len(self.errors) :]

    @property
    def fitted(self) -> Floats:
        return self.observed - self.basic

    @property
    def percent(self) -> Floats:
        """Of the data; NaN where that is zero."""
        return 100 * (self.basic / np.where(self.observed == 0, np.nan, self.observed))

    @cached_property
    def sample(self) -> Floats:
        """The tested errors; one zero if there are none."""
        return self.errors[self.tested] if self.tested.any() else np.zeros(1)

    @cached_property
    def sigma(self) -> float:
        """The standard error, on the degrees of freedom that the fit leaves."""
        count = len(self.sample)
        lost = len(self._own) - count
        return rms(self.sample) * math.sqrt(count / min(count, max(1, self.model.df_resid - lost)))

    @cached_property
    def standardized(self) -> Floats:
        return self.errors / (self.sigma or 1.0)

    @property
    def with_gaps(self) -> Floats:
        """The errors, with NaN for those that are not tested."""
        return np.where(self.tested, self.errors, np.nan)

    @cached_property
    def exact(self) -> bool:
        """They are rounding errors."""
        values = self.prepared.values
        return rms(self.sample) <= max(1e-12 * deviation(values), 16 * EPS * rms(values))

    @cached_property
    def snp(self) -> Snp:
        return snp(self.sample)

    @cached_property
    def whiteness(self) -> LjungBox | None:
        if self.exact or len(self.sample) < _FEWEST:
            return None
        parts = self.model.linear_parts()
        estimated = sum(weight * max(0, part.parameters - bool(part.constant)) for weight, part in parts)
        return ljung_box(self.with_gaps, round(estimated))

    @cached_property
    def verdict(self) -> str:
        """Whether they look white and normal, each at the 5% level."""
        if self.exact and self.tested.any():
            return "The fit is exact: the residuals are rounding errors at most."
        if self.whiteness is None:
            return f"With {counted(int(self.tested.sum()), 'residual')}, there are too few to test this model."
        return {
            (True, True): "The residuals look white and normal.",
            (True, False): "The residuals look white, but not normal: the interval may be off.",
            (False, True): "The residuals look normal, but not white: some pattern is left in them.",
            (False, False): "The residuals look neither white nor normal: some pattern is left in them.",
        }[self.whiteness.white, self.snp.normal]

    @property
    def _untested(self) -> int:
        return len(self.prepared.values) - len(self._own)
