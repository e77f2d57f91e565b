"""Modes in a record whose gaps were filled. A filled point is no evidence, for a mode or for its accuracy."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from forewave.arrays import Bools, Floats
from forewave.models.modes.component import Component
from forewave.models.modes.model import Decay
from forewave.models.modes.noise import Samples
from forewave.progress import tracked

_BLOCK = 8192
_FIELDS = ("frequency_error", "damping_error", "amplitude_error", "phase_error")


def _blocks(count: int) -> Iterator[np.ndarray]:
    return tracked(np.array_split(np.arange(count), 1 + count // _BLOCK))


def measured_curve(decay: Decay, values: Samples, filled: Bools) -> Samples:
    """The decay from its start on, with amplitudes from the measured points alone.

    A mode that only fits the errors of a fill gets next to none.
    """
    fit, z = decay.fit, (values - decay.offsets[:, None])[:, decay.start :] / decay.scales[:, None]

    def basis(times: np.ndarray) -> Samples:
        return fit.basis(times) if fit.parts == 2 else fit.basis(times).real

    size = fit.shape.terms + 2 * len(fit.tones)
    grams, sums = np.zeros((len(z), size, size)), np.zeros((len(z), size))
    for times in _blocks(z.shape[1]):
        rows = basis(times)
        for channel, kept in enumerate(~filled[:, decay.start + times]):
            grams[channel] += ((rows * kept) @ rows.conj().T).real
            sums[channel] += ((rows * kept) @ z[channel, times].conj()).real
    weights = np.array([np.linalg.lstsq(gram, right)[0] for gram, right in zip(grams, sums, strict=True)])
    curve = np.hstack([weights @ basis(times) for times in _blocks(z.shape[1])])
    return np.asarray(decay.offsets[:, None] + decay.scales[:, None] * curve)


def widened(parts: Sequence[Component], filled: Bools, *, is_complex: bool) -> list[Component]:
    """The errors, in proportion to the Fisher information that the gaps take away. Rates are for each sample.

    A fill holds no noise, so the noise's variance was too small by the share of the gaps as well.
    """
    if not parts or not filled.any():
        return list(parts)
    kept, count = 1 - filled.mean(axis=0), filled.shape[1]
    whole, measured = np.zeros((2, 4 * len(parts), 4 * len(parts)))
    for times in _blocks(count):
        waves = np.exp([(1j * math.tau * part.frequency - part.damping) * times + 1j * part.phase for part in parts])
        factors = np.array([1j * times / count, -times / count, np.ones(len(times)), np.full(len(times), 1j)])
        slopes = (waves[:, None] * factors).reshape(-1, len(times))
        slopes = slopes if is_complex else slopes.real
        whole += (slopes @ slopes.conj().T).real
        measured += ((slopes * kept[times]) @ slopes.conj().T).real
    ridge = np.diag(1e-12 * whole.diagonal() + 1e-30)
    ratios: Floats = np.linalg.inv(measured + ridge).diagonal() / np.linalg.inv(whole + ridge).diagonal()
    growths = np.sqrt(np.abs(ratios) / kept.mean()).reshape(-1, 4).tolist()
    return [
        replace(
            part,
            shape_error=part.shape_error * growth[2],
            **{name: getattr(part, name) * factor for name, factor in zip(_FIELDS, growth, strict=True)},
        )
        for part, growth in zip(parts, growths, strict=True)
    ]
