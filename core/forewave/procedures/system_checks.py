"""Holding a plant against its data: the measured frequency response, and what the residuals still owe to an input."""

import math
from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from forewave.arrays import Floats, standardize
from forewave.diagnostics.correlation import acf
from forewave.diagnostics.residuals import Residuals
from forewave.linalg.products import lag_products
from forewave.linalg.roots import Roots
from forewave.models.system.responses import Response
from forewave.procedures.system_result import SystemResult

_SEGMENTS = 4  # that fit into the record without overlap; with it there are seven
_LONGEST_SEGMENT = 16_384
_PER_DECADE = 60
_NORMAL_99 = 2.5758293035489
_LAGS = 25
_FEWEST = 8  # residuals that a test needs
_CHANCE = 0.08  # the share of lags beyond a 99% band that is no evidence yet, as neighbours are correlated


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
    inputs, outputs = (scipy.fft.rfft((rows - rows.mean(axis=1, keepdims=True)) * window)[:, 1:] for rows in segments)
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


def measured(result: SystemResult, index: int) -> tuple[Response, Response, Response]:
    """The magnitude in dB, the phase in degrees and the coherence, from the data less the other inputs' effects.

    A delay would lower the coherence of short segments, so it is taken out first and put back in the phase.
    """
    history, plant = result.prepared.history, result.plant
    u, others = history.inputs[:, : len(history)], plant.b.copy()
    others[index] = 0.0
    y = history.values - replace(plant, b=others, constant=0.0).simulate(u)
    delay = min(int(plant.delays[index]), len(y) // 2)
    found = measured_response(u[index, : len(y) - delay], y[delay:], result.step)
    x, unknown = found.frequencies, np.full(len(found.frequencies), np.nan)
    phase = np.degrees(np.angle(found.response)) - 360 * x * delay * result.step
    # A measured phase is known only to whole turns, so it takes the turn nearest to the model's.
    phase += 360 * np.nan_to_num(np.round((result.frequency_response(x, index)[1].values - phase) / 360))
    curves = 20 * np.log10(np.abs(found.response)), phase, found.coherence
    return Response(x, curves[0], unknown), Response(x, curves[1], unknown), Response(x, curves[2], unknown)


def cross(result: SystemResult, index: int) -> CrossCorrelation | None:
    """Of the simulation errors with an input; None where they are rounding errors, or too few."""
    residuals, history = Residuals(result.prepared, result.model), result.prepared.history
    if residuals.exact or len(residuals.sample) < _FEWEST:
        return None
    lags = min(max(_LAGS, 2 * result.plant.b.shape[1]), len(history) // 4)
    return cross_correlation(residuals.with_gaps, history.inputs[index, : len(history)], lags)


def verdict(found: CrossCorrelation | None, name: str) -> str:
    if found is None:
        return "There is nothing to test: the fit is exact, or there are too few residuals."
    beyond = np.abs(found.values) > found.band
    later, earlier = (beyond[part].mean() > _CHANCE for part in (found.lags >= 0, found.lags < 0))
    if later or np.abs(found.values[found.lags >= 0]).max() > 1.5 * found.band:
        return f"The residuals still follow {name}: try a higher order, or another delay."
    if earlier:
        return f"{name} follows the residuals, which is a sign of feedback from the output."
    return f"The residuals look independent of {name}: the model has caught its effect."
