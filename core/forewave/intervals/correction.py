"""From a back-test to the calibration of a band."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats, deviation
from forewave.errors import ForewaveError
from forewave.intervals.calibration import Calibration, calibrate
from forewave.intervals.prediction import covariates
from forewave.intervals.rolling import Rolling, Trial
from forewave.linalg.threads import one_thread
from forewave.models.model import Blend, Model
from forewave.progress import tracked
from forewave.transforms.pipeline import Prepared

_FEWEST = 4  # points to test on
_EVERY = 3  # origins that share one fit
_EXACT = 1e-11
_LEAST_FORMULA = 0.2  # of the final one; a model of a silent start has no errors to scale by


@one_thread()
@np.errstate(all="ignore")
def refit_calibration(
    prepared: Prepared, blend: Blend, n: int, refit: Callable[[Floats], Blend], trust: float = 1.0
) -> Calibration:
    """That of linear models whose orders are settled. `refit` estimates them again from the first values."""
    history, differences = prepared.history, prepared.differences
    memory = max(len(part.ar) + len(part.ma) for _, part in blend.linear_parts())
    # The fits keep rows to spare, unless the errors are all there is to go on.
    spare = max((len(history) - 2 * memory) // 2, 0 if trust else len(history) // 8)
    if min(spare, len(history) // 3) < _FEWEST:
        return Calibration()
    rolling, forecasts, formulas = Rolling.of(history, n, spare), [], []
    for index, past in enumerate(tracked(rolling.pasts)):
        if index % _EVERY == 0:
            try:
                earlier = refit(past.values)
            except ForewaveError:  # too few values
                return Calibration()
            formula = earlier.standard_errors(past, rolling.reach, differences)
        forecasts.append(earlier.forecast(past, rolling.reach))
        formulas.append(formula)
    return _calibration(rolling, np.array(forecasts), np.array(formulas), blend, differences, trust, 1)


@one_thread()
@np.errstate(all="ignore")
def trial_calibration(rolling: Rolling, trial: Trial, final: Model, lags: Sequence[int], period: int) -> Calibration:
    """That of the `final` model, from a back-test that has been run. `lags` are those of the differences to undo."""
    pairs = zip(trial.models, rolling.pasts, strict=True)
    formulas = np.array([model.standard_errors(past, rolling.reach, lags) for model, past in pairs])
    return _calibration(rolling, trial.forecasts, formulas, final, lags, 1.0, period)


def _calibration(
    rolling: Rolling, forecasts: Floats, formulas: Floats, final: Model, lags: Sequence[int], trust: float, period: int
) -> Calibration:
    """Each origin has a row of `forecasts`, and one of `formulas`, their standard errors."""
    latest = final.standard_errors(rolling.history, rolling.reach, lags)
    if not (latest > _EXACT * deviation(rolling.history.values)).all():
        return Calibration()
    # A formula that only gives a shape must give the same one at every origin.
    ratios = rolling.errors(forecasts, lags) / (np.fmax(formulas, _LEAST_FORMULA * latest) if trust else latest)
    rows = [covariates(past, forecast, period) for past, forecast in zip(rolling.pasts, forecasts, strict=True)]
    known = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return replace(calibrate(ratios, rolling.origins, known, trust), period=period)
