"""Finding the modes of a free decay: ESPRIT's poles and the peaks of the leftover, refined together and pruned.

Every change must lower the one cost of `ModeFit`.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from forewave.models.modes.design import exponents
from forewave.models.modes.fit import FAINT, ModeFit
from forewave.models.modes.starts import esprit, matched, overlap, peaks
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, Tone

_EXPLAINED = 0.03  # modes that leave only this share of the variance, and that white, need no rival
_SLIGHT = 2.0  # e-foldings over the record
_TOLERANCE = 1e-2  # of a line's energy
_CANCELLING = 30.0  # the most that a mode's energy counts for, in multiples of its support
_OVERLAP = 0.05  # the squared correlation of two modes
_ONE_PEAK = 0.5  # two like lines that overlap more have no dip of 3 dB between them
_ONE_SHAPE = 0.9  # the modal assurance criterion (Allemang and Brown, 1982)
_NEGLIGIBLE = 3e-5  # of the record's energy
_CLUSTERED = 3  # minor modes
_PLAIN = 4  # noise of no higher order than this shows no misfit
SURE = 10.0  # times its price: a mode with less support may be coloured noise
_RED = 0.7  # the whitening filter's gain at frequency 0
_LOWEST_BINS = 5
_MOST_CELLS = 4_000_000  # samples of modes that are written out at once
_PATIENCE = 2  # stages that bring no gain
_cost = attrgetter("cost")


def search(fit: ModeFit) -> ModeFit:
    """The modes of a record, with the held ones of `fit`."""
    for starts in _starts(fit):
        more = _with(fit, starts or fit.peaks)
        if more.joint.variance < _EXPLAINED * fit.joint.variance and _leaves_plain_noise(more):
            plain = settled(more.recoloured)
            if len(plain.tones) <= len(more.tones) and not _may_split(plain):
                return plain
    return settled(_grown(fit, more))


def _grown(fit: ModeFit, more: ModeFit) -> ModeFit:
    """Add modes as if the noise were white, since a filter fitted to the leftover would notch out those not yet found.

    `more` is the first stage after `fit`. Returns the stage that costs least with its noise coloured.
    """
    best, waited = fit.recoloured, 0
    while more.cost < fit.cost - 1:
        fit = more
        best, waited = (fit.recoloured, 0) if fit.recoloured.cost < best.cost else (best, waited + (not _fades(fit)))
        more = _with(fit, fit.peaks) if waited < _PATIENCE else fit
    return best.refined()


def _fades(fit: ModeFit) -> bool:
    """Noise is as strong late as early, so a leftover that dies away holds more modes."""
    early, _, late = (np.var(part) for part in np.array_split(fit.leftover, 3, axis=1))
    return bool(early >= 3 * late)


def _leaves_plain_noise(fit: ModeFit) -> bool:
    """White noise, or a steady one whose colour is too smooth to hide a mode."""
    noise = fit.recoloured
    return not noise.coloured or (not _fades(fit) and all(colour.is_smooth for colour in noise.colours))


def _may_split(fit: ModeFit) -> bool:
    """Whether a line may be two. One mode in their place leaves t^2 exp(s t), which hardly shows as a peak.

    The errors are already orthogonal to exp(s t) and t exp(s t), so only the rest of it counts (Rao's score test).
    """
    if not 0 < (count := fit.shape.count) * len(fit.tones) <= _MOST_CELLS:
        return True
    powers, waves = (np.arange(count) / count) ** np.arange(5)[:, None], fit.shape.phasors(np.arange(count))
    moments = ((waves.real**2 + waves.imag**2) @ powers.T)[:, np.add.outer(range(3), range(3))]
    sizes = np.linalg.det(moments) / np.linalg.det(moments[:, :2, :2])
    scores = (np.abs((fit.standardized * powers[2]) @ waves.conj().T) ** 2).sum(axis=0) * 2 / fit.parts
    return bool(np.any(scores > sizes * (2 * len(fit.values) + fit.mode_price / 6)))


def settled(fit: ModeFit) -> ModeFit:
    """Drop and add modes in coloured noise, until neither pays, or more would only add to clusters."""
    if _has_clusters(fit := fit.refined(), SURE):
        return fit
    fit = _pruned(_in_colour(fit) if fit.coloured else fit)
    while not _has_clusters(fit) and (more := next((more for more in _fuller(fit) if more.cost < fit.cost - 1), None)):
        fit = more
    return fit


def _fuller(fit: ModeFit) -> Iterator[ModeFit]:
    """With the peaks of the innovations; then with those of the leftover, which the filter may have notched out."""
    if (more := _with(fit, fit.peaks)) is not fit:
        yield _pruned(_in_colour(more))
    if any(colour.order > 2 and not colour.is_smooth for colour in fit.colours):
        white = ModeFit.of(fit.values, fit.shape)
        more = _with(white, white.peaks, most=3).recoloured
        if (more := _thinned(more.refined(most=3))).cost < fit.cost + fit.mode_price:
            yield _pruned(_in_colour(more))


def with_count(fit: ModeFit, count: int) -> ModeFit:
    """Drop the modes that are missed least, or add the strongest peaks, whether or not that pays."""
    while len(fit.tones) > count:
        weakest = [index for index in np.argsort(fit.supports[1]).tolist() if not is_held(fit, fit.tones[index])]
        fit = min((_without(fit, {index}).refined() for index in weakest[:3]), key=_misfit)
    while len(fit.tones) < count:
        start = peaks(fit.standardized, -1.0, 1)[0]
        fit = fit.reshaped([*fit.tones, _tone(fit, start)]).refined()
    return _in_colour(fit)


def starting_from(fit: ModeFit, frequencies: Sequence[float]) -> ModeFit:
    """The held modes, and one for each frequency: the mode of `fit` whose line covers it, or else a new one."""
    found = [tone for tone in fit.tones if not is_held(fit, tone)]
    gaps = [
        (gap, place, index)
        for place, frequency in enumerate(frequencies)
        for index, tone in enumerate(found)
        if (gap := abs(math.remainder(frequency - _folded(fit, tone), math.tau))) < _reach(fit, tone)
    ]
    pairs: dict[int, int] = {}
    for _, place, index in sorted(gaps):
        if place not in pairs and index not in pairs.values():
            pairs[place] = index
    kept = fit.reshaped([*(tone for tone in fit.tones if is_held(fit, tone)), *(found[i] for i in pairs.values())])
    new = [matched(kept.leftover, frequency) for place, frequency in enumerate(frequencies) if place not in pairs]
    return _in_colour(kept.reshaped([*kept.tones, *(_tone(fit, start) for start in new)]).refined())


def is_held(fit: ModeFit, tone: Tone) -> bool:
    """Its frequency was given. A real exponential's is not free either, but it was found."""
    return FREQUENCY not in tone.free and not (fit.parts == 1 and tone.rates[FREQUENCY] in (0.0, math.pi))


def _folded(fit: ModeFit, tone: Tone) -> float:
    frequency = math.remainder(tone.rates[FREQUENCY], math.tau)
    return abs(frequency) if fit.parts == 1 else frequency


def _reach(fit: ModeFit, tone: Tone) -> float:
    """Half the width of its line."""
    return abs(tone.rates[DAMPING]) + math.pi / fit.shape.count


def _misfit(fit: ModeFit) -> float:
    return fit.joint.variance


def _tone(fit: ModeFit, start: complex) -> Tone:
    """In real data the sine vanishes at frequency 0 and at half the sampling rate, so no fit could move it there."""
    damping = min(max(-start.real, -fit.shape.growth / fit.shape.count), 1.0)
    if fit.parts == 1 and abs(math.sin(start.imag)) < 1e-9:
        return Tone((math.pi * round(start.imag / math.pi), damping, 0.0), (DAMPING,))
    return Tone((start.imag, damping, 0.0))


def _as_exponential(fit: ModeFit, tone: Tone, within: float) -> Tone:
    """Without its sine, if a real mode lies `within` so many half widths of frequency 0 or half the sampling rate."""
    gap = math.remainder(tone.rates[FREQUENCY], math.pi)
    if fit.parts == 2 or FREQUENCY not in tone.free or abs(gap) > within * _reach(fit, tone):
        return tone
    return Tone(
        (math.pi * (abs(_folded(fit, tone)) > 1.5), tone.rates[DAMPING] or 1 / fit.shape.count, 0.0), (DAMPING,)
    )


def _starts(fit: ModeFit) -> Iterator[list[complex]]:
    """ESPRIT's sets of poles, without those that are the baseline or die at once. It cannot allow for held modes."""
    count = fit.shape.count
    if fit.tones or (window := min(count // 2, max(32, min(count // 16, 128)))) < 3:
        yield []
        return
    for found in esprit(fit.values, window):
        yield [s for s in found.tolist() if s.real > -1 and abs(s) > 1 / count][: fit.room]


def _overlaps(fit: ModeFit) -> np.ndarray:
    lines = [complex(-tone.rates[DAMPING], _folded(fit, tone)) for tone in fit.tones]
    return np.array([[overlap(other, line, fit.shape.count) for other in lines] for line in lines])


def _minor(fit: ModeFit) -> np.ndarray:
    """Which modes only mend the shape of a stronger line that they overlap, or hold next to none of the energy."""
    count, overlaps = fit.shape.count, _overlaps(fit)
    # Modes that cancel each other have far more energy, taken singly, than they explain.
    sizes = np.minimum(fit.energies, _CANCELLING * fit.supports[0])
    skirts = (overlaps * (overlaps > _OVERLAP) * (sizes > sizes[:, None])) @ sizes
    energies = (np.abs(fit.amplitudes) ** 2).sum(axis=0) / (4 * np.abs(exponents(fit.shape).real) + 2 / count)
    total = count * fit.values.var(axis=1).sum()
    return np.asarray((fit.supports[0] < _TOLERANCE * skirts) | (energies < _NEGLIGIBLE * total))


def _is_rich(fit: ModeFit) -> bool:
    """Whether real modes leave errors whose colour is rich enough to be a misfit."""
    return fit.parts == 1 and bool(fit.tones) and max(colour.order for colour in fit.colours) > _PLAIN


def _has_clusters(fit: ModeFit, prices: float = 0.0) -> bool:
    """Only those minor modes count whose support is so many times their price."""
    return _is_rich(fit) and bool(np.sum(fit.supports[0][_minor(fit)] > prices * fit.mode_price) >= _CLUSTERED)


def without_clusters(fit: ModeFit) -> ModeFit:
    """A real structure is slightly nonlinear, and a clean record of it is fitted ever better by clusters of modes.

    Where such clusters appear, or several twins that the errors follow, only the modes are kept that matter beyond a
    tolerance. The lines of complex data do come in clusters, as the multiplets of NMR, and are all kept.
    """
    if not _is_rich(fit) or not (_has_clusters(fit) or sum(fit.excess[index] > 1 for index in _twins(fit)) > 1):
        return fit
    fit = _thinned(fit, minor=True)
    while twins := _twins(fit):
        fit = _thinned(_without(fit, twins).recoloured.refined(), minor=True)
    return fit.recoloured.refined()


def _twins(fit: ModeFit) -> set[int]:
    """The weaker of two modes that make one peak and have one shape: a resonance that shifts as it dies away."""
    if not fit.tones:
        return set()
    shapes = fit.unmixed(fit.amplitudes)
    shapes = shapes / np.linalg.norm(shapes, axis=0)
    alike = np.abs(shapes.conj().T @ shapes) ** 2 > _ONE_SHAPE
    twins = alike & (_overlaps(fit) > _ONE_PEAK) & (fit.energies > fit.energies[:, None])
    return {index for index in np.flatnonzero(twins.any(axis=1)).tolist() if not is_held(fit, fit.tones[index])}


def _with(fit: ModeFit, starts: Sequence[complex], most: int = 12) -> ModeFit:
    if not starts:
        return fit
    more = fit.reshaped([*fit.tones, *(_tone(fit, start) for start in starts)])
    return _thinned(more.refined(most=most))


def _without(fit: ModeFit, dropped: set[int]) -> ModeFit:
    return fit.reshaped([tone for index, tone in enumerate(fit.tones) if index not in dropped])


def _in_colour(fit: ModeFit) -> ModeFit:
    return min(fit, fit.recoloured, key=_cost).refined()


def _thinned(fit: ModeFit, *, whole: bool = False, minor: bool = False) -> ModeFit:
    """Without the modes that plainly do not pay. Of two that overlap one goes at a time, as each may hide the other.

    Only in a `whole` fit do large early errors count against a mode: before that, they may be modes not yet found.
    """
    while fit.tones:
        # So near the edge, the sine could only matter with an absurd amplitude.
        if (tones := tuple(_as_exponential(fit, tone, 0.05) for tone in fit.tones)) != fit.tones:
            fit = fit.reshaped(tones).refined()
        supports, poles, dropped = fit.supports[0] / (fit.excess if whole else 1), exponents(fit.shape), set[int]()
        sizes = np.abs(fit.amplitudes).max(axis=0) * np.exp(np.maximum(0, poles.real) * fit.shape.count)
        spurious = sizes < FAINT
        if minor:  # less than a cycle in the record is then the wandering of the baseline
            spurious |= _minor(fit) | (np.abs(poles.imag) * fit.shape.count < math.tau)
        for index in np.argsort(supports).tolist():
            tone = fit.tones[index]
            if (supports[index] < fit.price(tone) or spurious[index]) and not is_held(fit, tone):
                reach = 2 * _reach(fit, tone)
                dropped |= {index} if all(abs(poles[index] - poles[other]) > reach for other in dropped) else set()
        if not dropped:
            break
        fit = _without(fit, dropped).refined()
    return fit


def _simpler(fit: ModeFit) -> Iterator[ModeFit]:
    """The fits with one part less that are worth a trial, the likeliest first."""
    tones = fit.tones
    for index, tone in enumerate(tones):
        if (exponential := _as_exponential(fit, tone, 1.0)) is not tone:
            yield fit.reshaped([*tones[:index], exponential, *tones[index + 1 :]])
    # Coloured noise may take over the work of a mode, which Wald's estimate does not foresee.
    worth = (fit.supports[1] / fit.mode_price if tones else np.zeros(0)).tolist()
    doubtful = [i for i in np.argsort(worth).tolist() if worth[i] < (SURE if fit.coloured else 2)]
    for index in [index for index in doubtful if not is_held(fit, tones[index])][: _PATIENCE + 1]:
        yield _without(fit, {index})


def _pruned(fit: ModeFit) -> ModeFit:
    while True:
        fit = _thinned(fit, whole=True)
        for simpler in _simpler(fit):
            simpler = simpler.refined()
            simpler = _in_colour(simpler) if fit.coloured or simpler.cost < fit.cost else simpler
            if simpler.cost < fit.cost:
                fit = simpler
                break
        else:
            return fit


def without_artefacts(fit: ModeFit) -> ModeFit:
    """A mode at the limit of damping is a spike, and a slow one beside a drift only bends the baseline.

    Drifting noise, such as 1/f, is stronger in the lowest few bins than an autoregression can tell, so there a mode
    must be sure.
    """
    if not fit.tones:
        return fit
    poles, drifting = exponents(fit.shape), fit.shape.terms > fit.parts
    paces = np.hypot(poles.real, [_folded(fit, tone) for tone in fit.tones]) * fit.shape.count
    artefacts = (poles.real <= -1) | (drifting & (paces < _SLIGHT))
    if any(abs(colour.taps.sum()) < _RED for colour in fit.colours):
        artefacts |= (paces < math.tau * _LOWEST_BINS) & (fit.supports[0] < SURE * fit.mode_price)
    dropped = {index for index in np.flatnonzero(artefacts).tolist() if not is_held(fit, fit.tones[index])}
    return without_artefacts(_thinned(_without(fit, dropped).recoloured.refined())) if dropped else fit


def steadied(fit: ModeFit) -> ModeFit:
    """The held modes get no damping unless it is significant.

    A slight one may be only the beat with a neighbour too close to resolve, as in the tides, and would not last. So
    slight dampings stay only if, together, they explain more than the noise that is left.
    """
    errors, slight, tones = np.sqrt(np.abs(fit.rate_covariance.diagonal())).tolist(), [], list(fit.tones)
    for (index, rate), error in zip(fit.shape.free, errors, strict=True):
        if is_held(fit, tone := tones[index]):
            if abs(tone.rates[rate]) < math.sqrt(fit.parameter_price) * error:
                tones[index] = tone.without(DAMPING)
            elif tone.rates[rate] * fit.shape.count < _SLIGHT:
                slight.append(index)
    if tuple(tones) != fit.tones:
        fit = fit.reshaped(tones).refined()
    if not slight:
        return fit
    steady = fit.reshaped(
        [tone.without(DAMPING) if i in slight else tone for i, tone in enumerate(fit.tones)]
    ).refined()
    return steady if steady.leftover.var() < 2 * fit.leftover.var() else fit


def with_least_baseline(fit: ModeFit, zero: np.ndarray) -> ModeFit:
    """Without a drift, and then without a level, where they do not pay. `zero` is each channel's own zero."""
    while terms := fit.shape.terms:
        shape = replace(fit.shape, terms=terms - fit.parts)
        values = fit.values if shape.terms else fit.values - zero[:, None]
        simpler = ModeFit.of(values, shape, fit.colours, fit.axes)
        if simpler.cost >= fit.cost and (simpler := simpler.refined(most=2)).cost >= fit.cost:
            break
        fit = simpler
    return fit
