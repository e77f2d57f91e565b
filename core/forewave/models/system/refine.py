"""The last steps for a chosen shape of model: its offset and initial state, outliers, and the covariance."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg

from forewave.arrays import Floats
from forewave.models.regression.evidence import posterior
from forewave.models.system.estimate import EXACT, Estimate, output_error, tolerance
from forewave.models.system.noise import Colour
from forewave.models.system.regression import Regression, stable

_HUBER = 3.0  # standard deviations beyond which an error has no more pull on the fit
_NORMAL_90 = 1.645
_DEPENDENT = 1e-9  # a singular value of unit columns that leaves no digit of a parameter to noisy data
_AIC = 2.0


def on_all_rows(fit: Regression) -> Regression:
    """Refitted on every row that no input before the record reaches, except through the initial state."""
    rested = fit.record.is_step_test or not fit.record.state
    record = replace(fit.record, first=0 if rested else max(0, fit.shape.reach - fit.shape.order))
    fit = polished(replace(fit, record=record))
    if fit.equation and np.abs(np.roots(fit.a)).max(initial=0.0) >= 1:
        return output_error(Regression(record, fit.shape, stable(fit.a))).fit
    return fit


def polished(fit: Regression) -> Regression:
    return fit.descended(tolerance(fit.record) / 1000)


def without_offset(fit: Regression, u_zero: Floats, y_zero: float) -> Regression | None:
    """The fit through the inputs' and the output's zeros, unless the offset lowers MDL."""
    record = replace(fit.record.shifted(u_zero, y_zero), offset=False)
    plain, rounding = replace(fit, record=record).descended(tolerance(record), trials=6), EXACT**1.5
    rise = record.count * math.log(max(plain.loss, rounding) / max(fit.loss, rounding))
    return polished(plain) if rise < math.log(record.count) else None


def standard_sizes(errors: Floats, rounding: float = math.sqrt(EXACT)) -> Floats:
    """The errors' sizes in standard deviations, judged from the smallest nine tenths of those that are not 0."""
    sizes = np.abs(errors)
    largest = float(np.quantile(sizes[sizes > 0], 0.9)) if sizes.any() else 0.0
    return sizes / (max(largest / _NORMAL_90, rounding) or 1.0)


def robust(fit: Regression) -> Regression:
    """Huber's M-estimate, if the largest simulation error is beyond what normal noise gives.

    Such errors are not the stationary noise that whitening assumes, so they are taken as they are.
    """
    if (sizes := standard_sizes(Estimate(fit).errors)).max() < math.sqrt(2 * math.log(len(sizes))) + 1.5:
        return fit
    for _ in range(4):
        record = replace(fit.record, trust=_HUBER / np.maximum(sizes, _HUBER))
        fit = replace(fit, record=record, colour=Colour()).descended(tolerance(record))
        sizes = standard_sizes(Estimate(fit).errors)
    return fit


def shrunk(fit: Regression) -> Regression:
    """A FIR filter under the normal prior with the most evidence, which keeps undetermined taps small."""
    groups = fit.in_b.astype(int)
    found = posterior(fit.weighted @ fit.weighted.T, fit.record.count, np.ones(len(groups)), groups, groups < 0)
    return replace(fit, ridge=found.noise / float(found.variances[-1]))


def covariance_root(fit: Regression) -> Floats | None:
    """For (a[1:], the fitted b, the constant) of a fit with an offset. The sandwich form allows for coloured errors."""
    rows = np.concatenate([fit.weighted[:-1], -fit.sensitivities])
    norms = np.linalg.norm(rows, axis=1)
    if fit.record.count <= len(rows):
        return None
    norms[norms == 0] = 1.0
    rows /= norms[:, None]
    _, values, vectors = linalg.svd(linalg.qr(rows.T, mode="raw")[1])
    known = values > _DEPENDENT
    if np.abs(vectors[~known, fit.states :]).max(initial=0.0) > math.sqrt(_DEPENDENT):  # a state alone may be unknown
        return None
    root, colour = vectors[known].T / values[known], Colour.of(fit.errors, _AIC)
    if colour.order:
        root = root @ linalg.qr(colour.spread(root.T @ rows).T, mode="raw")[1].T
    innovations = colour.whitened(fit.errors)
    root *= math.sqrt(float(innovations @ innovations) / (fit.record.count - len(rows))) / norms[:, None]
    linear, start, order = len(fit.weights), fit.states + 1, fit.shape.order
    a = root[start : start + order] if fit.equation else root[linear:]
    constant = root[fit.states]
    if not fit.record.state:  # the weight is a level, which A(1) multiplies
        constant = fit.a.sum() * constant + fit.weights[0] * a.sum(axis=0)
    return np.vstack([a, root[start + order * fit.equation : linear], constant])
