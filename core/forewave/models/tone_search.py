"""Finding the tones in a record: add spectral peaks one at a time, refine them jointly, and prune.

Every change must lower one cost, the misfit of tones in AR noise plus a charge for each parameter.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from forewave.arrays import Floats
from forewave.linear.factor import factorize
from forewave.linear.lagged import Lagged
from forewave.models.tone_guesses import chirp, fundamental, strongest
from forewave.models.tones import DAMPING, FREQUENCY, SWEEP, Shape, Target, Tone, ToneFit
from forewave.progress import report

MOST_TONES = 16
MOST_HARMONICS = 64
ROUNDING = 1e-24  # a variance of standardized values that is no more than their rounding

# Charges, in ln N. A frequency is known to N^-3/2, so it costs three where an amplitude costs one (Djuric, 1996).
_RATE = {FREQUENCY: 3.0, DAMPING: 1.0, SWEEP: 3.0}
_LINE = 2.0
_OVERTONE = 1.0
_WAVEFORM = 4.0
_SKIPPED = 0.3
_TERMS = (0.0, 1.0, 3.0, 6.0)

_SEARCH_ROWS = 8192
_FINAL_CELLS = 3_000_000
_NOISE_ORDER = 8
_PATIENCE = 3
# Noise that AR predicts better than this is really more tones, so AR gets no further credit for it.
_LEAST_SHARE = 1e-2


def find_tones(values: Floats, zero: float) -> ToneFit:
    """The cheapest description of standardized values. It may have no tones.

    `zero` is where the data's own zero lies. A fit with no terms is one of the values less that.
    """
    fit = ToneFit(Target.sampled(values, _SEARCH_ROWS), Shape(len(values), 3))
    fit, fullest = _peaks(fit)
    fit = min(fit, _as_waveform(fullest), key=cost)
    fit = _pruned(_grown(_recoloured(fit)))
    if not fit.shape.tones:
        return fit
    if fit.shape.terms == 1:  # a level that is only noise would be most of the error, once tones have decayed
        about_zero = ToneFit(replace(fit.target, values=values - zero), replace(fit.shape, terms=0))
        fit = min(fit, about_zero.refined(most=2), key=cost)
    rows = Target.sampled(values, max(_SEARCH_ROWS, _FINAL_CELLS // fit.shape.parameters)).times
    return ToneFit(replace(fit.target, times=rows), fit.shape).refined(tolerance=1e-3)


def charge(shape: Shape) -> float:
    return _TERMS[shape.terms] + sum(map(_tone_charge, shape.tones))


def _tone_charge(tone: Tone) -> float:
    overtones, top = len(tone.harmonics) - 1, tone.harmonics[-1]
    # Any frequencies are near some multiples of a low one, so naming the multiples has a price too.
    naming = _WAVEFORM + _SKIPPED * (top - overtones - 1) if top > 1 else 0.0
    return _LINE + _OVERTONE * overtones + naming + sum(_RATE[rate] for rate in tone.free)


def cost(fit: ToneFit) -> float:
    target, rows = fit.target, len(fit.errors)
    order = len(target.ar)
    spare = rows - fit.shape.parameters - order
    if spare < rows / 3:
        return math.inf
    variance = fit.variance * max(1.0, _LEAST_SHARE / target.share) ** 2
    # Dividing by the spare rows corrects the optimism of a short record.
    misfit = rows * math.log(max(variance * rows / spare, ROUNDING)) - (rows - spare)
    return misfit + math.log(rows) * (charge(fit.shape) + order) - 2 * min(order, 1) * math.log(target.share)


def _with(fit: ToneFit, *tones: Tone) -> ToneFit:
    return ToneFit(fit.target, replace(fit.shape, tones=tones)).refined()


def _with_next(fit: ToneFit) -> ToneFit:
    """One more tone: the strongest peak of the whitened leftover, or a chirp if that is stronger."""
    report(len(fit.shape.tones) / MOST_TONES)
    everywhere = replace(fit.target, values=fit.leftover, times=np.arange(fit.shape.count))
    tone, gain = strongest(everywhere.white)
    if len(fit.shape.tones) < 3:
        tone, gain = max((tone, gain), chirp(everywhere.white), key=lambda guess: guess[1])
    return _with(fit, *fit.shape.tones, tone)


def _has_room(fit: ToneFit) -> bool:
    return len(fit.shape.tones) < MOST_TONES and fit.variance > ROUNDING and cost(fit) < math.inf


def _peaks(fit: ToneFit) -> tuple[ToneFit, ToneFit]:
    """Add tones as if the noise were white, since a noise filter would notch out those not yet found.

    Returns the stage that costs least with its noise coloured, and the last stage.
    """
    best, waited = _coloured(fit), 0
    while waited < _PATIENCE and _has_room(fit):
        more = _with_next(fit)
        if cost(more) >= cost(fit):
            break
        fit, coloured = more, _coloured(more)
        best, waited = (coloured, 0) if cost(coloured) < cost(best) else (best, waited + 1)
    return best, fit


def _coloured(fit: ToneFit) -> ToneFit:
    """The same shape, in the AR noise that its leftover shows."""
    leftover = fit.leftover[-8 * _SEARCH_ROWS :]
    size = math.sqrt(leftover @ leftover / len(leftover))
    ar, share = np.zeros(0), 1.0
    if size**2 > ROUNDING:
        highest = max(1, min(_NOISE_ORDER, len(leftover) // 8))
        factor = factorize([Lagged.autoregression(leftover / size, centred=False)], highest)
        rss, rows = np.maximum(factor.nested_rss(), ROUNDING), len(fit.errors)
        if order := int(np.argmin(rows * np.log(rss) + math.log(rows) * np.arange(highest + 1))):
            ar, share = factor.lowered(order).solve().weights, math.sqrt(rss[order] / rss[0])
    if not len(ar) and not len(fit.target.ar):
        return fit
    return ToneFit(replace(fit.target, ar=ar, share=share), fit.shape)


def _recoloured(fit: ToneFit) -> ToneFit:
    return min(fit, _coloured(fit), key=cost).refined()


def _grown(fit: ToneFit) -> ToneFit:
    """Add the tones that stand above coloured noise."""
    while len(fit.target.ar) and _has_room(fit):
        more = _recoloured(_with_next(fit))
        if cost(more) >= cost(fit):
            break
        fit = more
    return fit


def _as_waveform(fit: ToneFit) -> ToneFit:
    """Tie the tones that are harmonics of one frequency together, and add harmonics while they pay."""
    tones, count = fit.shape.tones, fit.shape.count
    frequency, multiples = fundamental(np.array([tone.rates[FREQUENCY] for tone in tones]), count)
    if np.count_nonzero(multiples) < 3:
        return fit
    others = [tone for tone, multiple in zip(tones, multiples, strict=True) if not multiple]
    # Sharp edges have harmonics beyond half the sampling rate. They fold back, and matter unless they coincide.
    folded = np.abs(np.angle(np.exp(1j * frequency * np.arange(MOST_HARMONICS + 1))))
    usable = [k for k in range(1, len(folded)) if np.abs(folded[:k] - folded[k]).min() > math.pi / count]
    tone, best, top = Tone((frequency, 0.0, 0.0)), None, max(4, int(multiples.max()))
    while True:
        harmonics = tuple(k for k in usable if k <= top)[: count // 4]
        trial = _with(fit, replace(tone, harmonics=harmonics), *others)
        if best and cost(_thinned(trial)) >= cost(best):
            break
        best, tone = _thinned(trial), trial.shape.tones[0]
        if top >= MOST_HARMONICS:
            break
        top *= 2
    # Tones that were folded harmonics are spare now, and only pruning shows what the waveform is worth.
    return _pruned(_recoloured(best))


def _thinned(fit: ToneFit) -> ToneFit:
    """Without the first tone's harmonics that do not pay."""
    shape, (tone, *others) = fit.shape, fit.shape.tones
    price = _OVERTONE * math.log(len(fit.errors)) * max(fit.variance, ROUNDING)
    kept = [k for row, k in enumerate(tone.harmonics) if fit.support(_columns(shape, row)) > price]
    tone = replace(tone, harmonics=tuple(kept) or tone.harmonics[:1])
    return ToneFit(fit.target, replace(shape, tones=(tone, *others)))


def _columns(shape: Shape, line: int) -> list[int]:
    return [shape.terms + line, shape.terms + len(shape.lines) + line]


def _simpler(shape: Shape) -> Iterator[tuple[object, Shape, list[int]]]:
    """Each shape with one part less: a name for that part, the shape, and the part's parameters."""
    if shape.terms > 1:
        yield shape.terms, replace(shape, terms=shape.terms - 1), [shape.terms - 1]
    linear = shape.parameters - len(shape.free)
    for column, (index, rate) in enumerate(shape.free, linear):
        tones = list(shape.tones)
        if rate == FREQUENCY:
            lines = range(len(shape.lines))[shape.span(index)]
            del tones[index]
            columns = [column for line in lines for column in _columns(shape, line)]
        else:
            tones[index], columns = tones[index].without(rate), [column]
        yield (len(shape.tones), index, rate), replace(shape, tones=tuple(tones)), columns


def _pruned(fit: ToneFit) -> ToneFit:
    """Drop the parts that do not pay, weakest first. Wald's estimate only says which are worth a trial."""
    kept: set[object] = set()
    while True:
        price = math.log(len(fit.errors)) * max(fit.variance, ROUNDING)
        worth = [
            (fit.support(columns) / (price * (charge(fit.shape) - charge(shape))), part, shape)
            for part, shape, columns in _simpler(fit.shape)
            if part not in kept
        ]
        # Coloured noise may take over the work of a part, which the estimate does not foresee.
        doubt = 3.0 if len(fit.target.ar) else 1.2
        ratio, part, shape = min(worth, key=lambda entry: entry[0], default=(doubt, None, fit.shape))
        if ratio >= doubt:
            return fit
        report(1 - len(shape.tones) / MOST_TONES)
        trial = ToneFit(fit.target, shape).refined()
        trial = _recoloured(trial) if len(fit.target.ar) else trial
        if cost(trial) <= cost(fit):
            fit = trial
        else:
            kept.add(part)
