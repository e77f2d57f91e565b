"""Modes fitted to standardized channels in their noise, and what that description costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from forewave.arrays import Floats
from forewave.models.modes.design import Channel, exponents
from forewave.models.modes.noise import WHITE, Colour, Samples, colour_of, principal_axes
from forewave.models.modes.starts import peaks
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, JointFit, Phasors, Shape, Tone
from forewave.progress import tracked

MOST_MODES = 64
FAINT = 2e-5  # of a channel's peak: the rounding of six printed digits makes up modes below this
_FALSE_ALARMS = 1e-3  # the chance that noise passes for a mode somewhere in the spectrum
_STRETCHES = 40
_BLOCK = 8192
_DRIFT = 3.0  # times the price of a level: a drift that is only noise spoils a forecast far more


@dataclass(frozen=True, eq=False)
class ModeFit:
    """The fit of `axes` @ `values`, whose noises are independent. None stands for the channels as they are."""

    values: Samples
    joint: JointFit
    colours: Sequence[Colour]
    axes: Samples | None = None

    @classmethod
    def of(
        cls, values: Samples, shape: Shape, colours: Sequence[Colour] = (), axes: Samples | None = None
    ) -> "ModeFit":
        colours = colours or [WHITE] * len(values)
        channels = list(map(Channel, values if axes is None else axes @ values, colours))
        return cls(values, JointFit(channels, shape), colours, axes)

    @property
    def shape(self) -> Shape:
        return self.joint.shape

    @property
    def tones(self) -> tuple[Tone, ...]:
        return self.joint.shape.tones

    @property
    def parts(self) -> int:
        """The real numbers in a sample."""
        return 1 + (self.values.dtype.kind == "c")

    @property
    def coloured(self) -> bool:
        return self.axes is not None or any(colour.order for colour in self.colours)

    def reshaped(self, tones: Sequence[Tone], terms: int | None = None) -> "ModeFit":
        shape = replace(self.shape, tones=tuple(tones), terms=self.shape.terms if terms is None else terms)
        return replace(self, joint=self.joint.of(shape))

    def refined(self, tolerance: float = 0.5, most: int = 12) -> "ModeFit":
        joint = self.joint.refined(tolerance, most)
        return self if joint is self.joint else replace(self, joint=joint)

    def unmixed(self, rows: Samples) -> Samples:
        """From a row for each axis to one for each channel."""
        return rows if self.axes is None else np.tensordot(self.axes.conj().T, rows, 1)

    @cached_property
    def innovations(self) -> Samples:
        """The whitened errors along each axis."""
        return np.array([channel.errors for channel in self.joint.channels]).view(self.values.dtype)

    @cached_property
    def leftover(self) -> Samples:
        """The values less the modes and the baseline."""
        if not self.coloured:
            return self.innovations
        design = Channel(self.values[0]).design(self.shape)
        curves = np.array([design.combine(channel.weights) for channel in self.joint.channels])
        return np.asarray(self.values - self.unmixed(curves.view(self.values.dtype)))

    def basis(self, times: Floats) -> Phasors:
        """The functions that the weights multiply, one a row; real data has their real parts."""
        waves = np.exp(np.outer(exponents(self.shape), times))
        terms = (divmod(term, self.parts) for term in range(self.shape.terms))
        baseline = [1j**part * (times / self.shape.count) ** power for power, part in terms]
        return np.vstack([*baseline, waves, -1j * waves])

    def curve(self, start: int, stop: int) -> Samples:
        """The modes and the baseline in each channel, at any samples."""
        weights = np.array([channel.weights for channel in self.joint.channels])
        blocks = np.array_split(np.arange(float(start), stop), 1 + (stop - start) // _BLOCK)
        curve = np.hstack([weights @ self.basis(times) for times in tracked(blocks)])
        return self.unmixed(curve if self.parts == 2 else curve.real)

    @property
    def recoloured(self) -> "ModeFit":
        """The same modes, in the noise that their leftover shows."""
        return self._in_other_noise or self

    @cached_property
    def _in_other_noise(self) -> "ModeFit | None":
        axes = principal_axes(self.leftover)
        colours = list(map(colour_of, self.leftover if axes is None else axes @ self.leftover))
        if self.coloured or axes is not None or any(colour.order for colour in colours):
            return ModeFit.of(self.values, self.shape, colours, axes)
        return None

    @property
    def room(self) -> int:
        """How many modes may still be added."""
        spare_modes = (self.spare - 0.25) * self.parts * self.shape.count / (2 + 2 / len(self.values))
        return max(0, min(MOST_MODES - len(self.tones), int(spare_modes)))

    @property
    def standardized(self) -> Samples:
        """The innovations, with unit variance in each real part."""
        return np.asarray(self.innovations / np.sqrt(self.variances + [each.floor for each in self.colours])[:, None])

    @cached_property
    def peaks(self) -> list[complex]:
        """Starts for more modes. A peak beside a mode shows only part of its gain, so half the price earns a trial."""
        if not self.room or np.abs(self.leftover).max() < FAINT:
            return []
        least = min((self.mode_price + 2 * len(self.values)) / 2, self.spare * self.shape.count / 4)
        return peaks(self.standardized, least, min(self.room, max(6, len(self.tones))))

    @cached_property
    def amplitudes(self) -> Phasors:
        """A row for each axis, and a column for each mode."""
        return np.array([self.shape.amplitudes(channel.weights) for channel in self.joint.channels])

    @cached_property
    def spare(self) -> float:
        """The share of the data that the parameters leave over."""
        weights = self.shape.terms + 2 * len(self.tones)
        return 1 - (weights + len(self.shape.free) / len(self.values)) / (self.parts * self.shape.count)

    @cached_property
    def variances(self) -> Floats:
        """Those of a real part of the innovations along each axis, corrected for the parameters."""
        spares = self.spare - np.array([colour.order for colour in self.colours]) / self.shape.count
        return np.asarray(self.joint.variances / np.maximum(spares, 1 / self.shape.count))

    @cached_property
    def rate_covariance(self) -> Floats:
        return np.asarray(self.joint.covariance * math.exp(np.log(self.variances).mean()))

    @cached_property
    def mode_price(self) -> float:
        """The chi-square that noise reaches, at the best of N frequencies, only as a rare false alarm."""
        return float(scipy.special.chdtri(2 * len(self.values) + 2, _FALSE_ALARMS / self.shape.count))

    @property
    def parameter_price(self) -> float:
        return math.log(self.shape.count)

    def price(self, tone: Tone) -> float:
        """A frequency that is known, or is 0, was not picked from the whole spectrum, and so costs less."""
        if FREQUENCY in tone.free:
            return self.mode_price
        return self.mode_price - self.parameter_price * (1 + (DAMPING not in tone.free))

    @property
    def baseline_price(self) -> float:
        """That of the level and of any drift."""
        terms = self.shape.terms
        return self.parameter_price * len(self.values) * (min(terms, self.parts) + _DRIFT * max(0, terms - self.parts))

    @cached_property
    def cost(self) -> float:
        """Minus twice the log likelihood, plus the prices. Those rise where few samples are spare, as in AICc."""
        if self.spare < 0.2:
            return math.inf
        count, channels = self.shape.count, len(self.values)
        misfit = sum(
            count * math.log(variance + colour.floor) + colour.log_determinant + colour.order * self.parameter_price
            for variance, colour in zip(self.joint.variances, self.colours, strict=True)
        )
        misfit += 0.0 if self.axes is None else self.parameter_price * channels * (channels - 1) / 2
        return self.parts * misfit + (self.baseline_price + sum(map(self.price, self.tones))) / self.spare

    @cached_property
    def excess(self) -> Floats:
        """How many times larger the noise's variance is while each mode rings than on average; 1 unless significant.

        The errors of real records are largest where the signal is.
        """
        count = self.shape.count
        edges = np.unique((count ** (np.arange(_STRETCHES) / _STRETCHES)).astype(int)) - 1
        lengths, squares = np.diff(edges, append=count), np.abs(self.innovations) ** 2
        sums = (1 / self.variances) @ np.add.reduceat(squares, edges, axis=1) / (self.parts * len(self.values))
        envelopes = np.exp(2 * np.outer(exponents(self.shape).real, edges + lengths / 2))
        totals = envelopes @ lengths
        ratios, scatters = envelopes @ sums / totals, np.sqrt(2 * envelopes**2 @ lengths) / totals
        return np.where(ratios > 1 + 3 * scatters, ratios, 1.0)

    @cached_property
    def energies(self) -> Floats:
        """The chi-square of each mode as if it stood alone."""
        columns = self._columns()
        grams = np.array([channel.gram[columns[:, :, None], columns[:, None]] for channel in self.joint.channels])
        weights = np.array([channel.weights[columns] for channel in self.joint.channels])
        return np.asarray(np.einsum("cmi,cmij,cmj,c->m", weights, grams, weights, 1 / self.variances))

    def _columns(self) -> Samples:
        """Each mode's cosine and sine among the weights."""
        return np.asarray(self.shape.terms + np.arange(2 * len(self.tones)).reshape(2, -1).T)

    def amplitude_errors(self) -> tuple[Floats, Floats]:
        """By axis and mode: the covariance of (cosine, sine) with the rates held, and their slopes by the rates."""
        columns, channels = self._columns(), self.joint.channels
        held = np.array([channel.weight_covariance[columns[:, :, None], columns[:, None]] for channel in channels])
        return held * self.variances[:, None, None, None], -np.array([part.sensitivity[columns] for part in channels])

    @cached_property
    def supports(self) -> tuple[Floats, Floats]:
        """Wald's chi-square for each mode: with all rates held, which is an upper bound, and with them free."""
        held, slopes = self.amplitude_errors()
        weights = np.array([channel.weights[self._columns()] for channel in self.joint.channels])[..., None]
        scaled = np.linalg.solve(held + 1e-12 * held * np.eye(2), np.concatenate([weights, slopes], axis=3))
        upper = np.einsum("cmi,cmi->m", weights[..., 0], scaled[..., 0])
        # Woodbury's identity keeps the solves as small as the number of rates, however many channels there are.
        pull = np.einsum("cmi,cmir->mr", weights[..., 0], scaled[..., 1:])
        coupling = np.einsum("cmir,cmis->mrs", slopes, scaled[..., 1:]) @ self.rate_covariance
        freed = np.linalg.solve(np.eye(pull.shape[1]) + coupling, pull[..., None])[..., 0]
        return upper, upper - np.einsum("mr,mr->m", pull @ self.rate_covariance, freed)
