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


def rms(values: NDArray[Any]) -> float:
    """The root mean square; 0 for no values."""
    norm = blas.dznrm2 if np.iscomplexobj(values) else blas.dnrm2
    return float(norm(values)) / math.sqrt(len(values)) if len(values) else 0.0


def centre(values: NDArray[Any]) -> Any:
    """The mean, real or complex, and exact for constant data."""
    if np.iscomplexobj(values):
        return complex(centre(values.real), centre(values.imag))
    return float(min(max(values.mean(), values.min()), values.max()))


def parts(values: NDArray[Any]) -> list[Floats]:
    """The real and the imaginary part of complex values; real values alone."""
    return [values.real, values.imag] if np.iscomplexobj(values) else [values]


def deviation(values: NDArray[Any]) -> float:
    """The standard deviation, with divisor N."""
    return rms(values - centre(values))


def standardize(values: NDArray[Any], *, centred: bool = True) -> tuple[NDArray[Any], Any, float]:
    """Return z, offset and scale, with values = offset + scale z. A power of two scales without rounding."""
    offset = centre(values) if centred else 0.0
    z = values - offset
    size = np.abs(z).max() if np.iscomplexobj(z) else max(z.max(), -z.min())
    scale = math.ldexp(1.0, math.frexp(size)[1] - 1)
    z /= scale
    return z, offset, scale
