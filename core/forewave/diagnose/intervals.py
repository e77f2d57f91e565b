"""The prediction interval: where the true future samples will lie."""

import numpy as np

from forewave.arrays import Floats
from forewave.models.model import Blend
from forewave.prepare.pipeline import Prepared


def prediction_interval(prepared: Prepared, blend: Blend, paths: Floats, level: float) -> Floats:
    """The rows lower and upper, in the data's units and oldest first."""
    from scipy.special import stdtrit

    with np.errstate(over="ignore", invalid="ignore"):  # the band of a diverging model may be endless
        middle = blend.average(paths)
        errors = blend.standard_errors(len(middle), prepared.differences)
        # Filled points fit too well, so they are not counted as evidence.
        errors = errors / np.sqrt(1 - prepared.filled.mean())
        reach = stdtrit(blend.freedom, 0.5 + level / 200) * np.where(np.isnan(errors), np.inf, errors)
        band = prepared.restore_band(np.array([middle - reach, middle, middle + reach]))
    return prepared.turned(band[::2])
