"""From a back-test to the calibration of a band."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats
from forewave.data.history import History
from forewave.intervals.calibration import Calibration, calibrate
from forewave.intervals.prediction import covariates
from forewave.intervals.rolling import Rolling
from forewave.linalg.threads import one_thread
from forewave.models.model import Blend

_LEAST_FORMULA = 0.2  # of the final one; a model of a silent start has no errors to scale by


@one_thread()
@np.errstate(all="ignore")
def calibration_from(
    rolling: Rolling,
    blends: Sequence[tuple[Blend, Floats]],
    formulas: Floats,
    final: Blend,
    differences: Sequence[int],
    *,
    period: int = 1,
    trusted: bool = True,
) -> Calibration:
    """Each origin has a blend with its members' forecasts, and a row of `formulas`: its standard errors."""
    latest = final.standard_errors(rolling.history, rolling.reach, differences)
    if not (latest > 0).all():  # an exact fit
        return Calibration()
    errors = rolling.errors(np.array([blend.average(paths) for blend, paths in blends]), differences)
    rows = [covariates(past, paths, b.weights, period) for (b, paths), past in zip(blends, rolling.pasts, strict=True)]
    known = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    ratios = errors / np.fmax(formulas, _LEAST_FORMULA * latest)
    return replace(calibrate(ratios, known, trusted=trusted), period=period)
