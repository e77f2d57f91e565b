"""Finding drop-outs: runs of zeros, or of a stuck value, that the signal around them would not make by itself."""

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Floats, Ints
from forewave.progress import tracked
from forewave.restoration.clipping import clip_levels
from forewave.restoration.runs import lengths, runs_of

_NEAR = 32  # samples on each side that show how the signal moves
_WIDE = 256  # and the least that show whether it often rests
_JUMP = 6  # times the median step
_CHUNK = 1 << 15


def resolution(y: Floats) -> float:
    """The step of quantised data, which is the least difference between neighbours; 0 if it hardly ever moves."""
    least, moves = np.inf, 0
    for start in range(0, len(y), 8 * _CHUNK):
        steps = np.abs(np.diff(y[start : start + 8 * _CHUNK]))
        steps = steps[steps > 0]
        least, moves = min(least, steps.min(initial=np.inf)), moves + len(steps)
    return float(least) if moves > max(8, len(y) / 50) else 0.0


def find_dropouts(y: Floats, threshold: float) -> Ints:
    """The runs. One must be as unlikely as a Gaussian value of `threshold` SDs, given how often its neighbours repeat.

    Silence at either end of the record is no drop-out.
    """
    same = y[1:] == y[:-1]
    zeros, flat = runs_of(y == 0), runs_of(same)
    flat[:, 1] += 1
    runs = np.concatenate([zeros, flat[(lengths(flat) > 2) & (y[flat[:, 0]] != 0)]])
    runs = runs[(runs[:, 0] > 0) & (runs[:, 1] < len(y))]
    if not len(runs):
        return runs
    quantum, resting = resolution(y), np.zeros((2, len(y)), np.int32)  # running counts of repeats, and of zeros
    np.cumsum([same, y[1:] == 0], axis=1, out=resting[:, 1:])
    limits = (np.fmin.reduce(y), np.fmax.reduce(y), *clip_levels(y))
    found = [
        _judged(y, runs[start : start + _CHUNK], resting, quantum, limits, threshold)
        for start in tracked(range(0, len(runs), _CHUNK))
    ]
    runs = np.concatenate(found)
    return runs[np.argsort(runs[:, 0])]


def _judged(
    y: Floats, runs: Ints, resting: NDArray[np.int32], quantum: float, limits: tuple[float, ...], threshold: float
) -> Ints:
    (starts, stops), sizes = runs.T, lengths(runs)
    value = y[starts]
    enters, leaves = np.nan_to_num(np.abs([value - y[starts - 1], y[stops] - value]))
    sides = np.stack([starts[:, None] - np.arange(1, _NEAR + 2), stops[:, None] + np.arange(_NEAR + 1)], axis=1)
    steps = np.nan_to_num(np.abs(np.diff(y.take(sides, mode="wrap")))).reshape(len(runs), -1)
    jump = _JUMP * np.maximum(np.median(steps, axis=1), quantum)
    repeats = (np.count_nonzero(steps == 0, axis=1) + 0.5) / (2 * _NEAR + 1)
    # A held value may be any value. Zeros must also hit that one, which is no likelier than a repeat.
    unlikely = -2 * (sizes - (value != 0)) * np.log(repeats) > threshold**2
    # A run at the least or the greatest value is a floor or a clipped peak, unless the signal jumps there.
    abrupt = np.maximum(enters, leaves) > np.where(np.isin(value, limits), jump, 2.5 * quantum)
    reach = np.maximum(4 * sizes, _WIDE)
    first, last = np.maximum(starts - reach, 0), np.minimum(stops + reach, len(y) - 1)
    rare, rare_zero = 3 * (resting[:, last] - resting[:, first] - sizes) < last - first - sizes
    stray_zero = (value == 0) & (np.minimum(enters, leaves) > jump * threshold / 3)
    held = (value != 0) & (enters <= jump)  # the first sample of a held value is a true one
    return np.asarray(np.column_stack([starts + held, stops])[(rare_zero & stray_zero) | (rare & unlikely & abrupt)])
