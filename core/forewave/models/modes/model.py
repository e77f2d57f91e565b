"""A model of modes, apart from any data, and its amplitudes in one record."""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forewave.arrays import Floats
from forewave.errors import ForewaveError
from forewave.linalg.recursion import impulse, recurse
from forewave.models.modes import onset, search
from forewave.models.modes.component import Component, absent_from
from forewave.models.modes.fit import ModeFit
from forewave.models.modes.noise import Colour, Samples, colour_of
from forewave.models.modes.starts import matched
from forewave.models.runaway import full_swing
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, Shape, Tone, polar_errors
from forewave.models.uncertainty import free_response, horizons
from forewave.wording import counted

# In e-foldings over the record. Where the whole record does not grow, a mode that grows faster would only fit a flaw at
# its end, and ruin the forecast.
_GROWTH = {True: 60.0, False: 3.0}
_FEW = 5  # modes
_RETREATS = 6  # of the start; modes that only mimic a sweep would creep back sample by sample
_BLOWS = 2  # that are tried


@dataclass(frozen=True, eq=False)
class Modal:
    """The rates of modes in radians and samples, with their covariance, and the noise that they were found in.

    `terms` counts the weights of the baseline. `colours` are those along `axes`, of channels divided by `scales`.
    """

    tones: tuple[Tone, ...]
    covariance: Floats
    terms: int
    scales: Floats
    colours: tuple[Colour, ...]
    axes: Samples | None
    names: Mapping[float, str]
    seeks_onset: bool

    @property
    def label(self) -> str:
        return counted(len(self.tones), "mode") if self.tones else "No modes"

    def on(self, values: Samples, start: int | None = None) -> "Decay":
        """The amplitudes and baseline of these modes in other values, from `start` or else from their onset."""
        if values.shape[1] <= (needed := (self.terms + 2 * len(self.tones)) // (1 + np.iscomplexobj(values))):
            raise ForewaveError(f"The amplitudes of {self.label.lower()} need more than {counted(needed, 'point')}.")
        offsets = values.mean(axis=1) * bool(self.terms)
        scales = self.scales * (np.abs(values - offsets[:, None]).max(axis=1) / self.scales).max()
        scales = scales if scales.any() else self.scales
        z = (values - offsets[:, None]) / scales[:, None]

        def fit_from(start: int) -> ModeFit:
            shape = Shape(z.shape[1] - start, self.terms, self.tones)
            return ModeFit.of(z[:, start:], shape, self.colours, self.axes)

        if start is None:
            crest = onset.after_quiet(z) if self.seeks_onset and self.tones else 0
            start = onset.first_explained(z, fit_from(crest), crest)[0] if 0 < crest < z.shape[1] - 2 * needed else 0
        return Decay(self, fit_from(start), start, offsets, scales, z[:, :start])


@dataclass(frozen=True, eq=False)
class Decay:
    """A model in one record: from `start` on, values = offsets + scales x (the fit's curve + noise).

    `skipped` holds the standardized values before that. Arrays have a row for each channel.
    """

    model: Modal
    fit: ModeFit
    start: int
    offsets: Samples
    scales: Floats
    skipped: Samples
    thinned: bool = False  # of clusters
    struck: bool = False  # the start lies after a second blow, or another disturbance

    @cached_property
    def quiet(self) -> bool:
        """This decay did not ring before the start. Otherwise the skipped samples are damaged ones."""
        if not onset.LEAST_QUIET <= self.start <= onset.GUARD:
            return self.start > onset.GUARD
        return bool(
            self.skipped[:, : self.start // 2 + 1].var(axis=1).sum() < self.fit.values[:, :64].var(axis=1).sum() / 4
        )

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """In order of frequency, in cycles and samples, with t from `start`."""
        fit, covariance = self.fit, self.model.covariance
        if not fit.tones:
            return ()
        held, slopes = fit.amplitude_errors()
        shapes, slopes = fit.unmixed(fit.amplitudes), fit.unmixed(slopes[:, :, 0] - 1j * slopes[:, :, 1])
        held = held if fit.axes is None else np.tensordot(np.abs(fit.axes.T) ** 2, held, 1)
        paths = np.stack([slopes.real, -slopes.imag], axis=2)
        spreads = held * fit.excess[:, None, None] + paths @ covariance @ paths.swapaxes(2, 3)
        errors = dict(zip(fit.shape.free, np.sqrt(np.abs(covariance.diagonal())).tolist(), strict=True))
        found = []
        for index, tone in enumerate(fit.tones):
            shape = np.asarray(shapes[:, index] * self.scales, complex)
            frequency = math.remainder(tone.rates[FREQUENCY], math.tau)
            sine = fit.parts == 2 or abs(frequency) not in (0.0, math.pi)
            pairs = zip(shapes[:, index].tolist(), spreads[:, index], strict=True)
            size_errors, phase_errors = zip(*(polar_errors(*pair, sine=sine) for pair in pairs), strict=True)
            shape_error = self.scales * size_errors
            channel = int((np.abs(shape) * ~absent_from(shape, shape_error)).argmax()) if shape[1:].size else 0
            if fit.parts == 1 and frequency < 0:
                frequency, shape = -frequency, shape.conj()
            found.append(
                Component(
                    frequency / math.tau,
                    float(abs(shape[channel])),
                    cmath.phase(shape[channel]) + 0.0,
                    tone.rates[DAMPING],
                    frequency_error=errors.get((index, FREQUENCY), 0.0) / math.tau,
                    amplitude_error=float(shape_error[channel]),
                    phase_error=phase_errors[channel],
                    damping_error=errors.get((index, DAMPING), 0.0),
                    shape=shape,
                    shape_error=shape_error,
                    name=self.model.names.get(tone.rates[FREQUENCY], ""),
                )
            )
        return tuple(sorted(found, key=lambda part: part.frequency))

    def channel_models(self) -> list[Modal]:
        """The model of each channel by itself, with the colour of its own noise."""
        colours = self.fit.colours if self.fit.axes is None else map(colour_of, self.fit.leftover)
        pairs = zip(self.model.scales[:, None], colours, strict=True)
        return [replace(self.model, scales=scale, colours=(colour,), axes=None) for scale, colour in pairs]

    def _restored(self, z: Samples) -> Samples:
        return np.asarray(self.offsets[:, None] + self.scales[:, None] * z)

    def _before(self, count: int) -> Samples:
        """The `count` standardized values before the start: the quiet level, or the modes traced back."""
        if self.quiet:
            return np.repeat(self.skipped[:, : self.start // 2 + 1].mean(axis=1, keepdims=True), count, axis=1)
        return self.fit.curve(-count, 0)

    @cached_property
    def fitted(self) -> Samples:
        """The modes and the baseline, at every sample of the record."""
        return self._restored(np.hstack([self._before(self.start), self.fit.values - self.fit.leftover]))

    @cached_property
    def residuals(self) -> Samples:
        """The noise's innovations, from the start on."""
        return np.asarray(self.scales[:, None] * self.fit.unmixed(self.fit.innovations))

    def extend(self, n: int, *, backward: bool = False) -> Samples:
        """The n values that follow the record, or those before it, the nearest first."""
        fit, count = self.fit, self.fit.shape.count
        if backward and self.quiet:
            return self._restored(self._before(n))
        lead = self.start * backward
        curve = self._before(lead + n)[:, ::-1] if backward else fit.curve(count, count + n)
        noises = (fit.leftover if fit.axes is None else fit.axes @ fit.leftover)[:, :: -1 if backward else 1]
        noise = [
            recurse(colour.ar.conj() if backward else colour.ar, np.zeros(lead + n, past.dtype), past)
            for colour, past in zip(fit.colours, noises, strict=True)
        ]
        return self._restored((curve + fit.unmixed(np.array(noise)))[:, lead:])

    def standard_errors(self, n: int, *, backward: bool = False) -> Floats:
        """Those of `extend`, in each real part: the noise to come, and the parameters by the delta method.

        The noise's forecast sees the curve's last errors, and makes up for them. The method is linear, and fails
        where modes cancel or their rates are barely known, so the parameters add a full swing at most.
        """
        fit = self.fit
        if backward and self.quiet:
            spread = self.skipped[:, : self.start // 2 + 1].std(axis=1, ddof=1) / math.sqrt(fit.parts)
            return np.repeat((self.scales * spread)[:, None], n, axis=1)
        lead = self.start * backward
        at, noises, own, paths = horizons(lead + n), [], [], []
        edge, way = (0.0, -1) if backward else (fit.shape.count - 1.0, 1)
        past = -np.arange(max(colour.order for colour in fit.colours))
        times = np.asarray(edge + way * np.append(at + 1, past))
        basis, modes = fit.basis(times), [fit.shape.terms + index for index, _ in fit.shape.free]
        turns = np.array([-1 if rate == DAMPING else 1j for _, rate in fit.shape.free])
        for channel, colour, amplitudes, variance in zip(
            fit.joint.channels, fit.colours, fit.amplitudes, fit.variances, strict=True
        ):
            ar = colour.ar.conj() if backward else colour.ar
            response = recurse(ar, impulse(lead + n).astype(ar.dtype))
            slopes = (turns * amplitudes[np.array(modes, int) - fit.shape.terms])[:, None] * times * basis[modes]
            rows = np.vstack([basis, slopes - channel.sensitivity.T @ basis])
            rows = rows[:, : len(at)] - rows[:, len(at) :][:, : len(ar)] @ free_response(ar, response, at).T
            rows = rows if fit.parts == 2 else rows.real
            weights = _variances(rows[: len(basis)], channel.weight_covariance) / fit.parts
            noises.append(variance * np.cumsum(np.abs(response) ** 2)[at])
            own.append(variance * weights)
            paths.append(rows[len(basis) :])
        noise, variances = (np.array(v) if fit.axes is None else np.abs(fit.axes.T) ** 2 @ v for v in (noises, own))
        variances += [_variances(rows, self.model.covariance) / fit.parts for rows in fit.unmixed(np.array(paths))]
        ahead = (self.extend(n, backward=backward) - self.offsets[:, None]) / self.scales[:, None]
        swings = np.array([full_swing(seen) for seen in np.hstack([self.skipped, fit.values, ahead])])
        variances = noise + np.fmin(np.abs(variances), swings[:, None] ** 2 / fit.parts)
        errors = [np.interp(np.arange(lead, lead + n), at, row) for row in np.sqrt(variances)]
        return np.asarray(self.scales[:, None] * errors)


def _variances(gradient: Samples, covariance: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", gradient.conj(), covariance @ gradient).real)


def fit_modes(
    values: Samples,
    *,
    count: int | None = None,
    known: Sequence[float] = (),
    steady: Mapping[str, float] | None = None,
    guesses: Sequence[float] | None = None,
    seek_onset: bool = True,
    may_grow: bool = True,
    may_drift: bool = True,
) -> Decay:
    """The modes of real or complex values, one channel a row. Frequencies are in cycles a sample.

    `known` frequencies are held. Named `steady` ones are held and have no damping, and with them no other modes are
    sought. `count` includes both kinds. `guesses` are the frequencies of all other modes, which are then only refined.
    """
    offsets = values.mean(axis=1)
    z = values - offsets[:, None]
    scales = np.abs(z).max(axis=1)
    scales = np.where(scales > 1e-14 * np.abs(offsets), scales, np.where(offsets, np.abs(offsets), 1.0))
    z /= scales[:, None]
    names = {math.tau * frequency: name for name, frequency in (steady or {}).items()}
    # A drift beside the tides is the weather's, and does not last.
    terms = 2 if np.iscomplexobj(z) or (may_drift and steady is None) else 1
    searching = steady is None or (count or 0) > len(known) + len(names)

    def found_from(start: int) -> ModeFit:
        part, quarter = z[:, start:], max(1, (z.shape[1] - start) // 4)
        growth = _GROWTH[bool(part[:, -quarter:].var(axis=1).sum() > 2 * part[:, :-quarter].var(axis=1).sum())]
        tones = [Tone((frequency, 0.0, 0.0), ()) for frequency in names]
        tones += [Tone((math.tau * f, -matched(part, math.tau * f).real, 0.0), (DAMPING,)) for f in known]
        fit = ModeFit.of(part, Shape(part.shape[1], terms, tuple(tones), growth * may_grow))
        fit = fit.refined()
        return search.search(fit) if searching else fit.recoloured

    seek_onset &= steady is None
    start, fit, struck = _from_onset(z, found_from) if seek_onset else (0, found_from(0), False)
    full, fit = fit, search.without_clusters(fit)
    thinned = len(fit.tones) < len(full.tones)
    if guesses is not None:
        fit = search.starting_from(fit, [math.tau * frequency for frequency in guesses])
    elif count is not None:
        fit = search.with_count(fit, count)
    fit = search.with_least_baseline(search.steadied(fit), -offsets / scales)
    fit = (search.without_artefacts(fit) if count is None and guesses is None else fit).refined(1e-3, most=20)
    if not fit.shape.terms:
        z, offsets = z + (offsets / scales)[:, None], np.zeros_like(offsets)
    spreads = np.sqrt(fit.excess[[index for index, _ in fit.shape.free]])
    covariance = fit.rate_covariance * np.outer(spreads, spreads)
    model = Modal(fit.tones, covariance, fit.shape.terms, scales, tuple(fit.colours), fit.axes, names, seek_onset)
    return Decay(model, fit, start, offsets, scales, z[:, :start], thinned, struck)


def _from_onset(z: Samples, found_from: Callable[[int], ModeFit]) -> tuple[int, ModeFit, bool]:
    """The modes are found where they surely ring freely, and then traced back to where they began.

    A fit across a second blow, or an early spike or step, takes the modes for noise or needs a crowd of false ones. The
    flag says that the start lies after such a disturbance.
    """
    crest = onset.after_quiet(z)
    for start in (crest + onset.BLOW, crest, 0) if crest else (0,):
        if (fit := found_from(start)).tones:
            break
    struck = False
    for blow in onset.later_blows(z, start)[:_BLOWS] if fit.coloured or len(fit.tones) > _FEW else ():
        later = found_from(blow + onset.BLOW)
        if struck := onset.is_new_decay(z, later, blow) or onset.is_crowded(fit, later):
            start, fit = blow + onset.BLOW, later
            break
    for _ in range(_RETREATS):
        if not start or (earlier := onset.first_explained(z, fit, start)[0]) >= start:
            break
        start, fit = earlier, search.settled(onset.moved(z, fit, earlier))
    skipped, later = onset.undamaged(fit)
    return start + skipped, search.settled(later) if skipped else fit, struck
