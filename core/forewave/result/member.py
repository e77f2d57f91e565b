"""One model of a result, on that result's data."""

from dataclasses import dataclass, field
from typing import Any

from forewave.arrays import Floats
from forewave.models.model import Model
from forewave.transforms.pipeline import Prepared

_OF_EQUATION = ("order", "ar", "ma", "constant", "roots")


@dataclass(frozen=True, eq=False)
class Member:
    """`predicted` and `fitted` are in the data's units and oldest first.

    The model's own attributes (`order`, `ar`, `ma`, `constant`, `roots`, `label`) are read through it. A model that
    is built round one difference equation, as most of Auto's are, answers with that equation's.
    """

    model: Model
    weight: float
    predicted: Floats
    prepared: Prepared = field(repr=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "model":  # copy and pickle probe an empty instance
            raise AttributeError(name)
        if name in _OF_EQUATION and not hasattr(self.model, name) and len(parts := self.model.linear_parts()) == 1:
            return getattr(parts[0][1], name)
        return getattr(self.model, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self.model)})

    def __repr__(self) -> str:
        return f"<{self.model.label}, weight {self.weight:.3g}>"

    @property
    def fitted(self) -> Floats:
        return self.prepared.fit_of(self.model)

    @property
    def residuals(self) -> Floats:
        """The one-step errors, in the units and the direction that the model saw."""
        return self.model.residuals(self.prepared.history)

    def as_data(self) -> dict[str, Any]:
        table = [coefficient.as_data() for coefficient in self.model.coefficients()]
        own = {"label": self.model.label, "weight": self.weight, "predicted": self.predicted}
        return own | self.model.as_data() | {"coefficients": table}
