"""Choosing an ARMA order: by cross-validation, or by AIC or MDL."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Bools, Floats, rms, standardize
from forewave.linalg.descent import Optimum
from forewave.models.arma.fit import search
from forewave.models.arma.pem import PredictionError, liveliest
from forewave.models.arma.spec import ArmaSpec
from forewave.progress import tracked

_ROUNDING = 1e-6  # roots stop just short of the circle, so smaller errors of standardized data mean nothing
_TOLERANCE = 1e-6
_TRAINING = 80_000  # values; more would lower a candidate's validation loss by about 0.01%
_STARTS = 1  # beside the smaller neighbours' optima


def balanced_orders(highest: int) -> list[tuple[int, int]]:
    """(0,0), (1,0), (1,1), (2,1), ...: each holds the one before."""
    return [(total - total // 2, total // 2) for total in range(2 * highest + 1)]


def all_orders(highest: int) -> list[tuple[int, int]]:
    return [(p, q) for p in range(highest + 1) for q in range(highest + 1)]


@dataclass(frozen=True, eq=False)
class Candidates:
    """Forms, smaller ones first, all fitted and scored from the longest AR lag on. The first `split` values train.

    Where those are very many, one stretch of them does. A candidate that fails scores infinity.
    """

    values: Floats
    specs: Sequence[ArmaSpec]
    split: int
    starts: int | None = None
    seed: int = 0
    filled: Bools | None = None  # values that were gaps, which validation does not score

    def ranked(self, select: str) -> list[tuple[ArmaSpec, Floats]]:
        """The specs in the order that `select` prefers, each with its optimum."""
        validating = select == "validation"
        scores = self.validation_loss if validating else self.criterion(select)
        optima = self._trained if validating else self._whole
        return [(self.specs[index], optima[index].point) for index in np.argsort(scores, kind="stable")]

    @property
    def training_loss(self) -> Floats:
        """The RMS one-step error."""
        return self._floored([math.sqrt(optimum.loss) for optimum in self._trained])

    @cached_property
    def validation_loss(self) -> Floats:
        """The same for the values after the split, which the trained models predict one step ahead."""
        errors = (
            PredictionError(self._standardized[0], spec, self._first).errors(optimum.point)
            for spec, optimum in zip(self.specs, self._trained, strict=True)
        )
        scored = slice(None) if self.filled is None else ~self.filled[self.split :]
        losses = self._floored([rms(part[self.split - self._first :][scored]) for part in errors])
        return np.where(np.isfinite(self.training_loss), losses, np.inf)

    def criterion(self, name: str) -> Floats:
        """The "aic" or "mdl" of fits to all the values."""
        rows = len(self.values) - self._first
        misfit: Floats = 2 * rows * np.log(self._floored([math.sqrt(optimum.loss) for optimum in self._whole]))
        penalty = 2 if name == "aic" else math.log(rows)
        return np.asarray(misfit + [penalty * (spec.size - 1) for spec in self.specs])

    @cached_property
    def _first(self) -> int:
        return max(spec.memory for spec in self.specs)

    @cached_property
    def _standardized(self) -> tuple[Floats, float, float]:
        return standardize(self.values, centred=self.specs[0].constant)

    @cached_property
    def _trained(self) -> list[Optimum]:
        training = self._standardized[0][: self.split]
        return self._nested(liveliest(training, _TRAINING) if len(training) > 2 * _TRAINING else training)

    @cached_property
    def _whole(self) -> list[Optimum]:
        return self._nested(self._standardized[0])

    def _nested(self, values: Floats) -> list[Optimum]:
        """Each spec also starts from its smaller neighbours' optima, so the loss never rises with the order."""
        found: dict[ArmaSpec, Optimum] = {}
        for spec in tracked(self.specs):
            smaller = [other for other in found if other.p <= spec.p and other.q <= spec.q]
            nearest = max((other.size for other in smaller), default=0)
            guesses = [spec.widened(found[other].point, other) for other in smaller if other.size == nearest]
            error = PredictionError(values, spec, self._first)
            try:
                optima = search(error, self.starts or _STARTS, self.seed, guesses, _TOLERANCE)
                found[spec] = min(optima, key=lambda optimum: optimum.loss)
            except (ArithmeticError, np.linalg.LinAlgError):
                found[spec] = Optimum(np.zeros(spec.size), math.inf, False)
        return list(found.values())

    def _floored(self, errors: Sequence[float]) -> Floats:
        z, _, scale = self._standardized
        floor = _ROUNDING * (rms(z) or 1.0)
        return np.where(np.isnan(errors), np.inf, np.maximum(errors, floor)) * scale
