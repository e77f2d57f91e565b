"""Finding the tones in a record: add spectral peaks one at a time, refine them jointly, and prune.

Every change must lower one cost, the misfit of tones in AR noise plus a charge for each parameter.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from forewave.arrays import Floats, rms
from forewave.linear.factor import factorize
from forewave.linear.lagged import Lagged
from forewave.models.tone_guesses import chirp, fundamental, strongest
from forewave.models.tones import DAMPING, FREQUENCY, SWEEP, Shape, Target, Tone, ToneFit
from forewave.progress import report

MOST_TONES = 32
MOST_HARMONICS = 64
ROWS_A_COEFFICIENT = 14  # of the noise: on a short record, the leftover of a fit only looks coloured
ROUNDING = 1e-24  # a variance of standardized values that is no more than their rounding

# Charges, in ln N. A frequency is known to N^-3/2, so it costs three where an amplitude costs one (Djuric, 1996).
_RATE = {FREQUENCY: 3.0, DAMPING: 1.0, SWEEP: 3.0}
_LINE = 2.0
_OVERTONE = 1.0
_WAVEFORM = 4.0
_SKIPPED = 0.3
_TERMS = (0.0, 1.0, 3.0, 6.0)

_FEW_CYCLES = 300  # points; a curved trend may swallow a slow wave here, so a level is tried too
_SEARCH_ROWS = 8192
_FINAL_CELLS = 3_000_000
_NOISE_ORDER = 8
_NOISE_ROWS = 65_536
_UNIT_ROOT = {1: 14.0, 2: 21.0, 3: 28.0}  # the 5% points of the statistic, by the powers fitted
_PATIENCE = 3
_SMOOTH = 0.03  # the share of its size that the filter leaves of noise
_PRUNING_EFFORT = 130  # tones refined; data that needs more is not made of tones, and is not worth the wait
# Noise that AR would predict to better than this share of its size is really more tones. A faint white floor
# keeps the filter from explaining them away.
_FLOOR = 1e-5


def find_tones(values: Floats, zero: float, known: Shape | None = None) -> ToneFit:
    """The cheapest description of standardized values. It may have no tones.

    `zero` is where the data's own zero lies: a fit with no terms is one of the values less that. A shape that is
    `known` from the earlier values is only refined.
    """
    target = Target.sampled(values, _SEARCH_ROWS)
    if known:
        fit = _recoloured(_coloured(ToneFit(target, Shape(len(values), max(1, known.terms), known.tones))))
    else:
        fit = _search(ToneFit(target, Shape(len(values), 3)))
        if fit.shape.tones and (fit.shape.terms > 1 or len(fit.target.ar)) and len(values) < _FEW_CYCLES:
            fit = min(fit, _search(ToneFit(target, Shape(len(values), 1))), key=cost)
    if not fit.shape.tones:
        return fit
    fit = _wandering(fit)
    if fit.shape.terms == 1:  # a level that is only noise would be most of the error, once tones have decayed
        about_zero = ToneFit(replace(fit.target, values=values - zero), replace(fit.shape, terms=0))
        fit = min(fit, about_zero.refined(most=2), key=cost)
    rows = Target.sampled(values, max(_SEARCH_ROWS, _FINAL_CELLS // fit.shape.parameters)).times
    # Real data is never quite tones, and there the last digits would take many steps for no gain.
    return ToneFit(replace(fit.target, times=rows), fit.shape).refined(1e-3, most=2 if len(fit.target.ar) else 12)


def _search(fit: ToneFit) -> ToneFit:
    fit, fullest = _peaks(fit)
    if fit.target.ar.sum() > 0.5:  # red noise fills the list of peaks, but a first-order filter notches out nothing
        flattened = ToneFit(replace(fit.target, ar=np.ones(1), floor=0.0), fit.shape)
        fit, fullest = min((fit, fullest), _peaks(flattened), key=lambda stages: cost(stages[0]))
    return _pruned(_grown(_recoloured(min(fit, _as_waveform(fullest), key=cost))))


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
    variance = fit.variance + target.floor
    # Dividing by the spare rows corrects the optimism of a short record.
    misfit = rows * math.log(max(variance * rows / spare, ROUNDING)) - (rows - spare)
    return misfit + math.log(rows) * (charge(fit.shape) + order) - 2 * min(order, 1) * math.log(target.share)


def _price(fit: ToneFit) -> float:
    """The rise in the sum of squares that costs as much as one charge."""
    return math.log(len(fit.errors)) * max(fit.variance + fit.target.floor, ROUNDING)


def _with(fit: ToneFit, *tones: Tone) -> ToneFit:
    return ToneFit(fit.target, replace(fit.shape, tones=tones)).refined()


def _with_next(fit: ToneFit) -> ToneFit:
    """One more tone: the strongest peak of the whitened leftover, or a chirp if that is stronger.

    Refining many tones is costly, so a fit that has many takes several peaks at once.
    """
    report(len(fit.shape.tones) / MOST_TONES)
    white = replace(fit.target, values=fit.leftover, times=np.arange(fit.shape.count)).white
    found = len(fit.shape.tones)
    tones, gain = strongest(white, min(max(1, found // 3), MOST_TONES - found))
    if found < 3 and (swept := chirp(white))[1] > gain:
        tones = [swept[0]]
    return _with(fit, *fit.shape.tones, *tones)


def _has_room(fit: ToneFit) -> bool:
    # Tones can mimic any smooth curve, which takes long and forecasts nothing.
    most = MOST_TONES if fit.target.share > _SMOOTH else MOST_TONES // 2
    return len(fit.shape.tones) < most and fit.variance > ROUNDING and cost(fit) < math.inf


def _peaks(fit: ToneFit) -> tuple[ToneFit, ToneFit]:
    """Add tones under a fixed filter, since one fitted to the noise would notch out those not yet found.

    Returns the stage that costs least with its noise coloured, and the last stage.
    """
    best = coloured = _coloured(fit)
    waited = 0
    while waited < _PATIENCE and _has_room(coloured):
        more = _with_next(fit)
        if cost(more) >= cost(fit):
            break
        fit, coloured = more, _coloured(more)
        best, waited = (coloured, 0) if cost(coloured) < cost(best) else (best, waited + 1)
    return best, fit


def _coloured(fit: ToneFit) -> ToneFit:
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


def _wandering(fit: ToneFit) -> ToneFit:
    """Give red noise a root at 1, unless Dickey and Fuller's test rejects that: a fitted curve hides wandering."""
    if fit.target.ar.sum() < 0.5 or fit.variance <= ROUNDING:
        return fit
    noise = fit.leftover[-_NOISE_ROWS:] / rms(fit.leftover)
    ar, of_changes = _filter(noise, fit)[0], _filter(np.diff(noise), fit)[0]
    if len(noise) * (1 - ar.sum()) > _UNIT_ROOT[fit.shape.terms] * (1 - of_changes.sum()):
        return fit
    fit = ToneFit(replace(fit.target, ar=with_unit_root(of_changes)), fit.shape).refined()
    while (terms := fit.shape.terms) > 1 and fit.support([terms - 1]) < _price(fit):  # the trend was wandering too
        fit = ToneFit(fit.target, replace(fit.shape, terms=terms - 1))
    return fit


def with_unit_root(ar: Floats) -> Floats:
    """The coefficients for values whose differences have these."""
    return -np.convolve([1.0, -1.0], np.append(1.0, -ar))[1:]


@lru_cache(maxsize=1)
def _dither(count: int) -> Floats:
    return np.random.default_rng(count).standard_normal(count)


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
    if np.count_nonzero(multiples) < 3 or np.mean(multiples > 0) < 1.5 * 2 * math.pi / count / frequency:  # chance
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
    price = _OVERTONE * _price(fit)
    kept = [k for row, k in enumerate(tone.harmonics) if fit.support(_columns(shape, row)) > price]
    tone = replace(tone, harmonics=tuple(kept) or tone.harmonics[:1])
    return ToneFit(fit.target, replace(shape, tones=(tone, *others)))


def _columns(shape: Shape, line: int) -> list[int]:
    return [shape.terms + line, shape.terms + len(shape.lines) + line]


class _Part(NamedTuple):
    name: object
    columns: list[int]
    charge: float
    without: Shape


def _parts(shape: Shape) -> Iterator[_Part]:
    """What a shape could do without: its highest power, a tone, or a tone's damping or sweep."""
    count, terms = shape.count, shape.terms
    if terms > 1:
        yield _Part(terms, [terms - 1], _TERMS[terms] - _TERMS[terms - 1], Shape(count, terms - 1, shape.tones))
    for column, (index, rate) in enumerate(shape.free, shape.parameters - len(shape.free)):
        tones = list(shape.tones)
        if rate == FREQUENCY:
            columns = [
                column for line in range(len(shape.lines))[shape.span(index)] for column in _columns(shape, line)
            ]
            saving = _tone_charge(tones.pop(index))
        else:
            tones[index], columns, saving = tones[index].without(rate), [column], _RATE[rate]
        yield _Part((len(shape.tones), index, rate), columns, saving, Shape(count, terms, tuple(tones)))


def _steadied(fit: ToneFit) -> ToneFit:
    """Without the dampings that plainly do not pay, if there are too many to try one by one."""
    shape, tones = fit.shape, list(fit.shape.tones)
    if len(tones) <= 2 * _PATIENCE:
        return fit
    for column, (index, rate) in enumerate(shape.free, shape.parameters - len(shape.free)):
        if rate == DAMPING and fit.support([column]) < _RATE[rate] * _price(fit):
            tones[index] = tones[index].without(rate)
    return _with(fit, *tones)


def _pruned(fit: ToneFit) -> ToneFit:
    """Drop the parts that do not pay, weakest first. Wald's estimate only says which are worth a trial."""
    kept: set[object] = set()
    fit = min(fit, _steadied(fit), key=cost)
    effort, most = 0, _PRUNING_EFFORT // (1 if fit.target.share > _SMOOTH else 2)
    while len(kept) < _PATIENCE and (effort := effort + len(fit.shape.tones)) < most:
        worth = [(fit.support(part.columns) / part.charge, part) for part in _parts(fit.shape) if part.name not in kept]
        support, part = min(worth, key=lambda entry: entry[0], default=(math.inf, None))
        # Coloured noise may take over the work of a part, which the estimate does not foresee.
        if part is None or support > _price(fit) * (3.0 if len(fit.target.ar) else 1.2):
            break
        report(1 - len(fit.shape.tones) / MOST_TONES)
        trial = ToneFit(fit.target, part.without).refined()
        trial = _recoloured(trial) if len(fit.target.ar) and len(part.columns) > 1 else trial
        if cost(trial) <= cost(fit):
            fit = trial
        else:
            kept.add(part.name)
    return fit
