"""Finding the tones in a record: add spectral peaks one at a time, refine them jointly, and prune.

Every change must lower one cost.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forewave.arrays import Floats
from forewave.models.sinusoids.cost import (
    LINE_PENALTY,
    OVERTONE_PENALTY,
    RATE_PENALTY,
    TERMS_PENALTY,
    cost,
    in_colour,
    price_of_penalty,
    recoloured,
    tone_penalty,
    wandering,
)
from forewave.models.sinusoids.guesses import chirp, fundamental, strongest, subspace
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, ROUNDING, SWEEP, Shape, Target, Tone, ToneFit
from forewave.progress import report

MOST_TONES = 32
MOST_HARMONICS = 64
_FEW_CYCLES = 300  # points; a curved trend may swallow a slow wave here, so a level is tried too
SEARCH_ROWS = 8192
_FINAL_CELLS = 3_000_000
_E_FOLDINGS = (-4.0, -1.0, 1.0, 4.0, 16.0)  # over the record
_PATIENCE = 3
_GROWTH_CHI_SQUARE = 8.0
_SMOOTH = 0.1  # the share of its size that the filter leaves of noise; under this, AR does most of the forecasting
_PRUNING_EFFORT = 130  # tones refined; data that needs more is not made of tones, and is not worth the wait


def find_tones(values: Floats, zero: float, known: Shape | None = None) -> ToneFit:
    """The cheapest description of standardized values. It may have no tones.

    `zero` is where the data's own zero lies: a fit with no terms is one of the values less that. A shape that is
    `known` from the earlier values is only refined.
    """
    target = Target.sampled(values, SEARCH_ROWS)
    if known:
        growth = known.growth * bool((known.lines[:, DAMPING] < 0).any())  # only a search may start growth
        fit = recoloured(in_colour(ToneFit(target, Shape(len(values), max(1, known.terms), known.tones, growth))))
    else:
        fit = _search(ToneFit(target, Shape(len(values), 3)))
        if fit.shape.tones and (fit.shape.terms > 1 or len(fit.target.ar)) and len(values) < _FEW_CYCLES:
            fit = min(fit, _search(ToneFit(target, Shape(len(values), 1))), key=cost)
        fit = _with_exponential(_resolved(fit))
    if not fit.shape.tones:
        return fit
    # Real data is never quite tones, and there the last digits would take many steps for no gain.
    fit = on_all_rows(wandering(_growth_tested(fit)), zero)
    return fit.refined(1e-3, most=2 if len(fit.target.ar) else 12)


def on_all_rows(fit: ToneFit, zero: float) -> ToneFit:
    """The fit to as many samples as time allows, and about `zero` if a level does not pay."""
    if fit.shape.terms == 1:  # a level that is only noise would be most of the error, once tones have decayed
        about_zero = ToneFit(replace(fit.target, values=fit.target.values - zero), replace(fit.shape, terms=0))
        fit = min(fit, about_zero, key=cost)
    rows = Target.sampled(fit.target.values, max(SEARCH_ROWS, _FINAL_CELLS // max(1, fit.shape.parameters))).times
    return ToneFit(replace(fit.target, times=rows), fit.shape)


def _search(fit: ToneFit) -> ToneFit:
    fit, fullest = _peaks(fit)
    if fit.target.ar.sum() > 0.5:  # red noise fills the list of peaks, but a first-order filter notches out nothing
        flattened = ToneFit(replace(fit.target, ar=np.ones(1), floor=0.0), fit.shape)
        fit, fullest = min((fit, fullest), _peaks(flattened), key=lambda stages: cost(stages[0]))
    if fit.target.share > _SMOOTH:
        fit = min(fit, _as_waveform(fullest), key=cost)
    return _pruned(_grown(recoloured(fit)))


def _resolved(fit: ToneFit) -> ToneFit:
    """The fit, or one that starts from the signal subspace: peaks taken one at a time go astray among crowded tones."""
    values = fit.target.values
    exact = fit.variance <= ROUNDING and not len(fit.target.ar)  # a noise filter can hide a poor fit
    if exact or len(values) > SEARCH_ROWS or not (tones := subspace(values, MOST_TONES // 2)):
        return fit
    # Among crowded tones, dampings can stand in for errors of frequency, so a start without them is tried too.
    starts = (tuple(tones), tuple(tone.without(DAMPING) for tone in tones))
    shapes = (Shape(len(values), fit.shape.terms, start) for start in starts)
    rival = min((ToneFit(Target(values, fit.target.times), shape).refined(most=15) for shape in shapes), key=cost)
    spare = math.log(len(values)) * (len(tones) + 2 * (LINE_PENALTY + RATE_PENALTY[FREQUENCY]))  # what pruning may save
    return min(fit, _pruned(recoloured(rival)), key=cost) if cost(rival) < cost(fit) + spare else fit


def _with_exponential(fit: ToneFit) -> ToneFit:
    """The fit, or one with an exponential for its parabola and slow waves, which mimic one but then part from it."""
    count, tones = fit.shape.count, fit.shape.tones
    fast = tuple(tone for tone in tones if abs(tone.rates[FREQUENCY]) * count > math.pi or tone.rates[SWEEP])
    if not tones or (fast == tones and fit.shape.terms < 3):
        return fit
    shapes = (Shape(count, 1, (*fast, Tone((0.0, decay / count, 0.0), (DAMPING,)))) for decay in _E_FOLDINGS)
    rival = recoloured(min((ToneFit(fit.target, shape) for shape in shapes), key=cost).refined())
    # In coloured noise a trend's exact form is beyond the data, and the parabola is the tamer guess.
    return fit if fast == tones and len(rival.target.ar) else min(fit, rival, key=cost)


def _growth_tested(fit: ToneFit) -> ToneFit:
    """The fit, with its growing tones made steady unless a back-test on the last quarter bears their growth out.

    A weak tone can grow to fit a beat or a storm at the end of the record, and would then ruin the forecast.
    """
    shape, target = fit.shape, fit.target
    if not (shape.lines[:, DAMPING] < 0).any() or fit.variance <= ROUNDING:
        return fit
    early, late = np.split(target.times, [len(target.times) * 3 // 4])

    def missed(shape: Shape) -> float:
        leftover = ToneFit(replace(target, times=early), shape).refined(most=3).leftover[late]
        return float(leftover @ leftover)

    tones = (tone.without(DAMPING) if tone.rates[DAMPING] < 0 else tone for tone in shape.tones)
    steady = replace(shape, tones=tuple(tone for tone in tones if tone.free), growth=0.0)
    # In coloured noise one slow swing can favour growth by chance, so there it must gain far more.
    needed = 0.5 if len(target.ar) else min(0.5, _GROWTH_CHI_SQUARE / len(late))
    return fit if missed(shape) < (1 - needed) * missed(steady) else ToneFit(target, steady).refined()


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
    best = coloured = in_colour(fit)
    waited = 0
    while waited < _PATIENCE and _has_room(coloured):
        more = _with_next(fit)
        if cost(more) >= cost(fit):
            break
        fit, coloured = more, in_colour(more)
        best, waited = (coloured, 0) if cost(coloured) < cost(best) else (best, waited + 1)
    return best, fit


def _grown(fit: ToneFit) -> ToneFit:
    """Add the tones that stand above coloured noise."""
    while len(fit.target.ar) and _has_room(fit):
        more = recoloured(_with_next(fit))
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
    return _pruned(recoloured(best))


def _thinned(fit: ToneFit) -> ToneFit:
    """Without the first tone's harmonics that do not pay."""
    shape, (tone, *others) = fit.shape, fit.shape.tones
    price = OVERTONE_PENALTY * price_of_penalty(fit)
    kept = [k for row, k in enumerate(tone.harmonics) if fit.support(_columns(shape, row)) > price]
    tone = replace(tone, harmonics=tuple(kept) or tone.harmonics[:1])
    return ToneFit(fit.target, replace(shape, tones=(tone, *others)))


def _columns(shape: Shape, line: int) -> list[int]:
    return [shape.terms + line, shape.terms + len(shape.lines) + line]


class _Part(NamedTuple):
    name: object
    columns: list[int]
    penalty: float
    without: Shape


def _parts(shape: Shape) -> Iterator[_Part]:
    """What a shape could do without: its highest power, a tone, or a tone's damping or sweep."""
    count, terms = shape.count, shape.terms
    if terms > 1:
        yield _Part(
            terms, [terms - 1], TERMS_PENALTY[terms] - TERMS_PENALTY[terms - 1], Shape(count, terms - 1, shape.tones)
        )
    for column, (index, rate) in enumerate(shape.free, shape.parameters - len(shape.free)):
        tones = list(shape.tones)
        if rate == tones[index].free[0]:
            columns = [
                column for line in range(len(shape.lines))[shape.span(index)] for column in _columns(shape, line)
            ]
            saving = tone_penalty(tones.pop(index))
        else:
            tones[index], columns, saving = tones[index].without(rate), [column], RATE_PENALTY[rate]
        yield _Part((len(shape.tones), index, rate), columns, saving, Shape(count, terms, tuple(tones)))


def _steadied(fit: ToneFit) -> ToneFit:
    """Without the dampings that plainly do not pay, if there are too many to try one by one."""
    shape, tones = fit.shape, list(fit.shape.tones)
    if len(tones) <= 2 * _PATIENCE:
        return fit
    for column, (index, rate) in enumerate(shape.free, shape.parameters - len(shape.free)):
        if (
            rate == DAMPING
            and FREQUENCY in tones[index].free
            and fit.support([column]) < RATE_PENALTY[rate] * price_of_penalty(fit)
        ):
            tones[index] = tones[index].without(rate)
    return _with(fit, *tones)


def _pruned(fit: ToneFit) -> ToneFit:
    """Drop the parts that do not pay, weakest first. Wald's estimate only says which are worth a trial."""
    kept: set[object] = set()
    fit = min(fit, _steadied(fit), key=cost)
    effort, most = 0, _PRUNING_EFFORT // (1 if fit.target.share > _SMOOTH else 4)
    while len(kept) < _PATIENCE and (effort := effort + max(len(fit.shape.tones), len(fit.shape.lines) // 2)) < most:
        worth = [
            (fit.support(part.columns) / part.penalty, part) for part in _parts(fit.shape) if part.name not in kept
        ]
        support, part = min(worth, key=lambda entry: entry[0], default=(math.inf, None))
        # Coloured noise may take over the work of a part, which the estimate does not foresee.
        if part is None or support > price_of_penalty(fit) * (3.0 if len(fit.target.ar) else 1.2):
            break
        report(1 - len(fit.shape.tones) / MOST_TONES)
        trial = ToneFit(fit.target, part.without).refined()
        trial = recoloured(trial) if len(fit.target.ar) and len(part.columns) > 1 else trial
        if cost(trial) <= cost(fit):
            fit = trial
        else:
            kept.add(part.name)
    return fit
