"""A plant as a model of a record: its simulation, the errors of that, and its own description."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.linalg.recursion import impulse, integrate, recurse
from forewave.models.coefficient import Coefficient
from forewave.models.model import Model
from forewave.models.runaway import full_swing
from forewave.models.system.plant import Plant
from forewave.models.uncertainty import horizons
from forewave.progress import tracked
from forewave.wording import counted

STRUCTURES = {"fir": "FIR", "arx": "ARX", "armax": "ARMAX", "oe": "Output error"}
WHITE = (np.ones(1), np.ones(1))
_MOST_DOUBT = 2.0  # SDs of the simulation error, beside the swing of the simulation: about the swing of that error


@dataclass(frozen=True, eq=False, kw_only=True)
class SystemModel(Model):
    """Its fit and its forecast are one simulation, which uses no past output. `sigma` is the SD of that one's errors.

    `noise` is the numerator and the denominator of the filter that makes those errors from white noise.
    """

    plant: Plant
    structure: str
    names: tuple[str, ...]
    sigma: float
    df_resid: float
    noise: tuple[Floats, Floats] = field(default=WHITE, repr=False)

    @property
    def label(self) -> str:
        plant = self.plant
        if not plant.b.any():
            return "No response to the input"
        size = f"order {plant.order}" if plant.order else counted(int(np.count_nonzero(plant.b)), "tap")
        delays = ", ".join(str(delay) if b.any() else "–" for delay, b in zip(plant.delays, plant.b, strict=True))
        return f"{STRUCTURES[self.structure]}, {size}, delay{'s' * (len(plant.b) > 1)} {delays}"

    @property
    def invalid(self) -> int:
        """How many of the first outputs of another record are not predicted."""
        return 0

    def fitted(self, history: History) -> Floats:
        return self._simulated(history, 0)

    def forecast(self, history: History, n: int) -> Floats:
        return self._simulated(history, n)[len(history) :] if n else np.zeros(0)

    def residuals(self, history: History) -> Floats:
        """The simulation errors; zero where the output was not measured."""
        return np.asarray(((history.values - self.fitted(history)) * history.measured)[self.plant.first :])

    def standard_errors(self, history: History, n: int, differences: Sequence[int] = ()) -> Floats:
        return self.simulation_errors(history.inputs[:, : len(history) + n], n, differences)

    def simulation_errors(self, u: Floats, n: int, differences: Sequence[int] = ()) -> Floats:
        """The SD of the errors of the last n outputs for `u`: the noise, and the parameters by the delta method."""
        if not n:
            return np.zeros(0)
        plant, at, noise = self.plant, horizons(n), np.full(n, self.sigma)
        if differences:
            shape = np.convolve(recurse(-self.noise[1][1:], impulse(n)), self.noise[0])[:n]
            noise = self.sigma * np.hypot.accumulate(integrate(shape / np.linalg.norm(shape), differences))
        if plant.covariance_root is None:
            return noise

        def lags(values: Floats, wanted: range, level: float = 0.0) -> Floats:
            """A column for each lag of the values over A, from equilibrium at their `level`."""
            divided = plant.divided(np.append(np.zeros(wanted.stop), values - level)) + level / plant.a.sum()
            rows = [integrate(divided[len(divided) - n - lag :][:n], differences)[at] for lag in tracked(wanted)]
            return np.reshape(rows, (len(wanted), len(at))).T

        simulated = plant.simulate(u)
        by_a = -lags(simulated - plant.y_mean, range(1, plant.order + 1), plant.level - plant.y_mean)
        by_b = np.hstack([lags(values, range(plant.b.shape[1])) for values in u - plant.u_mean[:, None]])
        by_constant = lags(np.ones(u.shape[1]), range(1), float(not plant.integrates))[:, 0]
        doubt = np.interp(np.arange(n), at, plant.errors(by_a, by_b, by_constant))
        if not differences:  # the method fails where the noise or the plant is all but an integrator
            doubt = np.fmin(doubt, np.hypot(full_swing(simulated), _MOST_DOUBT * self.sigma))
        return np.asarray(np.hypot(noise, doubt))

    def coefficients(self) -> tuple[Coefficient, ...]:
        """Those of A and of each B by their lag, and the offset."""
        plant, letter = self.plant, "b" if self.plant.order else "h"
        rows = list(zip((f"a{lag}" for lag in range(len(plant.a))), plant.a, plant.a_errors, strict=True))[1:]
        for name, b, errors, delay in zip(self.names, plant.b, plant.b_errors, plant.delays, strict=True):
            whose = f" ({name})" * (len(self.names) > 1)
            rows += [(f"{letter}{lag}{whose}", b[lag], errors[lag]) for lag in range(delay, len(np.trim_zeros(b, "b")))]
        rows += [("offset", plant.offset, plant.offset_error)] * (plant.has_offset and not plant.integrates)
        return tuple(
            Coefficient(name, float(value), None if np.isnan(error) else float(error), self.df_resid)
            for name, value, error in rows
        )

    def as_data(self) -> dict[str, Any]:
        return {"sigma": self.sigma, "noise": dict(zip(("numerator", "denominator"), self.noise, strict=True))}

    def _simulated(self, history: History, n: int) -> Floats:
        return self.plant.matched(history.inputs[:, : len(history) + n], history.values, history.measured)
