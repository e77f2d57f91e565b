"""The prediction interval: where the true future samples will lie."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats
from forewave.intervals.trend_errors import trend_errors
from forewave.linalg.threads import one_thread
from forewave.models.model import Model
from forewave.transforms.detrend import Retrend
from forewave.transforms.log import Exponential
from forewave.transforms.pipeline import Prepared


def prediction_interval(prepared: Prepared, middle: Floats, errors: Floats, df_resid: float, level: float) -> Floats:
    """The rows lower and upper, in the data's units and oldest first, round a forecast as the model gave it."""
    from scipy.special import stdtrit

    with np.errstate(over="ignore", invalid="ignore"):  # the band of a diverging model may be endless
        reach = stdtrit(df_resid, 0.5 + level / 200) * np.where(np.isnan(errors), np.inf, errors)
        band = prepared.restore_band(np.array([middle - reach, middle, middle + reach]), level)
    return prepared.turned(band[::2])


@one_thread()
@np.errstate(over="ignore", invalid="ignore")
def forecast_errors(prepared: Prepared, model: Model, n: int, differences: Sequence[int] = ()) -> Floats:
    """The SD of the forecast's errors, in the units that the model saw but with all differences undone."""
    errors = model.standard_errors(prepared.history, n, (*prepared.differences, *differences))
    values, scale, undone = prepared.series.y, 1.0, 0
    for inverse in reversed(prepared.inverses):
        if isinstance(inverse, Exponential):  # a trend under a later log is in other units
            break
        if isinstance(inverse, Retrend):
            lags = (*prepared.differences[: len(prepared.differences) - undone], *differences)
            added = trend_errors(inverse, prepared.turned(values), errors[0] * scale, n, undone, lags)
            errors, scale = np.hypot(errors, added / scale), scale * inverse.scale
        values, undone = inverse.fit(values), undone + len(inverse.differences)
    # Filled points fit too well, so they are not counted as evidence.
    return np.asarray(errors / np.sqrt(1 - prepared.filled.mean()))
