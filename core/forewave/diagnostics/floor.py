"""Whether data shows that it cannot go below zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Floats, standardize
from forewave.linalg.factor import factorize
from forewave.linalg.lagged import Lagged

_RESTING = 3  # exact zeros
_LOCAL = 5  # points in the mean that gives the local level
_BENDS = 1.5  # times less variance: chance does not give the blend so much
_FEWEST = 20  # points to fit that blend to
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
    squares = _scatter(y) ** 2
    level /= np.exp(np.log(level).mean())  # with a geometric mean of 1, the likelihoods differ by these sums alone
    return bool(min(np.sum(squares / level), np.sum(squares / level**2)) < squares.sum())


def _scatter(y: Floats) -> Floats:
    """Each value less the mean of its four neighbours, or less their least-squares blend where the data bends.

    A season's own curve would otherwise pass for scatter, as large in its troughs as at its peaks.
    """
    near, far = y[1:-3] + y[3:-1], y[:-4] + y[4:]
    plain = y[2:-2] - (near + far) / 4
    neighbours = np.column_stack([near, far, np.ones(len(near))])
    fitted = plain - neighbours @ np.linalg.lstsq(neighbours, plain)[0]
    return np.asarray(fitted if len(y) >= _FEWEST and _BENDS * (fitted @ fitted) < plain @ plain else plain)


def _is_exact(y: Floats) -> bool:
    z = standardize(y)[0]
    rss = factorize([Lagged.autoregression(z, True)], min(_EXACT_ORDER, (len(y) - 3) // 3)).nested_rss()
    return bool(rss[-1] <= _EXACT**2 * (z @ z))
