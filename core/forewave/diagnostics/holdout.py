"""A forecast against data that the model did not see."""

from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats, rms


@dataclass(frozen=True)
class Holdout:
    """`naive_ratio` divides the RMSE by that of repeating the last value; None where that is exact."""

    count: int
    rmse: float
    mae: float
    naive_ratio: float | None


def score_holdout(actual: Floats, predicted: Floats, last_value: float) -> Holdout | None:
    known = ~np.isnan(actual)
    if not known.any():
        return None
    errors = actual[known] - predicted[known]
    naive = rms(actual[known] - last_value)
    return Holdout(len(errors), rms(errors), float(np.abs(errors).mean()), rms(errors) / naive if naive else None)
