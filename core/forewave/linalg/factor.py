"""One triangular factor of a lag matrix, which serves every smaller number of taps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg

from forewave.arrays import EPS, Floats
from forewave.linalg.lagged import Lagged
from forewave.linalg.routines import Numbers, routine, squared
from forewave.progress import tracked

_BLOCK = 2048  # rows; a block stays in the cache
_WELL_CONDITIONED = 1e-4  # the Gram matrix squares this, which leaves half the digits
_LARGE = 256  # columns
_SKETCH = 64


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Numbers
    constant: Any  # a float, or a complex number
    rank: int


@dataclass(frozen=True, eq=False)
class Factor:
    """R of the QR factorisation of the problems' stacked rows.

    Singular values under `cutoff` times the largest are rounding noise. A `regular` factor has none.
    """

    r: Numbers
    problems: Sequence[Lagged]
    cutoff: float
    regular: bool

    @property
    def lead(self) -> int:
        """The number of columns before the lags. A column of ones there centres all the others."""
        return int(self.problems[0].centred)

    @property
    def taps(self) -> int:
        return len(self.r) - self.lead - 1

    @property
    def rows(self) -> int:
        return sum(len(problem) - self.taps + 1 for problem in self.problems)

    @property
    def block(self) -> Numbers:
        """The factor of the (centred) lag columns alone."""
        return self.r[self.lead : -1, self.lead : -1]

    def lowered(self, taps: int) -> "Factor":
        """The factor for fewer taps: the leading block, and the rows that the shorter filter gains."""
        if taps == (present := self.taps):
            return self
        size = self.lead + taps
        r = np.array(self.r[: size + 1, : size + 1], order="F")
        r[:size, size] = self.r[:size, -1]
        r[size, size] = math.hypot(*map(abs, self.r[size:, -1].tolist()))
        for problem in self.problems:
            r = _absorb(r, problem.rows(taps, taps - 1, present - 1))
        return Factor(r, self.problems, self.cutoff, self.regular)

    def sweep(self, taps: Sequence[int]) -> Iterator["Factor"]:
        """The factors for each of `taps`, largest first."""
        factor = self
        for count in tracked(sorted(taps, reverse=True)):
            factor = factor.lowered(count)
            yield factor

    def only(self, columns: Sequence[int]) -> "Factor":
        """The factor of some lag columns, counted from 0, on the same rows. It cannot be lowered."""
        kept = [*range(self.lead), *(self.lead + column for column in columns), -1]
        return Factor(_triangle(self.r[:, kept]), self.problems, self.cutoff, self.regular)

    def decompose(self, keep: int | None = None) -> tuple[Numbers, Floats, Numbers]:
        """U, s and V^H of the lag columns, without rounding noise and with at most `keep` singular values."""
        u, s, vt = self._whole_svd
        # Centring leaves noise the size of what it removed, even where nothing else is left.
        removed = np.abs(self.r[: self.lead, self.lead : -1]).max(initial=0.0)
        rank = min(int(np.count_nonzero(s > self.cutoff * max(s[0], removed))), keep or len(s))
        return u[:, :rank], s[:rank], vt[:rank]

    def solve(self, keep: int | None = None) -> Solution:
        """The minimum-norm least-squares solution, within the `keep` largest singular values."""
        r, lead, taps = self.r, self.lead, self.taps
        if (keep or taps) >= taps and self._has_full_rank():
            solved = routine("trtrs", r)(r[:, :-1], r[:-1, -1])[0]
            return Solution(solved[lead:], solved.item(0) if lead else 0.0, taps)
        u, s, vt = self.decompose(keep)
        weights = (r[lead:-1, -1] @ u.conj() / s) @ vt.conj()
        return Solution(weights, self.constant_for(weights), len(s))

    def constant_for(self, weights: Numbers) -> Any:
        """The constant that fits best beside any weights."""
        return ((self.r[0, -1] - self.r[0, 1:-1] @ weights) / self.r[0, 0]).item() if self.lead else 0.0

    def covariance_root(self) -> Numbers:
        """L, with L L^H the covariance of (constant, weights) for errors of unit variance."""
        if self._has_full_rank():
            inverse = routine("trtri", self.r)(self.block)[0]
        else:
            _, s, vt = self.decompose()
            inverse = vt.conj().T / s
        root = np.zeros((self.taps + 1, inverse.shape[1] + 1), self.r.dtype)
        root[1:, 1:] = inverse
        if self.lead:
            root[0] = np.append(1.0, -self.r[0, 1:-1] @ inverse) / self.r[0, 0]
        return root

    def floored(self, rss: Floats) -> Floats:
        """Sums of squares, raised to the level of rounding: below it their differences mean nothing."""
        noise = (4 * self.cutoff) ** 2 * float(squared(self.r[:, -1]).sum())
        return np.maximum(rss, max(noise, 1e-200))

    def nested_rss(self) -> Floats:
        """The residual sums of squares of 0, 1, ... taps, all on this factor's rows."""
        return np.cumsum(squared(self.r[::-1, -1]))[::-1][self.lead :]

    @cached_property
    def _whole_svd(self) -> tuple[Numbers, Floats, Numbers]:
        return (None if self.regular else _low_rank_svd(self.block, self.cutoff)) or _svd(self.block)

    def _has_full_rank(self) -> bool:
        return self.regular or routine("trcon", self.r)(self.r[:-1, :-1])[0] > 4 * self.taps * self.cutoff


def factorize(problems: Sequence[Lagged], taps: int, *, normal: bool = False, cutoff: float | None = None) -> Factor:
    """Factor the stacked problems, each of which needs at least 2 taps - 1 samples.

    The result has the accuracy of QR. With `normal` it always comes from the normal equations.
    """
    gram = problems[0].gram(taps)
    for problem in problems[1:]:
        gram += problem.gram(taps)
    norms = np.sqrt(np.diag(gram).real)
    norms[norms == 0] = 1.0
    gram /= np.outer(norms, norms)
    r, failed = routine("potrf", gram)(gram)
    regular = not failed and routine("trcon", r)(r)[0] > _WELL_CONDITIONED
    if regular:
        r *= norms
    elif normal:
        values, vectors = linalg.eigh(gram, lower=False)
        values[values < len(gram) * EPS * values[-1]] = 0.0
        r = _triangle(np.sqrt(values)[:, None] * vectors.conj().T * norms)
    else:
        r = factorize_rows(problems, taps)
    if cutoff is None:
        rows = sum(map(len, problems))
        cutoff = math.sqrt(len(gram) * EPS) if normal else EPS * max(taps, math.sqrt(rows))
    return Factor(r, problems, cutoff, regular)


def factorize_rows(problems: Sequence[Lagged], taps: int) -> Numbers:
    """R by orthogonal steps, a block of rows at a time."""
    r = np.zeros((problems[0].centred + taps + 1,) * 2, problems[0].source.dtype, order="F")
    for problem in problems:
        for start in tracked(range(taps - 1, len(problem), _BLOCK)):
            r = _absorb(r, problem.rows(taps, start, start + _BLOCK))
    return r


def _absorb(r: Numbers, rows: Numbers) -> Numbers:
    """The factor of r with more rows below it. Both arguments are used up."""
    panel = min(len(r), 8) if len(r) < _LARGE or len(rows) < 32 else 32
    updated: Numbers = routine("tpqrt", r)(0, panel, r, rows, overwrite_a=True, overwrite_b=True)[0]
    return updated


def _svd(matrix: Numbers) -> tuple[Numbers, Floats, Numbers]:
    u, s, vt, failed = routine("gesdd", matrix)(matrix, full_matrices=False)
    return linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd") if failed else (u, s, vt)


def _low_rank_svd(matrix: Numbers, cutoff: float) -> tuple[Numbers, Floats, Numbers] | None:
    """The SVD of a large matrix within a random sketch of its range, if that leaves only rounding noise.

    Noise-free signals have such matrices (Halko, Martinsson and Tropp, 2011).
    """
    if len(matrix) < _LARGE:
        return None
    basis = linalg.qr(matrix @ np.random.default_rng(0).standard_normal((len(matrix), _SKETCH)), mode="economic")[0]
    u, s, vt = _svd(basis.conj().T @ matrix)
    return (basis @ u, s, vt) if s[_SKETCH * 3 // 4] <= cutoff * s[0] else None


def _triangle(matrix: Numbers) -> Numbers:
    return np.asfortranarray(linalg.qr(matrix, mode="r")[0][: matrix.shape[1]])
