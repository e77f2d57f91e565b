"""The difference equations inside any model."""

import numpy as np

from forewave.models.linear import LinearModel
from forewave.models.model import Blend, Model
from forewave.models.naive import Naive
from forewave.models.sinusoids.model import Sinusoids


def linear_parts(model: object) -> list[tuple[float, LinearModel]]:
    """Each with its weight. Of sinusoids it is the model of the noise; a FIR model has none."""
    match model:
        case LinearModel():
            return [(1.0, model)]
        case Blend():
            members = zip(model.weights.tolist(), model.models, strict=True)
            return [(share * weight, part) for share, member in members for weight, part in linear_parts(member)]
        case object(model=inner):  # a model behind steps
            return linear_parts(inner)
        case Sinusoids():
            return [(1.0, model.noise)]
        case Naive():
            return [(1.0, LinearModel(model.values, np.eye(1, model.period, model.period - 1)[0], np.zeros(0), 0.0, 0))]
    return []


def coefficient_count(model: Model) -> int:
    """How many AR and MA coefficients were estimated; for a blend, on average."""
    return round(sum(weight * max(0, part.parameters - bool(part.constant)) for weight, part in linear_parts(model)))
