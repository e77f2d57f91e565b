"""Where the free decay starts: after a quiet stretch, the blow itself, or damaged first samples."""

from dataclasses import replace

import numpy as np

from forewave.models.modes.fit import ModeFit
from forewave.models.modes.noise import Samples, colour_of
from forewave.models.modes.search import SURE, is_held
from forewave.models.sinusoids.projection import DAMPING, ROUNDING

LEAST_QUIET = 8  # samples
BLOW = 8  # samples after the first crest in which a recorder's anti-aliasing filter may still ring
_LOUDER = 6.0  # in variance
_STILL = 4e-4  # of the peak's energy
_SUDDEN = 36.0  # in variance
_WORTH = 0.1  # of the energy
GUARD = 16  # samples that may be damaged
_LOCAL = 64  # samples that show how large the errors are near the start
# What skipping a sample costs, in chi-square beyond that of noise: a little if it is quiet, and more if it is damaged.
_QUIET, _DAMAGED = 2.0, 9.0


def after_quiet(values: Samples) -> int:
    """The first crest after a quiet start, by when a blow is surely over; 0 if the start is not quiet.

    The quiet ends at the likeliest change of variance before the peak (Maeda's picker, 1985).
    """
    count = values.shape[1]
    if count < 4 * LEAST_QUIET:
        return 0
    energy = (np.abs(values - values[:, :LEAST_QUIET].mean(axis=1, keepdims=True)) ** 2).sum(axis=0)
    peak = int(energy[: count - 2 * LEAST_QUIET].argmax())
    if peak < LEAST_QUIET:
        return 0
    stop, splits = peak + LEAST_QUIET, np.arange(LEAST_QUIET, peak + 1)
    sums = np.cumsum(energy[:stop] + ROUNDING)
    before, after = sums[splits - 1] / splits, (sums[-1] - sums[splits - 1]) / (stop - splits)
    best = int(np.argmin(splits * np.log(before) + (stop - splits) * np.log(after)))
    if after[best] < _LOUDER * before[best]:
        return 0
    # Away from the baseline, a start is quiet only if it is very still, as before the release of a load.
    away = (np.abs(values[:, :LEAST_QUIET].mean(axis=1) - values.mean(axis=1)) ** 2).sum() > energy[peak] / 16
    if away and before[best] > _STILL * energy[peak]:
        return 0
    rising = energy[splits[best] : peak + 2]
    return int(splits[best] + np.argmax((rising[:-1] >= energy[peak] / 4) & (rising[:-1] >= rising[1:])))


def later_blows(values: Samples, start: int) -> list[int]:
    """Where the values after `start` suddenly defy their own linear prediction, the latest first.

    Those that leave little of the record's energy to fit are not listed.
    """
    part = values[:, start:] - values[:, start:].mean(axis=1, keepdims=True)
    if part.shape[1] < 2 * _LOCAL:
        return []
    surprises = (np.abs([colour_of(row).whiten(row) for row in part]) ** 2).sum(axis=0)
    recent = np.convolve(surprises, np.full(GUARD, 1 / GUARD))[: len(surprises)]
    usual = np.maximum(recent[GUARD - 1 : -_LOCAL - 2], 2 * np.median(surprises))
    places = GUARD + 1 + np.flatnonzero(surprises[GUARD + 1 : -_LOCAL] > _SUDDEN * usual)
    places = places[np.diff(places, prepend=-GUARD) > BLOW]
    left = np.cumsum((np.abs(part) ** 2).sum(axis=0)[::-1])[::-1]
    return [start + place for place in places[left[places] > _WORTH * left[0]][::-1].tolist()]


def is_new_decay(values: Samples, fit: ModeFit, blow: int) -> bool:
    """Whether the modes that were fitted after a `blow` fail before it. After a spike or a step they do not."""
    with np.errstate(over="ignore", invalid="ignore"):
        curve = fit.curve(-BLOW - GUARD - 2, -BLOW - 2)
    errors = values[:, blow - GUARD - 2 : blow - 2] - curve
    missed = np.median((np.abs(errors - errors.mean(axis=1, keepdims=True)) ** 2).sum(axis=0))
    noise, signal = (rows[:, :_LOCAL].var(axis=1).sum() for rows in (fit.leftover, fit.values))
    return bool(fit.tones and missed > max(_LOUDER * noise, _WORTH**2 * signal))


def is_crowded(fit: ModeFit, later: ModeFit) -> bool:
    """Whether a fit has more modes than a `later` one, and not because modes of a firm amplitude have died since."""
    if not 0 < len(later.tones) < len(fit.tones):
        return False
    return bool(np.sum(fit.supports[1] / fit.excess > SURE * fit.mode_price) <= len(later.tones))


def first_explained(values: Samples, fit: ModeFit, start: int) -> tuple[int, float]:
    """From where the modes, fitted from `start` on and traced back, explain the values; and the chi-square of that.

    It is counted from the first sample to `start`.
    """
    variances = (np.abs(fit.leftover[:, :_LOCAL]) ** 2).mean(axis=1, keepdims=True) / fit.parts + 1e-12
    before, numbers = values[:, :start], fit.parts * len(values)
    with np.errstate(over="ignore", invalid="ignore"):  # a fast decay is endless far back
        kept = np.nan_to_num((np.abs(before - fit.curve(-start, 0)) ** 2 / variances).sum(axis=0), nan=np.inf)
        still = (np.abs(before - values[:, :LEAST_QUIET].mean(axis=1, keepdims=True)) ** 2 / variances).sum(axis=0)
        skipped = np.minimum(still + _QUIET * (1 + numbers**0.5), numbers + _DAMAGED * numbers**0.5)
        totals = np.append(0.0, np.cumsum(skipped)) + np.append(np.cumsum(kept[::-1])[::-1], 0.0)
    return int(totals.argmin()), float(totals.min())


def moved(values: Samples, fit: ModeFit, start: int) -> ModeFit:
    """The same modes, on the values from `start` on."""
    shape = replace(fit.shape, count=values.shape[1] - start)
    return ModeFit.of(values[:, start:], shape, fit.colours, fit.axes).refined()


def undamaged(fit: ModeFit) -> tuple[int, ModeFit]:
    """How many first samples cost less to skip than to explain by modes that die at once; and the fit after them."""
    lasting = [tone for tone in fit.tones if tone.rates[DAMPING] * GUARD < 3 or is_held(fit, tone)]
    if fit.shape.count < 4 * GUARD or not lasting:
        return 0, fit
    errors = np.abs(fit.leftover[:, : GUARD + _LOCAL]) ** 2
    variances = errors[:, GUARD:].mean(axis=1, keepdims=True) / fit.parts + 1e-12
    first = errors[:, :GUARD] / variances
    if len(lasting) == len(fit.tones) and first.max() < 3 * _DAMAGED:
        return 0, fit
    later = moved(fit.values, fit.reshaped(lasting), GUARD)
    skipped, cost = first_explained(fit.values, later, GUARD)
    if 0 < skipped < GUARD - 2 and cost < first.sum() + fit.mode_price * (len(fit.tones) - len(lasting)):
        return skipped, moved(fit.values, later, skipped)
    return 0, fit
