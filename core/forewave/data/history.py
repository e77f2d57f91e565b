"""What a model is given to forecast from."""

from dataclasses import dataclass, field, replace

import numpy as np

from forewave.arrays import Bools, Floats, XValues
from forewave.data.axis import Axis


@dataclass(frozen=True, eq=False)
class History:
    """Values without gaps, in the direction of prediction: a `backward` history has its newest value first.

    `axis` always ascends. `inputs` has a row for each regressor in `names`, in the order of the values, and runs on
    past them as far as the regressors are known. `filled` marks the points that were gaps, if any were.
    """

    values: Floats
    axis: Axis
    backward: bool = False
    inputs: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    names: tuple[str, ...] = ()
    filled: Bools | None = None

    @classmethod
    def of(cls, values: Floats) -> "History":
        """Bare values, at x = 0, 1, 2, ..."""
        return cls(values, Axis.even(len(values)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def measured(self) -> Bools:
        return np.ones(len(self), bool) if self.filled is None else ~self.filled

    def until(self, origin: int) -> "History":
        """The first `origin` values, as a back-test sees them. The inputs stay known beyond."""
        axis = self.axis[len(self) - origin :] if self.backward else self.axis[:origin]
        filled = None if self.filled is None else self.filled[:origin]
        return replace(self, values=self.values[:origin], axis=axis, filled=filled)

    def since(self, start: int) -> "History":
        """Without the first `start` values."""
        axis = self.axis[: len(self) - start] if self.backward else self.axis[start:]
        filled = None if self.filled is None else self.filled[start:]
        return replace(self, values=self.values[start:], axis=axis, inputs=self.inputs[:, start:], filled=filled)

    def with_values(self, values: Floats) -> "History":
        """Other values at the last of the same points, such as differences or what a curve leaves."""
        return replace(self.since(len(self) - len(values)), values=values)

    def clock(self, n: int = 0, *, local: bool = True) -> XValues:
        """The x of the values and of the next n points, in their order. Dates are on the `local` clock, or even."""
        axis = self.axis.onward(n, backward=self.backward)
        return (axis.clock if local else axis.x)[:: -1 if self.backward else 1]
