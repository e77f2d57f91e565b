"""From inputs and an output to a plant: the choice of order and structure, and the way back to the data's units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from forewave.arrays import Bools, Floats, deviation, rms, standardize
from forewave.linalg.threads import one_thread
from forewave.models.system import refine
from forewave.models.system.estimate import EXACT, Estimate, criterion, equation_error
from forewave.models.system.excitation import excitation, independent, unexcited
from forewave.models.system.plant import Plant
from forewave.models.system.regression import Record, Regression
from forewave.models.system.search import Search, Wanted

_STRETCH = 20_000  # points on which the orders are compared
_CELLS = 15_000_000  # of the final fit's matrix, which keeps the memory under 2 GB
_DRIFTING = 40  # with fewer independent errors than this, their drift can pass for a level or an initial state
_GLITCH = 20.0  # standard deviations


@dataclass(frozen=True, eq=False)
class Candidate:
    """The best model of one order. `error` is its RMS simulation error."""

    order: int
    error: float
    mdl: float


@dataclass(frozen=True, eq=False)
class Identified:
    """A plant and how it was found. `sigma` is the SD of its simulation errors."""

    plant: Plant
    structure: str
    points: int  # that the final fit used
    sigma: float
    df_resid: int
    noise: tuple[Floats, Floats]  # the numerator and denominator that make the simulation error from white noise
    candidates: tuple[Candidate, ...]
    excitation: int | None  # the most parameters that the inputs can tell apart, if they are few
    redundant: tuple[int, ...]  # the inputs that are constant, or follow from the others
    unexcited: tuple[int, ...]  # those that lack the frequencies at which the model responds most
    outliers: int


@dataclass(frozen=True, eq=False)
class _Units:
    u_means: Floats
    u_scales: Floats
    y_mean: float
    y_scale: float
    kept: list[int]

    @classmethod
    def of(cls, u: Floats, y: Floats, measured: Bools) -> tuple["_Units", Record]:
        inputs, u_means, u_scales = (np.array(part) for part in zip(*map(standardize, u), strict=True))
        output, y_mean, y_scale = standardize(y)
        size, kept = rms(output) or 1.0, independent(inputs)
        return cls(u_means, u_scales, y_mean, y_scale * size, kept), Record(inputs[kept], output / size, measured)

    @property
    def zeros(self) -> tuple[Floats, float]:
        """The standardized values of inputs and an output of 0."""
        return -(self.u_means / self.u_scales)[self.kept], -self.y_mean / self.y_scale

    def plant(self, fit: Regression, has_offset: bool) -> Plant:
        order, (u_origin, y_origin) = fit.shape.order, fit.record.origin
        b = np.zeros((len(self.u_means), fit.shape.reach + 1))
        present = np.zeros(b.shape, bool)
        b[self.kept], present[self.kept] = fit.b, fit.present
        units = np.broadcast_to(self.y_scale / self.u_scales[:, None], b.shape)
        # Measuring from the means adds this combination of the coefficients to the constant.
        shift = np.append(np.full(order, y_origin), -(np.reshape(u_origin, (-1, 1)) * fit.present)[fit.present])
        constant = self.y_scale * (fit.constant + y_origin + float(shift @ np.append(fit.a[1:], b[present])))
        # An offset that was left out, or taken from the means, is uncertain too.
        root = refine.covariance_root(replace(fit, record=replace(fit.record, offset=True)))
        if root is not None:
            root[-1] += shift @ root[:-1]
            full = np.zeros((order + b.size + 1, root.shape[1]))
            full[np.concatenate([np.ones(order, bool), present.ravel(), [True]])] = root
            root = full * np.concatenate([np.ones(order), units.ravel(), [self.y_scale]])[:, None]
        integrates = np.abs(np.roots(fit.a)).max(initial=0.0) > math.exp(-1 / len(fit.record.y))
        return Plant(fit.a, b * units, self.u_means, self.y_mean, constant, root, has_offset, bool(integrates))


def identify(u: Floats, y: Floats, measured: Bools, wanted: Wanted) -> Identified:
    """`u` has a row for each input. Outputs that were not `measured` must be filled with some finite value.

    A few huge errors would decide the order by themselves, so the search is run once more without them.
    """
    with one_thread():
        found = _identify(u, y, measured, wanted)
        simulated = found.plant.matched(u, y, measured)
        errors = (y - simulated) * measured * (np.arange(len(y)) >= found.plant.first)
        glitches = refine.standard_sizes(errors, math.sqrt(EXACT) * deviation(y)) > _GLITCH
        if not (wanted.robust and 0 < glitches.sum() <= max(1, len(y) // 100)):
            return found
        found = _identify(u, np.where(glitches, simulated, y), measured & ~glitches, wanted)
        return replace(found, outliers=found.outliers + int(glitches.sum()))


def _identify(u: Floats, y: Floats, measured: Bools, wanted: Wanted) -> Identified:
    units, record = _Units.of(u, y, measured)
    stretch = _liveliest(record, _STRETCH)
    limits = [excitation(values) for values in stretch.u]
    limit = None if None in limits else sum(filter(None, limits))
    delays = wanted.delays and tuple(wanted.delays[index] for index in units.kept)
    room = max(1, record.count // 4 if wanted.order is None else record.count // 2 - 1)
    wanted = replace(
        wanted, delays=delays, most=min(room, room if limit is None else limit), periodic=limit is not None
    )
    chosen, candidates = _choose(Search(stretch, wanted))
    blind = unexcited(chosen)
    if stretch is not record:
        record = _liveliest(record, max(_STRETCH, _CELLS // len(chosen.fit.rows)))
        search = Search(record, wanted)
        chosen = search.moved(
            search.refitted(replace(chosen.fit, record=replace(record.from_start, first=chosen.fit.record.first)))
        )
    fit, has_offset = refine.on_all_rows(chosen.fit), True
    if fit.record.offset and (plain := refine.without_offset(fit, *units.zeros)):
        fit, has_offset = plain, False
    if wanted.robust and not fit.equation:
        fit = refine.robust(fit)
    if blind and not fit.shape.order:
        fit = refine.shrunk(fit)
    estimate = Estimate(fit)
    df_resid = max(1, fit.record.count - len(fit.weights) - fit.shape.order * (not fit.equation))
    return Identified(
        plant=units.plant(fit, has_offset),
        structure=("armax" if len(fit.divisor) > 1 else "arx") if fit.equation else "oe" if fit.shape.order else "fir",
        points=len(record.y),
        sigma=units.y_scale * rms(estimate.errors) * math.sqrt(len(estimate.errors) / df_resid),
        df_resid=df_resid,
        noise=(fit.divisor, fit.a) if fit.equation else (np.ones(1), estimate.colour.polynomial),
        candidates=tuple(
            Candidate(each.shape.order, units.y_scale * each.loss**0.5, each.score) for each in candidates
        ),
        excitation=limit if limit is not None and limit <= max(fit.shape.parameters, 2 * (wanted.order or 0)) else None,
        redundant=tuple(index for index in range(len(u)) if index not in units.kept),
        unexcited=tuple(units.kept[index] for index in blind),
        outliers=0 if fit.record.trust is None else int(np.count_nonzero(fit.record.trust < 1)),
    )


def _liveliest(record: Record, length: int) -> Record:
    """The stretch of a longer record in which the inputs move most."""
    if len(record.y) <= length:
        return record
    starts = np.linspace(0, len(record.y) - length, 2 * len(record.y) // length).astype(int)
    parts = [slice(start, start + length) for start in starts.tolist()]
    part = max(parts, key=lambda part: np.prod(record.u[:, part].var(axis=1) + EXACT) * record.measured[part].mean())
    return Record(record.u[:, part], record.y[part], record.measured[part])


def _choose(search: Search) -> tuple[Estimate, list[Estimate]]:
    """A plant that starts at rest competes too where an initial state could pass for something else.

    In a step test that is the response itself, and the rest is at the first inputs. Where the errors drift it is
    their drift, and the rest is at the data's means.
    """
    candidates, stepped = search.candidates(), search.whole.is_step_test
    chosen = _simplest(candidates, search.wanted)
    if search.wanted.robust and (stepped or (chosen.shape.order and chosen.independent_errors < _DRIFTING)):
        others = replace(search, whole=replace(search.whole, offset=stepped, state=False)).candidates()
        other = _simplest(others, search.wanted)
        if other.score < chosen.score + (chosen.shape.order + 1) * math.log(search.record.count):
            return other, others
    if search.wanted.structure == "auto" and chosen.shape.order and chosen.colour.order:
        chosen = _best_structure(chosen)
    return chosen, candidates


def _simplest(candidates: list[Estimate], wanted: Wanted) -> Estimate:
    if wanted.order is not None:
        return candidates[-1]
    first = candidates[0].shape
    if wanted.periodic and candidates[1:] and not first.order and first.parameters >= wanted.most:
        # So many taps fit any response to these sinusoids, with large values that cancel for this input alone.
        candidates = candidates[1:]
    # Whitening can hide a poor simulation, so a model is out if one no larger has half its squared error.
    candidates = [
        each
        for each in candidates
        if not any(
            other.shape.parameters <= each.shape.parameters and 2 * other.loss < each.loss for other in candidates
        )
    ]
    best = min(candidates, key=lambda each: each.score)
    rivals = [each for each in candidates if each.does_as_well_as(best)]
    return min(rivals, key=lambda each: (each.shape.order or each.shape.parameters / 2, each.score))


def _best_structure(output_error: Estimate) -> Estimate:
    """ARX or ARMAX takes its place if it simulates as well, and describes the noise with a lower MDL."""
    record, scores = output_error.fit.record, {output_error: output_error.mdl}
    for moving in False, True:
        other = equation_error(record, output_error.shape, moving)
        if other.mdl < output_error.mdl + math.log(record.count):
            rss = other.fit.loss * record.count
            scores[other] = criterion(rss, record.count, other.shape, len(other.fit.divisor) - 1)
    return min(scores, key=scores.__getitem__)
