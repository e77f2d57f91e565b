"""A forecast against data that the model did not see."""

from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Floats, rms


@dataclass(frozen=True)
class Holdout:
    """Scores on `count` points. Each is None where it would divide by 0.

    `naive_ratio` divides the RMSE by that of repeating the last value. `mase` divides the MAE by the mean change over
    one season of the fitted data (Hyndman and Koehler, 2006). `bias` is the mean of the forecast less the data.
    `mape`, which leaves out zeros in the data, and the band's `coverage` are in per cent.
    """

    count: int
    rmse: float
    mae: float
    naive_ratio: float | None
    mape: float | None = None
    mase: float | None = None
    bias: float = 0.0
    coverage: float | None = None

    def with_band(self, actual: Floats, lower: Floats, upper: Floats) -> "Holdout":
        known = ~np.isnan(actual)
        parts = (np.real, np.imag) if np.iscomplexobj(actual) else (np.real,)
        slack = 1e-12 * rms(actual[known])  # an exact forecast has a band of no width
        inside = [(part(lower) - slack <= part(actual)) & (part(actual) <= part(upper) + slack) for part in parts]
        return replace(self, coverage=100 * float(np.mean(np.array(inside)[:, known])))

    def named(self) -> dict[str, float | None]:
        return {
            "Held-out points": self.count,
            "RMSE": self.rmse,
            "MAE": self.mae,
            "MAPE %": self.mape,
            "MASE": self.mase,
            "Bias": self.bias,
            "Coverage %": self.coverage,
            "RMSE / last value's": self.naive_ratio,
        }


def score_holdout(actual: Floats, predicted: Floats, past: Floats, season: int = 1) -> Holdout | None:
    """`past` is the fitted data, in the direction of prediction."""
    known = ~np.isnan(actual)
    if not known.any():
        return None
    actual, errors = actual[known], predicted[known] - actual[known]
    sizes, lag = np.abs(errors), season if season < len(past) else 1
    mae, naive, change = float(sizes.mean()), rms(actual - past[-1]), float(np.abs(past[lag:] - past[:-lag]).mean())
    shares = sizes[actual != 0] / np.abs(actual[actual != 0])
    return Holdout(
        count=len(errors),
        rmse=rms(errors),
        mae=mae,
        naive_ratio=rms(errors) / naive if naive else None,
        mape=100 * float(shares.mean()) if len(shares) else None,
        mase=mae / change if change else None,
        bias=errors.mean().item(),
    )
