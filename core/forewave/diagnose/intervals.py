"""The prediction interval: where the true future samples will lie."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats
from forewave.diagnose.trend_errors import trend_errors
from forewave.models.model import Blend, Model
from forewave.prepare.detrend import Retrend
from forewave.prepare.log import Exponential
from forewave.prepare.pipeline import Prepared


def prediction_interval(prepared: Prepared, blend: Blend, paths: Floats, level: float) -> Floats:
    """The rows lower and upper, in the data's units and oldest first."""
    from scipy.special import stdtrit

    with np.errstate(over="ignore", invalid="ignore"):  # the band of a diverging model may be endless
        middle = blend.average(paths)
        errors = forecast_errors(prepared, blend, len(middle))
        # Filled points fit too well, so they are not counted as evidence.
        errors = errors / np.sqrt(1 - prepared.filled.mean())
        reach = stdtrit(blend.freedom, 0.5 + level / 200) * np.where(np.isnan(errors), np.inf, errors)
        band = prepared.restore_band(np.array([middle - reach, middle, middle + reach]))
    return prepared.turned(band[::2])


def forecast_errors(prepared: Prepared, model: Model, n: int, differences: Sequence[int] = ()) -> Floats:
    """The SD of the forecast's errors, in the units that the model saw but with all differences undone."""
    errors = model.standard_errors(n, (*prepared.differences, *differences))
    values, scale, undone = prepared.series.y, 1.0, 0
    for inverse in reversed(prepared.inverses):
        if isinstance(inverse, Exponential):  # a trend under a later log is in other units
            break
        if isinstance(inverse, Retrend):
            lags = (*prepared.differences[: len(prepared.differences) - undone], *differences)
            errors = np.hypot(errors, trend_errors(inverse, prepared.turned(values), n, undone, lags) / scale)
            scale *= inverse.scale
        values, undone = inverse.fit(values), undone + len(inverse.differences)
    return errors
