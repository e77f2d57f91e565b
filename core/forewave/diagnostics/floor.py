"""Whether data shows that it cannot go below zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Floats, standardize
from forewave.linalg.factor import factorize
from forewave.linalg.lagged import Lagged

_RESTING = 3  # exact zeros
_LOCAL = 5  # points in the mean that gives the local level
_EXACT_ORDER = 12
_EXACT = 1e-9  # of the data's own size; files seldom keep more digits


def shows_floor(y: NDArray[Any]) -> bool:
    """Whether y has no negative value, and either rests on 0 or scatters less the nearer it comes to 0.

    Scatter proves nothing where a linear recursion fits exactly, as it does a ramp. Gaps (NaN) are left out.
    """
    if np.iscomplexobj(y):
        return False
    y = y[~np.isnan(y)]
    if (y < 0).any():
        return False
    if np.count_nonzero(y == 0) >= _RESTING:
        return True
    return len(y) > _LOCAL and _scatter_follows_level(y / y.max()) and not _is_exact(y)


def _scatter_follows_level(y: Floats) -> bool:
    """Whether a variance that grows as the level, or as its square, has a higher normal likelihood than a constant."""
    level = np.maximum(np.convolve(y, np.full(_LOCAL, 1 / _LOCAL), "valid"), 1e-100)
    squares = (y[_LOCAL // 2 : -(_LOCAL // 2)] - level) ** 2
    level /= np.exp(np.log(level).mean())  # with a geometric mean of 1, the likelihoods differ by these sums alone
    return bool(min(np.sum(squares / level), np.sum(squares / level**2)) < squares.sum())


def _is_exact(y: Floats) -> bool:
    z = standardize(y)[0]
    rss = factorize([Lagged.autoregression(z, True)], min(_EXACT_ORDER, (len(y) - 3) // 3)).nested_rss()
    return bool(rss[-1] <= _EXACT**2 * (z @ z))
