"""What the inputs can show of a plant (Ljung, 1999, chapter 13)."""

import numpy as np
from numpy.polynomial.polynomial import polyval

from forewave.arrays import Floats
from forewave.models.system.estimate import Estimate
from forewave.models.system.noise import Colour
from forewave.models.system.regression import lagged

LAGS = 32
_FAINT = 1e-6  # of the strongest direction's power: the rounding of an input that was written to three digits
_WEAK = 0.01  # of an input's mean power
_SEEN = 100.0  # the record's energy over the noise's, at which a gain is known to a tenth


def excitation(u: Floats) -> int | None:
    """The order of persistent excitation: 0 for a constant, 1 for a ramp, 2 for each sinusoid. None if it is full.

    It is the rank of the input's lags. They spread geometrically, so that slow sinusoids count as well as fast ones.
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


def unexcited(estimate: Estimate) -> list[int]:
    """The inputs for which most of the model's response lies at frequencies that they hardly hold."""
    fit, found = estimate.fit, []
    angles = np.geomspace(1 / len(fit.record.y), np.pi, 1000)

    def power(polynomial: Floats) -> Floats:
        return np.asarray(np.abs(polyval(np.exp(1j * angles), polynomial)) ** 2)

    for index, (u, b) in enumerate(zip(fit.record.u, fit.b, strict=True)):
        colour, gain = Colour.of(u - u.mean()), power(b) / power(fit.a)
        density = np.prod(1 - colour.reflections**2) / power(colour.polynomial)
        blind = (density < _WEAK) & (len(u) * u.var() * density * gain < _SEEN * estimate.loss)
        if 2 * (angles * gain) @ blind > angles @ gain:
            found.append(index)
    return found


def _rank(rows: Floats) -> int:
    powers = np.linalg.eigvalsh(rows @ rows.T)
    return int(np.count_nonzero(powers > _FAINT * powers[-1]))
