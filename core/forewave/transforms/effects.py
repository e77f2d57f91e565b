"""The regressors' effect is taken out before the models see a series, and put back afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.data.series import Series
from forewave.linalg.recursion import integrate, recurse
from forewave.models.ar.burg import Burg
from forewave.models.ar.order import best_fit
from forewave.models.coefficient import Coefficient
from forewave.models.regression.features import Feature
from forewave.models.regression.model import Regression
from forewave.transforms.step import Inverse

_NOISE_ORDER = 20
_NOISE_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Effects(Inverse):
    """Those of a `regression` on a `history`, which still holds them."""

    regression: Regression
    history: History

    @cached_property
    def each(self) -> Floats:
        """A row for each regressor, in the history's direction and as far as the regressors are known."""
        return self.regression.effects(self.history)

    def of(self, index: int, measured: Series | None, n: int) -> tuple[Floats, Floats]:
        """One regressor's values and effect, over the history and n points more.

        A weight that was fitted on differences holds for the `measured` values too, unless the effect bends or varies.
        """
        history, regression = self.history, self.regression
        count, features = len(history) + n, [regression.features[own] for own in regression.of(index)]
        if measured is None or any(feature != Feature(index, mean=feature.mean) for feature in features):
            return history.inputs[index, :count], self.each[index, :count]
        axis = history.axis.onward(n, backward=history.backward)
        values = measured.on(axis)[:: -1 if history.backward else 1]
        return values, (values - np.nanmean(values)) * regression.weights[regression.of(index)].sum()

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.each.sum(axis=0))

    @cached_property
    def slopes(self) -> tuple[Coefficient, ...]:
        return self.regression.slopes(self.history)

    @property
    def past(self) -> Floats:
        """The total over the processed points, oldest first."""
        return self.total[: len(self.history)][:: -1 if self.history.backward else 1]

    def fit(self, fitted: Floats) -> Floats:
        return fitted + self.past

    def forecast(self, values: Floats) -> Floats:
        """A search for a safe order looks further than the regressors are known, and there they have no effect."""
        ahead = self.total[len(self.history) :][: values.shape[-1]]
        return np.asarray(values + np.pad(ahead, (0, values.shape[-1] - len(ahead))))

    def errors(self, n: int, differences: Sequence[int]) -> Floats:
        """The SD that the uncertain weights add to the forecast, by the delta method.

        The model sees the weights' last errors in its series, and makes up for them while it remembers.
        """
        count = len(self.history)
        ar = best_fit((self.history.values - self.total[:count])[-_NOISE_POINTS:], _NOISE_ORDER, Burg).ar
        errors = np.zeros(n)
        for path in self.regression.root.T @ self.regression.design(self.history)[:, count - len(ar) : count + n]:
            gradient = path[len(ar) :] - recurse(ar, np.zeros(n), path[: len(ar)])
            errors = np.hypot(errors, integrate(gradient, differences))
        return errors
