"""Forecasts that run away from the data, or die out."""

import numpy as np

from forewave.arrays import Floats

FAR = 3.0


def overshoot(values: Floats, forecasts: Floats) -> Floats:
    """How far each forecast gets from the middle of the data, in half ranges: 1 is the data's own extreme."""
    low, high = values.min() / 2, values.max() / 2
    reach = np.maximum(forecasts.max(axis=-1) - (low + high), (low + high) - forecasts.min(axis=-1))
    return np.asarray(reach / max(high - low, 1e-9 * abs(high), 1e-300))


def flattens(values: Floats, forecast: Floats) -> bool:
    """The later half of the forecast looks like a level line beside the data."""
    return len(forecast) > 7 and bool(np.ptp(forecast[len(forecast) // 2 :]) < 0.01 * np.ptp(values))


def explodes(values: Floats, forecast: Floats) -> bool:
    """It leaves the data's range much faster than a straight line across the data would."""
    return not overshoot(values, forecast) < 2 + 3 * len(forecast) / len(values)
