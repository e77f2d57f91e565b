"""Bayesian regression in which each group of columns has its own prior variance.

The variances maximise the evidence (MacKay, 1992), which shrinks each group as far as the data allows, and a group
that does not earn its place is left out (Tipping, 2001).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from forewave.arrays import Bools, Floats, Ints
from forewave.progress import report

_UPDATES, _REFRESH = 12, 2  # of the variances: at first, and after a group has gone
_EVIDENT = 3.0  # the log of the Bayes factor that keeps a group: "strong" for Kass and Raftery (1995)
_VOID = 0.1  # groups with less than this add nothing, and so go together


@dataclass(frozen=True, eq=False)
class Posterior:
    """For the columns that are `kept`: their prior `variances`, and their weights' `mean` and covariance `root`."""

    kept: Ints
    variances: Floats
    mean: Floats
    root: Floats
    df_resid: float
    noise: float  # its variance


def posterior(gram: Floats, rows: int, variances: Floats, groups: Ints, optional: Bools) -> Posterior:
    """`gram` has the products of the columns, and last of the target. Only `optional` columns may be left out."""
    kept, total = np.arange(len(variances)), max(float(gram[-1, -1]), 1e-300)
    noise, updates = total / rows / 2, _UPDATES
    while True:
        report(1 - len(kept) / len(groups))
        own, target, members, sizes = gram[np.ix_(kept, kept)], gram[kept, -1], groups[kept], np.sqrt(variances)
        # In units of the priors, the precision is at least the identity, however alike the columns are.
        root = lapack.dtrtri(lapack.dpotrf(own * np.outer(sizes, sizes) / noise + np.eye(len(kept)))[0])[0]
        scaled = root @ (root.T @ (sizes * target)) / noise
        determined, mean = 1 - np.einsum("ij,ij->i", root, root), sizes * scaled
        df_resid = max(rows - float(determined.sum()), 1.0)
        noise = max(total - 2 * mean @ target + mean @ own @ mean, 1e-12 * total) / df_resid
        idle = np.zeros(len(kept), bool)
        if not (updates := updates - 1):
            idle, updates = _idle(scaled, root, members, optional[kept]), _REFRESH
            if not idle.any():
                return Posterior(kept, variances, mean, sizes[:, None] * root, df_resid, noise)
        ratios = np.bincount(members, mean**2) / np.maximum(np.bincount(members, determined), 1e-12)
        kept, variances = kept[~idle], np.clip(ratios[members], 1e-14, 1e4)[~idle]


def _idle(mean: Floats, root: Floats, groups: Ints, optional: Bools) -> Bools:
    """The columns to leave out next. The Savage-Dickey ratio gives each group's Bayes factor from this one fit."""

    def evidence(own: Bools) -> float:
        factor = np.linalg.cholesky(root[own] @ root[own].T + 1e-14 * np.eye(int(own.sum())))
        return float(np.sum(np.linalg.solve(factor, mean[own]) ** 2) / 2 + np.log(factor.diagonal()).sum())

    candidates = np.unique(groups[optional])
    found = np.array([evidence(groups == group) for group in candidates])
    least = found.min(initial=np.inf)
    return np.isin(groups, candidates[(found < _EVIDENT) & (found <= max(least, _VOID))])
