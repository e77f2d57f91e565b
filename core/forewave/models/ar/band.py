"""The standard errors of an average of AR orders: by formula, or by the average's own record within the data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats, deviation, rms
from forewave.data.history import History
from forewave.models.linear import LinearModel
from forewave.models.uncertainty import own_errors
from forewave.progress import tracked

_DELTA_ORDERS = 8
_LOW_ORDER = 3
_DOUBT = (0.8, 1.3)  # in simulations, a true AR process stays under the first, and most sinusoids exceed the second
_OPTIMISM = 1.5  # this and the next are set by simulation
_CHANCE_PEAKS = 16.0
_ALL_SEEN = 512  # rows; the record of a longer series is a sample of a few hundred origins
_SAMPLING = 0.25  # two SDs of the log of a ratio of variances from such a sample


@dataclass(frozen=True, eq=False)
class ArBand:
    """`models` ascend in order."""

    models: Sequence[LinearModel]
    weights: Floats
    history: History
    n: int
    differences: Sequence[int]

    def calibrated(self) -> Floats:
        """The formula, unless the record contradicts it. Noise does not drive sinusoids, as the formula supposes."""
        formula = self.by_formula()
        if self.differences:  # the record of a sum is too erratic to overrule anything
            return formula
        share = float(np.interp(self._contradiction(), _DOUBT, (0, 1)))
        return np.asarray(formula ** (1 - share) * self.by_record() ** share) if share > 0 else formula

    def by_formula(self) -> Floats:
        """The impulse response, and the delta method for the parameters."""
        # The parameters' share changes slowly with the order, so a few orders stand for a long sweep.
        count, errors = len(self.models), np.zeros(self.n)
        for group in tracked(np.array_split(np.arange(count), min(count, _DELTA_ORDERS))):
            middle, shocks = int(group[len(group) // 2]), np.hypot.accumulate(self._responses[group], axis=1)
            widening = (
                self.models[middle].parameter_errors(self.history, self.n, self.differences) / shocks[len(group) // 2]
            )
            sigmas = self.weights[group] * [self.models[index].sigma for index in group]
            errors += sigmas @ shocks * np.hypot(1, widening)
        if self.differences:  # their sums rest on the spectrum at one frequency, which a high order leaves vague
            order = len(self.models[-1].ar)
            errors *= 1 + max(0, order - _LOW_ORDER) / self._rows * np.minimum(1, np.arange(self.n) / max(order, 1))
        return errors

    def by_record(self) -> Floats:
        """The errors within the data, widened for having been fitted to, and carried on past their reach."""
        record, spread = self._record, deviation(self.history.values)
        reach, rows = len(record), self._rows
        parameters = float(self.weights @ [model.parameters for model in self.models])
        crowding = self.weights @ [len(model.ar) for model in self.models] / rows
        grown = 1 - (record[0] / record) ** 2 if record[0] else 0.0
        left = np.minimum(record / (spread or 1.0), 1) ** 2
        # Fitting flatters the first step by the parameters kept, and what grows after it by the whole order. That is
        # worst where part of the data still seems foreseen, for a long filter makes lasting peaks of chance ones.
        flattery = crowding * grown * (_OPTIMISM + _CHANCE_PEAKS * left * (1 - left))
        errors = record * np.sqrt((rows + parameters) / max(1, rows - parameters) + flattery)
        if self.differences:  # sums of residuals return to zero at the end of the data, and few are independent
            errors *= 1 + _OPTIMISM * np.arange(reach) / rows
        growth = np.hypot.accumulate(self.weights @ self._responses)[reach - 1 :]
        shocks = errors[-1] * growth[1:] / growth[0]
        # What grew within the record may be a wrong frequency, which goes on growing until the phase is lost.
        drift = record[0] + (errors[-1] - record[0]) * np.arange(reach + 1, self.n + 1) / reach
        return np.append(errors, np.maximum(shocks, np.minimum(drift, spread)))

    @property
    def _rows(self) -> int:
        return len(self.history) - len(self.models[-1].ar)

    @cached_property
    def _responses(self) -> Floats:
        return np.array([model.response(self.n, self.differences) for model in tracked(self.models)])

    @cached_property
    def _record(self) -> Floats:
        """It reaches half of the rows ahead at most, so that the origins stay spread out."""
        responses = self._responses[:, : max(1, self._rows // 2)]
        return own_errors(self.models, self.weights, self.history.values, responses, self.differences)

    def _contradiction(self) -> float:
        """How far the record's growth is from the formula's, in SDs of a variance estimated from such errors."""
        record = self._record
        response = self.weights @ self._responses[:, : len(record)]
        spectrum = np.abs(np.fft.rfft(response / np.abs(response).max(), 2 * len(record))) ** 2
        spread = math.sqrt(2 * np.mean(spectrum**2) / max(1, self._rows - len(record))) / np.mean(spectrum)
        residuals = [model.residuals(self.history)[-self._rows :] for model in self.models]
        sizes = self.weights * [rms(part) for part in residuals]
        expected = sizes @ np.hypot.reduce(self._responses[:, : len(record)], axis=1)
        joint = rms(sum((w * part for w, part in zip(self.weights, residuals, strict=True)), np.zeros(self._rows)))
        ratio = record[-1] / record[0] * (joint / expected) if record[0] and expected else 1.0
        luck = _SAMPLING * math.sqrt(max(0.0, 1 - _ALL_SEEN / self._rows))
        return max(0.0, abs(2 * math.log(ratio)) - luck) / spread if 0 < ratio < math.inf else 0.0
