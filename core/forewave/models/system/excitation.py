"""How many parameters the inputs can tell apart: their order of persistent excitation (Ljung, 1999, section 13.2)."""

import numpy as np

from forewave.arrays import Floats
from forewave.models.system.regression import lagged

LAGS = 32
_FAINT = 1e-6  # of the strongest direction's power: the rounding of an input that was written to three digits


def excitation(u: Floats) -> int | None:
    """The rank of one input's lags: 0 for a constant, 1 for a ramp, 2 for each sinusoid. None if it is full.

    The lags spread geometrically, so that slow sinusoids count as well as fast ones.
    """
    if not np.ptp(u):
        return 0
    lags = np.unique(np.geomspace(1, max(len(u) // 3, 1), LAGS).astype(int)) - 1
    rows = lagged([(u - u[0], range(lag, lag + 1)) for lag in lags.tolist()])
    if np.count_nonzero(np.diff(u)) > len(u) / 2:  # only steps are taken to have stood still before the record
        rows = rows[:, lags[-1] :]
    rank = _rank(rows - rows.mean(axis=1, keepdims=True))
    return rank if rank < len(lags) else None


def independent(u: Floats) -> list[int]:
    """The inputs that are neither constant, nor a linear combination of those before them."""
    kept: list[int] = []
    rows = u - u.mean(axis=1, keepdims=True)
    for index in np.flatnonzero(np.ptp(u, axis=1)).tolist():
        rows[index] /= np.linalg.norm(rows[index])
        if _rank(rows[[*kept, index]]) > len(kept):
            kept.append(index)
    return kept


def _rank(rows: Floats) -> int:
    powers = np.linalg.eigvalsh(rows @ rows.T)
    return int(np.count_nonzero(powers > _FAINT * powers[-1]))
