"""Holding a plant against its data: the measured frequency response, and what the residuals still owe to an input."""

from dataclasses import replace

import numpy as np

from forewave.diagnostics.residuals import Residuals
from forewave.models.system.evidence import CrossCorrelation, cross_correlation, measured_response
from forewave.models.system.responses import Response
from forewave.procedures.system_result import SystemResult

_LAGS = 25
_FEWEST = 8  # residuals that a test needs
_CHANCE = 0.08  # the share of lags beyond a 99% band that is no evidence yet, as neighbours are correlated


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
