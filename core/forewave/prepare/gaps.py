"""Filling gaps."""

import numpy as np

from forewave.arrays import Floats


def fill_gaps(y: Floats) -> Floats:
    known = ~np.isnan(y)
    return np.interp(np.arange(len(y)), np.flatnonzero(known), y[known])
