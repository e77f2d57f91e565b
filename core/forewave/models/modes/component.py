"""One damped sinusoid with its standard errors, whichever model found it."""

import cmath
import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewave.arrays import Bools, Floats

_ESTIMATES = ("frequency", "damping", "amplitude", "phase", "natural_frequency", "damping_ratio", "q", "linewidth")
_PRESENT = 3.5  # errors; the size of a complex amplitude that is only noise reaches this twice in a thousand times


def absent_from(shape: NDArray[np.complex128], errors: Floats) -> Bools:
    faint = np.abs(shape) <= _PRESENT * errors
    return np.asarray(faint & ~faint.all())


@dataclass(frozen=True)
class Component:
    """amplitude exp(-damping t) cos(2 pi (frequency t + sweep t^2 / 2) + phase), with t from the first point fitted.

    In complex data the cosine is a complex exponential, and the frequency has a sign. Each error is one standard
    deviation: 0 for a value that was held, and NaN where the model gives none. `shape` holds the complex amplitude in
    each channel, and `shape_error` the errors of their sizes. `amplitude` and `phase` are those of `channel`.
    """

    frequency: float
    amplitude: float
    phase: float
    damping: float
    sweep: float = 0.0
    frequency_error: float = math.nan
    amplitude_error: float = math.nan
    phase_error: float = math.nan
    damping_error: float = math.nan
    shape: NDArray[np.complex128] = field(default_factory=lambda: np.zeros(0, complex), compare=False)
    name: str = ""
    shape_error: Floats = field(default_factory=lambda: np.zeros(0), compare=False)

    def __post_init__(self) -> None:
        if not len(self.shape):
            object.__setattr__(self, "shape", np.array([cmath.rect(self.amplitude, self.phase)]))
        if len(self.shape_error) != len(self.shape):
            object.__setattr__(self, "shape_error", np.full(len(self.shape), self.amplitude_error))

    @property
    def absent(self) -> Bools:
        """The channels in which the mode cannot be told from noise, if there is one in which it can."""
        return absent_from(self.shape, self.shape_error)

    @property
    def channel(self) -> int:
        """The index of the channel in which the mode is largest. Mere noise may be larger in one of another unit."""
        return int((np.abs(self.shape) * ~self.absent).argmax())

    @property
    def period(self) -> float:
        return 1 / abs(self.frequency) if self.frequency else math.inf

    @property
    def period_error(self) -> float:
        return self.frequency_error * self.period * self.period

    @property
    def natural_frequency(self) -> float:
        """The frequency that the mode would have without damping."""
        return math.copysign(math.hypot(self.frequency, self.damping / math.tau), self.frequency)

    @property
    def natural_frequency_error(self) -> float:
        ratio = self.damping_ratio
        return math.hypot(math.sqrt(1 - ratio**2) * self.frequency_error, ratio * self.damping_error / math.tau)

    @property
    def damping_ratio(self) -> float:
        """The share of critical damping: 0.01 is 1%."""
        return self.damping / math.hypot(self.damping, math.tau * self.frequency) if self.damping else 0.0

    @property
    def damping_ratio_error(self) -> float:
        if not (natural := abs(self.natural_frequency)):
            return math.nan
        cosine = abs(self.frequency) / natural
        spread = math.hypot(cosine * self.damping_error / math.tau, self.damping_ratio * self.frequency_error)
        return cosine * spread / natural

    @property
    def q(self) -> float:
        """The quality factor."""
        return 0.5 / self.damping_ratio if self.damping_ratio else math.inf

    @property
    def q_error(self) -> float:
        return 2 * self.q * self.q * self.damping_ratio_error

    @property
    def linewidth(self) -> float:
        """The full width of the spectral line at half its power, in the unit of the frequency."""
        return self.damping / math.pi

    @property
    def linewidth_error(self) -> float:
        return self.damping_error / math.pi

    def wave(self, t: Floats) -> NDArray[np.complex128]:
        """The mode at the times t, one column for each channel. Real data has the real part."""
        turns = math.tau * (self.frequency + self.sweep * t / 2)
        return np.outer(np.exp((1j * turns - self.damping) * t), self.shape)

    def per(self, step: float) -> "Component":
        """With rates for each unit of x in place of each sample, where samples are `step` apart."""
        rates = ("frequency", "frequency_error", "damping", "damping_error")
        changes: dict[str, Any] = {name: getattr(self, name) / step for name in rates}
        return replace(self, sweep=self.sweep / step / step, **changes)

    def reversed(self, last: float) -> "Component":
        """The same real curve, with t running back from `last`. The errors of amplitude and phase do not carry over."""
        shape = self.wave(np.array([last]))[0].conj()
        largest = complex(shape[np.abs(shape).argmax()])
        frequency, rates = self.frequency + self.sweep * last, (0 - self.damping, 0 - self.sweep)
        moved = Component(frequency, abs(largest), cmath.phase(largest), *rates, shape=shape, name=self.name)
        return replace(moved, frequency_error=self.frequency_error, damping_error=self.damping_error)

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON: None for what is not finite, and [real, imaginary] for each channel's amplitude."""
        names = [*(name + suffix for name in _ESTIMATES for suffix in ("", "_error")), "period", "sweep"]
        numbers = {name: value if math.isfinite(value := getattr(self, name)) else None for name in names}
        shape = [[part.real, part.imag] for part in self.shape.tolist()]
        errors = [error if math.isfinite(error) else None for error in self.shape_error.tolist()]
        return {"name": self.name, **numbers, "shape": shape, "shape_error": errors}
