"""What Auto found, in the axis' units and in words."""

import math

from forewave.arrays import deviation, rms
from forewave.data.axis import Axis
from forewave.ensemble.candidates import LAST_VALUE, MEAN
from forewave.models.model import Blend
from forewave.models.modes.component import Component
from forewave.models.sinusoids.model import MENDED, Sinusoids
from forewave.wording import counted, listed

_NAMED = 5
_LEADING = 0.5
_PLAIN = {MEAN: "White noise: the forecast is the mean", LAST_VALUE: "A random walk: the forecast is the last value"}


def components_on(model: Sinusoids, axis: Axis, backward: bool) -> tuple[Component, ...]:
    """The model's components with t in the axis' step unit, from the oldest processed point on."""
    step, last = axis.step, len(model.values) - 1
    found = [part.reversed(last) for part in model.components] if backward else model.components
    return tuple(part.per(step) for part in found)


def sentence(blend: Blend, axis: Axis, backward: bool, period: int) -> str:
    """Such as "3 sinusoids, periods 20.0, 9.09 and 8.13; noise 10%". The heaviest model comes first."""
    lead, spread = blend.models[0], deviation(blend.values)
    if not spread:
        return "A constant"
    if len(blend.models) == 1 and (plain := _PLAIN.get(lead.label.removesuffix(MENDED))):
        return plain if rms(lead.residuals) > 1e-9 * spread else "A constant"
    if isinstance(lead, Sinusoids) and blend.weights[0] >= _LEADING:
        parts, noise = [_sinusoids(lead, axis, backward)], rms(lead.noise.values)
    else:
        parts, noise = [_blend(blend)], rms(blend.residuals)
        parts += [f"a season of {period:,} points"] if period > 1 else []
    share = 100 * noise / spread
    return "; ".join([*parts, f"noise {share:.{0 if share > 0.95 else 1}f}%" if share > 0.05 else "no noise"])


def _sinusoids(model: Sinusoids, axis: Axis, backward: bool) -> str:
    parts = components_on(model, axis, backward)
    if not (found := [part for part in parts if part.frequency]):
        change, time = "decay" if parts[0].damping > 0 else "growth", _three_figures(1 / abs(parts[0].damping))
        return f"Exponential {change}, time constant {time}{_unit(axis)}"
    trend = " on a trend" if model.shape.terms > 1 or len(found) < len(parts) else ""
    kind = "damped " if all(part.damping > 0 for part in found) else ""
    kind = "swept " if all(part.sweep for part in found) else kind
    periods = [_three_figures(part.period) for part in found[:_NAMED]]
    words = f"{counted(len(found), kind + 'sinusoid')}{trend}, "
    if len(model.shape.tones) == 1 and found[1:]:
        period = 2 * math.pi / abs(model.shape.tones[0].rates[0]) * axis.step
        return f"{words}harmonics of period {_three_figures(period)}{_unit(axis)}"
    if len(found) > _NAMED:
        return f"{words}the strongest with periods {listed(periods)}{_unit(axis)}"
    return (
        f"{words}{'first ' if kind == 'swept ' else ''}period{'s' if found[1:] else ''} {listed(periods)}{_unit(axis)}"
    )


def _blend(blend: Blend) -> str:
    lead, others = blend.models[0].label, len(blend.models) - 1
    return f"{lead} ({blend.weights[0]:.0%}), blended with {counted(others, 'other')}" if others else lead


def _three_figures(number: float) -> str:
    return f"{number:,.0f}" if 999.5 <= number < 1e6 else f"{number:#.3g}".removesuffix(".")


def _unit(axis: Axis) -> str:
    """A calendar's units are words, which take a plural."""
    return f" {axis.step_unit}{'s' if axis.sampling.unit else ''}" if axis.step_unit else ""
