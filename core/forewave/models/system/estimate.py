"""Fitting one shape of model, in each structure, and the lags that it would rather have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Floats
from forewave.linalg.division import divider
from forewave.models.system.noise import Colour
from forewave.models.system.regression import Record, Regression, Shape, lagged, stable

EXACT = 1e-13  # a mean square of standardized errors below which the normal equations cannot rank two fits
_STEIGLITZ_MCBRIDE = 5
_AS_WELL = 1.1  # a ratio of mean squares: 5% in the RMS error


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fitted model, and how well it simulates its record."""

    fit: Regression

    @property
    def shape(self) -> Shape:
        return self.fit.shape

    @cached_property
    def simulated(self) -> Floats:
        """The output for the record's inputs, from the initial state that suits it best."""
        fit, record, forced = self.fit, self.fit.record, np.zeros(1)
        if fit.equation:
            a, drive = stable(fit.a), np.full(len(record.y), fit.constant)
            for u, b in zip(record.u, fit.b, strict=True):
                drive += np.convolve(u, b)[: len(u)]
            forced = divider(a, len(drive))(drive)
            rest = replace(record, u=record.u[:0], y=record.y - forced, offset=False)
            fit = Regression(rest, Shape(self.shape.order, ()), a)
        return np.asarray(forced + fit.weights @ fit.rows[:-1])

    @cached_property
    def errors(self) -> Floats:
        record = self.fit.record
        return np.asarray(((record.y - self.simulated) * record.measured)[record.first :])

    @cached_property
    def loss(self) -> float:
        return max(float(self.errors @ self.errors) / self.fit.record.count, EXACT)

    @cached_property
    def colour(self) -> Colour:
        return Colour.of(self.errors) if self.loss > EXACT else Colour()

    @cached_property
    def innovations(self) -> Floats:
        return self.colour.whitened(self.errors) * self.fit.record.measured[self.fit.record.first :]

    @cached_property
    def mdl(self) -> float:
        """That of the simulation error, whitened so that coloured noise does not pass for more dynamics."""
        rss, colour = float(self.innovations @ self.innovations), self.colour
        return criterion(rss, self.fit.record.count, self.shape, colour.order) + colour.log_determinant

    @property
    def score(self) -> float:
        """The MDL by which orders are compared.

        Poles and zeros can stand in for each other, so a numerator pays a quarter for each coefficient by which it
        differs from the order. Each initial state pays for the one sample that it can fit.
        """
        uneven = sum(abs(self.shape.order - len(lags)) for lags in self.shape.lags if lags and self.shape.order)
        return self.mdl + self.fit.states + uneven * math.log(self.fit.record.count) / 4

    @property
    def independent_errors(self) -> float:
        """How many independent errors would give as good a mean."""
        return float(
            self.colour.polynomial.sum() ** 2 * self.fit.record.count / np.prod(1 - self.colour.reflections**2)
        )

    def beats(self, other: "Estimate", index: int) -> bool:
        """Whether its MDL is lower than that of a model with other lags for one input.

        A smooth input fits a shifted numerator almost as well, with large coefficients that cancel. So between
        numerators of one length their size counts too, as it does in the evidence under a normal prior.
        """
        terms, sizes = len(self.shape.lags[index]), [float(np.sum(each.fit.b[index] ** 2)) for each in (self, other)]
        alike = terms == len(other.shape.lags[index]) > 1 and min(sizes) > 0
        return self.mdl + (terms * math.log(sizes[0] / sizes[1]) if alike else 0.0) < other.mdl

    def does_as_well_as(self, best: "Estimate") -> bool:
        """Whether the other's lead is within its standard error (Vuong, 1989), beyond what MDL allows for normal noise.

        So a lead that rests on a few samples does not count, unless the plain simulation error bears it out.
        """
        own, other = (np.maximum(each.innovations**2, EXACT) for each in (self, best))
        error = float(np.linalg.norm(own / own.mean() - other / other.mean()))
        normal = 2 * math.sqrt(len(own) * abs(math.log(own.mean() / other.mean())))
        return self.score - best.score <= max(0.0, error - normal) and self.loss <= _AS_WELL * best.loss


def criterion(rss: float, count: int, shape: Shape, others: int = 0) -> float:
    """MDL on the scale of a deviance, with the correction for short records that AICc has.

    A long delay or a long numerator can stand in for a pole. So each input's last lag is charged for, by Elias's
    gamma code, and coefficients beyond those of a proper transfer function count double.
    """
    surplus = sum(max(0, len(lags) - shape.order - 1) for lags in shape.lags) if shape.order else 0
    reach = sum(4 * math.log(lags.stop) for lags in shape.lags if lags)
    terms = shape.parameters + surplus + others
    crowding = count / max(count - terms - shape.order - 1, 1)
    return count * math.log(max(rss / count, EXACT)) + terms * crowding * math.log(count) + reach


def tolerance(record: Record) -> float:
    """The share of the loss at which a step is a small part of a standard error."""
    return 0.05 / record.count


def steiglitz_mcbride(record: Record, shape: Shape, a: Floats, colour: Colour) -> Floats:
    """A start for the output error: ARX fits, each on the data divided by the A of the one before.

    The output of a step test does not rest at 0, which the first rows of an ARX fit would assume without a state.
    """
    record = replace(record, state=True) if record.is_step_test else record
    for _ in range(_STEIGLITZ_MCBRIDE):
        a = stable(Regression(record, shape, a, True, colour).a)
    return a


def output_error(start: Regression) -> Estimate:
    """Weighted by the colour of its own errors, which is the Box-Jenkins estimate (Cochrane and Orcutt's iteration)."""
    best = Estimate(start.descended(tolerance(start.record)))
    for _ in range(5):
        if not (best.colour.order or best.fit.colour.order):
            break
        before = best
        again = Estimate(replace(best.fit, colour=best.colour).descended(tolerance(start.record)))
        best = min(again, before, key=lambda estimate: estimate.mdl)
        if best.mdl > before.mdl - 1:
            break
    return best


def equation_error(record: Record, shape: Shape, moving: bool) -> Estimate:
    """ARX, or with a `moving` average of the noise ARMAX, whose C grows for as long as that lowers MDL."""
    best = Regression(record, shape, np.ones(1), True)
    for terms in range(1, moving * shape.order + 1):
        longer = best.at(np.append(best.divisor, 0.0)).descended(tolerance(record))
        if terms > 1 and record.count * math.log(max(best.loss, EXACT) / max(longer.loss, EXACT)) < 2:
            break
        best = longer
    return Estimate(best)


def ranked_lags(fit: Regression, index: int, span: range, windows: Sequence[range]) -> list[tuple[float, Shape]]:
    """The MDL that one input would give with each of `windows` of lags inside `span`, least first.

    The problem is linearised about `fit`, so one factorisation scores them all: those that start together are nested.
    """
    shape, record = fit.shape, fit.record
    stop = len(fit.weights) - sum(map(len, shape.lags[index + 1 :]))
    own = record.weighted(lagged([(fit.sources[1 + fit.equation + index], span)]), fit.colour)
    kept = [fit.sensitivities, fit.weighted[: stop - len(shape.lags[index])], fit.weighted[stop:-1]]
    rows = np.concatenate([*kept, own, fit.weighted[-1:]])
    size = len(span) + 1
    r = np.zeros((len(rows), len(rows)))
    r[: rows.shape[1]] = np.triu(lapack.dgeqrf(rows.T, overwrite_a=True)[0][: len(rows)])
    r = r[-size:, -size:]
    nested = {}
    for start in {window.start for window in windows}:
        column = lapack.dgeqrf(r[:, start - span.start :])[0][: span.stop - start + 1, -1]
        nested[start] = np.cumsum(column[::-1] ** 2)[::-1]
    shapes = [shape.with_lags(index, window) for window in windows]
    scores = [
        criterion(nested[window.start][len(window)], record.count, other)
        for window, other in zip(windows, shapes, strict=True)
    ]
    return [(scores[place], shapes[place]) for place in np.argsort(scores, kind="stable")]
