"""From a back-test to the calibration of a band."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.intervals.calibration import Calibration, calibrate
from forewave.intervals.prediction import covariates
from forewave.intervals.rolling import Rolling
from forewave.linalg.threads import one_thread
from forewave.models.model import Blend
from forewave.progress import tracked
from forewave.transforms.pipeline import Prepared

_FEWEST = 4  # points to test on
_EVERY = 3  # origins that share one fit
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
    rolling, blends, formulas = Rolling.of(history, n, spare), [], []
    for index, past in enumerate(tracked(rolling.pasts)):
        if index % _EVERY == 0:
            try:
                earlier = refit(past.values)
            except ForewaveError:  # too few values
                return Calibration()
            formula = earlier.standard_errors(past, rolling.reach, differences)
        blends.append((Blend.equal([earlier]), earlier.forecast(past, rolling.reach)[None]))
        formulas.append(formula)
    return calibration_from(rolling, blends, np.array(formulas), blend, differences, trust)


@one_thread()
@np.errstate(all="ignore")
def calibration_from(
    rolling: Rolling,
    blends: Sequence[tuple[Blend, Floats]],
    formulas: Floats,
    final: Blend,
    differences: Sequence[int],
    trust: float,
    period: int = 1,
) -> Calibration:
    """Each origin has a blend with its members' forecasts, and a row of `formulas`: its standard errors."""
    latest = final.standard_errors(rolling.history, rolling.reach, differences)
    if not (latest > 0).all():  # an exact fit
        return Calibration()
    errors = rolling.errors(np.array([blend.average(paths) for blend, paths in blends]), differences)
    rows = [covariates(past, paths, b.weights, period) for (b, paths), past in zip(blends, rolling.pasts, strict=True)]
    known = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    ratios = errors / (np.fmax(formulas, _LEAST_FORMULA * latest) if trust else latest)
    return replace(calibrate(ratios, rolling.origins, known, trust), period=period)
