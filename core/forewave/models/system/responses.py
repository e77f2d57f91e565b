"""A plant's step, impulse and frequency responses with their standard errors, and the dynamics of its poles."""

import math
from dataclasses import dataclass

import numpy as np

from forewave.arrays import Floats
from forewave.linalg.recursion import impulse
from forewave.models.system.plant import Plant
from forewave.models.uncertainty import horizons, lagged_at

_DECIBELS = 20 / math.log(10)


@dataclass(frozen=True, eq=False)
class Response:
    """Values against a time or a frequency. The errors are one standard deviation, and NaN where there are none."""

    x: Floats
    values: Floats
    errors: Floats


@dataclass(frozen=True)
class Pole:
    """A real pole or a pair, with standard errors. Only a pole that rings has a frequency and a damping ratio."""

    time_constant: float
    time_constant_error: float
    natural_frequency: float | None = None
    natural_frequency_error: float | None = None
    damping_ratio: float | None = None
    damping_ratio_error: float | None = None


def time_response(plant: Plant, index: int, drive: Floats, step: float) -> Response:
    """From rest, to `drive` at one input."""
    count, at = len(drive), horizons(len(drive))
    divided = plant.divided(drive)
    values = np.convolve(divided, plant.b[index])[:count]
    by_b = np.zeros((len(at), *plant.b.shape))
    by_b[:, index] = lagged_at(divided, at, plant.b.shape[1])
    errors = plant.errors(-lagged_at(plant.divided(values), at, plant.order + 1)[:, 1:], by_b)
    return Response(np.asarray(step * np.arange(count)), values, np.interp(np.arange(count), at, errors))


def step_response(plant: Plant, index: int, count: int, step: float) -> Response:
    return time_response(plant, index, np.ones(count), step)


def impulse_response(plant: Plant, index: int, count: int, step: float) -> Response:
    return time_response(plant, index, impulse(count), step)


def frequency_response(plant: Plant, index: int, frequencies: Floats, step: float) -> tuple[Response, Response]:
    """The magnitude in decibels and the unwrapped phase in degrees, at ascending frequencies."""
    turns, delay = -2j * np.pi * step * frequencies, plant.delays[index]
    powers = np.exp(np.outer(turns, np.arange(max(plant.b.shape[1], len(plant.a)))))
    lags, feedback = powers[:, : plant.b.shape[1]], powers[:, : len(plant.a)]
    numerator, denominator = lags @ plant.b[index], feedback @ plant.a
    numerator[numerator == 0] = np.nan
    # The real and imaginary parts of log G are the magnitude and the phase, so its derivatives serve both.
    by_a, by_b = -feedback[:, 1:] / denominator[:, None], np.zeros((len(turns), *plant.b.shape), complex)
    with np.errstate(invalid="ignore"):
        by_b[:, index] = lags / numerator[:, None]
        response = numerator / denominator
    # The delay turns the phase faster than any grid can follow, so it is taken out while the phase is unwrapped.
    phase = np.unwrap(np.angle(response * np.exp(-turns * delay))) + turns.imag * delay
    return (
        Response(frequencies, _DECIBELS * np.log(np.abs(response)), _DECIBELS * plant.errors(by_a.real, by_b.real)),
        Response(frequencies, np.degrees(phase), np.degrees(plant.errors(by_a.imag, by_b.imag))),
    )


def dynamics(plant: Plant, step: float) -> tuple[Pole, ...]:
    """The slowest first. A pole z stands for s = log(z) / step, and the errors come from the delta method."""
    found, slope = [], np.polyder(plant.a)
    for pole in sorted(plant.poles[(plant.poles.imag >= 0) & (plant.poles != 0)], key=abs, reverse=True):
        s = np.log(pole) / step
        with np.errstate(divide="ignore", invalid="ignore"):  # a double pole has no derivative
            ds = -(pole ** np.arange(plant.order - 1, -1, -1)) / np.polyval(slope, pole) / (pole * step)
            size = (ds * s.conjugate()).real / abs(s)
            rows = np.array([ds.real / s.real**2, size / math.tau, (size * s.real / abs(s) - ds.real) / abs(s)])
            errors = plant.errors(rows, np.zeros((3, plant.b.size))).tolist()
            lasting = [float(-1 / s.real), errors[0]]
        ringing = [float(abs(s) / math.tau), errors[1], float(-s.real / abs(s)), errors[2]] if s.imag else []
        found.append(Pole(*lasting, *ringing))
    return tuple(found)
