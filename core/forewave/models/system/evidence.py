"""What the data says without a model, to hold a model against: the measured response, and cross-correlations."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from forewave.arrays import Floats, standardize
from forewave.diagnostics.correlation import acf
from forewave.linalg.products import lag_products
from forewave.linalg.roots import Roots

_SEGMENTS = 4  # that fit into the record without overlap; with it there are seven
_LONGEST_SEGMENT = 16_384
_PER_DECADE = 60
_NORMAL_99 = 2.5758293035489


@dataclass(frozen=True, eq=False)
class MeasuredResponse:
    frequencies: Floats
    response: Roots
    coherence: Floats


@dataclass(frozen=True, eq=False)
class CrossCorrelation:
    """Of the errors with the input so many `lags` before. If they are independent, 99% lie within `band` of zero."""

    lags: Floats
    values: Floats
    band: float


def measured_response(u: Floats, y: Floats, step: float) -> MeasuredResponse:
    """The H1 estimate and the coherence, by Welch's method. Neighbouring frequencies are pooled on a log scale."""
    size = min(max(len(y) // _SEGMENTS, 2), _LONGEST_SEGMENT)
    (u, _, u_scale), (y, _, y_scale) = standardize(u), standardize(y)
    window = np.sin(np.pi * np.arange(size) / size) ** 2
    segments = (sliding_window_view(values, size)[:: size // 2] for values in (u, y))
    inputs, outputs = (fft.rfft((rows - rows.mean(axis=1, keepdims=True)) * window)[:, 1:] for rows in segments)
    bins = np.arange(1, size // 2 + 1)
    starts = np.unique(np.floor(_PER_DECADE * np.log10(bins)), return_index=True)[1]
    products = (np.abs(inputs) ** 2, np.abs(outputs) ** 2, inputs.conj() * outputs)
    uu, yy, uy = (np.add.reduceat(product.sum(axis=0), starts) for product in products)
    frequencies = np.add.reduceat(bins, starts) / np.diff(starts, append=len(bins)) / (size * step)
    kept = (uu > 1e-20 * uu.max()) & (np.abs(uy) > 0)
    uu, yy, uy = uu[kept], yy[kept], uy[kept]
    return MeasuredResponse(frequencies[kept], y_scale / u_scale * uy / uu, np.abs(uy) ** 2 / (uu * yy))


def cross_correlation(errors: Floats, u: Floats, lags: int) -> CrossCorrelation:
    """NaN marks an error that is left out. The band allows for the colour of both (Ljung, 1999, section 16.6)."""
    known, scaled = ~np.isnan(errors), np.zeros(len(errors))
    scaled[known], inputs = standardize(errors[known])[0], standardize(u)[0]
    size = math.sqrt(float(scaled @ scaled) * float(inputs @ inputs)) or 1.0
    values = lag_products(scaled, np.pad(inputs, lags), 2 * lags + 1) / size
    overlap = 1 + 2 * float(acf(errors, lags) @ acf(u, lags))
    return CrossCorrelation(
        np.arange(-lags, lags + 1.0), values, _NORMAL_99 * math.sqrt(max(overlap, 0.1) / known.sum())
    )
