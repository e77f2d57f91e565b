"""A blend of different methods, whose band allows for not knowing which is right."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats, rms
from forewave.ensemble.candidates import SHORT
from forewave.ensemble.stepped import after_steps
from forewave.linalg.recursion import integrate
from forewave.models.ar.order import best_fit
from forewave.models.model import Blend, Model
from forewave.models.sinusoids.cost import reverts
from forewave.models.sinusoids.model import MENDED, Sinusoids
from forewave.transforms.detrend import Detrend

_RECENT = 20_000
_DOUBT = 2.0  # SDs of chance in the ratio of two sizes of noise


class Mixture(Blend):
    def standard_errors(self, n: int, differences: Sequence[int] = ()) -> Floats:
        paths = np.array([model.extend(n) for model in self.models])
        apart = integrate(paths - self.average(paths), differences)
        disagreement = np.hypot.reduce(np.sqrt(self.weights)[:, None] * apart)
        errors = np.hypot(self._unrest() * super().standard_errors(n, differences), disagreement)
        walk = self._walk()
        return np.asarray(np.fmax(errors, walk.standard_errors(n, (1, *differences))) if walk else errors)

    def _walk(self) -> Model | None:
        """A model of the changes, unless Dickey and Fuller's test or a complete explanation rules out wandering.

        Trends and slow waves fit a wandering series well, and their bands then hardly grow.
        """
        lead, values = self.models[0], self.values[-_RECENT:]
        complete = len(self.models) == 1 and not (isinstance(lead, Sinusoids) and lead.noise.order)
        if complete or len(values) < SHORT or lead.label.endswith(MENDED):
            return None
        levels, changes = (
            best_fit(after_steps(values, (Detrend("linear"),)).values),
            best_fit(np.diff(values)),
        )
        return None if reverts(len(values), levels.ar, changes.ar, powers=2) else changes

    def _unrest(self) -> float:
        """How much larger the latest errors are than all of them, beyond chance. The models suppose them alike."""
        latest = self.residuals[-max(1, len(self.residuals) // 4) :]
        ratio = rms(latest) / (rms(self.residuals) or 1.0)
        return ratio if ratio > 1 + _DOUBT * np.sqrt(0.375 / len(latest)) else 1.0
