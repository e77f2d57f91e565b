"""What a fitted trend adds to a forecast's error."""

from collections.abc import Sequence

import numpy as np

from forewave.arrays import Floats
from forewave.linalg.recursion import integrate, recurse
from forewave.models.ar.burg import Burg
from forewave.models.ar.order import best_fit
from forewave.transforms.detrend import Retrend

_HIGHEST = 20


def trend_errors(
    trend: Retrend, left: Floats, shock: float, n: int, differenced: int, differences: Sequence[int]
) -> Floats:
    """The SD that it adds, given what it `left` in the direction of prediction, once `differences` are undone.

    The coefficients are those of ordinary least squares in noise that a stable AR model describes. The model's own
    constant already answers for the level, and for one more power each time that `left` is `differenced`.
    That noise has no larger shocks than the model's own, `shock`: Burg's method misses clean sinusoids.
    """
    past, future = trend.jacobians(n)
    if past.shape[1] <= 1 + differenced:
        return np.zeros(n)
    noise = best_fit(left, _HIGHEST, Burg)
    basis, triangle = np.linalg.qr(past)
    ahead = future @ np.linalg.pinv(triangle)
    own = slice(1 + differenced, None)
    shocks = np.array([recurse(noise.ar, column[::-1]) for column in basis.T[own]])
    # The model sees the trend's last errors in what is left, and makes up for them while it remembers.
    columns = zip(basis.T[own], ahead.T[own], strict=True)
    gradient = integrate(np.array([new - recurse(noise.ar, np.zeros(n), old) for old, new in columns]), differences)
    return np.asarray(
        min(noise.sigma, shock) * np.sqrt(np.abs(np.einsum("ij,ij->j", gradient, shocks @ shocks.T @ gradient)))
    )
