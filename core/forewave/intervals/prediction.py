"""The prediction interval: where the true future samples will lie."""

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.intervals.calibration import Calibration
from forewave.intervals.trend_errors import trend_errors
from forewave.linalg.recursion import integrate
from forewave.linalg.threads import one_thread
from forewave.models.model import Blend
from forewave.models.runaway import full_swing
from forewave.transforms.detrend import Retrend
from forewave.transforms.log import Exponential
from forewave.transforms.pipeline import Prepared


def prediction_interval(prepared: Prepared, middle: Floats, errors: Floats, df_resid: float, level: float) -> Floats:
    """The rows lower and upper, in the data's units and oldest first, round a forecast as the model gave it."""
    from scipy.special import stdtrit

    with np.errstate(over="ignore", invalid="ignore"):  # the band of a diverging model may be endless
        reach = stdtrit(df_resid, 0.5 + level / 200) * np.where(np.isnan(errors), np.inf, errors)
        if np.iscomplexobj(middle):  # the real and the imaginary part share the error
            reach = reach * ((1 + 1j) / np.sqrt(2))
        band = prepared.restore_band(np.array([middle - reach, middle, middle + reach]), level)
    return prepared.turned(band[::2])


@one_thread()
@np.errstate(over="ignore", invalid="ignore")
def forecast_errors(prepared: Prepared, blend: Blend, paths: Floats, calibration: Calibration) -> Floats:
    """The SD of the errors of the blend of `paths`, in the models' units but with all differences undone."""
    history, n = prepared.history, paths.shape[1]
    formula = blend.standard_errors(history, n, prepared.differences)
    errors = calibration.corrected(formula, covariates(history, blend.average(paths), calibration.period))
    # Fits to the start of a peak diverge, and their errors would widen the band far beyond anything seen or forecast.
    seen = integrate(np.append(history.values, blend.average(paths)), prepared.differences)
    errors = np.fmin(errors, np.maximum(formula, full_swing(seen)))
    values, scale, undone = prepared.series.y, 1.0, 0
    for inverse in reversed(prepared.inverses):
        if isinstance(inverse, Exponential):  # a trend under a later log is in other units
            break
        if isinstance(inverse, Retrend):
            lags = prepared.differences[: len(prepared.differences) - undone]
            added = trend_errors(inverse, prepared.turned(values), errors[0] * scale, n, undone, lags)
            errors, scale = np.hypot(errors, added / scale), scale * inverse.scale
        values, undone = inverse.fit(values), undone + len(inverse.differences)
    # Filled points fit too well, so they are not counted as evidence.
    return np.asarray(errors / np.sqrt(1 - prepared.filled.mean()))


def covariates(history: History, forecast: Floats, period: int) -> dict[str, Floats]:
    """What the noise may follow at each step of a forecast: its level, and the time of day or of the season."""
    n, found = len(forecast), {"level": np.abs(forecast) if np.iscomplexobj(forecast) else forecast}
    if history.axis.is_dates and history.axis.sampling.unit in ("hour", "working hour", "minute", "second"):
        clock = history.since(len(history) - 1).clock(n)[1:]
        found["phase"] = (clock - clock.astype("datetime64[D]")) / np.timedelta64(1, "D")
    elif period > 1:
        found["phase"] = (len(history) + np.arange(n)) % period / period
    return found
