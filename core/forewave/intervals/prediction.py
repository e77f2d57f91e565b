"""The prediction interval: where the true future samples will lie."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats
from forewave.intervals.trend_errors import stable_autoregression, trend_errors
from forewave.linalg.threads import one_thread
from forewave.models.arma.model import ArmaModel
from forewave.models.model import Blend, Model
from forewave.transforms.detrend import Retrend
from forewave.transforms.log import Exponential
from forewave.transforms.pipeline import Prepared


@one_thread()
def prediction_interval(prepared: Prepared, blend: Blend, paths: Floats, level: float) -> Floats:
    """The rows lower and upper, in the data's units and oldest first."""
    from scipy.special import stdtrit

    with np.errstate(over="ignore", invalid="ignore"):  # the band of a diverging model may be endless
        middle = blend.average(paths)
        errors = forecast_errors(prepared, blend, len(middle))
        errors = np.maximum(errors, _summed_floor(prepared, blend.models[0], len(middle)))
        # Filled points fit too well, so they are not counted as evidence.
        errors = errors / np.sqrt(1 - prepared.filled.mean())
        reach = stdtrit(blend.df_resid, 0.5 + level / 200) * np.where(np.isnan(errors), np.inf, errors)
        band = prepared.restore_band(np.array([middle - reach, middle, middle + reach]))
    return prepared.turned(band[::2])


def _summed_floor(prepared: Prepared, model: Model, n: int) -> Floats | float:
    """An AR model's errors, for a non-seasonal ARMA model of differences that has both poles and zeros.

    A pole and a zero to spare can notch the spectrum at frequency 0 by chance, and the band would then stop growing.
    """
    mixed = isinstance(model, ArmaModel) and all(model.order) and model.order == (len(model.ar), len(model.ma))
    if not (mixed and prepared.differences):
        return 0.0
    return forecast_errors(prepared, stable_autoregression(model.values), n)


def forecast_errors(prepared: Prepared, model: Model, n: int, differences: Sequence[int] = ()) -> Floats:
    """The SD of the forecast's errors, in the units that the model saw but with all differences undone."""
    errors = model.standard_errors(n, (*prepared.differences, *differences))
    values, scale, undone = prepared.series.y, 1.0, 0
    for inverse in reversed(prepared.inverses):
        if isinstance(inverse, Exponential):  # a trend under a later log is in other units
            break
        if isinstance(inverse, Retrend):
            lags = (*prepared.differences[: len(prepared.differences) - undone], *differences)
            added = trend_errors(inverse, prepared.turned(values), errors[0] * scale, n, undone, lags)
            errors, scale = np.hypot(errors, added / scale), scale * inverse.scale
        values, undone = inverse.fit(values), undone + len(inverse.differences)
    return errors
