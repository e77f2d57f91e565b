"""The inner products of damped exponentials, without writing the exponentials out.

Fold the record into a matrix, t = a m + b. Then exp(s t) = exp(s a m) exp(s b) is an outer product, so its products
with others cost sqrt(N), and those with data one matrix multiplication. A filter only changes its amplitude. The first
samples, where the filter is not yet running, are written out.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from forewave.arrays import Floats
from forewave.models.modes.noise import HIGHEST_ORDER, WHITE, Colour, Samples
from forewave.models.sinusoids.projection import DAMPING, FREQUENCY, Phasors, Shape

_VANISHED = -150.0  # e-foldings; beyond them products would be subnormal numbers, which are slow


def exponents(shape: Shape) -> Phasors:
    return np.asarray(1j * shape.lines[:, FREQUENCY] - shape.lines[:, DAMPING])


def _folding(count: int) -> tuple[int, int, int]:
    """The samples that are written out, and the rows and columns into which the rest are folded."""
    rest = max(0, count - HIGHEST_ORDER)
    rows = math.isqrt(rest)
    columns = rest // max(1, rows)
    return count - rows * columns, rows, columns


class _Atoms:
    """exp(s t) for s = 0 and each mode, and then t times each of those. All channels share them.

    A row of a design is a sum of atoms with complex factors: its real part, in real data.
    """

    def __init__(self, shape: Shape, is_complex: bool) -> None:
        first, rows, columns = _folding(shape.count)
        self.is_complex, self.exponents = is_complex, np.append(0.0, exponents(shape))
        size = self.size = len(self.exponents)
        times = np.concatenate([np.arange(first), first + columns * np.arange(rows), np.arange(columns)], dtype=float)
        powers = self.exponents[:, None] * times
        waves = np.exp(powers) * (powers.real > _VANISHED)
        tables = np.concatenate([waves, waves * times])
        self.head, self.coarse, self.fine = (
            tables[:, :first],
            tables[:, first : first + rows],
            tables[:, first + rows :],
        )
        self._timed = slice(size, None)
        self.hermitian = self._sums(self.coarse.conj(), self.fine.conj())
        self.symmetric = None if is_complex else self._sums(self.coarse, self.fine)

        # The basis: the baseline's terms, then all cosines, then all sines, as in `Shape`. A real sine at half the
        # sampling rate would be only rounding.
        modes, parts = np.arange(1, size), 1 + is_complex
        self.basis = np.zeros((shape.terms + 2 * len(modes), 2 * size), complex)
        for term in range(shape.terms):
            power, part = divmod(term, parts)
            self.basis[term, power * size] = 1j**part / shape.count**power
        self.basis[shape.terms - 1 + modes, modes] = 1
        self.basis[shape.terms + size - 2 + modes, modes] = -1j * (is_complex | (self.exponents[1:].imag != math.pi))

    def _sums(self, coarse: Phasors, fine: Phasors) -> Phasors:
        """The sums over the folded samples of each atom times each of those with these tables."""
        size = self.size
        a, b = (self.coarse @ coarse.T).reshape(2, size, 2, size), (self.fine @ fine.T).reshape(2, size, 2, size)
        sums = a * b[:1, :, :1]
        sums[0, :, 1] += a[0, :, 0] * b[0, :, 1]
        sums[1, :, 0] = sums[0, :, 1]
        sums[1, :, 1] += 2 * a[0, :, 1] * b[0, :, 1] + a[0, :, 0] * b[1, :, 1]
        return np.asarray(sums.reshape(2 * size, 2 * size))

    def products(self, left: Phasors, right: Phasors) -> Floats:
        if self.symmetric is None:
            return np.asarray((left @ (self.hermitian @ right.conj().T)).real)
        return np.asarray((left @ (self.hermitian @ right.conj().T + self.symmetric @ right.T)).real / 2)

    def project(self, tail: Samples) -> Phasors:
        """The sum of each atom times the conjugate of the folded samples."""
        folded = tail.reshape(self.coarse.shape[1], self.fine.shape[1])
        if self.is_complex:
            inner = (self.fine.conj() @ folded.T).conj()
        else:
            inner = (folded @ np.ascontiguousarray(self.fine.T).view(float)).view(complex).T
        sums = (self.coarse.reshape(2, self.size, -1) * inner[: self.size]).sum(axis=2).ravel()
        sums[self._timed] += (self.coarse[: self.size] * inner[self._timed]).sum(axis=1)
        return np.asarray(sums)

    def combine(self, factors: Phasors) -> Samples:
        """The folded samples of one row. Of the atoms times t, only the baseline's may take part."""
        size = self.size
        coarse, fine = self.coarse[: size + 1].T * factors[: size + 1], self.fine[: size + 1].copy()
        coarse[:, 0] += coarse[:, size]
        coarse[:, size] = factors[size]
        if self.is_complex:
            return np.asarray(coarse @ fine).ravel()
        return np.asarray(np.ascontiguousarray(coarse).view(float) @ np.conj(fine.T, order="C").view(float).T).ravel()


_shared: WeakKeyDictionary[Shape, _Atoms] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Channel:
    """Real or complex values in noise of one colour. In complex data each power of time takes two of `Shape.terms`."""

    values: Samples
    colour: Colour = WHITE

    @cached_property
    def white(self) -> Floats:
        return np.ascontiguousarray(self.colour.whiten(self.values)).view(float)

    @cached_property
    def whitening(self) -> Samples:
        return self.colour.matrix(_folding(len(self.values))[0])

    def design(self, shape: Shape) -> "Folded":
        if shape not in _shared:
            _shared[shape] = _Atoms(shape, np.iscomplexobj(self.values))
        return Folded(self, shape, _shared[shape])


class Folded:
    """The `Design` of a channel, for a shape without sweeps or harmonics."""

    def __init__(self, channel: Channel, shape: Shape, atoms: _Atoms) -> None:
        self._channel, self._shape, self._atoms = channel, shape, atoms
        self._head, self._tail = self._whitened(atoms.basis)
        self.gram = self._head @ self._head.T + atoms.products(self._tail, self._tail)

    @cached_property
    def _response(self) -> Phasors:
        """The filter turns exp(s t) into A(s) exp(s t), and t exp(s t) into (A(s) t + A'(s)) exp(s t)."""
        taps = self._channel.colour.taps
        lags = np.arange(len(taps))
        return np.asarray(np.array([taps, -lags * taps]) @ np.exp(-lags[:, None] * self._atoms.exponents))

    def _whitened(self, factors: Phasors) -> tuple[Floats, Phasors]:
        """Some rows' first samples, and their factors from there on."""
        head, size = factors @ self._atoms.head, self._atoms.size
        head = head if self._atoms.is_complex else np.ascontiguousarray(head.real)
        if self._channel.colour.order:
            (gain, slope), plain, timed = self._response, factors[:, :size], factors[:, size:]
            head, factors = head @ self._channel.whitening, np.hstack([plain * gain + timed * slope, timed * gain])
        return head.view(float), factors

    def _project(self, head: Floats, tail: Phasors, white: Floats) -> Floats:
        sums = self._atoms.project(white[head.shape[1] :].view(self._channel.values.dtype))
        return np.asarray(head @ white[: head.shape[1]] + (tail @ sums).real)

    def project(self, white: Floats) -> Floats:
        return self._project(self._head, self._tail, white)

    def combine(self, weights: Floats) -> Floats:
        return np.concatenate([weights @ self._head, self._atoms.combine(weights @ self._tail).view(float)])

    def slope_products(self, weights: Floats, errors: Floats) -> tuple[Floats, Floats, Floats]:
        atoms, amplitudes = self._atoms, self._shape.amplitudes(weights).tolist()
        factors = np.zeros((len(self._shape.free), 2 * atoms.size), complex)
        for row, (index, rate) in enumerate(self._shape.free):
            factors[row, atoms.size + 1 + index] = amplitudes[index] * (-1 if rate == DAMPING else 1j)
        head, tail = self._whitened(factors)
        both = head @ np.concatenate([head, self._head]).T + atoms.products(tail, np.concatenate([tail, self._tail]))
        return both[:, : len(head)], both[:, len(head) :], self._project(head, tail, errors)
