"""First guesses at each input's delay, which the search then moves."""

from dataclasses import replace
from itertools import product

import numpy as np
import scipy

from forewave.arrays import EPS, Floats
from forewave.linalg.recursion import recurse
from forewave.models.system.estimate import ranked_lags
from forewave.models.system.noise import Colour
from forewave.models.system.regression import Record, Regression, Shape

LONG = 16  # the order of the ARX model that finds the delay
_TIME_CONSTANTS = 20
_PASSES = 3
# In units of one over the time constant: a lag, two unequal and two equal lags, and two resonances.
_POLES = ((-1,), (-1, -3), (-1, -1), (-1 + 1.5j, -1 - 1.5j), (-1 + 4j, -1 - 4j))


def first_delays(record: Record, peaks: list[int]) -> tuple[int, ...]:
    """Each input's delay in a long ARX model, whose lags lie around the peak of the prewhitened cross-correlation."""
    inputs, count = record.u.shape
    order = max(1, min(LONG, count // (6 * (inputs + 1))))
    spans = [range(max(peak - 2 * order, 0), peak + order) for peak in peaks]
    record = replace(record, first=min(max(span.start for span in spans), count // 3))
    fit, delays = Regression(record, Shape(order, tuple(spans)), np.ones(1), True), []
    for index, span in enumerate(spans):
        windows = [range(start, span.stop) for start in span]
        delays.append(ranked_lags(fit, index, span, windows)[0][1].lags[index].start)
    return tuple(delays)


def correlated_lags(u: Floats, y: Floats) -> range:
    """From the first lag near the largest prewhitened cross-correlation (Haugh, 1976) to the last beyond chance."""
    u, y = (Colour.of(values).whitened(values) for values in (u - u.mean(), y - y.mean()))
    size = scipy.fft.next_fast_len(2 * len(y), real=True)
    sums = np.abs(scipy.fft.irfft(scipy.fft.rfft(y, size) * scipy.fft.rfft(u, size).conj(), size)[: len(y) // 3 + 1])
    chance = (np.sqrt(2 * np.log(len(sums))) + 1) * np.sqrt((u @ u) * (y @ y) / len(y))
    if sums.max() <= chance:
        return range(0)
    return range(int(np.argmax(sums >= 0.7 * sums.max())), int(np.flatnonzero(sums > chance)[-1]) + 1)


def step_delays(record: Record) -> tuple[int, ...]:
    """Each input's delay in the best response of order 1 or 2 with dead time, given the others' (backfitting).

    A step is too brief for a correlation: whitened, it is one sample, and the noise outweighs the response to that.
    """
    parts, delays, count = np.zeros(record.u.shape), [0] * len(record.u), len(record.y)
    starts = np.argmax(record.u != record.u[:, :1], axis=1)
    for turn, index in product(range(_PASSES if starts[1:].size else 1), np.argsort(starts).tolist()):
        # At first, each input is judged on the rows before the next one steps.
        stop = count if turn else int(starts[starts > starts[index] + LONG].min(initial=count))
        u, y = record.u[index] - record.u[index, 0], (record.y - parts.sum(axis=0) + parts[index])[:stop]
        coarse = _dead_time(u, y, np.geomspace(0.2, stop, _TIME_CONSTANTS))[0]
        _, delays[index], parts[index] = _dead_time(u, y, coarse * np.geomspace(0.5, 2, _TIME_CONSTANTS))
    return tuple(delays)


def _dead_time(u: Floats, y: Floats, time_constants: Floats) -> tuple[float, int, Floats]:
    """The best time constant and delay, and their response to all of `u`, which may go on after `y`."""
    count, y = len(y), y - y.mean()
    size, lags = scipy.fft.next_fast_len(2 * count, real=True), count // 3 + 1
    spectrum, most, best = scipy.fft.rfft(y, size), -1.0, (1.0, 0, np.zeros(len(u)))
    for time_constant, poles in product(time_constants.tolist(), _POLES):
        response = recurse(-np.poly(np.exp(np.divide(poles, time_constant))).real[1:], u)
        products = scipy.fft.irfft(spectrum * scipy.fft.rfft(response[:count], size).conj(), size)[:lags]
        sums, squares = (np.cumsum(response[:count] ** power)[::-1][:lags] for power in (1, 2))
        weights = products / np.maximum(squares - sums**2 / count, EPS * squares[0]) * (squares > 0)
        delay = int((explained := weights * products).argmax())
        if explained[delay] > most:
            delayed = weights[delay] * np.pad(response, (delay, 0))[: len(u)]
            most, best = explained[delay], (time_constant, delay, delayed)
    return best
