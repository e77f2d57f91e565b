"""Array types, and statistics that hold at any scale: the square of 1e170 overflows, and of 1e-170 vanishes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
XValues = NDArray[Any]  # float64, or datetime64[us] on a calendar

EPS = float(np.finfo(float).eps)


def rms(values: Floats) -> float:
    """The root mean square; 0 for no values."""
    return float(blas.dnrm2(values)) / math.sqrt(len(values)) if len(values) else 0.0


def centre(values: Floats) -> float:
    """The mean, exact for constant data."""
    return float(min(max(values.mean(), values.min()), values.max()))


def deviation(values: Floats) -> float:
    """The standard deviation, with divisor N."""
    return rms(values - centre(values))


def standardize(values: Floats, *, centred: bool = True) -> tuple[Floats, float, float]:
    """Return z, offset and scale, with values = offset + scale z. A power of two scales without rounding."""
    offset = centre(values) if centred else 0.0
    z = values - offset
    scale = math.ldexp(1.0, math.frexp(max(z.max(), -z.min()))[1] - 1)
    z /= scale
    return z, offset, scale
