"""What a description by tones costs: the misfit in AR noise, plus a penalty for each parameter."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from forewave.arrays import Floats, rms
from forewave.linalg.factor import factorize
from forewave.linalg.lagged import Lagged
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, ROUNDING, SWEEP, Shape, Target, Tone, ToneFit

ROWS_A_COEFFICIENT = 14  # of the noise: on a short record, the leftover of a fit only looks coloured

# Charges, in ln N. A frequency is known to N^-3/2, so it costs three where an amplitude costs one (Djuric, 1996).
RATE_PENALTY = {FREQUENCY: 3.0, DAMPING: 1.0, SWEEP: 3.0}
LINE_PENALTY = 2.0
OVERTONE_PENALTY = 1.0
_WAVEFORM = 4.0
_SKIPPED = 0.3
TERMS_PENALTY = (0.0, 1.0, 3.0, 6.0)

_NOISE_ORDER = 8
_NOISE_ROWS = 65_536
_UNIT_ROOT = {1: 14.0, 2: 21.0, 3: 28.0}  # the 5% points of the statistic, by the powers fitted
# Noise that AR would predict to better than this share of its size is really more tones. A faint white floor
# keeps the filter from explaining them away.
_FLOOR = 1e-5


def penalty(shape: Shape) -> float:
    return TERMS_PENALTY[shape.terms] + sum(map(tone_penalty, shape.tones))


def tone_penalty(tone: Tone) -> float:
    overtones, top = len(tone.harmonics) - 1, tone.harmonics[-1]
    # Any frequencies are near some multiples of a low one, so naming the multiples has a price too.
    naming = _WAVEFORM + _SKIPPED * (top - overtones - 1) if top > 1 else 0.0
    return LINE_PENALTY + OVERTONE_PENALTY * overtones + naming + sum(RATE_PENALTY[rate] for rate in tone.free)


def cost(fit: ToneFit) -> float:
    target, rows = fit.target, len(fit.errors)
    order = len(target.ar)
    spare = rows - fit.shape.parameters - order
    if spare < rows / 3:
        return math.inf
    variance = fit.variance + target.floor
    # Dividing by the spare rows corrects the optimism of a short record.
    misfit = rows * math.log(max(variance * rows / spare, ROUNDING)) - (rows - spare)
    return misfit + math.log(rows) * (penalty(fit.shape) + order) - 2 * min(order, 1) * math.log(target.share)


def price_of_penalty(fit: ToneFit) -> float:
    """The rise in the sum of squares that costs as much as one unit of penalty."""
    return math.log(len(fit.errors)) * max(fit.variance + fit.target.floor, ROUNDING)


def in_colour(fit: ToneFit) -> ToneFit:
    """The same shape, in the AR noise that its leftover shows."""
    leftover = fit.leftover[-_NOISE_ROWS:]
    size = rms(leftover)
    if size**2 > ROUNDING:
        ar, share = _filter(leftover / size + _FLOOR * _dither(len(leftover)), fit)
        if len(ar):
            floor = (_FLOOR * size) ** 2 * float(1 + ar @ ar)
            return ToneFit(replace(fit.target, ar=ar, share=share, floor=floor), fit.shape)
    return ToneFit(Target(fit.target.values, fit.target.times), fit.shape) if len(fit.target.ar) else fit


def _filter(noise: Floats, fit: ToneFit) -> tuple[Floats, float]:
    """The AR coefficients that MDL chooses, and the share of the noise's size that they leave."""
    rows = len(fit.errors)
    if (highest := min(_NOISE_ORDER, (rows - fit.shape.parameters) // ROWS_A_COEFFICIENT)) > 0:
        factor = factorize([Lagged.autoregression(noise, centred=False)], highest)
        rss = factor.nested_rss() + ROUNDING
        if order := int(np.argmin(rows * np.log(rss) + math.log(rows) * np.arange(highest + 1))):
            return factor.lowered(order).solve().weights, math.sqrt(rss[order] / rss[0])
    return np.zeros(0), 1.0


def reverts(count: int, ar: Floats, of_changes: Floats, powers: int) -> bool:
    """Dickey and Fuller's test against a root at 1, from AR models of values less so many `powers`, and of changes."""
    return bool(count * (1 - ar.sum()) > _UNIT_ROOT[powers] * (1 - of_changes.sum()))


def wandering(fit: ToneFit) -> ToneFit:
    """Give red noise a root at 1, unless Dickey and Fuller's test rejects that: a fitted curve hides wandering."""
    if fit.target.ar.sum() < 0.5 or fit.variance <= ROUNDING:
        return fit
    noise = fit.leftover[-_NOISE_ROWS:] / rms(fit.leftover)
    ar, of_changes = _filter(noise, fit)[0], _filter(np.diff(noise), fit)[0]
    if reverts(len(noise), ar, of_changes, fit.shape.terms):
        return fit
    fit = ToneFit(replace(fit.target, ar=with_unit_root(of_changes)), fit.shape).refined()
    # The trend may have been wandering too.
    while (terms := fit.shape.terms) > 1 and fit.support([terms - 1]) < price_of_penalty(fit):
        fit = ToneFit(fit.target, replace(fit.shape, terms=terms - 1))
    return fit


def with_unit_root(ar: Floats) -> Floats:
    """The coefficients for values whose differences have these."""
    return -np.convolve([1.0, -1.0], np.append(1.0, -ar))[1:]


@lru_cache(maxsize=1)
def _dither(count: int) -> Floats:
    return np.random.default_rng(count).standard_normal(count)


def recoloured(fit: ToneFit) -> ToneFit:
    return min(fit, in_colour(fit), key=cost).refined()
